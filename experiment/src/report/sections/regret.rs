//! Distance from perfect play.

use super::{Line, add_matrix, add_table};
use crate::record::CellRecord;
use crate::report::analysis::{Analysis, SEATS, SettingResult};
use crate::report::commands::Command;
use crate::report::document::{Section, Topic};
use crate::report::table::Table;
use crate::report::units::{counted, number, or_none, points};
use crate::report::usage::Usage;

pub const TITLE: &str = "Distance from perfect play";
/// A run with more cells lists only this many of their worst games.
const MOST_GAMES: usize = 36;

pub fn by_seat(analysis: &Analysis, result: &SettingResult) -> Option<Section> {
    let mut section = analysis
        .run
        .plan
        .regret
        .then(|| Section::new(Topic::Regret, TITLE))?;
    section.text("Regret is the margin that a player gives away against perfect play, in points a game. The opening is the game's first move.");
    let table = Table::new().text("strategy").text("seat").keyed();
    let table = table.numbers(["regret", "in the opening", "in the rest", "optimal moves %"]);
    let seats = analysis
        .players()
        .flat_map(|player| [(player, 0), (player, 1)]);
    let rows = seats
        .filter(|&(player, seat)| result.usage[player][seat].games > 0)
        .map(|(player, seat)| {
            let usage = &result.usage[player][seat];
            let mut row = vec![
                analysis.name(player).to_owned(),
                SEATS[seat].to_owned(),
                or_none(usage.regret_per_game(), number),
            ];
            row.extend(usage.regret_split().map(|regret| or_none(regret, number)));
            row.push(or_none(usage.optimal_share(), points));
            row
        });
    add_table(&mut section, table, rows);
    if analysis.duel.is_none() {
        by_pair(&mut section, analysis, result);
    }
    Some(section)
}

fn by_pair(section: &mut Section, analysis: &Analysis, result: &SettingResult) {
    let regret = |cell: &CellRecord, seat| Usage::new(cell, seat).regret_per_game().map(number);
    let optimal = |cell: &CellRecord, seat| Usage::new(cell, seat).optimal_share().map(points);
    let both =
        |figure: &dyn Fn(usize) -> Option<String>| Some(format!("{} / {}", figure(0)?, figure(1)?));
    let lines: [Line; 3] = [
        ("regret", &|_, cell| both(&|seat| regret(cell, seat))),
        ("opening", &|_, cell| {
            Usage::new(cell, 0).regret_split()[0].map(number)
        }),
        ("optimal", &|_, cell| both(&|seat| optimal(cell, seat))),
    ];
    section.text("Regret by pair, as the first player's / the second's:");
    add_matrix(section, analysis, result, &lines);
}

pub fn worst_games(analysis: &Analysis) -> Option<Section> {
    let mut games: Vec<_> = (analysis.cells())
        .filter_map(|(cell, record)| Some((cell, record.tally.regret.as_ref()?.worst?)))
        .collect();
    let most = games
        .iter()
        .map(|(_, worst)| worst.points.unsigned_abs())
        .max()?;
    let mut section = Section::new(Topic::WorstGames, "Worst games");
    games.sort_by_key(|(_, worst)| std::cmp::Reverse(worst.points));
    let more = if games.len() > MOST_GAMES {
        format!(
            " These are the worst {MOST_GAMES} of {}; --format csv and json have all.",
            counted(games.len() as u64, "cell")
        )
    } else {
        String::new()
    };
    section.text(format!("In each cell, the game in which both players together gave away most, from the worst ({}) down.{more}", counted(most, "point")));
    let commands = games
        .iter()
        .take(MOST_GAMES)
        .map(|&(cell, worst)| Command::replay(analysis, cell, worst.game));
    section.commands(commands);
    Some(section)
}
