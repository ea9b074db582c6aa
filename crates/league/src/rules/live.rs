//! The table `[live]` of a rules file.

use super::values::{count, deadline};
use crate::deadline::{Deadline, DeadlineError};
use cake_plan::input::Encoding;
use serde::{Deserialize, Deserializer};

/// The rules of a live league. A marking from a download uses only the deadline and the encoding.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LiveRules {
    /// The path of the list of people, from the folder of the rules.
    pub people: String,
    /// The encoding of the list of people. It is that of the rules too, if those are not UTF-8.
    pub encoding: Option<Encoding>,
    pub(crate) columns: NamedColumns,
    /// Each pair has what a person was known by, and what the list has for them instead.
    pub(crate) renamed: Vec<(String, String)>,
    /// The people who have uploads, and are no longer in the class.
    #[serde(deserialize_with = "texts")]
    pub(crate) left: Vec<String>,
    #[serde(deserialize_with = "deadline")]
    pub deadline: Option<Deadline>,
    /// The most uploads that one entrant may make in an hour.
    #[serde(deserialize_with = "count")]
    pub uploads_an_hour: u64,
}

/// Headings of the list of people. A column that is not named here is found by its usual headings.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NamedColumns {
    /// The name is made of these columns, in this order.
    #[serde(deserialize_with = "texts")]
    pub name: Vec<String>,
    pub email: Option<String>,
    pub id: Option<String>,
}

impl LiveRules {
    /// Refuses a deadline that names no time zone.
    pub fn require_zone(&self) -> Result<(), DeadlineError> {
        self.deadline
            .as_ref()
            .map_or(Ok(()), Deadline::require_zone)
    }
}

impl Default for LiveRules {
    fn default() -> Self {
        LiveRules {
            people: "people.csv".to_owned(),
            encoding: None,
            columns: NamedColumns::default(),
            renamed: Vec::new(),
            left: Vec::new(),
            deadline: None,
            uploads_an_hour: 30,
        }
    }
}

fn texts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "give a text in quotes, or a list of such texts")]
    enum Texts {
        One(String),
        Several(Vec<String>),
    }
    Ok(match Texts::deserialize(from)? {
        Texts::One(text) => vec![text],
        Texts::Several(texts) => texts,
    })
}
