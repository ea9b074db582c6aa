//! A tuning's results, in words.

use super::{Target, Trial, Tuned, TuningReport};
use crate::common::commands::{add_bots, add_settings, bots_file, of_run, typed};
use crate::common::descriptions::describe;
use crate::document::{Section, Table};
use crate::shell::Command;
use cake_game::wording::grouped;
use cake_plan::plan::{Objective, StageKind, Tuning};
use cake_plan::stats::Estimate;
use cake_plan::text::units::{
    counted, interval, listed, number, or_none, percent, percent_with_interval, points,
};
use cake_store::record::RunRecord;

pub fn conclusion(report: &TuningReport, run: &RunRecord) -> Vec<String> {
    let against = listed(&report.against);
    let Some(last) = report
        .path
        .last()
        .filter(|last| last.kind == StageKind::Final)
    else {
        let in_search = |tuning: &Tuning| tuning.number_in_search(tuning.stages.len());
        let stages = run.plan.tuning().and_then(in_search).unwrap_or(0);
        let finished = report.path.last().map_or(0, |last| last.stage);
        return vec![format!(
            "The tuning of {} against {against} has finished {finished} of its {stages} stages.",
            report.strategy
        )];
    };
    let mut sentences = Vec::from_iter(report.targets.iter().map(|one| of_target(one, report)));
    if sentences.is_empty() {
        let margin = estimate(last.margin, last.margin_ci);
        sentences.push(format!(
            "The best setting found is {}. Its margin is {} points a game (95% interval {}).",
            setting(&report.tuned),
            number(margin.value),
            interval(margin, number),
        ));
    }
    sentences.push(what_was_played(report, run, last.cakes));
    if report.forfeits > 0 {
        let games = counted(report.forfeits, "game");
        sentences.push(format!("The settings that were tried forfeited {games}, each counted as a loss by the cake's worst margin."));
    }
    sentences
}

/// Says on which games the figures rest. Each opponent played `cakes` of them.
fn what_was_played(report: &TuningReport, run: &RunRecord, cakes: u64) -> String {
    let against = listed(&report.against);
    let kind = describe(run.plan.cell(0).setting);
    let cakes = cakes.saturating_mul(report.against.len() as u64);
    let seats = match &report.seat {
        Some(seat) => format!("the {seat} seat"),
        None => "both seats".to_owned(),
    };
    let unseen = format!("{} that the search never saw", counted(cakes, "cake"));
    let played = match run.plan.own_cakes() {
        None => format!("{unseen}, each a {kind}"),
        Some(_) if run.plan.tuning().is_some_and(|tuning| tuning.repeats_cakes) => format!(
            "the given cakes ({kind}), taken in turn {} with new seeds",
            counted(cakes, "time")
        ),
        Some(_) => format!("{unseen} ({kind})"),
    };
    format!("That is against {against}, from {seats} of {played}.")
}

fn of_target(target: &Target, report: &TuningReport) -> String {
    let wanted = percent(target.target);
    let found = setting(&target.tuned);
    let [lowest, highest] = report.reachable.unwrap_or_default();
    if target.reached {
        format!("For a score of {wanted}, play {found}.")
    } else if (lowest..=highest).contains(&target.target) {
        format!("No setting was found for a score of {wanted}. The nearest is {found}.")
    } else {
        let [lowest, highest] = [lowest, highest].map(percent);
        format!(
            "A score of {wanted} is out of reach: scores run from {lowest} to {highest}. The nearest is {found}."
        )
    }
}

fn setting(tuned: &Tuned) -> String {
    let score = tuned
        .score
        .zip(tuned.score_ci)
        .map(|(score, ends)| estimate(score, ends));
    let name = tuned.best.as_deref().unwrap_or_default();
    let by_seat = match tuned.seat_scores.map(|score| score.map(percent)) {
        [Some(first), Some(second)] => {
            format!(": {first} moving first, and {second} moving second")
        }
        _ => String::new(),
    };
    format!(
        "{name}, which scores {}{by_seat}",
        or_none(score, percent_with_interval)
    )
}

fn estimate(value: f64, [low, high]: [f64; 2]) -> Estimate {
    Estimate { value, low, high }
}

pub fn how_to_play(report: &TuningReport, run: &RunRecord) -> Option<Section> {
    let mut section = Section::new("Playing it");
    let best = report.tuned.best.as_ref()?;
    let opponent = typed(run, &run.plan.players[1]);
    if report.against.len() > 1 {
        let mut table = Table::new()
            .text("score against")
            .keyed()
            .numbers(&report.against);
        let targets = report.targets.iter().map(|target| &target.tuned);
        for tuned in [&report.tuned].into_iter().chain(targets.skip(1)) {
            table.row(
                tuned
                    .best
                    .iter()
                    .cloned()
                    .chain(tuned.scores.iter().copied().map(percent)),
            );
        }
        section.table(table);
    }
    if run.plan.function().is_some() {
        section.text(
            "In Python, cake_arena.player(choose, params=report.params) is the tuned function.",
        );
        return Some(section);
    }
    if of_run(run).is_none() {
        section
            .text("No flags name its players as the run had them, so give each bot by its path.");
        return Some(section);
    }
    section.text("Its name works wherever a strategy's does:");
    let mut duel = Command::new(&["duel", best, &opponent]);
    add_settings(&mut duel, &run.plan);
    add_bots(&mut duel, bots_file(run), &run.plan.players[..2]);
    section.commands([duel]);
    Some(section)
}

/// The best of each generation, and each distinct setting of a scan.
pub fn path(report: &TuningReport) -> Option<Section> {
    let mut section = Section::new("The path of the search");
    section.text(match (report.targets.is_empty(), report.by) {
        (true, Objective::Score) => "The best setting of each stage, by score. Being chosen flatters its figures, except in the final stage.",
        (true, _) => "The best setting of each stage, by margin. Being chosen flatters its figures, except in the final stage.",
        (false, _) => "A scan from end to end, and the settings that the search then settled on.",
    });
    let mut shown: Vec<&Trial> = report.path.iter().collect();
    if report.targets.is_empty() {
        shown.dedup_by_key(|trial| trial.stage);
    } else {
        shown.retain(|trial| matches!(trial.kind, StageKind::Scan | StageKind::Final));
        shown.dedup_by(|a, b| (a.stage, &a.values) == (b.stage, &b.values));
    }
    shown.first()?;
    let names = report.ranges.iter().map(|range| match &range.name {
        Some(name) => name.clone(),
        None => format!("{}..{}", range.low, range.high),
    });
    let table = Table::new().text("stage").keyed().numbers(names);
    let mut table = table.numbers(["cakes", "score %", "margin"]);
    for trial in shown {
        let stage = match trial.kind {
            StageKind::Generation => trial.stage.to_string(),
            kind => kind.name().to_owned(),
        };
        let figures = [
            grouped(trial.cakes),
            points(trial.score),
            number(trial.margin),
        ];
        table.row(
            [stage]
                .into_iter()
                .chain(trial.values.iter().map(f64::to_string))
                .chain(figures),
        );
    }
    section.table(table);
    Some(section)
}

/// The first of each player, and the opponents that were left out.
pub fn forfeits(run: &RunRecord) -> Option<Section> {
    let mut section = Section::new("Bots");
    for (index, player) in run.plan.players.iter().enumerate() {
        let seats = (run.plan.pairs.iter().zip(&run.cells))
            .flat_map(|(pair, cell)| pair.iter().zip(&cell.tally.forfeits));
        let mut own = seats.filter(|(seated, _)| **seated == index);
        if let Some(first) = own.find_map(|(_, forfeits)| forfeits.first.as_ref()) {
            let name = if index == 0 {
                "the tuned bot".to_owned()
            } else {
                player.to_string()
            };
            section.text(format!("In its first forfeit, {name} {}.", first.detail));
            if !first.stderr_tail.trim().is_empty() {
                section.verbatim(&first.stderr_tail);
            }
        }
    }
    run.plan
        .skipped
        .iter()
        .for_each(|bot| section.text(bot.to_string()));
    (!section.blocks.is_empty()).then_some(section)
}
