//! How full is too full. The tones are the middle ones of the 256, which read on light and on dark.
//! Yellow is an amber, because the only yellows that can be read on white look like lime.

use ratatui::style::Color;

pub const GREEN: Color = Color::Indexed(34);
pub const LIME: Color = Color::Indexed(106);
pub const YELLOW: Color = Color::Indexed(172);
pub const ORANGE: Color = Color::Indexed(202);
pub const RED: Color = Color::Indexed(196);

pub fn context_colour(tokens: u64, window: u64) -> Color {
    let is_within = |percent: u128| u128::from(tokens) * 100 <= u128::from(window) * percent;
    let steps = [(50, GREEN), (65, LIME), (80, YELLOW), (95, ORANGE)];
    steps.into_iter().find(|(percent, _)| is_within(*percent)).map_or(RED, |(_, colour)| colour)
}

/// For limits, CPU and RAM. It goes by the whole percentage that is shown, so one figure has one colour.
pub fn share_colour(percent: f64) -> Color {
    match percent.round() {
        ..=60.0 => GREEN,
        ..=85.0 => YELLOW,
        _ => RED,
    }
}
