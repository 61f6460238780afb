//! The words after `--apply` and `--undo`: numbers, names in either language, agent types and `all`.

use crate::model::settings::routes::is_same_type;
use crate::text::fold;

pub struct Word {
    pub typed: String,
    /// Folded, and in English.
    plain: String,
}

impl Word {
    fn new(typed: &str) -> Self {
        let folded = fold(typed).replace(['-', ' '], "_");
        let plain = match folded.as_str() {
            "umbral" => "threshold",
            "break" | "break_at" | "descanso" | "descansos" | "pausas" => "breaks",
            "tool" | "fit_tools" | "herramientas" => "tools",
            "cache" | "keep_cache" | "mantener" => "keeper",
            "lifetime" | "duracion" => "cache_lifetime",
            "route" | "ruta" | "rutas" => "routes",
            "inicio" => "start",
            "todo" | "todos" => "all",
            other => other,
        };
        Self { typed: typed.trim().to_owned(), plain: plain.to_owned() }
    }

    /// Commas part words. So do blanks, unless the whole means something, as an agent type with a blank in it does.
    pub fn split(arguments: &[String], has_meaning: impl Fn(&Self) -> bool) -> Vec<Self> {
        let mut words = Vec::new();
        for part in arguments.iter().flat_map(|argument| argument.split(',')) {
            let whole = Self::new(part);
            if has_meaning(&whole) {
                words.push(whole);
            } else {
                words.extend(part.split_whitespace().map(Self::new));
            }
        }
        words
    }

    pub fn is_all(&self) -> bool {
        self.plain == "all"
    }

    pub fn number(&self) -> Option<usize> {
        self.plain.parse().ok()
    }

    /// Whether it names a change of this kind, which for a route is for that agent type.
    pub fn names(&self, kind: &str, agent_type: Option<&str>) -> bool {
        self.is_all() || self.plain == kind || agent_type.is_some_and(|own| is_same_type(own, &self.typed))
    }
}
