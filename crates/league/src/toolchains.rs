//! Says which toolchain plays an entry. Two sets of games count as alike if these texts are equal.

use cake_plan::text::units::listed;
use cake_proto::records::Reason;
use cake_proto::{Player, Toolchain};
use cake_runner::bots::{self, entry::Content};
use cake_scheduler::Executor;
use cake_store::record::RunRecord;

/// Returns words such as `Python 3.11 with numpy 2.1.0`.
fn describe(toolchain: &Toolchain) -> String {
    let installed = (toolchain.packages.iter())
        .filter_map(|(name, version)| Some(format!("{name} {}", version.as_ref()?)));
    let installed = Vec::from_iter(installed);
    match installed.is_empty() {
        true => toolchain.to_string(),
        false => format!("{toolchain} with {}", listed(installed)),
    }
}

/// The toolchain that played a player of a stored run.
pub fn recorded(player: &Player) -> Option<String> {
    player.toolchain().map(describe)
}

/// The toolchain that a new run would take. This is `None` for a module, and if no machine has one.
pub fn offered(executor: &Executor, player: &Player, content: &Content) -> Option<String> {
    let toolchain = executor.toolchain_for(player, content);
    toolchain.as_ref().map(describe)
}

/// The toolchain of this machine, which may be another than the workers'.
pub fn here(content: &Content) -> Option<String> {
    bots::toolchain_here(content, None)
        .ok()?
        .as_ref()
        .map(describe)
}

/// A package that a bot of the run imported in the middle of a game, and that was not there.
pub fn missing_package(run: &RunRecord) -> Option<String> {
    let seats = run.cells.iter().flat_map(|cell| &cell.tally.forfeits);
    let forfeits = seats.filter_map(|seat| seat.first.as_ref());
    let mut crashes = forfeits.filter(|forfeit| forfeit.reason == Reason::Crash.name());
    crashes.find_map(|crash| bots::package_behind_crash(&crash.detail, &crash.stderr_tail))
}

/// Whether the run lacked a package that this machine has by now, and that its toolchains do not list.
/// A bot can import a package by a name that it computes, which no search of its source finds.
pub fn has_unlisted_package_come(run: &RunRecord) -> bool {
    let has_come = |package: String| {
        let is_in = |toolchain: &Toolchain| toolchain.packages.contains_key(&package);
        let mut recorded = run.plan.players.iter().filter_map(Player::toolchain);
        !recorded.any(is_in) && bots::usable_toolchains().iter().any(is_in)
    };
    missing_package(run).is_some_and(has_come)
}
