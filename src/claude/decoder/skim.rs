//! Finding a line's fields without reading their contents.
//!
//! A report spends its time here. serde_json checks every escape and number that it passes over, and refuses a whole
//! line for one field of the wrong type; this only finds where each value ends. serde_json parses the texts that are used.

use wide::u8x32;

use super::json::Json;

/// A place in a line. Each method returns `None` where the JSON is broken, or ends too soon.
pub struct Skimmer<'a> {
    bytes: &'a [u8],
    at: usize,
    /// Something that has to be exact was sound JSON of the wrong shape.
    pub is_misshapen: bool,
}

/// A type that takes what it knows from a value, and passes over a value of another shape.
pub trait Skim<'a>: Default {
    fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()>;
}

/// Declares a struct with the key of each field.
macro_rules! skimmed_object {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$about:meta])* $key:literal => $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Default)]
        pub struct $name<'a> {
            $($(#[$about])* pub $field: $kind,)*
        }

        impl<'a> Skim<'a> for $name<'a> {
            fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()> {
                json.object(|json, key| match key {
                    $($key => self.$field.skim(json),)*
                    _ => json.value().map(drop),
                })
            }
        }
    };
}
pub(super) use skimmed_object;

impl<'a> Skimmer<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, is_misshapen: false }
    }

    /// What has not been read yet.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at.min(self.bytes.len())..]
    }

    /// The first byte of what comes next.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        match *self.bytes.get(self.at)? {
            byte @ b'!'.. => Some(byte),
            _ => self.peek_past_spaces(),
        }
    }

    /// Claude Code writes none.
    #[cold]
    fn peek_past_spaces(&mut self) -> Option<u8> {
        self.at = self.bytes.len() - self.rest().trim_ascii_start().len();
        self.bytes.get(self.at).copied()
    }

    /// Calls `field` with each key, which must then take its value.
    #[inline(always)]
    pub fn object(&mut self, mut field: impl FnMut(&mut Self, &'a [u8]) -> Option<()>) -> Option<()> {
        self.each(
            b'{',
            b'}',
            #[inline(always)]
            |json| {
                (json.peek()? == b'"').then_some(())?;
                let [_, key @ .., _] = json.string()? else { return None };
                json.take(b':')?;
                field(json, key)
            },
        )
    }

    /// Calls `item` for each value of a list, which must then take it.
    pub fn list(&mut self, item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.each(b'[', b']', item)
    }

    #[inline(always)]
    pub fn value(&mut self) -> Option<Json<'a>> {
        match self.bytes.get(self.at) {
            Some(b'"') => self.string_value(),
            _ => self.any_value(),
        }
    }

    #[inline(never)]
    fn string_value(&mut self) -> Option<Json<'a>> {
        self.string().map(Json::new)
    }

    #[inline(never)]
    fn any_value(&mut self) -> Option<Json<'a>> {
        let bytes = match self.peek()? {
            b'"' => return self.string_value(),
            b'{' | b'[' => self.container()?,
            _ => {
                let (rest, is_end) =
                    (self.rest(), |byte: &u8| matches!(byte, b',' | b'}' | b']' | b'"' | b'{' | ..=b' '));
                let length = rest.iter().position(is_end).unwrap_or(rest.len());
                self.at += length;
                Some(&rest[..length]).filter(|word| !word.is_empty())?
            }
        };
        Some(Json::new(bytes))
    }

    /// Takes the next value if it is a short run of digits, as nearly every count is.
    #[inline]
    pub fn small_number(&mut self) -> Option<u64> {
        let mut number = 0;
        for (length, byte) in self.rest().iter().take(16).enumerate() {
            match byte {
                b'0'..=b'9' => number = number * 10 + u64::from(byte - b'0'),
                b',' | b'}' if length > 0 => {
                    self.at += length;
                    return Some(number);
                }
                _ => break,
            }
        }
        None
    }

    /// Notes it if the next value is neither null nor of the kind that starts with this byte.
    #[inline]
    pub fn expect(&mut self, start: u8) -> Option<&mut Self> {
        self.is_misshapen |= ![start, b'n'].contains(&self.peek()?);
        Some(self)
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    #[inline(always)]
    fn each(&mut self, open: u8, close: u8, mut member: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.take(open).is_none() {
            return self.value().map(drop);
        }
        if self.peek()? != close {
            loop {
                member(self)?;
                if self.take(b',').is_none() {
                    break;
                }
            }
        }
        self.take(close)
    }

    /// With its quotes.
    #[inline(always)]
    fn string(&mut self) -> Option<&'a [u8]> {
        let start = self.at;
        self.at = closing_quote(self.bytes, start + 1) + 1;
        self.bytes.get(start..self.at)
    }

    #[inline(never)]
    fn container(&mut self) -> Option<&'a [u8]> {
        let (start, mut depth) = (self.at, 0usize);
        loop {
            match *self.bytes.get(self.at)? {
                b'"' => {
                    self.string()?;
                    // Where another record follows a torn string, its first quote seems to end that string.
                    matches!(self.peek()?, b':' | b',' | b'}' | b']').then_some(())?;
                    continue;
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                return Some(&self.bytes[start..self.at]);
            }
        }
    }
}

/// The index of the first `"` from `from` on that is not escaped, or the length.
#[inline(always)]
fn closing_quote(bytes: &[u8], from: usize) -> usize {
    // Most strings are keys and ids, which are short and have nothing to escape.
    if let Some(chunk) = bytes.get(from..).and_then(<[u8]>::first_chunk) {
        let at = from + quotes_in(chunk).trailing_zeros() as usize;
        if at < from + chunk.len() && bytes[at - 1] != b'\\' {
            return at;
        }
    }
    distant_closing_quote(bytes, from)
}

#[inline(never)]
fn distant_closing_quote(bytes: &[u8], mut from: usize) -> usize {
    let is_escaped = |at: usize| bytes[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    while let Some(chunk) = bytes[from..].first_chunk() {
        let mut quotes = quotes_in(chunk);
        while quotes != 0 {
            let at = from + quotes.trailing_zeros() as usize;
            if bytes[at - 1] != b'\\' || !is_escaped(at) {
                return at;
            }
            quotes &= quotes - 1;
        }
        from += chunk.len();
    }
    (from..bytes.len()).find(|at| bytes[*at] == b'"' && !is_escaped(*at)).unwrap_or(bytes.len())
}

/// A bit for each place that holds a quote.
#[inline(always)]
fn quotes_in(chunk: &[u8; 32]) -> u32 {
    u8x32::from_array(*chunk).simd_eq(u8x32::splat(b'"')).to_bitmask()
}

impl<'a> Json<'a> {
    /// As a type whose fields stay unparsed.
    pub(super) fn view<T: Skim<'a>>(self) -> Option<T> {
        let mut view = T::default();
        view.skim(&mut Skimmer::new(self.raw())).map(|()| view)
    }
}

impl<'a> Skim<'a> for Json<'a> {
    #[inline(always)]
    fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()> {
        json.value().map(|value| *self = value)
    }
}

/// `Some` if the key is there, even with null.
impl<'a, T: Skim<'a>> Skim<'a> for Option<T> {
    fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()> {
        self.insert(T::default()).skim(json)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Map, Value};

    use super::*;
    use crate::testing::seeded;

    fn any_object() -> impl Strategy<Value = Map<String, Value>> {
        let leaf =
            prop_oneof![r#"[a"\\{}\[\],:ñ\n]{0,40}"#.prop_map(Value::from), any::<Option<i32>>().prop_map(Value::from)];
        let object = |inner| prop::collection::vec(("[a-z]{0,20}", inner), 0..5);
        let value = leaf.prop_recursive(3, 20, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                object(inner).prop_map(Value::from_iter)
            ]
        });
        object(value.boxed()).prop_map(Map::from_iter)
    }

    fn fields(text: &[u8]) -> Option<Map<String, Value>> {
        let (mut json, mut found) = (Skimmer::new(text), Map::new());
        json.object(|json, key| {
            found.insert(String::from_utf8_lossy(key).into(), json.value()?.parse().unwrap_or_default());
            Some(())
        })?;
        json.rest().is_empty().then_some(found)
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn it_finds_what_serde_json_does_and_takes_no_torn_line(object in any_object(), cut in any::<prop::sample::Index>()) {
            for text in [serde_json::to_vec(&object).unwrap(), serde_json::to_vec_pretty(&object).unwrap()] {
                prop_assert_eq!(fields(&text), Some(object.clone()));
                let torn = &text[..1 + cut.index(text.len() - 1)];
                prop_assert_eq!((fields(torn), fields(&[torn, br#"{"type":"user"}"#].concat())), (None, None));
            }
        }
    }
}
