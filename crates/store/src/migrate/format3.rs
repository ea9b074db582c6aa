//! Converting a run of format 2 or 3. Its results stay as they are. Its plan gets typed players and a
//! typed kind, and a league's run gets the field that its label stood for.

use super::old_plan::{ContentKeys, OldPlan, split_name};
use crate::Sql;
use crate::error::{damaged, unreadable};
use crate::record::RunKey;
use crate::schema::run::{CellRow, RunRow, StoredLeagueRun};
use crate::tables::checksum::{put, verify};
use crate::tables::plans;
use rusqlite::Connection;
use serde::Deserialize;

/// The JSON of the table `run_plan`.
#[derive(Deserialize)]
struct OldPlanRow {
    outline: OldPlan,
    #[serde(flatten)]
    keys: ContentKeys,
}

pub fn convert(source: &Connection, target: &Connection, key: &RunKey) -> Sql<()> {
    let mut run =
        RunRow::get(source, key)?.ok_or_else(|| damaged(format!("run {} is missing", key.id)))?;
    let old: OldPlanRow = plans::read_row(source, &run)?;
    let plan = old
        .outline
        .convert(old.keys)
        .map_err(|cause| unreadable(plans::title(&run), cause))?;
    if plan.players.iter().any(|player| !player.params.is_empty()) {
        remove_params_from_cells(source, target, &run)?;
    }
    plans::put_row(target, &run, &plan)?;
    // Anyone could choose a label, but only a league and its teacher could make a run private.
    let sql = "SELECT json_extract(json, '$.is_private') IS 1 FROM run WHERE seq = ?";
    let was_private: bool = source.query_row(sql, [run.seq], |row| row.get(0))?;
    if was_private {
        run.league = run.label.as_deref().and_then(league_of_label);
        run.put(target)?;
    }
    Ok(())
}

/// Format 3 hashed a request in a form that cannot be made again, so its key alone stands for it.
pub fn forget_request_hash(source: &Connection, target: &Connection, key: &RunKey) -> Sql<()> {
    let mut query = source.prepare_cached("SELECT * FROM served WHERE run = ?")?;
    let mut rows = query.query([key.seq])?;
    let Some(row) = rows.next()? else {
        return Ok(());
    };
    verify(row, "the request for a run")?;
    let columns = [
        row.get_ref("run")?,
        row.get_ref("owner")?,
        row.get_ref("key")?,
        "".into(),
        row.get_ref("crashes")?,
    ];
    put(
        target,
        "REPLACE INTO served VALUES (?, ?, ?, ?, ?, ?)",
        &columns,
    )
}

fn remove_params_from_cells(source: &Connection, target: &Connection, run: &RunRow) -> Sql<()> {
    let mut cells = Vec::new();
    CellRow::each(source, run, |cell| cells.push(cell))?;
    for (index, mut cell) in cells.into_iter().enumerate() {
        for (name, _) in cell.players.iter_mut().filter(|(_, is_bot)| *is_bot) {
            (*name, _) = split_name(name);
        }
        cell.put(target, run, index)?;
    }
    Ok(())
}

/// A league's label is `league`, the name of a set of cakes, and two hashes joined by a hyphen.
fn league_of_label(label: &str) -> Option<StoredLeagueRun> {
    let (_, hashes) = label.strip_prefix("league ")?.rsplit_once(' ')?;
    let (set, lineup) = hashes.split_once('-')?;
    let is_hash =
        |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hash(set) && is_hash(lineup)).then(|| StoredLeagueRun {
        set: set.to_owned(),
        lineup: lineup.to_owned(),
        is_round_robin: label.contains(" final standings "),
    })
}

#[cfg(test)]
mod tests {
    use super::league_of_label;

    #[test]
    fn only_a_leagues_own_label_names_a_league() {
        let run =
            league_of_label("league final tier 13 a86a9b428fa8f9d3-ff65ab51827311d3").unwrap();
        assert_eq!(
            [run.set, run.lineup],
            ["a86a9b428fa8f9d3", "ff65ab51827311d3"]
        );
        for label in [
            "league",
            "league final re-run",
            "like a86a9b428fa8f9d3-ff65ab51827311d3",
        ] {
            assert!(league_of_label(label).is_none(), "{label}");
        }
    }
}
