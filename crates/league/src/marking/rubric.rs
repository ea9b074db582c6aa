//! From games to points.

use crate::assessment::{Points, Results};
use crate::cake_sets::CakeSet;
use crate::rules::Rules;
use cake_game::{GameRules, Seat, Spec, move_losses, play, seat_seed, solve};

/// Perfect play is sure of this score over both seats, against anyone and on any cake.
const EVEN_SCORE: f64 = 0.5;

/// The regret of the cake's worst outcome, in which the opponent gets all that is worth having.
pub fn forfeit_regret(cake: &[i64], rules: GameRules, seat: Seat) -> u64 {
    solve(cake, rules)
        .margin()
        .abs_diff(rules.forfeit_margin(cake, seat))
}

/// The place in `moves` and the loss of each of a seat's moves that lost something.
pub fn mistakes(cake: &[i64], rules: GameRules, seat: Seat, moves: &[usize]) -> Vec<(usize, u64)> {
    let losses = move_losses(cake, rules, moves).into_iter();
    let losses = losses.map(i64::unsigned_abs).enumerate();
    let own = rules.turns.of_seat(seat, losses);
    own.filter(|&(_, loss)| loss > 0).collect()
}

/// The regret of a finished game. It is capped at a forfeit's, so that giving up never pays.
pub fn regret(cake: &[i64], rules: GameRules, seat: Seat, mistakes: &[(usize, u64)]) -> u64 {
    match (mistakes.iter()).fold(0_u64, |sum, &(_, loss)| sum.saturating_add(loss)) {
        0 => 0,
        lost => lost.min(forfeit_regret(cake, rules, seat)),
    }
}

/// The regret a game that `reference` has in an entry's place. `check_stop` is called before each game.
pub fn reference_regret<E>(
    reference: &Spec,
    set: &CakeSet,
    check_stop: impl Fn() -> Result<(), E>,
) -> Result<f64, E> {
    if let Some(known) = set.reference_regret.get() {
        return Ok(*known);
    }
    let mut ours = reference.build();
    let mut lost = 0.0;
    for (opponent, seat) in
        (set.opponents.iter()).flat_map(|one| Seat::BOTH.map(|seat| (one, seat)))
    {
        let mut theirs = opponent.build();
        for (index, cake) in (0..).zip(&set.list.cakes) {
            check_stop()?;
            let mut players = [ours.as_mut() as _, theirs.as_mut() as _];
            players.rotate_left(seat.index());
            let seeds = Seat::BOTH.map(|seat| seat_seed(set.seed, index, seat));
            // A built-in makes no illegal move.
            if let Ok(game) = play(cake, set.rules, players, seeds) {
                let mistakes = mistakes(cake, game.rules, seat, &game.moves);
                lost += regret(cake, game.rules, seat, &mistakes) as f64;
            }
        }
    }
    let per_game = lost / set.games_of_an_entry() as f64;
    Ok(*set.reference_regret.get_or_init(|| per_game))
}

/// The credit is 1 with no regret, and falls to 0 at the reference's regret.
fn credit(regret: f64, reference: f64) -> f64 {
    match regret {
        0.0 => 1.0,
        _ => (1.0 - regret / reference).max(0.0),
    }
}

pub fn points(rules: &Rules, results: &Results) -> Points {
    let baselines = results.baselines.iter();
    // Or else giving up a lost game would cost nothing here.
    let finished = 1.0 - results.forfeit_count() as f64 / results.games.max(1) as f64;
    let baselines = baselines.map(|one| finished * (one.score.value / EVEN_SCORE).min(1.0));
    let tiers = results.tiers.iter().filter(|tier| tier.forfeits == 0);
    let tiers = tiers.map(|tier| credit(tier.regret_per_game, tier.reference_regret_per_game));
    let regret = credit(results.regret_per_game, results.reference_regret_per_game);
    Points {
        regret: rules.rubric.regret * regret,
        baselines: rules.rubric.baselines * mean(baselines, results.baselines.len()),
        tiers: rules.rubric.tiers * mean(tiers, rules.tiers.sizes().len()),
    }
}

/// The mean of `count` credits, of which those that are missing count as 0.
fn mean(credits: impl Iterator<Item = f64>, count: usize) -> f64 {
    // `sum` of nothing is -0.
    credits.fold(0.0, |sum, credit| sum + credit) / count.max(1) as f64
}
