//! The worst games, as data that the page's script steps through.

use crate::analysis::{Analysis, SEATS, SettingResult, worst_game, worst_game_of_seat};
use crate::commands::Command;
use crate::games::Moves;
use cake_game::move_losses;
use cake_plan::plan::Cell;
use cake_plan::text::escape::printable;
use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

/// Thinner slices could not be seen, and such games are slow to play again.
pub const MOST_SLICES: usize = 400;
/// Over all the games of a page, which keeps it to some megabytes.
const SLICE_BUDGET: usize = 700_000;
/// With more cells, a page leaves out the seats' own worst games.
const MOST_CELLS_BY_SEAT: usize = 1600;

pub fn body(analysis: &Analysis, detailed: &[SettingResult], moves: Moves) -> Option<Markup> {
    let mut budget = SLICE_BUDGET;
    let mut games = Vec::new();
    let count = detailed.iter().map(|result| result.cells.len()).sum();
    for (cell, record) in analysis.cells().take(count) {
        let of_seats = (0..2).filter(|_| count <= MOST_CELLS_BY_SEAT).map(|seat| {
            let worst = worst_game_of_seat(record, seat).filter(|worst| worst.points > 0);
            (format!("the {} player", SEATS[seat]), worst)
        });
        for (whose, worst) in [("both".to_owned(), worst_game(&record.tally))]
            .into_iter()
            .chain(of_seats)
        {
            games.extend(worst.map(|worst| {
                json!({
                    "setting": printable(&analysis.label(cell.setting)),
                    "first": printable(cell.players[0].name()),
                    "second": printable(cell.players[1].name()),
                    "worst for": whose,
                    "game": worst.game,
                    "replay": Command::replay(analysis, cell, worst.game).to_string(),
                    "played": played(analysis, cell, worst.game, moves, &mut budget),
                })
            }));
        }
    }
    let games = with_games(games)?;
    Some(html! {
        p {
            "For each pairing, this is the game in which "
            @if analysis.run.plan.regret { "most was given away against perfect play." }
            @else { "the first player did worst." }
        }
        (games)
    })
}

/// The menus and the viewer for these games, if there are any.
pub fn with_games(games: Vec<Value>) -> Option<Markup> {
    games.first()?;
    // Outside strings JSON has no `<`, and inside them this keeps a name from ending the element.
    let data = Vec::from_iter(games.iter().map(Value::to_string))
        .join(",\n")
        .replace('<', "\\u003c");
    Some(html! {
        div.controls #game-choice {}
        (viewer())
        script #games type="application/json" { "[" (PreEscaped(data)) "]" }
    })
}

/// What the script's `showGame` fills in.
pub fn viewer() -> Markup {
    let buttons = [
        ("to-start", "Start"),
        ("back", "Back"),
        ("next", "Next"),
        ("to-end", "End"),
        ("to-costliest", "Costliest move"),
    ];
    html! {
        div.gallery #game {
            figure { figcaption { b { "The cake" } " " span #game-caption {} } div #cake {} }
            div {
                div.controls { @for (id, words) in buttons { button type="button" id=(id) { (words) } } }
                input #step type="range" min="0" value="0" aria-label="Moves made";
                p #commentary aria-live="polite" {}
                figure {
                    figcaption { b { "Points given away" } " " span { "By each move, against perfect play." } }
                    div #losses {}
                }
            }
        }
        p #undrawn hidden { "This game is not drawn: its cake is too large for the page, or its moves are not at hand." }
        pre #replay {}
        noscript { p { "Stepping through a game needs JavaScript." } }
    }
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
