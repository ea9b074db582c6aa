//! A run's plan. Its bots' files and its cakes are kept apart, so that runs share them.

use super::checksum::{integer, parse, put, to_json, verified_json};
use super::content;
use crate::Sql;
use crate::error::{damaged, unreadable};
use crate::schema::Malformed;
use crate::schema::plan::{ListContent, StoredCakes, StoredList, StoredPlan, StoredSetting};
use crate::schema::run::RunRow;
use cake_plan::plan::{CakeList, CakeSource, Plan, Setting};
use cake_proto::Player;
use cake_runner::bots::entry::Content;
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::sync::Arc;

pub fn save(db: &Connection, run: &RunRow, plan: &Plan) -> Sql<()> {
    let keys = save_bots(db, run, plan)?;
    let settings = save_settings(db, run, &plan.settings)?;
    put_row(db, run, &StoredPlan::of(plan, settings, keys))
}

/// Replaces the stored plan's players and all that it knows of its bots, and nothing else.
pub fn save_players(db: &Connection, run: &RunRow, plan: &Plan) -> Sql<()> {
    let new = StoredPlan::of(plan, Vec::new(), save_bots(db, run, plan)?);
    let stored = StoredPlan {
        players: new.players,
        content: new.content,
        origins: new.origins,
        ..get(db, run)?
    };
    put_row(db, run, &stored)
}

/// Gives the key of each bot's files, by the bot's hash.
fn save_bots(db: &Connection, run: &RunRow, plan: &Plan) -> Sql<BTreeMap<String, String>> {
    let mut keys = BTreeMap::new();
    for (hash, files) in &plan.content {
        keys.insert(hash.clone(), content::save_for_run(db, run, files.bytes())?);
    }
    Ok(keys)
}

fn save_settings(db: &Connection, run: &RunRow, settings: &[Setting]) -> Sql<Vec<StoredSetting>> {
    let mut stored = Vec::new();
    // A grid of rings and rows has the same list twice.
    let mut last_list: Option<(&Arc<CakeList>, StoredList)> = None;
    for setting in settings {
        let cakes = match &setting.cakes {
            CakeSource::Generated { slices, values } => StoredCakes::Generated {
                slices: *slices,
                values: values.to_string(),
            },
            CakeSource::Listed(list) => {
                let saved = match last_list {
                    Some((seen, saved)) if Arc::ptr_eq(seen, list) => saved,
                    _ => save_list(db, run, &list.file, &list.cakes, &list.names)?,
                };
                last_list = Some((list, saved.clone()));
                StoredCakes::Listed(saved)
            }
        };
        stored.push(StoredSetting {
            rules: setting.rules.to_string(),
            cakes,
        });
    }
    Ok(stored)
}

pub fn save_list(
    db: &Connection,
    run: &RunRow,
    file: &str,
    cakes: &[Vec<i64>],
    names: &[String],
) -> Sql<StoredList> {
    Ok(StoredList {
        file: file.to_owned(),
        key: content::save_for_run(db, run, to_json(&(cakes, names))?.as_bytes())?,
        count: cakes.len() as u64,
    })
}

pub fn put_row(db: &Connection, run: &RunRow, plan: &StoredPlan) -> Sql<()> {
    let json = to_json(plan)?;
    let columns = [integer(run.seq), (&*json).into()];
    put(db, "REPLACE INTO run_plan VALUES (?, ?, ?)", &columns)
}

/// Reads the plan's JSON as the type that it has in the store's format.
pub fn read_row<T: DeserializeOwned>(db: &Connection, run: &RunRow) -> Sql<T> {
    let what = title(run);
    db.prepare_cached("SELECT * FROM run_plan WHERE run = ?")?
        .query_row([run.seq], |row| verified_json(row, &what))
        .optional()?
        .ok_or_else(|| damaged(format!("{what} is missing")))
}

/// Of a run that could not be upgraded, this gives the reason as its error.
pub fn get(db: &Connection, run: &RunRow) -> Sql<StoredPlan> {
    let cause: Option<String> = db
        .prepare_cached("SELECT cause FROM damaged_run WHERE run = ?")?
        .query_row([run.seq], |row| row.get(0))
        .optional()?;
    match cause {
        Some(cause) => Err(damaged(format!(
            "{cause}, so run {} could not be upgraded",
            run.id
        ))),
        None => read_row(db, run),
    }
}

/// Gives the plan without its bots' files, and with empty lists of cakes.
pub fn outline(stored: StoredPlan, run: &RunRow) -> Sql<Plan> {
    stored
        .into_outline()
        .map_err(|cause| unreadable(title(run), cause))
}

pub fn load(db: &Connection, run: &RunRow) -> Sql<Plan> {
    let mut stored = get(db, run)?;
    let keys = std::mem::take(&mut stored.content);
    let lists = Vec::from_iter(
        stored
            .settings
            .iter()
            .map(|setting| setting.list().cloned()),
    );
    let mut plan = outline(stored, run)?;
    plan.content = load_bots(db, run, &plan.players, &keys)?;
    let mut last_list: Option<(StoredList, Arc<CakeList>)> = None;
    for (setting, list) in plan.settings.iter_mut().zip(lists) {
        let Some(list) = list else { continue };
        let loaded = match last_list {
            Some((seen, loaded)) if seen == list => loaded,
            _ => load_list(db, run, &list)?,
        };
        setting.cakes = CakeSource::Listed(loaded.clone());
        last_list = Some((list, loaded));
    }
    Ok(plan)
}

fn load_bots(
    db: &Connection,
    run: &RunRow,
    players: &[Player],
    keys: &BTreeMap<String, String>,
) -> Sql<BTreeMap<String, Content>> {
    let what = format!("a bot of run {}", run.id);
    let mut bots = BTreeMap::new();
    for id in players.iter().filter_map(Player::content) {
        if bots.contains_key(&id.hash) {
            continue;
        }
        let key = keys
            .get(&id.hash)
            .ok_or_else(|| unreadable(title(run), Malformed::MissingContent))?;
        let files = content::read(db, key, &what, |bytes| {
            Content::of_kind(id.kind, bytes.into()).map_err(|cause| unreadable(&what, cause))
        })?;
        bots.insert(id.hash, files);
    }
    Ok(bots)
}

fn load_list(db: &Connection, run: &RunRow, list: &StoredList) -> Sql<Arc<CakeList>> {
    let what = format!("the list of cakes of run {}", run.id);
    let (cakes, names): ListContent =
        content::read(db, &list.key, &what, |json| parse(json, &what))?;
    Ok(Arc::new(CakeList {
        file: list.file.clone(),
        cakes,
        names,
        ..CakeList::default()
    }))
}

/// Names the plan to the user.
pub fn title(run: &RunRow) -> String {
    format!("the plan of run {}", run.id)
}
