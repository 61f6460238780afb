//! Looking for words in any case, with or without accents. A word is only ever text, never a pattern.

use memchr::memmem::Finder;
use unicode_normalization::char::decompose_canonical;

use super::excerpt;

/// Of a passage: the words shown ahead of the one found, and its length in characters.
const WORDS_BEFORE: usize = 5;
const PASSAGE: usize = 240;

#[derive(Clone, Debug, Default)]
pub struct SearchWords(Vec<Finder<'static>>);

/// For each word of a search, whether it has been found.
pub type WordsFound = Vec<bool>;

impl SearchWords {
    pub fn new(typed: &str) -> Self {
        let mut words: Vec<Vec<u8>> = typed.split_whitespace().map(folded).filter(|word| !word.is_empty()).collect();
        words.dedup();
        Self(words.iter().map(|word| Finder::new(word).into_owned()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The words, in lower case and without accents.
    pub fn texts(&self) -> Vec<String> {
        self.0.iter().map(|word| String::from_utf8_lossy(word.needle()).into_owned()).collect()
    }

    pub fn none_found(&self) -> WordsFound {
        vec![false; self.0.len()]
    }

    /// Marks the words that the text has, and says whether any of them is new.
    pub fn mark(&self, text: &str, found: &mut WordsFound) -> bool {
        let (text, mut is_any_new) = (folded(text), false);
        for (word, is_found) in self.0.iter().zip(found).filter(|(_, is_found)| !**is_found) {
            *is_found = word.find(&text).is_some();
            is_any_new |= *is_found;
        }
        is_any_new
    }

    /// A quick look at a line of JSON: `false` means that none of its strings has a word that is still missing.
    /// `spare` is room to work in.
    pub fn may_be_in_json(&self, line: &[u8], found: &WordsFound, spare: &mut Vec<u8>) -> bool {
        let mut missing = self.0.iter().zip(found).filter(|(_, is_found)| !**is_found).map(|(word, _)| word);
        spare.clear();
        fold_into(line, spare);
        // An escaped control character, as in a terminal's colours, hides no part of a word.
        let hides_a_letter = |rest: &[u8]| match rest {
            [b'u', b'0', b'0', b'0' | b'1', ..] => false,
            rest => matches!(rest, [b'u' | b'/', ..]),
        };
        let has_escapes = memchr::memchr_iter(b'\\', line).any(|at| hides_a_letter(&line[at + 1..]));
        missing.any(|word| {
            has_escapes || memchr::memchr2(b'"', b'\\', word.needle()).is_some() || word.find(spare).is_some()
        })
    }

    /// One line of the text, from a little before the first word found.
    pub fn passage(&self, text: &str) -> Option<String> {
        let pieces: Vec<&str> = text.split_whitespace().collect();
        let first = pieces.iter().position(|piece| self.is_any_in(piece))?.saturating_sub(WORDS_BEFORE);
        let shown = pieces[first..pieces.len().min(first + PASSAGE)].join(" ");
        Some(format!("{}{}", if first > 0 { "…" } else { "" }, excerpt(&shown, PASSAGE)))
    }

    pub fn is_any_in(&self, text: &str) -> bool {
        self.mark(text, &mut self.none_found())
    }
}

fn folded(text: &str) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    fold_into(text.as_bytes(), &mut plain);
    plain
}

/// Adds the text in lower case and without accents. Runs of ASCII, which are most of any text, go in bulk.
fn fold_into(mut text: &[u8], plain: &mut Vec<u8>) {
    const BLOCK: usize = 32;
    while !text.is_empty() {
        let blocks = text.chunks_exact(BLOCK).take_while(|block| block.is_ascii()).count() * BLOCK;
        let (ascii, rest) = text.split_at(blocks + text[blocks..].iter().take_while(|byte| byte.is_ascii()).count());
        plain.extend(ascii.iter().map(u8::to_ascii_lowercase));
        let (other, rest) = rest.split_at(rest.iter().take_while(|byte| !byte.is_ascii()).count());
        for letter in String::from_utf8_lossy(other).chars().flat_map(char::to_lowercase) {
            decompose_canonical(letter, |part| match part {
                '\u{300}'..='\u{36f}' => {}
                'ς' => plain.extend("σ".bytes()),
                part => plain.extend(part.encode_utf8(&mut [0; 4]).bytes()),
            });
        }
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn case_and_accents_do_not_count_on_either_side() {
        let pairs = [
            ("MIGRACION", "la migración"),
            ("migración", "MIGRACION"),
            ("migración", "migracio\u{301}n"),
            ("francais", "Français"),
            ("tieng", "tiếng Việt"),
            ("ΟΔΟΣ", "οδός"),
            ("漢字", "を漢字で"),
        ];
        for (typed, text) in pairs {
            assert!(SearchWords::new(typed).is_any_in(text), "{typed}");
        }
    }

    #[test]
    fn a_word_is_never_a_pattern() {
        for typed in ["a.c", "^abc", "[a]bc", "a*", "x|abc", "ac", "!x", "\\w"] {
            let words = SearchWords::new(typed);
            assert!(!words.is_any_in("abc") && words.is_any_in(&format!("({typed})")), "{typed}");
        }
    }

    #[test]
    fn a_passage_starts_a_little_before_the_word() {
        let passage = SearchWords::new("OCHO").passage("uno dos tres cuatro cinco seis siete\n\nocho \x1b[31mnueve");
        assert_eq!(passage.unwrap(), "…tres cuatro cinco seis siete ocho [31mnueve");
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn the_quick_look_never_misses_a_word(
            word in r#"[aÁóñ"\\/.\x{301}漢]{1,4}"#,
            around in r#"[a-c É\n"\\]{0,70}"#,
            is_ascii_only: bool,
        ) {
            let (words, text) = (SearchWords::new(&word), format!("{around}{word}{around}"));
            let escape = |c: char| match c {
                c if is_ascii_only && !c.is_ascii() => format!("\\u{:04x}", c as u32),
                c => c.to_string(),
            };
            let line: String = serde_json::json!({"text": text}).to_string().chars().map(escape).collect();
            prop_assert!(words.is_empty() || words.may_be_in_json(line.as_bytes(), &words.none_found(), &mut Vec::new()));
        }
    }
}
