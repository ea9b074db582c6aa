//! Finds the cells of a new plan that an earlier run has played already.

use crate::plan::{Cell, Plan};
use crate::store::{Reuse, Store, StoreError};
use std::collections::HashMap;

pub fn find(store: &Store, earlier: &str, plan: &Plan) -> Result<Reuse, StoreError> {
    let from = store.find(earlier)?;
    let record = store.record(&from)?;
    let old = &record.plan;
    // An audit that is still due would be lost with the name of its worker.
    let unaudited: Vec<usize> = store
        .due_audits(&from)?
        .iter()
        .map(|audit| audit.cell)
        .collect();
    let obstacle = obstacle(old, plan);
    let settings: Vec<Option<usize>> = plan
        .settings
        .iter()
        .map(|setting| old.settings.iter().position(|other| other.is_like(setting)))
        .collect();
    let players: Vec<Option<usize>> = plan
        .players
        .iter()
        .map(|player| old.players.iter().position(|other| other == player))
        .collect();
    let pairs: HashMap<[usize; 2], usize> = old.pairs.iter().copied().zip(0..).collect();
    let twin = |cell: Cell| {
        let [first, second] = plan.pairs[cell.index % plan.pairs.len()];
        let twin = settings[cell.index / plan.pairs.len()]? * old.pairs.len()
            + pairs.get(&[players[first]?, players[second]?])?;
        let is_usable = old.cell(twin).games == cell.games
            && record.cells[twin].tally.games > 0
            && !unaudited.contains(&twin);
        (is_usable && obstacle.is_none()).then_some((cell.index, twin))
    };
    let cells: Vec<_> = plan.cells().filter_map(twin).collect();
    if cells.is_empty() {
        tracing::warn!(
            "nothing is taken over from run {}: {}",
            from.id,
            obstacle.unwrap_or("no cell has the same cakes, games and players")
        );
    } else {
        tracing::info!(
            "taking over {} of {} cells from run {}",
            cells.len(),
            plan.cell_count(),
            from.id
        );
    }
    Ok(Reuse { from, cells })
}

fn obstacle(old: &Plan, new: &Plan) -> Option<&'static str> {
    if old.seed != new.seed {
        Some("its seed is another")
    } else if old.regret != new.regret {
        Some("only one of the two has --regret")
    } else if old.stop != new.stop {
        Some("its cells stop by another rule")
    } else {
        None
    }
}
