//! The commands that the report of a grid or a duel offers.

use super::analysis::Analysis;
use crate::common::commands::{add_bots, of_plan};
use crate::shell::Command;
use cake_plan::plan::Cell;
use cake_proto::Player;

/// Shows one game of a cell, move by move.
pub fn replay(analysis: &Analysis, cell: Cell, game: u64) -> Command {
    let mut command = Command::new(&["replay", &analysis.run.summary.id]);
    command.flag("first", cell.players[0]);
    command.flag("second", cell.players[1]);
    command.flag("game", game);
    if let Some(slices) = cell.setting.slices().filter(|_| analysis.varies.slices) {
        command.flag("slices", slices);
    }
    if let Some(values) = cell.setting.values().filter(|_| analysis.varies.values) {
        command.flag("values", values);
    }
    if analysis.varies.shape {
        command.flag("shape", cell.setting.rules.shape);
    }
    for (key, value) in analysis.varies.rules_of(cell.setting) {
        command.flag(key, value);
    }
    command
}

/// Plays the run's games again: by flags where they can spell it, and else from the store.
/// No command can play a function, or a stored duel that took equal cakes more than once.
pub fn reproduce(analysis: &Analysis) -> Option<Command> {
    let plan = &analysis.run.plan;
    let run = &analysis.run.summary;
    let bots_file = run.bots_file.as_deref().filter(|_| analysis.has_bots());
    of_plan(plan, bots_file).or_else(|| {
        if plan.function().is_some() || (plan.duel().is_some() && plan.repeats_games()) {
            return None;
        }
        let mut command = Command::new(&[plan.command_name()]);
        command.flag("like", &run.id);
        if let Some(store) = &analysis.store {
            command.flag("db", store.display());
        }
        // The store holds the files of all bots but these.
        if plan.players.iter().any(Player::is_command) {
            add_bots(&mut command, bots_file, &plan.players);
        }
        Some(command)
    })
}
