//! The rules as results show them: in JSON, and in words.

use crate::text::units::listed;
use cake_game::{Goal, HeadStart, Rules, Turns};
use serde::{Serialize, Serializer};
use std::fmt::Display;

/// The keys that stand beside `shape` in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RuleFields {
    /// `most` or `least`.
    #[serde(serialize_with = "as_text")]
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub goal: Goal,
    /// The order of turns, such as `AB`.
    #[serde(serialize_with = "as_text")]
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub turns: Turns,
    pub head_start: HeadStartField,
}

/// A number, or `fair`. That of a single game is always a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = Value))]
pub struct HeadStartField(pub HeadStart);

impl RuleFields {
    pub fn of(rules: impl Into<Rules>) -> Self {
        let rules = rules.into();
        RuleFields {
            goal: rules.goal,
            turns: rules.turns,
            head_start: HeadStartField(rules.head_start),
        }
    }

    /// Gives words such as ` with the turns ABBA`, to follow the name of a cake. They are empty under
    /// the standard rules.
    pub fn clause(self) -> String {
        let changes = [
            (self.goal == Goal::Least).then(|| "the smaller sum winning".to_owned()),
            (!self.turns.alternate()).then(|| format!("the turns {}", self.turns)),
            match self.head_start.0 {
                HeadStart::Points(0) => None,
                HeadStart::Points(points) => Some(format!("a head start of {points}")),
                HeadStart::Fair => Some("a fair head start".to_owned()),
            },
        ];
        match changes.iter().any(Option::is_some) {
            true => format!(" with {}", listed(changes.into_iter().flatten())),
            false => String::new(),
        }
    }
}

/// Gives the flags that ask for these rules, each after a space. It leaves out the shape.
pub fn flags(rules: Rules) -> String {
    let flags = rules
        .changes()
        .map(|(key, value)| format!(" --{key} {value}"));
    flags.collect()
}

fn as_text<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

impl Serialize for HeadStartField {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            HeadStart::Points(points) => to.serialize_i64(points),
            HeadStart::Fair => to.collect_str(&self.0),
        }
    }
}
