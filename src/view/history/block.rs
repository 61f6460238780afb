//! The parts of the document, before they are written as Markdown or drawn on a terminal.

use crate::model::Millis;

/// A step or an agent on the timeline.
pub struct Bar {
    pub section: String,
    pub sign: char,
    /// Foreign text.
    pub title: String,
    /// Mermaid's tag for its colour, with the comma that follows it.
    pub tag: &'static str,
    pub start: Millis,
    pub end: Millis,
}

pub enum Block {
    /// With its level, from 1.
    Heading(usize, Phrase),
    Paragraph(String),
    Quote(Phrase),
    /// Labels and their values.
    Facts(Vec<(&'static str, Phrase)>),
    List(Vec<Phrase>),
    Table(Vec<Header>, Vec<Vec<Phrase>>),
    Chart(Vec<Bar>),
}

/// A line of text, by who wrote it.
pub enum Phrase {
    Own(String),
    /// It may hold anything, and must stay text.
    Foreign(String),
    /// Foreign text that people copy: a path, an id or a command.
    Code(String),
}

impl From<String> for Phrase {
    fn from(own: String) -> Self {
        Self::Own(own)
    }
}

/// The top of a table's column.
#[derive(Clone, Copy)]
pub struct Header {
    pub title: &'static str,
    pub is_figure: bool,
    /// A narrow terminal gives up the highest rank first, and never rank 0.
    pub rank: u8,
}

pub fn left(title: &'static str, rank: u8) -> Header {
    Header { title, is_figure: false, rank }
}

pub fn right(title: &'static str, rank: u8) -> Header {
    Header { title, is_figure: true, rank }
}

/// `None` if there are no rows.
pub fn table<const N: usize>(headers: [Header; N], rows: impl IntoIterator<Item = [Phrase; N]>) -> Option<Block> {
    let rows: Vec<Vec<Phrase>> = rows.into_iter().map(Vec::from).collect();
    (!rows.is_empty()).then(|| Block::Table(headers.into(), rows))
}

/// The blocks under a title, or nothing if there are none.
pub fn section(level: usize, title: &str, blocks: impl IntoIterator<Item = Block>) -> Vec<Block> {
    let mut blocks = Vec::from_iter(blocks);
    if !blocks.is_empty() {
        blocks.insert(0, Block::Heading(level, title.to_owned().into()));
    }
    blocks
}
