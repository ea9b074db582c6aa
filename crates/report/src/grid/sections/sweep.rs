//! A run of several settings: one row for each.

use super::{FEW_PLAYERS, MOST_ROWS, add_table, budgets, cost, fairness, growth, outcomes, regret};
use crate::common::descriptions::describe;
use crate::document::{Block, INTERVAL, Illustrated, Section, Table};
use crate::grid::analysis::{Analysis, SEATS, SettingResult};
use crate::grid::figures;
use cake_plan::stats::ranking::{Standing, Upset};
use cake_plan::text::units::{NONE, duration, number, or_none, points, points_interval};

const PLACES: [&str; 4] = ["1st", "2nd", "3rd", "4th"];
/// With more strategies than this, a table of settings by strategies is left to CSV and JSON.
const MOST_COLUMNS: usize = 24;

pub fn sections<'a>(analysis: &'a Analysis) -> Vec<Illustrated<'a>> {
    let (rankings, is_whole) = rankings(analysis);
    let sections = [
        Some(rankings.with_charts(|| figures::sweep::scores(analysis))),
        scores(analysis).filter(|_| !is_whole).map(Into::into),
        against_one(analysis).map(Into::into),
        fairness::section(analysis).map(Into::into),
        time(analysis).map(Into::into),
        slowest_moves(analysis).map(Into::into),
        growth::section(analysis).map(|it| it.with_charts(|| figures::growth::costs(analysis))),
        memory(analysis).map(Into::into),
        regrets(analysis).map(Into::into),
        budgets::section(analysis).map(|it| it.with_charts(|| figures::growth::budgets(analysis))),
    ];
    sections.into_iter().flatten().collect()
}

/// Also tells whether the table has room for every strategy's score.
fn rankings(analysis: &Analysis) -> (Section, bool) {
    let mut section = Section::new("Ranking in each setting");
    let ranked = (analysis.settings.iter())
        .map(|result| result.ranking.standings.len())
        .max()
        .unwrap_or(0);
    let fitting = |layout: &Layout| {
        let (mut table, rows) = ranking_table(analysis, *layout);
        rows.take(MOST_ROWS).for_each(|row| table.row(row));
        table.fits()
    };
    let every_score =
        (ranked > 0 && analysis.players().len() <= FEW_PLAYERS).then_some(Layout::EveryScore);
    let mut layouts = every_score
        .into_iter()
        .chain((2..=ranked.min(PLACES.len())).rev().map(Layout::Places));
    let layout = layouts
        .find(fitting)
        .unwrap_or(Layout::Places(ranked.min(2)));
    let (table, rows) = ranking_table(analysis, layout);
    add_table(&mut section, table, rows);
    if ranked > 0 {
        section.text(format!(
            "A strategy's figure is its score in percent. {} \
             After a name, ? marks a lead within sampling error, = a shared score, and ! a leader that loses to another head to head.",
            outcomes::what_a_score_is(analysis)
        ));
    }
    (
        section,
        !matches!(layout, Layout::Places(count) if count < ranked),
    )
}

/// A strategy's name, with the marks that qualify its place.
fn marked(analysis: &Analysis, result: &SettingResult, standing: &Standing) -> String {
    let ranking = &result.ranking;
    let is_shared = ranking
        .standings
        .iter()
        .filter(|other| other.rank == standing.rank)
        .count()
        > 1;
    let doubt = match standing.rank {
        _ if is_shared => "=",
        1 if !ranking.has_clear_leader => "?",
        _ => "",
    };
    let is_beaten = |upset: &Upset| upset.leader == standing.player && upset.is_clear();
    let upset = if ranking.upsets.iter().any(is_beaten) {
        "!"
    } else {
        ""
    };
    format!("{}{doubt}{upset}", analysis.name(standing.player))
}

#[derive(Clone, Copy)]
enum Layout {
    /// The leader, and a column for each strategy.
    EveryScore,
    /// A column for each of so many of the best.
    Places(usize),
}

fn ranking_table(
    analysis: &Analysis,
    layout: Layout,
) -> (Table, impl Iterator<Item = Vec<String>>) {
    let is_one_pair = analysis.run.plan.pairs.len() == 1;
    let table = Table::new()
        .text("setting")
        .numbers(["first wins %"])
        .numbers(is_one_pair.then_some(INTERVAL));
    let table = match layout {
        Layout::EveryScore => table
            .text("best")
            .numbers(analysis.players().map(|player| analysis.name(player))),
        Layout::Places(count) => PLACES[..count]
            .iter()
            .fold(table, |table, &place| table.text(place)),
    };
    let rows = analysis.settings.iter().map(move |result| {
        let mut row = vec![
            analysis.label(result.setting),
            or_none(result.first_wins(), points),
        ];
        row.extend(is_one_pair.then(|| or_none(result.cells[0].win_rate(), points_interval)));
        let best = &result.ranking.standings;
        match layout {
            Layout::EveryScore => {
                row.push(match result.ranking.leaders() {
                    [] => NONE.to_owned(),
                    [leader] => marked(analysis, result, leader),
                    leaders => format!("{} tie", leaders.len()),
                });
                row.extend(
                    analysis
                        .players()
                        .map(|player| or_none(result.score(player), |score| points(score.value))),
                );
            }
            Layout::Places(count) => {
                row.extend(best.iter().take(count).map(|standing| {
                    format!(
                        "{} {}",
                        marked(analysis, result, standing),
                        points(standing.score.value)
                    )
                }));
            }
        }
        row
    });
    (table, rows)
}

/// A table of settings by strategies; `None` if it would be empty or too wide.
fn by_strategy(
    analysis: &Analysis,
    mut section: Section,
    text: &str,
    figure: impl Fn(&SettingResult, usize) -> Option<String>,
) -> Option<Section> {
    let has_figures = |result| {
        analysis
            .players()
            .any(|player| figure(result, player).is_some())
    };
    if analysis.players().len() > MOST_COLUMNS || !analysis.settings.iter().any(has_figures) {
        return None;
    }
    section.text(text);
    let table = Table::new()
        .text("setting")
        .numbers(analysis.players().map(|player| analysis.name(player)));
    let rows = analysis.settings.iter().map(|result| {
        let figures = analysis
            .players()
            .map(|player| figure(result, player).unwrap_or_else(|| NONE.to_owned()));
        [analysis.label(result.setting)]
            .into_iter()
            .chain(figures)
            .collect()
    });
    add_table(&mut section, table, rows);
    Some(section)
}

fn scores(analysis: &Analysis) -> Option<Section> {
    by_strategy(
        analysis,
        Section::new("Score of every strategy"),
        &format!("In percent. {}", outcomes::what_a_score_is(analysis)),
        |result, player| result.score(player).map(|score| points(score.value)),
    )
}

/// Where one strategy has a seat to itself, its results against each of the others are the point.
fn against_one(analysis: &Analysis) -> Option<Section> {
    let seat = analysis
        .seated
        .iter()
        .position(|players| players.len() == 1)?;
    let mut section = Section::new("Results of each pairing");
    let alone = analysis.name(analysis.seated[seat][0]);
    section.text(format!(
        "{alone} always moves {}. Wins are the first player's, and a margin is {}.",
        SEATS[seat],
        analysis.what_a_margin_is()
    ));
    let table = Table::new()
        .text("setting")
        .text(SEATS[1 - seat])
        .keyed()
        .numbers(outcomes::RESULTS);
    let rows = analysis.cells().map(|(cell, record)| {
        let keys = [
            analysis.label(cell.setting),
            cell.players[1 - seat].to_string(),
        ];
        keys.into_iter().chain(outcomes::results(record)).collect()
    });
    add_table(&mut section, table, rows);
    Some(section)
}

fn time(analysis: &Analysis) -> Option<Section> {
    let text = format!(
        "{} The CSV and JSON reports have the intervals.",
        cost::what_a_time_is(analysis)
    );
    by_strategy(
        analysis,
        Section::new("Running time"),
        &text,
        |result, player| result.time(player).map(|time| duration(time.value)),
    )
}

fn slowest_moves(analysis: &Analysis) -> Option<Section> {
    by_strategy(
        analysis,
        Section::new("Slowest move"),
        "The CPU time of the slowest single move that was seen, which is what a player of a game waits for.",
        |result, player| result.overall_usage(player).slowest_move().map(duration),
    )
}

fn regrets(analysis: &Analysis) -> Option<Section> {
    let text = "Regret: the margin given away against perfect play, in points a game.";
    by_strategy(
        analysis,
        Section::new(regret::TITLE),
        text,
        |result, player| result.overall_usage(player).regret_per_game().map(number),
    )
}

fn memory(analysis: &Analysis) -> Option<Section> {
    let largest = analysis.largest()?;
    let mut section = cost::memory(analysis, largest)?;
    section.blocks.insert(
        0,
        Block::Text(format!(
            "On a {}; no cake of the run is larger.",
            describe(largest.setting)
        )),
    );
    Some(section)
}
