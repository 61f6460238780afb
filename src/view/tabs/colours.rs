//! The pane's colours: those that say how full something is, and the tone in which each is painted.

use ratatui::style::Color;

const LIME: Color = Color::Indexed(106);
const ORANGE: Color = Color::Indexed(202);

/// A terminal's own yellow and cyan often vanish on white. These middle tones read on light and on dark.
pub fn tone(colour: Color) -> Color {
    match colour {
        Color::Green => Color::Indexed(34),
        Color::Yellow => Color::Indexed(136),
        Color::Red => Color::Indexed(196),
        Color::Cyan => Color::Indexed(31),
        other => other,
    }
}

pub fn context_colour(tokens: u64, window: u64) -> Color {
    match (u128::from(tokens) * 100).div_ceil(window.max(1).into()) {
        ..=50 => Color::Green,
        51..=65 => LIME,
        66..=80 => Color::Yellow,
        81..=95 => ORANGE,
        96.. => Color::Red,
    }
}

/// Goes by the whole percentage, as that is what stands on screen.
pub fn share_colour(percent: f64) -> Color {
    match percent.round() as u64 {
        ..=60 => Color::Green,
        61..=85 => Color::Yellow,
        86.. => Color::Red,
    }
}

#[cfg(test)]
mod tests {
    use ratatui::style::Color::{Green, Red, Yellow};

    use super::*;

    #[test]
    fn a_colour_holds_up_to_its_bound_and_no_further() {
        let context = [500, 501, 650, 651, 800, 801, 950, 951].map(|tokens| context_colour(tokens, 1000));
        assert_eq!(context, [Green, LIME, LIME, Yellow, Yellow, ORANGE, ORANGE, Red]);
        assert_eq!([60.4, 61.0, 85.0, 86.0].map(share_colour), [Green, Yellow, Yellow, Red]);
    }
}
