//! What the reader asked of a report's looks, and the words and figures that all reports write alike.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use chrono::NaiveDateTime;
use ratatui::style::{Modifier, Stylize};
use ratatui::text::Line;

use crate::model::Millis;
use crate::model::report::{Cost, last_part};
use crate::text::{Lang, UNKNOWN, cut, money, number, one_line, percent_of};
use crate::view::table::{Table, markdown};

/// Prose is wrapped here even where there is more room.
const WIDEST_NOTE: usize = 100;

pub struct Look<'a> {
    pub lang: Lang,
    pub width: usize,
    /// A line for each model under each row.
    pub by_model: bool,
    /// Dollars, and not tokens, for each kind of token.
    pub in_dollars: bool,
    /// Short figures, whatever the width.
    pub compact: bool,
    /// Lines are Markdown, at any width.
    pub is_markdown: bool,
    /// Names to show for projects, by path or by Claude Code's folder.
    pub aliases: &'a BTreeMap<String, String>,
    /// By the conversation's id.
    pub titles: &'a HashMap<String, String>,
    /// The one project that was asked for, as it was named.
    pub project: Option<&'a str>,
    /// An instant in the reader's zone.
    pub local: &'a (dyn Fn(Millis) -> NaiveDateTime + Sync),
    pub now: Millis,
}

impl Look<'_> {
    pub(super) fn date(&self, at: Millis) -> String {
        (self.local)(at).date().to_string()
    }

    pub(super) fn date_and_time(&self, at: Millis) -> String {
        (self.local)(at).format("%Y-%m-%d %H:%M").to_string()
    }

    pub(super) fn title(&self, session: &str) -> String {
        self.titles.get(session).map_or_else(|| UNKNOWN.to_owned(), |title| one_line(title))
    }

    pub(super) fn alias(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.aliases.get(*name)).map(|alias| one_line(alias))
    }

    pub(super) fn count(&self, count: usize) -> String {
        number(count as u64, self.lang)
    }

    pub(super) fn cost(&self, cost: Cost) -> String {
        match cost {
            Cost::Exact(usd) => money(usd, self.lang),
            Cost::AtLeast(usd) => format!("≥{}", money((usd * 100.0).floor() / 100.0, self.lang)),
            Cost::Unknown => UNKNOWN.to_owned(),
        }
    }

    /// In at most five cells: `999`, `12.3k`, `123M`. The prefixes are the metric ones, as a billion differs by language.
    pub(super) fn rounded(&self, count: u64) -> String {
        let mut value = count as f64;
        for prefix in ['k', 'M', 'G', 'T', 'P', 'E'].into_iter().filter(|_| count >= 1000) {
            value /= 1000.0;
            if value < 999.5 {
                let decimals = usize::from(value < 99.95);
                return format!("{value:.decimals$}{prefix}").replace('.', self.lang.pick(",", "."));
            }
        }
        count.to_string()
    }

    /// The name of the row that sums up those left out.
    pub(super) fn more(&self, rows: usize) -> String {
        tr!(self.lang, "{} más", "{} more", self.count(rows))
    }

    pub(super) fn table(&self, table: Table) -> Vec<Line<'static>> {
        if self.is_markdown { set_apart(table.markdown()) } else { table.lines(self.width) }
    }

    /// Prose, wrapped. Lines after the first keep `indent`.
    pub(super) fn wrapped(&self, text: &str, indent: &str) -> Vec<Line<'static>> {
        if self.is_markdown {
            return set_apart(vec![markdown::literal(text)]);
        }
        let layout = textwrap::Options::new(self.width.min(WIDEST_NOTE)).subsequent_indent(indent);
        textwrap::wrap(text, layout).iter().map(|line| Line::from(cut(line, self.width))).collect()
    }

    pub(super) fn note(&self, text: &str) -> Vec<Line<'static>> {
        self.wrapped(text, "").into_iter().map(Stylize::dim).collect()
    }
}

/// A block of Markdown, between blank lines.
fn set_apart(block: Vec<String>) -> Vec<Line<'static>> {
    [String::new()].into_iter().chain(block).chain([String::new()]).map(Line::from).collect()
}

/// The text of a report whose look is Markdown.
pub fn as_markdown(lines: &[Line]) -> String {
    let text_of = |line: &Line| match line.to_string() {
        text if !text.is_empty() && line.style.add_modifier.contains(Modifier::BOLD) => format!("**{text}**"),
        text => text,
    };
    let mut texts: Vec<String> = lines.iter().map(text_of).collect();
    texts.dedup_by(|one, other| one.is_empty() && other.is_empty());
    texts.join("\n").trim().to_owned()
}

/// What part of a whole cost this is. Of a whole that is partly unknown, it is the part of what is known.
pub(super) fn share(part: Cost, whole: Cost) -> String {
    match part.priced().zip(whole.priced().filter(|usd| *usd > 0.0)) {
        Some((part, whole)) => percent_of(part, whole),
        None => UNKNOWN.to_owned(),
    }
}

/// Names each of these folders by the shortest end of its path that tells it from the others.
pub(super) fn folder_names<'a>(paths: impl Iterator<Item = &'a str>) -> impl Fn(&str) -> String {
    let mut namesakes: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for path in paths {
        namesakes.entry(last_part(path)).or_default().insert(path);
    }
    move |path| {
        let others = || namesakes.get(last_part(path)).into_iter().flatten().filter(|other| **other != path);
        let mut ends = path.trim_end_matches('/').rmatch_indices('/').map(|(slash, _)| &path[slash + 1..]);
        one_line(ends.find(|end| !others().any(|other| Path::new(other).ends_with(end))).unwrap_or(path))
    }
}
