//! The words and tables of a grid or a duel, and which charts go with them.

mod bots;
mod budgets;
pub mod conclusion;
mod cost;
mod fairness;
mod growth;
mod leader;
mod outcomes;
mod rank_changes;
mod regret;
mod sweep;
mod value;

use crate::charts::Figure;
use crate::document::{Illustrated, Section, Table};
use crate::grid::analysis::paper::Comparison;
use crate::grid::analysis::{Analysis, CellResult, SettingResult};
use crate::grid::figures;
use crate::grid::figures::setting::{
    heat_map, memory, optimal_moves, positions, ratings, regret, seats, time, tradeoff,
};
use crate::grid::limits::{FEW_PLAYERS, MOST_CELLS};
use cake_plan::text::units::{NONE, counted};

/// No table of a report is longer. JSON and CSV have everything.
const MOST_ROWS: usize = 1000;

/// With more charts of margins than this, they start folded away.
const MOST_OPEN_MARGINS: usize = 8;

/// Gives the sections that follow the conclusion.
pub fn findings<'a>(analysis: &'a Analysis) -> Vec<Illustrated<'a>> {
    match (&analysis.duel, &analysis.settings[..]) {
        (Some(duel), [result]) => {
            let test =
                outcomes::duel(analysis, result, duel).with_charts(|| figures::duel::figures(duel));
            [test].into_iter().chain(costs(analysis, result)).collect()
        }
        (_, [result]) => setting(analysis, result),
        _ => sweep::sections(analysis),
    }
}

pub fn background(analysis: &Analysis) -> impl Iterator<Item = Section> {
    [regret::worst_games(analysis), bots::section(analysis)]
        .into_iter()
        .flatten()
}

/// Gives all that is known of one setting.
pub fn setting<'a>(analysis: &'a Analysis, result: &'a SettingResult) -> Vec<Illustrated<'a>> {
    let win_rates = outcomes::win_rates(analysis, result);
    let paper = Comparison::new(analysis).map(|paper| Illustrated {
        // The paper's charts make no sense before the reason that they differ.
        blocks_before_charts: 1,
        ..outcomes::paper(analysis, &paper)
            .with_charts(move || figures::paper::figures(analysis, &paper))
    });
    let margins = outcomes::margins(analysis, result).map(|section| Illustrated {
        most_open_charts: MOST_OPEN_MARGINS,
        ..section.with_charts(|| figures::margins::figures(analysis, result))
    });
    let outcomes = [
        outcomes::ranking(analysis, result)
            .map(|section| section.with_charts(charts(analysis, result, &[tradeoff, ratings]))),
        Some(win_rates.with_charts(charts(analysis, result, &[heat_map, seats]))),
        paper,
        margins,
        fairness::of_setting(analysis, result).map(Into::into),
    ];
    outcomes
        .into_iter()
        .flatten()
        .chain(costs(analysis, result))
        .collect()
}

fn costs<'a>(analysis: &'a Analysis, result: &'a SettingResult) -> Vec<Illustrated<'a>> {
    let sections: [(_, &[Draw]); 3] = [
        (Some(cost::time(analysis, result)), &[time]),
        (cost::memory(analysis, result), &[memory, positions]),
        (regret::by_seat(analysis, result), &[regret, optimal_moves]),
    ];
    let illustrated = |(section, draws): (Option<Section>, _)| {
        Some(section?.with_charts(charts(analysis, result, draws)))
    };
    sections.into_iter().filter_map(illustrated).collect()
}

/// Draws one chart of a setting, if there is anything to show.
type Draw = fn(&Analysis, &SettingResult) -> Option<Figure>;

fn charts<'a>(
    analysis: &'a Analysis,
    result: &'a SettingResult,
    draws: &'static [Draw],
) -> impl Fn() -> Vec<Figure> + 'a {
    move || {
        draws
            .iter()
            .filter_map(|draw| draw(analysis, result))
            .collect()
    }
}

/// Adds a table, cut to a length that a reader can use.
fn add_table(section: &mut Section, mut table: Table, rows: impl IntoIterator<Item = Vec<String>>) {
    let mut rows = rows.into_iter();
    rows.by_ref().take(MOST_ROWS).for_each(|row| table.row(row));
    section.table(table);
    if rows.next().is_some() {
        section.text(format!(
            "These are the first {}; the CSV and JSON reports have all.",
            counted(MOST_ROWS as u64, "row")
        ));
    }
}

/// Adds a column of display names, if any says more than its id.
fn with_names(table: Table, analysis: &Analysis) -> Table {
    match has_display_names(analysis) {
        true => table.text("name"),
        false => table,
    }
}

/// A player's name, and its cell in the column of [`with_names`].
fn names(analysis: &Analysis, player: usize) -> Vec<String> {
    let shown = has_display_names(analysis).then(|| analysis.display_name(player));
    let mut names = vec![analysis.name(player).to_owned()];
    names.extend(shown.map(Option::unwrap_or_default));
    names
}

fn has_display_names(analysis: &Analysis) -> bool {
    let mut origins = analysis.run.plan.origins.iter();
    origins.any(|(id, origin)| {
        origin
            .display_name
            .as_ref()
            .is_some_and(|shown| shown != id)
    })
}

fn has_few_players(analysis: &Analysis) -> bool {
    analysis
        .seated
        .iter()
        .all(|players| players.len() <= FEW_PLAYERS)
}

/// One line of each row of a table by pair: its name, and the figure for a cell.
type Line<'a> = (&'a str, &'a dyn Fn(&CellResult) -> Option<String>);

/// Adds a table laid out as the paper's are: columns move first. Among many players only the first
/// of the lines is shown, and columns go by the numbers of the rows.
fn add_matrix(section: &mut Section, analysis: &Analysis, result: &SettingResult, lines: &[Line]) {
    let [firsts, seconds] = &analysis.seated;
    if firsts.len() * seconds.len() > MOST_CELLS {
        return section.text(format!(
            "{} are too many for a table; the CSV and JSON reports have them.",
            counted(result.cells.len() as u64, "pair")
        ));
    }
    let is_small = has_few_players(analysis);
    let is_numbered = !is_small && firsts == seconds;
    let lines = if is_small { lines } else { &lines[..1] };
    let has_line_names = lines.len() > 1;
    let heading = |(number, &player): (usize, &usize)| {
        if is_numbered {
            format!("({number})")
        } else {
            analysis.name(player).to_owned()
        }
    };
    let table = Table::new().text("second \\ first");
    let mut table = if has_line_names {
        table.text("")
    } else {
        table
    }
    .keyed()
    .numbers((1..).zip(firsts).map(heading));
    for (number, &second) in (1..).zip(seconds) {
        let name = analysis.name(second);
        let mut name = if is_numbered {
            format!("({number}) {name}")
        } else {
            name.to_owned()
        };
        for (line_name, figure) in lines {
            let keys = [std::mem::take(&mut name)]
                .into_iter()
                .chain(has_line_names.then(|| line_name.to_string()));
            let cell = |&first: &usize| figure(analysis.cell(result, [first, second])?);
            table.row(
                keys.chain(
                    firsts
                        .iter()
                        .map(|first| cell(first).unwrap_or_else(|| NONE.to_owned())),
                ),
            );
        }
    }
    section.table(table);
}
