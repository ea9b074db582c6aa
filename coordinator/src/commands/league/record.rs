//! What is kept beside a marking's folder: which assignment it is for, and its adjustments.

use cake_league::Rules;
use cake_league::download::{Adjusted, Download};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// Teachers keep this file, so no field may be renamed.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The folder or zip of hand-ins, as an absolute path.
    pub source: String,
    /// The assignment's title and its game.
    subject: String,
    /// The hash of each bot, by its entry.
    bots: BTreeMap<String, String>,
    pub adjustments: Vec<Adjusted>,
}

impl Record {
    /// It has no adjustments yet.
    pub fn of(source: &Path, rules: &Rules, download: &Download) -> Self {
        let students = download
            .students
            .iter()
            .filter(|student| student.has_hand_in());
        Record {
            source: source.to_string_lossy().into_owned(),
            subject: rules.subject(),
            bots: students
                .map(|it| (it.entry.clone(), it.bot_hash().to_owned()))
                .collect(),
            adjustments: Vec::new(),
        }
    }

    /// Why this cannot be a rerun of the `earlier` marking, if it cannot. Late hand-ins and corrections
    /// change a few bots, and a second assignment changes most.
    pub fn difference_from(&self, earlier: &Record) -> Option<String> {
        let has_same_source = self.source == earlier.source;
        let has_same_subject = self.subject == earlier.subject;
        if !has_same_source && !has_same_subject {
            return Some(format!("it was for {}", earlier.subject));
        }
        // Someone is working on a single bot.
        if has_same_source && has_same_subject && earlier.bots.len() == 1 && self.bots.len() == 1 {
            return None;
        }
        let in_both = earlier
            .bots
            .iter()
            .filter_map(|(entry, old)| Some(self.bots.get(entry)? == old));
        let in_both = Vec::from_iter(in_both);
        let changed = in_both
            .iter()
            .filter(|is_unchanged| !**is_unchanged)
            .count();
        match in_both.len() {
            0 => Some("it had none of these students".to_owned()),
            all if 2 * changed > all => {
                Some(format!("{changed} of its {all} bots differ from these"))
            }
            _ => None,
        }
    }
}
