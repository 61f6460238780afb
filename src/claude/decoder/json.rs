//! A JSON value as it stands in its line. It is parsed only if it is needed, so one of the wrong type costs only itself.

use std::borrow::Cow;

use memchr::memchr;
use serde::de::DeserializeOwned;

use crate::os::jsonl::mend;

/// Empty if it is missing or null.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a>(&'a [u8]);

impl<'a> Json<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(if bytes == b"null" { &[] } else { bytes })
    }

    /// With its quotes.
    #[inline]
    pub(super) fn of_string(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn is_present(self) -> bool {
        !self.0.is_empty()
    }

    pub fn is_true(self) -> bool {
        self.0 == b"true"
    }

    /// Whether it is this string, which has nothing to escape.
    #[inline(always)]
    pub fn is(self, word: &str) -> bool {
        self.inside_quotes() == Some(word.as_bytes())
    }

    /// The string, unless it is empty or none.
    pub fn text(self) -> Option<Cow<'a, str>> {
        match self.inside_quotes().filter(|inside| !inside.is_empty()).map(str::from_utf8)? {
            Ok(plain) if memchr(b'\\', plain.as_bytes()).is_none() => Some(Cow::Borrowed(plain)),
            _ => self.parse().map(Cow::Owned),
        }
    }

    #[inline]
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        self.is_present().then(|| serde_json::from_str(&mend(self.0)).ok())?
    }

    pub(super) fn raw(self) -> &'a [u8] {
        self.0
    }

    /// A string that has nothing to escape, such as an id or a time.
    pub(super) fn unquoted(self) -> Option<&'a str> {
        str::from_utf8(self.inside_quotes()?).ok()
    }

    #[inline]
    fn inside_quotes(self) -> Option<&'a [u8]> {
        if let [b'"', inside @ .., b'"'] = self.0 { Some(inside) } else { None }
    }
}
