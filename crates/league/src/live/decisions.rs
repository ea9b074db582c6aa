//! What a live league keeps beside its uploads. The store has all of this as JSON, so no field may be renamed.

use crate::assessment::Assessment;
use crate::moment::Moment;
use crate::outcome::Adjustment;
use crate::standings::RoundRobin;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The maps are by the people's keys, unless they say otherwise.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Decisions {
    pub extensions: BTreeMap<String, Moment>,
    pub is_final_asked: bool,
    pub is_closed: bool,
    /// The key of each person whose row in the list gives another, by that other one.
    pub keys: BTreeMap<String, String>,
    /// What the list last said of each person.
    pub rows: BTreeMap<String, ListedAs>,
    /// Whether its deadline must name a time zone. A league of store format 3 goes by the machine's.
    pub needs_zone: bool,
    /// The oldest adjustment comes first.
    pub adjustments: BTreeMap<String, Vec<Change>>,
    /// How often the teacher has asked for a new marking.
    pub remarkings: BTreeMap<String, u32>,
    /// The rules under which the first marks were released, as a file. They hold from then on. A league
    /// that was closed in store format 3 lacks them, until its marks have been worked out again.
    pub rules: Option<String>,
    /// What each released mark rests on, for each stage. No later toolchain changes it. A new main file
    /// takes it out, until the next release.
    pub released: BTreeMap<String, [Option<Arc<Assessment>>; 2]>,
    /// The deadline of each person whose mark has ever been released. They can upload no more.
    pub fixed_deadlines: BTreeMap<String, Option<Moment>>,
    /// The league's deadline when it was closed.
    pub deadline_at_closing: Option<Moment>,
    pub round_robin: Option<RoundRobin>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedAs {
    pub name: String,
    pub id: String,
}

/// An adjustment, and when it was made.
#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    pub adjustment: Adjustment,
    /// The number of the upload whose main file it sets.
    pub upload: Option<u32>,
    pub time: Moment,
}

impl Decisions {
    pub fn changes(&self, key: &str) -> &[Change] {
        self.adjustments.get(key).map_or(&[], Vec::as_slice)
    }

    /// The file that the teacher has chosen to play of one upload.
    pub fn main_of(&self, key: &str, upload: u32) -> Option<&str> {
        let change = self
            .changes(key)
            .iter()
            .rfind(|it| it.upload == Some(upload))?;
        change.adjustment.main.as_deref()
    }

    /// The last adjustment gives the mark and the reason. A main file stays with its upload.
    pub fn adjustment(&self, key: &str, counted: Option<u32>) -> Option<Adjustment> {
        let last = &self.changes(key).last()?.adjustment;
        let main = counted.and_then(|upload| self.main_of(key, upload));
        (last.mark.is_some() || main.is_some()).then(|| Adjustment {
            main: main.map(str::to_owned),
            ..last.clone()
        })
    }

    pub fn remarkings_of(&self, key: &str) -> u32 {
        self.remarkings.get(key).copied().unwrap_or(0)
    }
}
