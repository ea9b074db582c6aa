//! Verdicts on bots, for a terminal.

use cake_experiment::check::{Problem, Verdict};
use cake_experiment::report::escape::printable;
use cake_experiment::report::table::Table;
use cake_experiment::report::units::counted;
use std::fmt::{Debug, Write};

/// Of a list in a position. JSON has them all.
const MOST_SHOWN: usize = 200;

pub fn of_one(verdict: &Verdict, cakes: &str) -> String {
    match &verdict.bot_hash {
        Some(hash) if verdict.ok => format!(
            "{} ({hash}) is ok: {} on {cakes}, no forfeit\n{}",
            printable(&verdict.bot),
            counted(verdict.games as u64, "game"),
            findings(verdict)
        ),
        _ => findings(verdict),
    }
}

/// What is wrong with each, and then one table of all.
pub fn of_several(all: &[Verdict]) -> String {
    let has_names = (all.iter()).any(|one| {
        one.display_name
            .as_ref()
            .is_some_and(|name| *name != one.bot)
    });
    let mut table = Table::new().text("bot");
    if has_names {
        table = table.text("name");
    }
    let (mut table, mut text) = (table.numbers(["games"]).text("result"), String::new());
    for verdict in all {
        let name = has_names.then(|| verdict.display_name.clone().unwrap_or_default());
        let rest = [verdict.games.to_string(), result(verdict)];
        table.row([verdict.bot.clone()].into_iter().chain(name).chain(rest));
        let findings = findings(verdict);
        if !findings.is_empty() {
            let _ = writeln!(text, "{findings}");
        }
    }
    text + &table.render()
}

/// In a few words.
pub fn result(verdict: &Verdict) -> String {
    let reasons = |problems: &[Problem]| {
        let reasons: Vec<&str> = problems.iter().map(|problem| problem.reason).collect();
        reasons.join(", ")
    };
    match verdict.ok {
        false => format!("failed: {}", reasons(&verdict.problems)),
        true if verdict.warnings.is_empty() => "ok".to_owned(),
        true => format!("ok, warning: {}", reasons(&verdict.warnings)),
    }
}

fn findings(verdict: &Verdict) -> String {
    let problems = verdict
        .problems
        .iter()
        .map(|problem| (problem.reason, problem));
    let warnings = verdict.warnings.iter().map(|warning| ("warning", warning));
    let (name, mut text) = (printable(&verdict.bot), String::new());
    for (label, problem) in problems.chain(warnings) {
        // A compiler's errors take several lines.
        let detail: Vec<String> = problem.detail.lines().map(printable).collect();
        let _ = writeln!(text, "{label}: {name} {}", detail.join("\n  "));
        if let Some(at) = &problem.position {
            let (cake, moves, legal) = (list(&at.cake), list(&at.moves), list(&at.legal));
            let _ = writeln!(
                text,
                "  cake   {cake} ({})\n  moves  {moves}\n  legal  {legal}",
                at.shape
            );
        }
        for line in problem.stderr_tail.lines() {
            let _ = writeln!(text, "  stderr | {}", printable(line));
        }
    }
    text
}

fn list(items: &[impl Debug]) -> String {
    match items.split_at_checked(MOST_SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => format!("{shown:?} and {} more", rest.len()),
        _ => format!("{items:?}"),
    }
}
