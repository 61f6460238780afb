//! The two languages, and how figures and foreign text are written in them.

/// Formats a message in the given language. Both wordings stand together, so neither can be missing.
macro_rules! tr {
    ($lang:expr, $es:literal, $en:literal $(, $arg:expr)* $(,)?) => {
        match $lang {
            $crate::text::Lang::Es => $crate::text::formatted(format_args!($es $(, $arg)*)),
            $crate::text::Lang::En => $crate::text::formatted(format_args!($en $(, $arg)*)),
        }
    };
}

/// Like `tr!`, in the language of this process: for errors and help, which have no `Lang` at hand.
macro_rules! say {
    ($($message:tt)*) => { tr!($crate::text::Lang::current(), $($message)*) };
}

mod figures;
mod foreign;
mod glyphs;
pub mod search;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

pub use figures::*;
pub use foreign::*;
pub use glyphs::*;

/// Stands for a figure that is not known.
pub const UNKNOWN: &str = "—";

static PROCESS_SPEAKS_SPANISH: AtomicBool = AtomicBool::new(false);

/// What `format!` does, but compiled once rather than into each of a thousand messages.
#[inline(never)]
pub fn formatted(message: fmt::Arguments) -> String {
    fmt::format(message)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lang {
    Es,
    En,
}

impl Lang {
    /// Reads a code (`es`), a locale (`es_MX.UTF-8`) or a language's name.
    pub fn parse(name: &str) -> Option<Self> {
        match fold(name).split(['_', '-', '.', '@']).next()? {
            "es" | "espanol" | "castellano" | "spanish" => Some(Self::Es),
            "en" | "english" | "ingles" => Some(Self::En),
            _ => None,
        }
    }

    pub fn pick<T>(self, es: T, en: T) -> T {
        match self {
            Self::Es => es,
            Self::En => en,
        }
    }

    pub fn current() -> Self {
        if PROCESS_SPEAKS_SPANISH.load(Ordering::Relaxed) { Self::Es } else { Self::En }
    }

    pub fn make_current(self) {
        PROCESS_SPEAKS_SPANISH.store(self == Self::Es, Ordering::Relaxed);
    }

    /// A count with its noun, each language's given as `[one, many]`.
    pub fn count(self, n: usize, es: [&str; 2], en: [&str; 2]) -> String {
        format!("{} {}", number(n as u64, self), self.pick(es, en)[usize::from(n != 1)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_read_from_codes_locales_and_names() {
        for name in ["es", "ES", "es_MX.UTF-8", "es-419", " Español "] {
            assert_eq!(Lang::parse(name), Some(Lang::Es), "{name}");
        }
        assert_eq!(Lang::parse("en_GB"), Some(Lang::En));
        assert_eq!(Lang::parse("et_EE"), None);
    }
}
