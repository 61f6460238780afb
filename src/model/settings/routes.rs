//! The routing table: which model and effort each type of subagent gets.

use crate::model::sorting::Sorting;
use crate::text::{fold, one_line};

/// The row for every type that has none of its own.
pub const REST: &str = "*";
pub const INHERIT: &str = "inherit";
/// Types that every Claude Code has, listed before a session has named its own.
pub const BUILT_IN: [&str; 5] = ["Explore", "general-purpose", "Plan", "claude-code-guide", "statusline-setup"];

/// A column of the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Column {
    #[default]
    Model,
    Effort,
}

/// One of a column's values, or `None` to inherit.
pub type Choice = Option<&'static str>;

impl Column {
    pub fn values(self) -> &'static [&'static str] {
        match self {
            Self::Model => &["haiku", "sonnet", "opus", "fable"],
            Self::Effort => &["low", "medium", "high", "xhigh", "max"],
        }
    }

    pub fn parse(self, typed: &str) -> Result<Choice, String> {
        let word = fold(typed);
        let word = match word.as_str() {
            INHERIT | "heredar" | "hereda" => return Ok(None),
            "bajo" => "low",
            "medio" => "medium",
            "alto" => "high",
            "maximo" => "max",
            other => other,
        };
        self.values().iter().find(|value| **value == word).map(|value| Some(*value)).ok_or_else(|| {
            let (typed, valid) = (one_line(typed), format!("{INHERIT}, {}", self.values().join(", ")));
            match self {
                Self::Model => {
                    say!("modelo desconocido «{typed}»; valen: {valid}", "unknown model \"{typed}\"; valid: {valid}")
                }
                Self::Effort => {
                    say!("esfuerzo desconocido «{typed}»; valen: {valid}", "unknown effort \"{typed}\"; valid: {valid}")
                }
            }
        })
    }

    /// The next value in the ring that starts at inherit, or the one before.
    pub fn turn(self, from: Choice, forwards: bool) -> Choice {
        let ring: Vec<Choice> = std::iter::once(None).chain(self.values().iter().copied().map(Some)).collect();
        let at = ring.iter().position(|choice| *choice == from).unwrap_or_default();
        ring[(at + if forwards { 1 } else { ring.len() - 1 }) % ring.len()]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub model: Choice,
    pub effort: Choice,
}

impl Route {
    pub fn parse(model: Option<&str>, effort: Option<&str>) -> Result<Self, String> {
        let model = Column::Model.parse(model.unwrap_or(INHERIT))?;
        Ok(Self { model, effort: Column::Effort.parse(effort.unwrap_or(INHERIT))? })
    }

    pub fn turned(self, column: Column, forwards: bool) -> Self {
        match column {
            Column::Model => Self { model: column.turn(self.model, forwards), ..self },
            Column::Effort => Self { effort: column.turn(self.effort, forwards), ..self },
        }
    }
}

/// Whether two spellings name one agent type: Claude Code takes `General Purpose` and `general_purpose` for
/// `general-purpose`.
pub fn is_same_type(one: &str, other: &str) -> bool {
    let letters = |kind: &str| fold(kind).replace(|c: char| c.is_whitespace() || matches!(c, '-' | '_'), "");
    letters(one) == letters(other)
}

/// The rows that the user has set, by agent type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Routes(pub Vec<(String, Route)>);

impl Routes {
    pub fn recommended() -> Self {
        let rows = [
            ("Explore", "haiku", "low"),
            ("claude-code-guide", "haiku", "low"),
            ("statusline-setup", "haiku", "low"),
            ("general-purpose", "sonnet", "medium"),
            ("Plan", "opus", "high"),
        ];
        Self(
            rows.map(|(kind, model, effort)| (kind.to_owned(), Route { model: Some(model), effort: Some(effort) }))
                .into(),
        )
    }

    pub fn own(&self, kind: &str) -> Option<Route> {
        self.0.iter().find(|(name, _)| is_same_type(name, kind)).map(|(_, route)| *route)
    }

    /// What an agent of this type gets: its own row, even one that inherits, else the row for the rest.
    pub fn effective(&self, kind: &str) -> Route {
        self.own(kind).or_else(|| self.own(REST)).unwrap_or_default()
    }

    /// Every type to show a row for, with the rest last.
    pub fn types(&self, offered: &[String]) -> Vec<String> {
        let mut types: Vec<String> = BUILT_IN.map(str::to_owned).into();
        let mut others: Vec<&String> = offered.iter().chain(self.0.iter().map(|(kind, _)| kind)).collect();
        others.sort_on(|kind| kind.to_lowercase());
        for kind in others {
            if kind != REST && !types.iter().any(|known| is_same_type(known, kind)) {
                types.push(kind.clone());
            }
        }
        types.push(REST.to_owned());
        types
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_set_to_inherit_does_not_follow_the_rest() {
        let haiku = Route::parse(Some(" Haiku"), Some("BAJO")).unwrap();
        let routes = Routes(vec![("Plan".into(), Route::default()), (REST.into(), haiku)]);
        assert_eq!(routes.effective("plan"), Route::default());
        assert_eq!(routes.effective("mine"), Route { model: Some("haiku"), effort: Some("low") });
    }

    #[test]
    fn every_spelling_of_a_type_is_one_row() {
        let opus = Route { model: Some("opus"), effort: None };
        let routes = Routes(vec![("general_purpose".into(), opus)]);
        assert_eq!(["general-purpose", "General Purpose"].map(|kind| routes.effective(kind)), [opus; 2]);
        assert_eq!(routes.types(&[]), Routes::default().types(&[]));
    }

    #[test]
    fn an_unknown_value_is_named_with_the_valid_ones() {
        let fault = Route::parse(Some("gpt"), None).unwrap_err();
        assert_eq!(fault, "unknown model \"gpt\"; valid: inherit, haiku, sonnet, opus, fable");
    }

    #[test]
    fn values_turn_in_a_ring() {
        assert_eq!(Column::Model.turn(None, true), Some("haiku"));
        assert_eq!(Column::Model.turn(Some("fable"), true), None);
        assert_eq!(Column::Effort.turn(None, false), Some("max"));
    }

    #[test]
    fn each_type_has_one_row_and_the_rest_is_last() {
        let routes = Routes(vec![(REST.into(), Route::default()), ("explore".into(), Route::default())]);
        assert_eq!(routes.types(&["mine".into(), "Plan".into()])[BUILT_IN.len()..], ["mine", REST]);
    }
}
