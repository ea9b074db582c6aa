//! The worst cakes, in words.

use super::{WorstCake, WorstReport};
use crate::common::commands::{add_bots, add_rules, bots_file, of_run, typed};
use crate::common::descriptions::describe;
use crate::document::{Section, Table};
use crate::games::{FoundGames, findings};
use crate::shell::Command;
use crate::transcripts::transcript;
use cake_game::search::{Measure, Search};
use cake_game::wording::grouped;
use cake_plan::text::units::{counted, number, or_none, percent};
use cake_store::record::RunRecord;

/// A sentence or a table shows at most this many values of a cake.
const MOST_VALUES: usize = 64;

pub fn conclusion(report: &WorstReport, run: &RunRecord, search: Search) -> Vec<String> {
    let WorstReport {
        strategy,
        against,
        seat,
        ..
    } = report;
    let mut sentences = Vec::new();
    if let Some(worst) = report.cakes.first() {
        let totals = [worst.first_total, worst.second_total];
        let result = match (&worst.forfeit, worst.value.unwrap_or_default(), search.by) {
            (Some(reason), ..) => format!("forfeits ({reason})"),
            (_, share, Measure::Share) if report.random => format!("gets {}", percent(share)),
            (_, share, Measure::Share) => {
                let own = totals[search.seat.index()];
                let all = totals[0] + totals[1];
                format!("gets {own} of {all} ({})", percent(share))
            }
            (_, margin, Measure::Margin) => format!("has a margin of {}", figure(margin)),
            (_, regret, _) => format!(
                "loses {} points of margin against perfect play",
                figure(regret)
            ),
        };
        let which = if report.exact {
            "The worst cake"
        } else {
            "The worst found"
        };
        sentences.push(format!(
            "{which}: moving {seat} against {against}, {strategy} {result} on {}.",
            spelt(&worst.cake)
        ));
    } else {
        sentences.push("No cake has been found.".to_owned());
    }
    let kind = describe(run.plan.cell(0).setting);
    let cakes = counted(report.evaluated, "cake");
    let has_forfeit = report.cakes.iter().any(|found| found.forfeit.is_some());
    sentences.push(match report.enumerated {
        true if report.exact => {
            format!("The result is exact: every {kind} was tried, {cakes} in all.")
        }
        true => format!("Every {kind} was tried, {cakes} in all."),
        false if has_forfeit => format!(
            "Nothing is worse than a forfeit, so the search ended after {cakes}, each a {kind}."
        ),
        false => format!("The search tried {cakes}, each a {kind}. There may be worse ones."),
    });
    if let Some(found) = report.cakes.iter().find(|found| found.games > 1) {
        let games = counted(found.games, "game");
        sentences.push(format!(
            "A player is random, so each value is the mean of {games} with seeds of their own."
        ));
    }
    let forfeits = run
        .cells
        .iter()
        .map(|cell| &cell.tally.forfeits[search.seat.other().index()]);
    if let Some(forfeit) = forfeits.filter_map(|seat| seat.first.as_ref()).next() {
        let reason = &forfeit.reason;
        sentences.push(format!(
            "The opponent forfeited some games ({reason}), which count for nothing here."
        ));
    }
    sentences
}

pub fn sections(report: &WorstReport, run: &RunRecord) -> Vec<Section> {
    let games = FoundGames::of(run);
    let Some(worst) = games.iter().next() else {
        return Vec::new();
    };
    let mut game = transcript(&worst, &worst.losses());
    game.title = "The game on the worst cake".to_owned();
    let forfeit = findings(run).and_then(|found| found.cakes.first()?.forfeit.as_ref());
    if let Some(forfeit) = forfeit.filter(|forfeit| !forfeit.detail.is_empty()) {
        game.text(format!("{} {}.", report.strategy, forfeit.detail));
        if !forfeit.stderr_tail.trim().is_empty() {
            game.text("The end of its stderr:");
            game.verbatim(&forfeit.stderr_tail);
        }
    }
    vec![game, cakes(report, run)]
}

fn cakes(report: &WorstReport, run: &RunRecord) -> Section {
    let mut section = Section::new("The worst cakes");
    if report.cakes.len() > 1 {
        section.text("None is a rotation, a mirror image or a multiple of another.");
    }
    let mut table = Table::new()
        .numbers(["game", &report.by, "first", "second"])
        .text("cake");
    let value = |found: &WorstCake| match (&found.forfeit, report.by == Measure::Share.name()) {
        (Some(reason), _) => reason.clone(),
        (None, true) => or_none(found.value, percent),
        (None, false) => or_none(found.value, figure),
    };
    for (rank, found) in report.cakes.iter().enumerate() {
        let [first, second] =
            [found.first_total, found.second_total].map(|total| total.to_string());
        table.row([
            grouped(rank as u64),
            value(found),
            first,
            second,
            spelt(&found.cake),
        ]);
    }
    section.table(table);
    let mut save = Command::new(&["report", &run.summary.id]);
    save.flag("save-cakes", "worst.csv");
    if of_run(run).is_none() {
        section.text("To keep them as a regression suite:");
        section.commands([save]);
        return section;
    }
    section.text("To keep them as a regression suite, and to play them again:");
    let mut play = Command::new(&["submit"]);
    play.flag("cakes", "worst.csv");
    for (seat, player) in ["first", "second"].iter().zip(run.plan.cell(0).players) {
        play.flag(seat, typed(run, player));
    }
    add_rules(&mut play, &run.plan);
    add_bots(&mut play, bots_file(run), &run.plan.players);
    section.commands([save, play]);
    section
}

/// Writes a whole number without decimals.
fn figure(value: f64) -> String {
    match value.fract() {
        0.0 => value.to_string(),
        _ => number(value),
    }
}

fn spelt(cake: &[i64]) -> String {
    let values = cake.iter().take(MOST_VALUES).map(i64::to_string);
    let more = (cake.len() > MOST_VALUES).then(|| "...".to_owned());
    Vec::from_iter(values.chain(more)).join(",")
}
