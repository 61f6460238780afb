//! Turns a screen from `tmux capture-pane -e -p` into an SVG picture, for `scripts/picture`.
//!
//! Every character is placed by its cell, and lines and bars are drawn as shapes, so the font does not matter.

use std::fmt::Write;
use std::io;

use vt100::Color;

const MOST_COLUMNS: u16 = 500;
const CELL_WIDTH: usize = 8;
const CELL_HEIGHT: usize = 18;
const MARGIN: usize = 12;
const PAPER: &str = "#16181d";
const INK: &str = "#d8dce2";
const BASIC_COLOURS: [u32; 16] = [
    0x16181d, 0xe06c75, 0x98c379, 0xe5c07b, 0x61afef, 0xc678dd, 0x56b6c2, 0xd8dce2, 0x7f848e, 0xff7b86, 0xb1e18b,
    0xefb074, 0x67cdff, 0xe48bff, 0x63d4e0, 0xffffff,
];

#[derive(Clone, Copy, Default, PartialEq)]
struct Pen {
    ink: Option<u32>,
    paper: Option<u32>,
    bold: bool,
    dim: bool,
    reversed: bool,
}

impl Pen {
    fn of(cell: &vt100::Cell) -> Self {
        let rgb = |colour| match colour {
            Color::Default => None,
            Color::Idx(index) => Some(indexed(index.into())),
            Color::Rgb(red, green, blue) => Some(u32::from_be_bytes([0, red, green, blue])),
        };
        let (ink, paper) = (rgb(cell.fgcolor()), rgb(cell.bgcolor()));
        Self { ink, paper, bold: cell.bold(), dim: cell.dim(), reversed: cell.inverse() }
    }

    /// Ink and paper.
    fn colours(self) -> (String, String) {
        let name = |colour: Option<u32>, default: &str| colour.map_or(default.to_owned(), |rgb| format!("#{rgb:06x}"));
        let (ink, paper) = (name(self.ink, INK), name(self.paper, PAPER));
        if self.reversed { (paper, ink) } else { (ink, paper) }
    }
}

/// One of xterm's 256 colours.
fn indexed(index: u32) -> u32 {
    let level = |step: u32| if step == 0 { 0 } else { 55 + 40 * step };
    match index {
        0..16 => BASIC_COLOURS[index as usize],
        16..232 => [36, 6, 1].into_iter().fold(0, |rgb, unit| rgb << 8 | level((index - 16) / unit % 6)),
        _ => (8 + 10 * (index - 232)) * 0x01_01_01,
    }
}

struct Cell {
    column: usize,
    character: char,
    pen: Pen,
}

/// The cells that were written to, row by row.
fn cells(capture: &str) -> Vec<Vec<Cell>> {
    let rows: Vec<&str> = capture.lines().collect();
    let mut terminal = vt100::Parser::new(rows.len() as u16, MOST_COLUMNS, 0);
    terminal.process(rows.join("\r\n").as_bytes());
    let cell = |row, column| {
        let cell = terminal.screen().cell(row, column)?;
        Some(Cell { column: column.into(), character: cell.contents().chars().next()?, pen: Pen::of(cell) })
    };
    (0..rows.len() as u16).map(|row| (0..MOST_COLUMNS).filter_map(|column| cell(row, column)).collect()).collect()
}

/// The rectangles of a line or a block, as left, top, width and height within its cell.
fn shape(character: char) -> Vec<[usize; 4]> {
    let (width, height) = (CELL_WIDTH, CELL_HEIGHT);
    let (x, y) = (width / 2, height / 2);
    let [left, right, up, down] = [[0, y, x + 1, 1], [x, y, x, 1], [x, 0, 1, y], [x, y, 1, y]];
    match character {
        '─' => vec![[0, y, width, 1]],
        '│' => vec![[x, 0, 1, height]],
        '┃' => vec![[x - 1, 0, 3, height]],
        '╭' => vec![right, down],
        '╮' => vec![left, down],
        '╰' | '└' => vec![right, up],
        '╯' => vec![left, up],
        '█' | '░' => vec![[0, 2, width, height - 4]],
        '▁'..='▇' => {
            let filled = (character as usize - '▀' as usize) * (height - 4) / 8;
            vec![[0, height - 2 - filled, width, filled]]
        }
        _ => Vec::new(),
    }
}

/// Draws cells that have one pen, and are all one shape or all text.
fn draw(svg: &mut String, run: &[Cell], top: usize) -> std::fmt::Result {
    let Cell { column, character, pen } = run[0];
    let ((ink, paper), left, width) = (pen.colours(), column * CELL_WIDTH, run.len() * CELL_WIDTH);
    if paper != PAPER {
        writeln!(svg, r#"<rect x="{left}" y="{top}" width="{width}" height="{CELL_HEIGHT}" fill="{paper}"/>"#)?;
    }
    let opacity = match (character, pen.dim) {
        ('░', _) => r#" opacity=".25""#,
        (_, true) => r#" opacity=".6""#,
        _ => "",
    };
    for [x, y, part, height] in shape(character) {
        let (x, y, width) = (left + x, top + y, part + width - CELL_WIDTH);
        writeln!(svg, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{ink}"{opacity}/>"#)?;
    }
    let letters: Vec<&Cell> = run.iter().filter(|cell| cell.character != ' ').collect();
    if shape(character).is_empty() && !letters.is_empty() {
        let weight = if pen.bold { r#" font-weight="bold""# } else { "" };
        write!(svg, r#"<text y="{}" fill="{ink}"{weight}{opacity}>"#, top + CELL_HEIGHT - 5)?;
        // Some renderers take only the first of a list of positions.
        for Cell { column, character, .. } in letters {
            let text = character.to_string().replace('&', "&amp;").replace('<', "&lt;");
            write!(svg, r#"<tspan x="{}">{text}</tspan>"#, column * CELL_WIDTH)?;
        }
        writeln!(svg, "</text>")?;
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let (rows, mut body) = (cells(&io::read_to_string(io::stdin())?), String::new());
    let is_text = |cell: &Cell| shape(cell.character).is_empty();
    let stretches = |cell: &Cell| matches!(shape(cell.character)[..], [[_, _, CELL_WIDTH, _]]);
    let joins = |a: &Cell, b: &Cell| {
        a.pen == b.pen && ((is_text(a) && is_text(b)) || (a.character == b.character && stretches(a)))
    };
    for (number, row) in rows.iter().enumerate() {
        row.chunk_by(joins).try_for_each(|run| draw(&mut body, run, number * CELL_HEIGHT))?;
    }
    let columns = rows.iter().filter_map(|row| row.last()).map(|cell| cell.column + 1).max().unwrap_or_default();
    let (width, height) = (columns * CELL_WIDTH + 2 * MARGIN, rows.len() * CELL_HEIGHT + 2 * MARGIN);
    print!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<title>pw's band and side pane beside a session, in tmux</title>
<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>
<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges" font-size="13.3"
 font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace">
{body}</g>
</svg>
"#
    );
    Ok(())
}
