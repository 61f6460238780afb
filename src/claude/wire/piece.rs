//! Styled text, as Claude Code draws it for a plugin.

use ratatui::style::{Color, Modifier};
use ratatui::text::Line;
use serde::{Deserialize, Serialize};

use crate::text::as_drawn;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Piece {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    color: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    bold: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dim_color: bool,
}

impl Piece {
    pub fn all_of(line: &Line) -> Vec<Self> {
        let mut pieces = Vec::new();
        for span in line {
            let style = line.style.patch(span.style);
            pieces.push(Self {
                text: as_drawn(&span.content).into_owned(),
                color: if let Some(Color::Indexed(index)) = style.fg {
                    Some(format!("ansi256({index})"))
                } else {
                    None
                },
                bold: style.add_modifier.contains(Modifier::BOLD),
                dim_color: style.add_modifier.contains(Modifier::DIM),
            });
        }
        pieces
    }
}
