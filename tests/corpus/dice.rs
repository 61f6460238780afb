//! Seeded chance (SplitMix64), which gives the same corpus on every machine.

/// Already escaped for a JSON string. Some of it looks like usage, as the output of a tool can.
const PHRASES: [&str; 12] = [
    r"fn parse(input: &str) -> Result<Tree> {\n",
    r"    let total = items.iter().map(|item| item.price).sum();\n",
    r#"    assert_eq!(name, \"año\");\n"#,
    r"src/shop/cart.rs:118:    // The order matters here.\n",
    r"test cart::adds_tax ... ok\n",
    r"usage: deploy [-h] [--dry-run] TARGET\n",
    r#"{\"usage\": {\"input_tokens\": 999, \"output_tokens\": 999}}\n"#,
    r"drwxr-xr-x  4 ana ana  4096 Sep  3 10:12 migrations\n",
    r"\u001b[32m✓\u001b[0m 42 passed\n",
    r"The handler reads the session first, then checks the token. ",
    r"\t}\n}\n\n",
    r"export const total = (rows) => rows.reduce((sum, row) => sum + row.amount, 0)\n",
];

pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.roll() % limit
    }

    pub fn one_in(&mut self, odds: u64) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// From `least` to `most`, each doubling as likely as the next: many small values and a few large ones.
    pub fn skewed(&mut self, least: u64, most: u64) -> u64 {
        let floor = least << self.below(u64::from((most / least).ilog2().max(1)));
        (floor + self.below(floor)).min(most)
    }

    pub fn uuid(&mut self) -> String {
        let hex = format!("{:016x}{:016x}", self.roll(), self.roll());
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }

    /// The inside of a JSON string, of a skewed length in bytes.
    pub fn text(&mut self, least: u64, most: u64) -> String {
        let length = self.skewed(least, most) as usize;
        let mut text = String::with_capacity(length + 100);
        while text.len() < length {
            text.push_str(self.pick(&PHRASES));
        }
        text
    }
}
