//! How fair the game is, as a table and in words.

use super::add_table;
use crate::document::{INTERVAL, Section, Table};
use crate::grid::analysis::fairness::{Balance, Fairest, Fairness};
use crate::grid::analysis::{Analysis, SettingResult};
use cake_plan::stats::fairness::FAIR_SCORES;
use cake_plan::text::units::{
    NONE, counted, or_none, percent, percent_with_interval, points, points_interval,
};

const PERFECT_PLAY: &str = "perfect play";

/// The table of all settings.
pub fn section(analysis: &Analysis) -> Option<Section> {
    table(analysis, &analysis.fairness)
}

pub fn of_setting(analysis: &Analysis, result: &SettingResult) -> Option<Section> {
    let mut all = analysis.fairness.iter();
    let own = all.find(|fairness| std::ptr::eq(fairness.setting, result.setting))?;
    table(analysis, std::slice::from_ref(own))
}

fn table(analysis: &Analysis, all: &[Fairness]) -> Option<Section> {
    all.iter().find(|fairness| !fairness.players.is_empty())?;
    let mut section = Section::new("How fair is it?");
    section.text(
        "The first player's score when both players are alike, a draw counting half. With the even \
         head start for the second player, the same moves would give each of them half.",
    );
    let has_settings = all.len() > 1;
    let table = match has_settings {
        true => Table::new().text("setting"),
        false => Table::new(),
    };
    let headings = ["first's score %", INTERVAL, "draws %", "even head start"];
    // Beside the settings' names, a terminal has no room for the head start's interval.
    let last_heading = (!has_settings).then_some(INTERVAL);
    let table = table
        .text("both play")
        .keyed()
        .numbers(headings.into_iter().chain(last_heading));
    let rows = all.iter().flat_map(|fairness| {
        let mut label = analysis.label(fairness.setting);
        fairness.balances().map(move |(player, balance)| {
            let cells = [
                name(analysis, player).to_owned(),
                points(balance.first_score.value),
                points_interval(balance.first_score),
                points(balance.draw_rate),
                or_none(balance.even_head_start, |even| even.value.to_string()),
            ];
            let setting = has_settings.then(|| std::mem::take(&mut label));
            let ends = balance.even_head_start.and_then(|even| even.interval);
            let interval =
                last_heading.map(|_| or_none(ends, |[low, high]| format!("{low} to {high}")));
            setting.into_iter().chain(cells).chain(interval).collect()
        })
    });
    add_table(&mut section, table, rows);
    if has_settings {
        section.text("The JSON report has the intervals of the head starts.");
    }
    if all.iter().any(|fairness| fairness.setting.rules.is_fair()) {
        section.text(format!("A setting with a fair head start has no even one ({NONE}), as each of its cakes has its own."));
    }
    if all
        .iter()
        .any(|fairness| fairness.perfect.is_none() && !fairness.players.is_empty())
    {
        section.text("Perfect play is missing where the cakes are too costly for a report to solve. Add `perfect` to the strategies to get it.");
    }
    Some(section)
}

fn name<'a>(analysis: &'a Analysis, player: Option<usize>) -> &'a str {
    player.map_or(PERFECT_PLAY, |player| analysis.name(player))
}

/// Names the fairest setting, and says whether it stays fair from weak play to strong.
pub fn sentence(analysis: &Analysis) -> Option<String> {
    let fairest = analysis.fairest()?;
    let levels = levels(analysis, fairest.fairness)?;
    Some(format!(
        "{} {levels}",
        under_perfect_play(analysis, &fairest)
    ))
}

fn under_perfect_play(analysis: &Analysis, fairest: &Fairest) -> String {
    let score = percent_with_interval(fairest.perfect.first_score);
    let scores = match fairest.perfect.even_head_start {
        Some(even) => format!(
            "{score}, and a head start of about {} would even that",
            even.value
        ),
        None => score,
    };
    if !analysis.is_sweep() {
        return format!("Under perfect play the first player scores {scores}.");
    }
    let among = match analysis.settings.len() - fairest.candidates {
        0 => String::new(),
        _ if analysis
            .fairness
            .iter()
            .all(|fairness| fairness.perfect.is_some()) =>
        {
            " without a fair head start".to_owned()
        }
        _ => format!(" of the {} that could be compared", fairest.candidates),
    };
    let rivals = match fairest.rivals {
        0 => String::new(),
        count => format!(
            " Within sampling error, {} may be as fair.",
            counted(count as u64, "other setting")
        ),
    };
    let label = analysis.label(fairest.fairness.setting);
    format!(
        "The fairest setting{among} is {label}: under perfect play the first player scores {scores}.{rivals}"
    )
}

fn levels(analysis: &Analysis, fairness: &Fairness) -> Option<String> {
    let by_score = |a: &(_, Balance), b: &(_, Balance)| {
        a.1.first_score.value.total_cmp(&b.1.first_score.value)
    };
    let ends = [
        fairness.balances().min_by(by_score)?,
        fairness.balances().max_by(by_score)?,
    ];
    let [lowest, highest] = ends.map(|(player, balance)| {
        format!(
            "{} with {}",
            percent(balance.first_score.value),
            name(analysis, player)
        )
    });
    let [least, most] = FAIR_SCORES.map(|score| (100.0 * score).round());
    let fair = format!("fair ({least}% to {most}%) from weak play to strong");
    let range = format!("that score runs from {lowest} to {highest}");
    Some(match (fairness.has_weaker_play, fairness.stays_fair()) {
        (false, _) => "No weaker strategy played itself.".to_owned(),
        (true, Some(true)) => format!("The game stays {fair}: {range}."),
        (true, Some(false)) => format!("The game does not stay {fair}: {range}."),
        (true, None) => format!("The intervals leave open whether the game stays {fair}: {range}."),
    })
}
