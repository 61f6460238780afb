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

/// The body of a function that takes an object: what to do for each key, while any other is passed over.
///
/// The usual keys are given in the order in which Claude Code writes them. Expecting the next one is much quicker than
/// reading a key and looking it up, which is left for the rare ones and for any other order.
macro_rules! take_members {
    ($json:ident, usually { $($key:literal => $take:expr,)* } rarely { $($rare:literal => $take_rare:expr,)* }) => {{
        let mut has_more = $json.open_object()?;
        while has_more {
            $(if $json.take_key($key) {
                $take?;
                if !$json.has_more_members()? {
                    break;
                }
            })*
            match $json.key()? {
                $($key => $take,)*
                $($rare => $take_rare,)*
                _ => $json.pass_over(),
            }?;
            has_more = $json.has_more_members()?;
        }
        Some(())
    }};
}

/// Declares a struct with the key of each field. See [`take_members`] for their order.
macro_rules! skimmed_object {
    ($(#[$doc:meta])* pub struct $name:ident {
        $(usually { $($(#[$about_usual:meta])* $usual_key:literal => $usual:ident: $usual_kind:ty,)* })?
        $($(#[$about:meta])* $key:literal => $field:ident: $kind:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Default)]
        pub struct $name<'a> {
            $($($(#[$about_usual])* pub $usual: $usual_kind,)*)?
            $($(#[$about])* pub $field: $kind,)*
        }

        impl<'a> Skim<'a> for $name<'a> {
            fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()> {
                take_members!(json,
                    usually { $($($usual_key => self.$usual.skim(json),)*)? }
                    rarely { $($key => self.$field.skim(json),)* }
                )
            }
        }
    };
}
pub(super) use {skimmed_object, take_members};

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

    /// Says whether members follow. A value that is no object is passed over, and has none.
    #[inline(always)]
    pub fn open_object(&mut self) -> Option<bool> {
        if self.take(b'{').is_none() {
            return self.pass_over().map(|()| false);
        }
        Some(self.take(b'}').is_none())
    }

    /// Takes what follows a member: a comma, or the end of its object.
    #[inline(always)]
    pub fn has_more_members(&mut self) -> Option<bool> {
        self.take(b',').map(|()| true).or_else(|| self.take(b'}').map(|()| false))
    }

    /// Takes a key and its colon.
    #[inline(always)]
    pub fn key(&mut self) -> Option<&'a [u8]> {
        (self.peek()? == b'"').then_some(())?;
        let [_, key @ .., _] = self.string()? else { return None };
        self.take(b':').map(|()| key)
    }

    /// The same, only if this very key comes next with no spaces.
    #[inline(always)]
    pub fn take_key<const LENGTH: usize>(&mut self, key: &[u8; LENGTH]) -> bool {
        let next = self.bytes.get(self.at..self.at + LENGTH + 3);
        let is_next = matches!(next, Some([b'"', name @ .., b'"', b':']) if name == key);
        if is_next {
            self.at += LENGTH + 3;
        }
        is_next
    }

    /// Calls `item` for each value of a list, which must then take it.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.take(b'[').is_none() {
            return self.pass_over();
        }
        if self.peek()? != b']' {
            item(self)?;
            while self.take(b',').is_some() {
                item(self)?;
            }
        }
        self.take(b']')
    }

    #[inline(always)]
    pub fn pass_over(&mut self) -> Option<()> {
        self.value().map(drop)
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
        self.string().map(Json::of_string)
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
    pub fn expect(&mut self, start: u8) -> Option<()> {
        self.is_misshapen |= ![start, b'n'].contains(&self.peek()?);
        Some(())
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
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
fn closing_quote(bytes: &[u8], mut from: usize) -> usize {
    while let Some(chunk) = bytes.get(from..).and_then(<[u8]>::first_chunk) {
        let mut quotes = quotes_in(chunk);
        while quotes != 0 {
            let at = from + quotes.trailing_zeros() as usize;
            if bytes[at - 1] != b'\\' || !is_escaped(bytes, at) {
                return at;
            }
            quotes &= quotes - 1;
        }
        from += chunk.len();
    }
    (from..bytes.len()).find(|at| bytes[*at] == b'"' && !is_escaped(bytes, *at)).unwrap_or(bytes.len())
}

#[inline(always)]
fn is_escaped(bytes: &[u8], at: usize) -> bool {
    let (mut before, mut is_escaped) = (&bytes[..at], false);
    while let [earlier @ .., b'\\'] = before {
        (before, is_escaped) = (earlier, !is_escaped);
    }
    is_escaped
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

/// For a usual key whose value is of no use.
impl Skim<'_> for () {
    #[inline(always)]
    fn skim(&mut self, json: &mut Skimmer) -> Option<()> {
        json.pass_over()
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
        let mut has_more = json.open_object()?;
        while has_more {
            found.insert(String::from_utf8_lossy(json.key()?).into(), json.value()?.parse().unwrap_or_default());
            has_more = json.has_more_members()?;
        }
        json.rest().is_empty().then_some(found)
    }

    skimmed_object! {
        pub struct Three {
            usually {
                b"a" => a: Json<'a>,
                b"ab" => ab: Json<'a>,
            }
            b"b" => b: Json<'a>,
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn keys_are_found_in_any_order_and_spacing(members in prop::collection::vec(("[ab]{1,2}", " ?", 0..99), 0..6)) {
            let written = members.iter().map(|(key, space, value)| format!("{space}\"{key}\"{space}:{value}"));
            let text = format!("{{{}}}", Vec::from_iter(written).join(","));
            let (found, expected) = (Json::new(text.as_bytes()).view::<Three>().unwrap(), text.parse::<Value>().unwrap());
            for (key, value) in [("a", found.a), ("ab", found.ab), ("b", found.b)] {
                prop_assert_eq!(&value.parse::<Value>().unwrap_or_default(), &expected[key]);
            }
        }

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
