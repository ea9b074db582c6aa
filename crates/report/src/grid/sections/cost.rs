//! What the strategies cost in time and memory.

use super::{Line, add_matrix, add_table, has_few_players};
use crate::common::distinct;
use crate::document::{INTERVAL, Section, Table};
use crate::grid::analysis::usage::{Usage, pair_seconds, per_game};
use crate::grid::analysis::{Analysis, SEATS, SettingResult};
use cake_plan::stats::ratio;
use cake_plan::text::units::{duration, interval, listed, number, or_none, seconds, size};

fn has_sample(result: &SettingResult) -> bool {
    result
        .usage
        .iter()
        .flatten()
        .any(|usage| usage.cost.plain().is_some())
}

pub fn time(analysis: &Analysis, result: &SettingResult) -> Section {
    let mut section = Section::new("Running time");
    by_strategy(&mut section, analysis, result);
    if analysis.duel.is_none() {
        by_pair(&mut section, analysis, result);
    }
    by_seat(&mut section, analysis, result);
    if !has_sample(result) {
        section.text("No game was timed move by move, which is what measures the algorithms' own time and memory; --cost-games N asks for that.");
    }
    section
}

fn by_strategy(section: &mut Section, analysis: &Analysis, result: &SettingResult) {
    if !has_sample(result) {
        return;
    }
    section.text("CPU time a game, as a mean of the two seats, with each algorithm played move by move as it is worded.");
    let rows = analysis.players().filter_map(|player| {
        let cost = result.costs[player]?;
        Some(vec![
            analysis.name(player).to_owned(),
            duration(cost.value),
            interval(cost, duration),
        ])
    });
    add_table(
        section,
        Table::new().text("strategy").numbers(["time", INTERVAL]),
        rows,
    );
}

fn by_pair(section: &mut Section, analysis: &Analysis, result: &SettingResult) {
    let engines = distinct(
        result
            .cells
            .iter()
            .flat_map(|cell| &cell.engines)
            .map(String::as_str),
    );
    let played = if let [only] = engines[..] {
        only
    } else {
        "played"
    };
    let plain: Line = ("plain", &|_, cell| pair_seconds(cell).map(duration));
    let as_played: Line = (played, &|_, cell| {
        ratio(seconds(cell.play_nanos), cell.tally.games as f64).map(duration)
    });
    let on_plain = "CPU time a game for both players, played move by move (plain).";
    let on_others = format!(
        "as the run played them ({}), with the making of cakes and the counting of results.",
        listed(engines.iter().copied())
    );
    let is_small = has_few_players(analysis);
    let (text, lines) = match has_sample(result) {
        _ if engines.is_empty() => return,
        true if played == "plain" || !is_small => (on_plain.to_owned(), vec![plain]),
        true => (
            format!("{on_plain} Below it is the time {on_others}"),
            vec![plain, as_played],
        ),
        false => (format!("CPU time a game {on_others}"), vec![as_played]),
    };
    section.text(text);
    add_matrix(section, analysis, result, &lines);
}

fn by_seat(section: &mut Section, analysis: &Analysis, result: &SettingResult) {
    let mut engines = distinct(
        result
            .usage
            .iter()
            .flatten()
            .flat_map(|usage| usage.cost.engines.keys()),
    );
    engines.sort_by_key(|&engine| (engine != "plain", engine));
    if engines.is_empty() {
        return;
    }
    let shortcuts = listed(engines.iter().copied().filter(|&engine| engine != "plain"));
    section.text(match shortcuts.as_str() {
        "" => "CPU time a game for each strategy and seat, played move by move (plain):".to_owned(),
        _ => format!("CPU time a game for each strategy and seat. Under plain, games are played move by move; under {shortcuts}, many are played at once, by shortcuts that give the same moves."),
    });
    let headings = engines
        .iter()
        .flat_map(|engine| SEATS.map(|seat| format!("{engine}, {seat}")));
    let rows = analysis.players().map(|player| {
        let time = |engine: &str, usage: &Usage| {
            or_none(
                usage
                    .cost
                    .engines
                    .get(engine)
                    .and_then(|&timed| per_game(timed)),
                duration,
            )
        };
        let times = engines.iter().flat_map(|engine| {
            result.usage[player]
                .iter()
                .map(move |usage| time(engine, usage))
        });
        [analysis.name(player).to_owned()]
            .into_iter()
            .chain(times)
            .collect()
    });
    add_table(
        section,
        Table::new().text("strategy").numbers(headings),
        rows,
    );
}

pub fn memory(analysis: &Analysis, result: &SettingResult) -> Option<Section> {
    let mut section = has_sample(result).then(|| Section::new("Memory"))?;
    let bots = if analysis.has_bots() {
        " A bot's memory is that of its whole process or module."
    } else {
        ""
    };
    section.text(format!("The most memory held in any game, and the positions visited a game, with each algorithm played move by move.{bots}"));
    let headings = [
        "peak, first",
        "peak, second",
        "positions, first",
        "positions, second",
    ];
    let rows = analysis.players().map(|player| {
        let peaks = [0, 1].map(|seat| or_none(result.peak(player, seat), size));
        let positions = [0, 1].map(|seat| or_none(result.positions(player, seat), number));
        [analysis.name(player).to_owned()]
            .into_iter()
            .chain(peaks)
            .chain(positions)
            .collect()
    });
    add_table(
        &mut section,
        Table::new().text("strategy").numbers(headings),
        rows,
    );
    Some(section)
}
