//! What games will cost, by formula. These are pure, so a plan is the same on every machine.

use crate::measure::QUICK_NANOS;
use cake_game::{Engine, Rules, Spec, estimated_vector_nanos};
use cake_proto::{Cakes, Job, JobKind, Player, ROUNDS};

/// The default cost sample may take this long, or this share of the run's time if that is more.
const SAMPLE_NANOS: f64 = 0.2e9;
const SAMPLE_SHARE: f64 = 0.02;

/// A sweep of sizes may take this long to give each cell a game in every round, as its exponents
/// rest on the largest cakes.
const SWEEP_SAMPLE_NANOS: f64 = 1e9;

const SAMPLE_GAMES: u64 = 500;
/// What the yardstick takes in one round of both seats.
const YARDSTICK_NANOS: f64 = 20e3;
const LANES: f64 = 32.0;
const CLOCK_READ_NANOS: f64 = 250.0;

/// Roughly what one game costs, cake included, without cost sample and regret.
pub fn estimated_game_nanos(first: &Spec, second: &Spec, slices: usize, engine: Engine) -> f64 {
    let plain = || {
        let refereeing = 60.0 + 4.0 * slices as f64;
        refereeing + first.estimated_nanos(slices) + second.estimated_nanos(slices)
    };
    match engine {
        Engine::Plain => plain(),
        _ => estimated_vector_nanos(first, second, slices).unwrap_or_else(plain),
    }
}

/// Whether a job takes under a millisecond on any engine.
pub fn is_tiny_batch(job: &Job) -> bool {
    if job.players.iter().any(Player::is_bot) || matches!(job.kind, JobKind::Chains(_)) {
        return false;
    }
    let Ok(rules) = job.rules.parse::<Rules>() else {
        return false;
    };
    let spec = |player: &Player| player.name.parse::<Spec>()?.under(rules);
    let [Ok(first), Ok(second)] = job.players.each_ref().map(spec) else {
        return false;
    };
    let slices = match &job.cakes {
        Cakes::Generated { slices, .. } => *slices as usize,
        Cakes::Listed(cakes) => cakes.iter().map(Vec::len).max().unwrap_or(0),
    };
    let game_nanos = estimated_game_nanos(&first, &second, slices, Engine::Plain)
        + rules.solver_nanos(slices)
        + rules.head_start_nanos(slices);
    let games = job.ticket.games.end.saturating_sub(job.ticket.games.start);
    // Twice for a duel's mirror, and twice for the cost sample.
    4.0 * games as f64 * game_nanos < 1e6
}

/// Whether so many games take the vector engine less time than the plain one. A vector costs the
/// same however few of its lanes are filled.
pub fn is_quicker_in_lanes(first: &Spec, second: &Spec, slices: usize, games: u64) -> bool {
    let one_by_one = games as f64 * estimated_game_nanos(first, second, slices, Engine::Plain);
    estimated_vector_nanos(first, second, slices).is_some_and(|nanos| LANES * nanos <= one_by_one)
}

/// A batch avoids empty lanes only where one vector is slow, as batches of such games may never
/// grow enough to fill it.
pub(super) fn too_few_for_lanes(first: &Spec, second: &Spec, slices: usize, games: u64) -> bool {
    const SLOW_NANOS: f64 = 50e6;
    let one_vector = LANES * estimated_vector_nanos(first, second, slices).unwrap_or(0.0);
    one_vector > SLOW_NANOS && !is_quicker_in_lanes(first, second, slices, games)
}

/// A seat makes half of the moves, and timing one takes two reads.
fn live_timing_nanos(slices: usize) -> f64 {
    CLOCK_READ_NANOS * (slices + 2) as f64
}

/// Whether timing each move as it is made would add no more than 1%.
pub(super) fn moves_slowly(spec: &Spec, slices: usize) -> bool {
    spec.estimated_nanos(slices) >= 100.0 * live_timing_nanos(slices)
}

/// What a game costs more for being in the sample.
fn sampling_nanos(first: &Spec, second: &Spec, slices: usize) -> f64 {
    let round_games = (SAMPLE_GAMES / ROUNDS) as f64;
    let is_quick = |spec: &Spec| round_games * spec.estimated_nanos(slices) < QUICK_NANOS as f64;
    let measuring = |spec: &Spec| match moves_slowly(spec, slices) {
        true => live_timing_nanos(slices),
        false if is_quick(spec) => 3.0 * spec.estimated_nanos(slices),
        false => spec.estimated_nanos(slices),
    };
    let playing_again = match estimated_vector_nanos(first, second, slices) {
        Some(_) => estimated_game_nanos(first, second, slices, Engine::Plain),
        None => 0.0,
    };
    playing_again + measuring(first) + measuring(second)
}

/// The default cost sample of each cell (first, second, slices) in a grid of `games` a cell.
///
/// A cell so slow that measuring adds next to nothing is measured whole. The others share a budget.
pub fn default_cost_games(cells: &[(Spec, Spec, usize)], games: u64) -> Vec<u64> {
    let (mut samples, mut paying, mut paying_run_nanos) =
        (vec![games; cells.len()], Vec::new(), 0.0);
    for (cell, (first, second, slices)) in cells.iter().enumerate() {
        let playing = estimated_game_nanos(first, second, *slices, Engine::Auto);
        let sampling = sampling_nanos(first, second, *slices);
        if sampling + YARDSTICK_NANOS > SAMPLE_SHARE * playing {
            paying.push((sampling, cell));
            paying_run_nanos += playing * games as f64;
        }
    }
    paying.sort_by(|a, b| a.0.total_cmp(&b.0));
    let game_nanos = Vec::from_iter(paying.iter().map(|&(sampling, _)| sampling));
    let budget = SAMPLE_NANOS.max(SAMPLE_SHARE * paying_run_nanos);
    let usual = share_out(budget, &game_nanos, games.min(SAMPLE_GAMES));
    let sweeps_sizes = cells.windows(2).any(|two| two[0].2 != two[1].2);
    let extra_budget = f64::from(sweeps_sizes) * SWEEP_SAMPLE_NANOS;
    let least = share_out(extra_budget, &game_nanos, games.min(ROUNDS));
    for (&(_, cell), (usual, least)) in paying.iter().zip(usual.zip(least)) {
        samples[cell] = usual.max(least);
    }
    samples
}

/// Divides a budget by max-min fairness: equal shares, and what a cheap cell leaves goes to the
/// rest. Takes what a game costs in each cell, from the cheapest, and gives each cell's games.
fn share_out(mut budget: f64, game_nanos: &[f64], most: u64) -> impl Iterator<Item = u64> {
    let cells_left = (1..=game_nanos.len()).rev();
    game_nanos.iter().zip(cells_left).map(move |(game, left)| {
        let nanos = |games: u64| games as f64 * game + games.min(ROUNDS) as f64 * YARDSTICK_NANOS;
        let share = budget / left as f64;
        let affordable = match share < nanos(ROUNDS) {
            true => (share / nanos(1)) as u64,
            false => ROUNDS + ((share - nanos(ROUNDS)) / game) as u64,
        };
        let games = affordable.max(u64::from(nanos(1) <= budget)).min(most);
        budget -= nanos(games);
        games
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_slow_and_nearly_empty_vector_is_passed_over() {
        let deep: Spec = "lookahead:200".parse().unwrap();
        assert!(too_few_for_lanes(&deep, &deep, 1_000, 1));
        assert!(!too_few_for_lanes(&deep, &deep, 1_000, 32));
        assert!(!too_few_for_lanes(&deep, &deep, 100, 1));
    }
}
