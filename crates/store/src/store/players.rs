//! Changing the players of an unfinished run, together with the games that no longer fit them.

use super::Store;
use crate::error::Result;
use crate::record::RunKey;
use crate::schema::run::{CellRow, StoredStatus};
use crate::tables::plans;
use crate::writer::RunWriter;
use cake_plan::plan::Plan;
use std::collections::BTreeSet;

/// How far the cells of one player are.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlayerProgress {
    pub has_games: bool,
    pub lacks_games: bool,
}

impl Store {
    /// Gives the progress of each player of the run's `plan`, in the plan's order.
    pub fn progress_of_players(&self, run: &RunKey, plan: &Plan) -> Result<Vec<PlayerProgress>> {
        let mut players = vec![PlayerProgress::default(); plan.players.len()];
        let mut pairs = plan.pairs.iter().cycle();
        self.read_run(run, |db, run| {
            CellRow::each(db, &run, |cell| {
                for &player in pairs.next().into_iter().flatten() {
                    players[player].has_games |= cell.games > 0;
                    players[player].lacks_games |= cell.games < cell.planned();
                }
            })
        })?;
        Ok(players)
    }

    /// Stores the players of `plan` in place of the run's own, and discards all games of the players
    /// at the places `again`. It does both or neither, and leaves a complete run as it is. The
    /// caller holds the run's lock.
    pub fn replace_players(
        &self,
        run: &RunKey,
        plan: &Plan,
        again: &BTreeSet<usize>,
    ) -> Result<()> {
        self.write_run(run, |db, run| {
            if run.status == StoredStatus::Complete {
                return Ok(());
            }
            plans::save_players(db, &run, plan)?;
            // In a tuning, each result helps to choose the candidates that follow.
            let discards_all = run.is_staged && !again.is_empty();
            let mut writer = RunWriter::new(db, run);
            let pairs = plan.pairs.iter().cycle();
            for (cell, pair) in (0..plan.cell_count()).zip(pairs) {
                if discards_all || pair.iter().any(|player| again.contains(player)) {
                    writer.discard_cell(cell)?;
                }
            }
            writer.finish()
        })
    }
}
