//! What crashes, editors and other programs leave in a transcript, without touching a line that counts.

use super::dice::Dice;

const STRAY: [&str; 7] =
    ["\"note\"", "7", "[2, 3]", "null", "{}", "\u{0}\u{0}\u{0}", r#"{"type":"assistant","message":7}"#];

pub fn add_to(text: &str, dice: &mut Dice) -> String {
    let mut damaged = String::with_capacity(text.len());
    for line in text.lines() {
        match dice.below(40) {
            0 => damaged.extend([dice.pick(&STRAY), "\n"]),
            // A first attempt at the line, cut off, with the whole one straight after it.
            1 => damaged.push_str(&line[..line.floor_char_boundary(dice.below(line.len() as u64 - 1) as usize)]),
            2 => damaged.push_str("\r\n"),
            _ => {}
        }
        damaged.extend([line, "\n"]);
    }
    damaged
}
