//! The sentence that says under which rules the ranking changes.

use crate::grid::analysis::Analysis;
use crate::grid::analysis::rank_changes::RankChange;
use cake_game::wording::grouped;
use cake_plan::text::units::counted;

/// The sentence names at most this many settings of each kind. The JSON has all.
const MOST_NAMED: usize = 8;

pub fn sentence(analysis: &Analysis) -> Option<String> {
    let changes = analysis.rank_changes();
    let compared = changes.iter().flatten().count();
    let base = analysis.base_setting().filter(|_| compared > 0)?;
    let base = Vec::from_iter(analysis.varies.words_for_rules(base)).join(", ");
    let others = counted(compared as u64, "other setting");
    let find = |wanted| {
        let results = analysis.settings.iter().zip(&changes);
        let found = results.filter(|(_, change)| **change == Some(wanted));
        Vec::from_iter(found.map(|(result, _)| analysis.label(result.setting)))
    };
    let [changed, unclear] = [RankChange::Changed, RankChange::Unclear].map(find);
    let finding = match (changed.len(), unclear.len()) {
        (0, 0) => format!("is the same in the {others}"),
        (0, _) => format!("changes clearly in none of the {others}"),
        (count, _) => format!("changes in {count} of the {others}: {}", named(changed)),
    };
    let doubt = match unclear.len() {
        0 => String::new(),
        count => format!(
            " In {count} it differs only within sampling error, or by a tie: {}.",
            named(unclear)
        ),
    };
    Some(format!(
        "Compared with {base}, the ranking {finding}.{doubt}"
    ))
}

/// Semicolons part the labels, as those have commas.
fn named(mut labels: Vec<String>) -> String {
    if labels.len() > MOST_NAMED {
        let more = labels.drain(MOST_NAMED..).count();
        labels.push(format!("and {} more", grouped(more as u64)));
    }
    labels.join("; ")
}
