//! The tone in which each of the pane's colours is painted.

use ratatui::style::Color;

use crate::view::band::{GREEN, RED, YELLOW};

/// A terminal's own yellow and cyan often vanish on white. These middle tones read on light and on dark.
pub fn tone(colour: Color) -> Color {
    match colour {
        Color::Green => GREEN,
        Color::Yellow => YELLOW,
        Color::Red => RED,
        Color::Cyan => Color::Indexed(31),
        Color::Magenta => Color::Indexed(133),
        Color::Blue => Color::Indexed(63),
        other => other,
    }
}
