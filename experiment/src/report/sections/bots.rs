//! Users' bots: which versions played, and the games that they forfeited.

use super::add_table;
use crate::plan::Cell;
use crate::report::analysis::{Analysis, SEATS};
use crate::report::commands::Command;
use crate::report::document::{Block, Section, Topic};
use crate::report::table::Table;
use crate::report::units::listed;
use cake_game::wording::grouped;
use cake_proto::{FirstForfeit, Player};
use std::collections::BTreeMap;

/// Enough of a hash to tell versions apart. JSON and CSV have all of it.
const HASH_DIGITS: usize = 16;

#[derive(Clone, Default)]
struct Conduct<'a> {
    games: u64,
    by_reason: BTreeMap<&'a str, u64>,
    /// With its cell and the bot's seat.
    first: Option<(&'a FirstForfeit, Cell<'a>, usize)>,
}

pub fn section(analysis: &Analysis) -> Option<Section> {
    let mut section = analysis
        .has_bots()
        .then(|| Section::new(Topic::Bots, "Bots"))?;
    let conduct = conduct(analysis);
    let rows = analysis
        .run
        .plan
        .players
        .iter()
        .zip(&conduct)
        .filter_map(|(player, conduct)| {
            Some(vec![
                player.name().to_owned(),
                if matches!(player, Player::Wasm { .. }) {
                    "wasm"
                } else {
                    "process"
                }
                .to_owned(),
                player.bot_hash()?.chars().take(HASH_DIGITS).collect(),
                grouped(conduct.games),
                grouped(conduct.by_reason.values().sum()),
            ])
        });
    add_table(
        &mut section,
        Table::new()
            .text("bot")
            .text("kind")
            .text("hash")
            .numbers(["games", "forfeits"]),
        rows,
    );
    for conduct in &conduct {
        let Some((forfeit, cell, seat)) = conduct.first else {
            continue;
        };
        let reasons = conduct
            .by_reason
            .iter()
            .map(|(reason, &count)| format!("{reason} ({})", grouped(count)));
        section.text(format!(
            "Forfeits of {}: {}. In game {}, moving {} against {}, it {}.",
            cell.players[seat].name(),
            listed(reasons),
            forfeit.game,
            SEATS[seat],
            cell.players[1 - seat].name(),
            forfeit.detail,
        ));
        section.commands([Command::replay(analysis, cell, forfeit.game)]);
        if !forfeit.stderr_tail.trim().is_empty() {
            section.text("The end of its stderr:");
            section
                .blocks
                .push(Block::Verbatim(forfeit.stderr_tail.clone()));
        }
    }
    Some(section)
}

/// For each player of the plan.
fn conduct<'a>(analysis: &Analysis<'a>) -> Vec<Conduct<'a>> {
    let mut all = vec![Conduct::default(); analysis.players().len()];
    for ((cell, record), pair) in analysis.cells().zip(analysis.run.plan.pairs.iter().cycle()) {
        for (seat, forfeits) in record.tally.forfeits.iter().enumerate() {
            let conduct = &mut all[pair[seat]];
            // A game against itself is one game.
            conduct.games += if seat == 1 && pair[0] == pair[1] {
                0
            } else {
                record.tally.games
            };
            for (reason, count) in &forfeits.by_reason {
                *conduct.by_reason.entry(reason).or_default() += count;
            }
            let here = forfeits.first.as_ref().map(|forfeit| (forfeit, cell, seat));
            conduct.first = conduct
                .first
                .into_iter()
                .chain(here)
                .min_by_key(|(forfeit, ..)| forfeit.game);
        }
    }
    all
}
