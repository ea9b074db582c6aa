//! What is compared between a stored cell and the same cell played again.
//!
//! The digest covers only each game's totals. A report is made from sums that are stored beside it,
//! so those are compared too. Times, memory and the words of a bot's errors differ between machines.

use cake_proto::{Findings, Tally};
use cake_store::record::CellRecord;

/// Says in words how the two differ. It gives nothing if they are the same.
pub fn differences(stored: &CellRecord, played: &CellRecord) -> Vec<String> {
    let (was, is) = (&stored.tally, &played.tally);
    let mut differences = Vec::new();
    for ((name, was), (_, is)) in counts(was).into_iter().zip(counts(is)) {
        if was != is {
            differences.push(format!("{name}: {was} stored, {is} here"));
        }
    }
    if !differences.is_empty() {
        return differences;
    }
    let reasons = |tally: &Tally| tally.forfeits.clone().map(|seat| seat.by_reason);
    // Format 1 kept no margins of a duel's pairs of games.
    let lacks_pairs = stored.paired.cakes < played.paired.cakes;
    let are_margins_same = was.margin_sum == is.margin_sum
        && was.margins == is.margins
        && was.lowest == is.lowest
        && (lacks_pairs || stored.paired == played.paired);
    let are_folds_same =
        was.fold_games == is.fold_games && was.fold_half_points == is.fold_half_points;
    let sums = [
        ("the totals of its games", was.checksum == is.checksum),
        ("its margins", are_margins_same),
        ("which games were won", are_folds_same),
        ("the reasons for its forfeits", reasons(was) == reasons(is)),
        ("its regret", was.regret == is.regret),
        (
            "the cakes that were found",
            found(&stored.findings) == found(&played.findings),
        ),
    ];
    let different = sums.into_iter().filter(|(_, is_same)| !is_same);
    different.map(|(name, _)| name.to_owned()).collect()
}

fn counts(tally: &Tally) -> [(&'static str, u64); 6] {
    [
        ("games", tally.games),
        ("wins", tally.wins),
        ("draws", tally.draws),
        ("losses", tally.losses),
        ("forfeits of the first", tally.forfeits[0].count()),
        ("forfeits of the second", tally.forfeits[1].count()),
    ]
}

/// Gives what a search found, without the words of its forfeits.
fn found(findings: &Findings) -> Findings {
    let mut findings = findings.clone();
    for forfeit in findings.cakes.iter_mut().flat_map(|it| &mut it.forfeit) {
        forfeit.detail.clear();
        forfeit.stderr_tail.clear();
    }
    findings
}
