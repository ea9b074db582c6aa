//! The folder `marked/` of a live league's `sources.zip`. Its index says exactly what played, so
//! marking it again depends on no file's name.

use super::student::Work;
use super::{DownloadError, Item, Reading, Result, Student};
use crate::outcome::{Adjustment, Lateness};
use crate::rules::Rules;
use cake_plan::input::{InputError, read_utf8};
use cake_plan::players::Unplayable;
use cake_runner::bots::entry::{Bundle, Content, HandInFiles, Style};
use serde::{Deserialize, Serialize};
use std::fs::File;

pub const FOLDER: &str = "marked";
pub const INDEX: &str = "cake-league.json";
pub const MODULE_FILE: &str = "bot.wasm";
const LIMIT_MIB: u64 = 64;

/// Teachers keep these files, so no field may be renamed.
#[derive(Serialize, Deserialize)]
pub struct Index {
    /// The rules that hold in the league, as a file.
    pub rules: String,
    pub people: Vec<Listing>,
}

#[derive(Serialize, Deserialize)]
pub struct Listing {
    /// This is also the name of their folder.
    pub entry: String,
    pub name: String,
    pub id: String,
    pub email: String,
    pub lateness: Lateness,
    pub adjustment: Option<Adjustment>,
    pub played: Played,
    /// How often the teacher has had their final played again.
    pub remarkings: u32,
    pub released_mark: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Played {
    Nothing,
    Bundle {
        files: Vec<String>,
        main: String,
        style: Style,
    },
    Module,
    NoBot {
        cause: String,
    },
}

pub(super) fn read(mut items: Vec<Item>) -> Result<Reading> {
    let Some(index) = items.iter().find(|item| item.name == INDEX) else {
        return Ok(Reading::default());
    };
    let refuse = |cause| DownloadError::Index { file: INDEX, cause };
    let file = File::open(&index.path).map_err(InputError::from);
    let text = file.and_then(|file| read_utf8(file, LIMIT_MIB));
    let text = text.map_err(|cause| refuse(cause.to_string()))?;
    let index: Index = serde_json::from_str(&text).map_err(|cause| refuse(cause.to_string()))?;
    let rules = Rules::parse(&index.rules).map_err(|cause| refuse(cause.to_string()))?;
    let mut students = Vec::new();
    for listing in index.people {
        let folder = items
            .extract_if(.., |item| item.name == listing.entry)
            .next();
        students.push(Student {
            work: work_of(listing.played, folder.as_ref()),
            file: folder.map(|folder| folder.name).unwrap_or_default(),
            entry: listing.entry,
            name: listing.name,
            id: listing.id,
            email: listing.email,
            lateness: listing.lateness,
            adjustment: listing.adjustment,
            remarkings: listing.remarkings,
            released_mark: listing.released_mark,
            ..Student::default()
        });
    }
    Ok(Reading {
        students,
        strays: items,
        title: None,
        rules: Some(rules),
    })
}

fn work_of(played: Played, folder: Option<&Item>) -> Work {
    let files_in = |folder: &Item| HandInFiles::read(&folder.path, &folder.path);
    match (played, folder) {
        (Played::NoBot { cause }, _) => Work::NoBot(
            Unplayable::Other(cause),
            folder.and_then(|it| files_in(it).ok()),
        ),
        (Played::Bundle { files, main, style }, Some(folder)) => {
            match Bundle::repack(&folder.path, &files, &main, style) {
                Ok(bundle) => Work::Bot(Content::Bundle(bundle)),
                Err(cause) => Work::NoBot(cause.into(), None),
            }
        }
        (_, Some(folder)) => Work::of(files_in(folder)),
        (_, None) => Work::Nothing,
    }
}
