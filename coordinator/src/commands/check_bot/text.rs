//! Verdicts on bots, for a terminal.

use cake_plan::check::{Problem, Verdict};
use cake_plan::text::escape::printable;
use cake_plan::text::units::counted;
use cake_report::document::Table;
use std::fmt::Write;

pub fn of_one(verdict: &Verdict, cakes: &str) -> String {
    let mut text = match &verdict.bot_hash {
        Some(hash) if verdict.ok => format!(
            "{} ({hash}) is ok: {} on {cakes}, no forfeit\n{}",
            printable(&verdict.bot),
            counted(verdict.games as u64, "game"),
            verdict.findings()
        ),
        _ => verdict.findings(),
    };
    if let Some(main) = &verdict.main {
        let _ = writeln!(text, "The file that plays is {}.", printable(main));
    }
    text
}

/// Says what is wrong with each bot, and then shows all of them in one table.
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
    let has_files = all.iter().any(|one| one.main.is_some());
    if has_files {
        table = table.text("file");
    }
    let mut table = table.numbers(["games"]).text("result");
    let mut text = String::new();
    for verdict in all {
        let name = has_names.then(|| verdict.display_name.clone().unwrap_or_default());
        let file = has_files.then(|| verdict.main.clone().unwrap_or_default());
        let rest = [verdict.games.to_string(), result(verdict)];
        let cells = [verdict.bot.clone()].into_iter().chain(name).chain(file);
        table.row(cells.chain(rest));
        let findings = verdict.findings();
        if !findings.is_empty() {
            let _ = writeln!(text, "{findings}");
        }
    }
    text + &table.render()
}

/// Gives the verdict in a few words.
pub fn result(verdict: &Verdict) -> String {
    let reasons = |problems: &[Problem]| {
        let reasons: Vec<&str> = problems.iter().map(|problem| problem.reason).collect();
        reasons.join(", ")
    };
    match verdict.ok {
        false if verdict.is_unchecked() => "unchecked".to_owned(),
        false => format!("failed: {}", reasons(&verdict.problems)),
        true if verdict.warnings.is_empty() => "ok".to_owned(),
        true => format!("ok, warning: {}", reasons(&verdict.warnings)),
    }
}
