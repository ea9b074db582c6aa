//! The words and tables of a report, for every format that people read.

mod bots;
pub mod conclusion;
mod cost;
mod leader;
mod outcomes;
mod regret;
pub mod resources;
mod sweep;

use super::analysis::{Analysis, SettingResult};
use super::commands::Command;
use super::document::Section;
use super::paper::Comparison;
use super::table::Table;
use cake_plan::plan::{Plan, Search};
use cake_plan::text::units::{NONE, counted};
use cake_store::record::{CellRecord, RunSummary};

/// No table of a report is longer. JSON and CSV have everything.
const MOST_ROWS: usize = 1000;
/// No table by pair has more cells.
pub const MOST_CELLS: usize = 1600;
/// Up to this many players a seat, a table by pair has room for names and details.
pub const FEW_PLAYERS: usize = 8;

pub fn all(analysis: &Analysis) -> Vec<Section> {
    let conclusion = [conclusion::section(analysis)];
    conclusion
        .into_iter()
        .chain(findings(analysis))
        .chain(background(analysis))
        .collect()
}

pub fn findings(analysis: &Analysis) -> Vec<Section> {
    match (&analysis.duel, &analysis.settings[..]) {
        (Some(duel), [result]) => [outcomes::duel(analysis, result, duel)]
            .into_iter()
            .chain(costs(analysis, result))
            .collect(),
        (_, [result]) => setting(analysis, result),
        _ => sweep::sections(analysis),
    }
}

pub fn background(analysis: &Analysis) -> Vec<Section> {
    let sections = [
        regret::worst_games(analysis),
        bots::section(analysis),
        resources::workers(&analysis.run.summary, &analysis.run.workers),
        Some(resources::provenance(
            analysis.run,
            Some(Command::reproduce(analysis)),
        )),
    ];
    sections.into_iter().flatten().collect()
}

/// All that is known of one setting.
pub fn setting(analysis: &Analysis, result: &SettingResult) -> Vec<Section> {
    let paper = Comparison::new(analysis).map(|paper| outcomes::paper(analysis, &paper));
    let outcomes = [
        Some(outcomes::win_rates(analysis, result)),
        outcomes::ranking(analysis, result),
        paper,
        outcomes::margins(analysis, result),
    ];
    outcomes
        .into_iter()
        .flatten()
        .chain(costs(analysis, result))
        .collect()
}

fn costs(analysis: &Analysis, result: &SettingResult) -> impl Iterator<Item = Section> {
    let sections = [
        Some(cost::time(analysis, result)),
        cost::memory(analysis, result),
        regret::by_seat(analysis, result),
    ];
    sections.into_iter().flatten()
}

pub fn title(run: &RunSummary, plan: &Plan) -> String {
    let kind = match &plan.search {
        Some(Search::Worst(_)) => "search",
        Some(Search::Tuning(_)) => "tuning",
        None if plan.duel().is_some() => "duel",
        None => "run",
    };
    let label = run
        .label
        .as_ref()
        .map_or(String::new(), |label| format!(": {label}"));
    format!("Cake Arena {kind} {}{label}", run.id)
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
    let mut names = analysis.run.plan.display_names.iter();
    names.any(|(id, shown)| id != shown)
}

fn has_few_players(analysis: &Analysis) -> bool {
    analysis
        .seated
        .iter()
        .all(|players| players.len() <= FEW_PLAYERS)
}

/// One line of each row of a table by pair: its name, and the figure for a pair and its cell.
type Line<'a> = (
    &'a str,
    &'a dyn Fn([usize; 2], &CellRecord) -> Option<String>,
);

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
            let cell =
                |&first: &usize| figure([first, second], analysis.cell(result, [first, second])?);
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
