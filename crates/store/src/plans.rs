//! A run's plan. Its modules, entries and cakes are kept apart, by hash, so that runs share them.

use super::checksum::{integer, parse, put, to_json, verified_json, verify};
use super::error::damaged;
use super::rows::RunRow;
use super::{Db, Sql, format1};
use cake_plan::plan::{CakeList, CakeSource, Plan};
use cake_proto::Player;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub struct StoredPlan {
    /// Its modules, bundles and lists of cakes are empty.
    pub outline: Plan,
    /// The hash of each WebAssembly player's module.
    modules: Vec<String>,
    /// The hash of each entry's bundle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bundles: Vec<String>,
    /// One for each setting of a user's cakes.
    pub lists: Vec<StoredList>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredList {
    /// Of the JSON `[cakes, names]`.
    hash: String,
    pub cakes: u64,
}

impl StoredPlan {
    pub fn get(db: Db, run: &RunRow) -> Sql<StoredPlan> {
        let what = format!("the plan of run {}", run.id);
        db.query_row("SELECT * FROM run_plan WHERE run = ?", [run.seq], |row| {
            verified_json(row, &what)
        })
        .optional()?
        .ok_or_else(|| damaged(format!("{what} is missing")))
    }
}

pub fn save(db: Db, run: &RunRow, plan: &Plan) -> Sql<()> {
    let mut outline = plan.clone();
    let modules = modules_of(&mut outline)
        .map(|module| save_content(db, run, &std::mem::take(module)))
        .collect::<Sql<_>>()?;
    let bundles = (plan.entries.iter())
        .map(|entry| save_content(db, run, &entry.bytes))
        .collect::<Sql<_>>()?;
    let mut lists: Vec<(Arc<CakeList>, StoredList)> = Vec::new();
    for list in lists_of(&mut outline) {
        // A grid of rings and rows has the same list twice.
        let stored = match lists.iter().find(|(seen, _)| Arc::ptr_eq(seen, list)) {
            Some((_, stored)) => stored.clone(),
            None => StoredList {
                hash: save_content(db, run, to_json(&(&list.cakes, &list.names))?.as_bytes())?,
                cakes: list.cakes.len() as u64,
            },
        };
        let empty = with_cakes(list, Vec::new(), Vec::new());
        lists.push((std::mem::replace(list, empty), stored));
    }
    let json = to_json(&StoredPlan {
        outline,
        modules,
        bundles,
        lists: lists.into_iter().map(|(_, stored)| stored).collect(),
    })?;
    let columns = [integer(run.seq), (&*json).into()];
    put(&db, "INSERT INTO run_plan VALUES (?, ?, ?)", &columns)
}

/// Its modules, bundles and lists of cakes may be empty.
pub fn outline(db: Db, run: &RunRow) -> Sql<Plan> {
    match db.is_format_1 {
        true => format1::plan(&db, run),
        false => StoredPlan::get(db, run).map(|stored| stored.outline),
    }
}

pub fn load(db: Db, run: &RunRow) -> Sql<Plan> {
    if db.is_format_1 {
        return format1::plan(&db, run);
    }
    let stored = StoredPlan::get(db, run)?;
    let mut plan = stored.outline;
    for (module, hash) in modules_of(&mut plan).zip(&stored.modules) {
        *module = read_content(db, run, hash, |bytes| Ok(bytes.into()))?;
    }
    for (entry, hash) in plan.entries.iter_mut().zip(&stored.bundles) {
        entry.bytes = read_content(db, run, hash, |bytes| Ok(bytes.into()))?;
    }
    let mut last: Option<(&str, Arc<CakeList>)> = None;
    for (list, StoredList { hash, .. }) in lists_of(&mut plan).zip(&stored.lists) {
        *list = match last {
            Some((seen, full)) if seen == hash && full.file == list.file => full,
            _ => {
                let (cakes, names) = read_content(db, run, hash, |json| parse(json, "cakes"))?;
                with_cakes(list, cakes, names)
            }
        };
        last = Some((hash, list.clone()));
    }
    Ok(plan)
}

/// Also removes the content that no other run uses.
pub fn delete(db: Db, run: i64) -> Sql<()> {
    db.execute("DELETE FROM run_plan WHERE run = ?", [run])?;
    db.execute("DELETE FROM content_use WHERE run = ?", [run])?;
    remove_unused_content(db)
}

pub fn remove_unused_content(db: Db) -> Sql<()> {
    db.execute_batch(
        "DELETE FROM content WHERE hash NOT IN (SELECT hash FROM content_use
         UNION SELECT hash FROM upload UNION SELECT hash FROM league_upload)",
    )
}

fn modules_of(plan: &mut Plan) -> impl Iterator<Item = &mut Arc<[u8]>> {
    plan.players.iter_mut().filter_map(|player| match player {
        Player::Wasm { module, .. } => Some(module),
        _ => None,
    })
}

fn lists_of(plan: &mut Plan) -> impl Iterator<Item = &mut Arc<CakeList>> {
    let settings = plan.settings.iter_mut();
    settings.filter_map(|setting| match &mut setting.cakes {
        CakeSource::Listed(list) => Some(list),
        CakeSource::Generated { .. } => None,
    })
}

fn with_cakes(list: &CakeList, cakes: Vec<Vec<i64>>, names: Vec<String>) -> Arc<CakeList> {
    Arc::new(CakeList {
        file: list.file.clone(),
        cakes,
        names,
    })
}

/// Returns the hash. A damaged copy is replaced.
pub fn put_content(db: Db, bytes: &[u8]) -> Sql<String> {
    let hash = format!("{:x}", Sha256::digest(bytes));
    let sql = "INSERT INTO content VALUES (?, ?, ?) ON CONFLICT DO UPDATE
               SET (bytes, crc) = (excluded.bytes, excluded.crc)
               WHERE (bytes, crc) != (excluded.bytes, excluded.crc)";
    put(&db, sql, &[(&*hash).into(), bytes.into()])?;
    Ok(hash)
}

fn save_content(db: Db, run: &RunRow, bytes: &[u8]) -> Sql<String> {
    let hash = put_content(db, bytes)?;
    db.execute(
        "INSERT OR IGNORE INTO content_use VALUES (?, ?)",
        params![run.seq, hash],
    )?;
    Ok(hash)
}

fn read_content<T>(db: Db, run: &RunRow, hash: &str, read: impl FnOnce(&[u8]) -> Sql<T>) -> Sql<T> {
    content(
        db,
        hash,
        &format!("a bot or the cakes of run {}", run.id),
        read,
    )
}

/// `what` names it to the user.
pub fn content<T>(db: Db, hash: &str, what: &str, read: impl FnOnce(&[u8]) -> Sql<T>) -> Sql<T> {
    db.query_row("SELECT * FROM content WHERE hash = ?", [hash], |row| {
        verify(row, what)?;
        read(row.get_ref("bytes")?.as_bytes()?)
    })
    .optional()?
    .ok_or_else(|| damaged(format!("{what} cannot be found")))
}
