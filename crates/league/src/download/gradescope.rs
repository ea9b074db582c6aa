//! Gradescope has a folder `submission_N` for each hand-in, and names their authors in one YAML file.

use super::student::Work;
use super::{DownloadError, Item, Reading, Result, Student};
use crate::deadline::Deadline;
use crate::outcome::Lateness;
use cake_plan::input::{InputError, read_utf8};
use cake_runner::bots::entry::HandInFiles;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs::File;

pub const INDEX: &str = "submission_metadata.yml";
/// The file also has an autograder's output for every attempt.
const LIMIT_MIB: u64 = 128;

#[derive(Deserialize)]
struct Submission {
    #[serde(rename = ":submitters", default)]
    submitters: Vec<Submitter>,
    #[serde(rename = ":created_at")]
    created_at: Option<String>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

pub fn read(items: Vec<Item>, deadline: Option<&Deadline>) -> Result<Reading> {
    let mut reading = Reading::default();
    let Some(index) = items.iter().find(|item| item.name == INDEX) else {
        return Ok(reading);
    };
    let submissions =
        read_index(index).map_err(|cause| DownloadError::Index { file: INDEX, cause })?;
    deadline.map(Deadline::require_zone).transpose()?;
    let lateness = |submission: &Submission| {
        let time: Deadline = submission.created_at.as_ref()?.parse().ok()?;
        time.require_zone().ok()?;
        Some(Lateness::after(
            time.moment().seconds_since(deadline?.moment()),
        ))
    };
    for item in items {
        let submission = submissions.get(&item.name);
        let Some(submission) = submission.filter(|it| !it.submitters.is_empty()) else {
            reading.strays.push(item);
            continue;
        };
        let work = Work::of(HandInFiles::read(&item.path, &item.path));
        for Submitter { name, sid, email } in &submission.submitters {
            let name = name.as_ref().or(email.as_ref()).unwrap_or(&item.name);
            reading.students.push(Student {
                email: email.clone().unwrap_or_default(),
                file: item.name.clone(),
                team: Some(item.name.clone()),
                lateness: lateness(submission).unwrap_or_default(),
                work: work.clone(),
                ..Student::named(name, sid.as_deref().unwrap_or_default())
            });
        }
    }
    Ok(reading)
}

fn read_index(index: &Item) -> std::result::Result<BTreeMap<String, Submission>, String> {
    let file = File::open(&index.path).map_err(InputError::from);
    let text = file.and_then(|file| read_utf8(file, LIMIT_MIB));
    let text = text.map_err(|cause| cause.to_string())?;
    // The usual budget is too small for a large class. One that grows with the file still stops aliases
    // that expand without end.
    let most = 1000 + 2 * text.len();
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: most,
            max_nodes: most,
            max_aliases: most,
            max_anchors: most,
            max_total_scalar_bytes: 8 * most,
        },
    };
    serde_saphyr::from_str_with_options(&text, options).map_err(|cause| cause.to_string())
}
