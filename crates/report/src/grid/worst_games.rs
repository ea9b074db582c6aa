//! Chooses the games through which the reader of a page can step.

use super::analysis::{Analysis, SEATS, worst_game, worst_game_of_seat};
use super::commands;
use super::limits::{MOST_CELLS, detailed_settings};
use crate::document::{DrawnGame, GameChoice, Games, ShownGame};
use crate::games::Moves;
use cake_game::{Referee, move_losses};
use cake_plan::plan::Cell;
use cake_plan::text::escape::printable;

/// All the games of a page have at most this many slices, which keeps it to some megabytes.
const SLICE_BUDGET: usize = 700_000;

pub fn games(analysis: &Analysis, moves: Moves) -> Games {
    let pairs = analysis.run.plan.pairs.len();
    let cells = pairs * detailed_settings(pairs).min(analysis.settings.len());
    let mut budget = SLICE_BUDGET;
    let mut games = Vec::new();
    for (cell, record) in analysis.cells().take(cells) {
        let mut chosen = vec![("both".to_owned(), worst_game(&record.tally))];
        if cells <= MOST_CELLS {
            chosen.extend((0..2).map(|seat| {
                let worst = worst_game_of_seat(record, seat).filter(|worst| worst.points > 0);
                (format!("the {} player", SEATS[seat]), worst)
            }));
        }
        for (worst_for, worst) in chosen {
            let setting = printable(&analysis.label(cell.setting));
            games.extend(worst.map(|worst| ShownGame {
                choice: GameChoice::OfCell { setting, worst_for },
                first: printable(&cell.players[0].to_string()),
                second: printable(&cell.players[1].to_string()),
                game: worst.game,
                replay: commands::replay(analysis, cell, worst.game).to_string(),
                played: drawn(analysis, cell, worst.game, moves, &mut budget),
            }));
        }
    }
    let caption = if analysis.run.plan.regret {
        "For each pairing, this is the game in which most was given away against perfect play."
    } else {
        "For each pairing, this is the game in which the first player did worst."
    };
    Games {
        caption: Some(caption),
        games,
    }
}

fn drawn(
    analysis: &Analysis,
    cell: Cell,
    game: u64,
    moves: Moves,
    budget: &mut usize,
) -> Option<DrawnGame> {
    let room = DrawnGame::MOST_SLICES.min(*budget);
    if cell.setting.slices().is_some_and(|slices| slices > room) {
        return None;
    }
    let cake = cell
        .setting
        .cake(analysis.run.plan.seed, game)
        .filter(|cake| cake.len() <= room)?;
    let moves = moves(cell.index, game)?;
    let rules = cell.setting.rules;
    let losses = move_losses(&cake, rules, &moves);
    *budget -= cake.len();
    let is_whole = losses.len() == cake.len();
    is_whole.then(|| DrawnGame {
        shape: rules.shape.name(),
        turns: rules.turns.to_string(),
        margin: Referee::after(&cake, rules, &moves).position().margin(),
        cake,
        moves,
        losses,
        forfeit: None,
    })
}
