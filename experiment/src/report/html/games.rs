//! Each cell's margins and worst game, as data that the page's script draws.

use super::Card;
use crate::plan::Cell;
use crate::report::Moves;
use crate::report::analysis::{Analysis, SettingResult, worst_game};
use crate::report::commands::Command;
use crate::report::data::Margins;
use cake_game::move_losses;
use serde_json::{Value, json};

/// Thinner slices could not be seen, and such games are slow to play again.
const MOST_SLICES: usize = 400;
/// Over all the games of a page, which keeps it to some megabytes.
const SLICE_BUDGET: usize = 700_000;

pub fn cards(analysis: &Analysis, detailed: &[SettingResult], moves: Moves) -> Vec<Card> {
    let mut budget = SLICE_BUDGET;
    let mut cells = Vec::new();
    let count = detailed.iter().map(|result| result.cells.len()).sum();
    for (cell, record) in analysis.cells().take(count) {
        let Some(worst) = worst_game(&record.tally) else {
            continue;
        };
        cells.push(
            json!({
                "setting": analysis.label(cell.setting),
                "first": cell.players[0].name(),
                "second": cell.players[1].name(),
                "margins": Margins::new(&record.tally.margins),
                "mean": crate::stats::margin::mean(&record.tally),
                "game": worst.game,
                "replay": Command::replay(analysis, cell, worst.game).to_string(),
                "played": played(analysis, cell, worst.game, moves, &mut budget),
            })
            .to_string(),
        );
    }
    if cells.is_empty() {
        return Vec::new();
    }
    // Outside strings JSON has no `<`, and inside them this keeps a name from ending the element.
    let data = cells.join(",\n").replace('<', "\\u003c");
    let worst = if analysis.run.plan.regret {
        "the one in which both players together gave away most"
    } else {
        "the one that the first player ended with its lowest margin"
    };
    let stepper = format!(
        "<p>A cell's worst game is {worst}.</p>\n{}<script type=\"application/json\" id=\"cells\">[{data}]</script>",
        include_str!("games.html"),
    );
    vec![
        Card {
            title: "Margins".to_owned(),
            body: include_str!("margins.html").to_owned(),
        },
        Card {
            title: "Step through a game".to_owned(),
            body: stepper,
        },
    ]
}

fn played(
    analysis: &Analysis,
    cell: Cell,
    game: u64,
    moves: Moves,
    budget: &mut usize,
) -> Option<Value> {
    let room = MOST_SLICES.min(*budget);
    if cell.setting.slices().is_some_and(|slices| slices > room) {
        return None;
    }
    let cake = cell
        .setting
        .cake(analysis.run.plan.seed, game)
        .filter(|cake| cake.len() <= room)?;
    let moves = moves(cell.index, game)?;
    let losses = move_losses(&cake, cell.setting.shape, &moves);
    *budget -= cake.len();
    let is_whole = losses.len() == cake.len();
    is_whole.then(|| json!({"shape": cell.setting.shape.to_string(), "cake": cake, "moves": moves, "losses": losses}))
}
