//! The data of `try.py`: its cakes, and what every move on them costs. With these it needs no solver.

use crate::cake_sets::{CakeSet, CakeSets};
use crate::marking::rubric;
use crate::rules::{Rules, builtin};
use cake_game::{GameRules, Referee, Seat, Shape, move_losses, play, seat_seed, solve};
use cake_runner::bots::limits::PROCESS_DEFAULTS;
use serde::Serialize;
use serde_json::json;
use std::convert::Infallible;

/// The cakes of a kit have this many positions at most, which make about 2 MB.
const MOST_POSITIONS: usize = 500_000;
/// The script's perfect player breaks ties as `minimax` does.
const PERFECT: &str = "minimax";

#[derive(Serialize)]
struct PracticeCake<'a> {
    values: &'a [i64],
    head_start: i64,
    /// This and the next two fields have an item for each seat of the bot.
    seeds: [u64; 2],
    forfeit_regrets: [u64; 2],
    /// The choices of `random` in the other seat, each as a place in the list of legal moves.
    random_choices: [Vec<usize>; 2],
    /// What each first move on a ring costs.
    openings: Vec<i64>,
    /// By the left end of what remains, and then by its length: what the left end costs if that is
    /// positive, and else what the right end costs, with a minus.
    ends: Vec<Vec<i64>>,
}

/// A size of cake that does not fit is left out, and the script says so.
pub fn as_json(rules: &Rules, sets: &CakeSets) -> String {
    let mut room = MOST_POSITIONS;
    // The small cakes leave half of the room to the larger ones.
    let mut fitting = |set: &CakeSet, opponents: &[&str], kept_free: usize| {
        let fits = |cake: &&Vec<i64>| {
            let left = room
                .checked_sub(cake.len().pow(2))
                .filter(|&left| left >= kept_free);
            left.map(|left| room = left).is_some()
        };
        let cakes = set.list.cakes.iter().take_while(fits).cloned().collect();
        let set = set.with(cakes, opponents.iter().map(|name| builtin(name)).collect());
        set_as_json(rules, &set)
    };
    let baselines = fitting(
        &sets.baselines,
        &["random", "greedy", PERFECT],
        MOST_POSITIONS / 2,
    );
    let tiers = sets
        .tiers
        .iter()
        .map(|set| json!([set.most_slices(), fitting(set, &[PERFECT], 0)]));
    let game = rules.cakes.rules();
    let limits = rules.limits_over(PROCESS_DEFAULTS);
    let data = json!({
        "shape": game.shape.name(),
        "goal": game.goal.name(),
        "turns": game.turns.to_string(),
        "move_cpu_seconds": limits.move_cpu_millis as f64 / 1e3,
        "move_wall_seconds": limits.move_wall_millis as f64 / 1e3,
        "startup_seconds": limits.startup_millis as f64 / 1e3,
        "points": [rules.rubric.regret, rules.rubric.baselines, rules.rubric.tiers],
        "reference": rules.rubric.reference.to_string(),
        "baselines": baselines,
        "tiers": Vec::from_iter(tiers),
    });
    // Editors are slow on very long lines.
    data.to_string().replace("],[", "],\n[")
}

fn set_as_json(rules: &Rules, set: &CakeSet) -> serde_json::Value {
    let cakes = (0..).zip(&set.list.cakes);
    let cakes = Vec::from_iter(cakes.map(|(game, cake)| PracticeCake::of(set, game, cake)));
    let Ok(reference_regret) =
        rubric::reference_regret(&rules.rubric.reference, set, || Ok::<_, Infallible>(()));
    json!({"reference_regret": reference_regret, "cakes": cakes})
}

impl<'a> PracticeCake<'a> {
    fn of(set: &CakeSet, game: u64, cake: &'a [i64]) -> Self {
        let rules = set.rules.for_cake(cake);
        let seeds = Seat::BOTH.map(|seat| seat_seed(set.seed, game, seat));
        let margins = solve(cake, rules).openings;
        let best = margins.iter().copied().max().unwrap_or(0);
        PracticeCake {
            values: cake,
            head_start: rules.head_start,
            seeds,
            forfeit_regrets: Seat::BOTH.map(|seat| rubric::forfeit_regret(cake, rules, seat)),
            random_choices: Seat::BOTH.map(|seat| random_choices(cake, rules, seeds, seat.other())),
            openings: margins.iter().map(|margin| best - margin).collect(),
            ends: costs_of_ends(cake, rules),
        }
    }
}

/// `random` draws the same numbers whatever its opponent does, so one game shows them all.
fn random_choices(cake: &[i64], rules: GameRules, seeds: [u64; 2], seat: Seat) -> Vec<usize> {
    let [mut first, mut second] = ["random"; 2].map(|name| builtin(name).build());
    let game = play(cake, rules, [first.as_mut(), second.as_mut()], seeds);
    let mut referee = Referee::new(cake, rules);
    let mut choices = Vec::new();
    // A built-in makes no illegal move.
    for slice in game.map(|game| game.moves).unwrap_or_default() {
        let position = referee.position();
        if position.turn() == seat {
            choices.extend(position.legal().position(|legal| legal == slice));
        }
        _ = referee.take(slice);
    }
    choices
}

/// A game that keeps to one end passes every position that has its other end. So two games for each
/// slice give all the costs, by the very function that marks use.
fn costs_of_ends(cake: &[i64], rules: GameRules) -> Vec<Vec<i64>> {
    let slices = cake.len();
    let mut costs = vec![vec![0; slices + 1]; slices];
    for first in 0..slices {
        for takes_left in [true, false] {
            let mut referee = Referee::new(cake, rules);
            let mut passed = Vec::new();
            while !referee.is_over() {
                let position = referee.position();
                // On a row, the game takes `first` slices from the other end before it turns.
                let has_turned = rules.shape == Shape::Ring || position.moves().len() >= first;
                let slice = match has_turned == takes_left {
                    _ if position.is_free_opening() => first,
                    true => position.left(),
                    false => position.right(),
                };
                let counts = has_turned && !position.is_free_opening();
                passed.push(counts.then(|| (position.left(), position.remaining())));
                // The slice is legal.
                _ = referee.take(slice);
            }
            let losses = move_losses(cake, rules, &referee.into_game().moves);
            for (place, loss) in passed.into_iter().zip(losses) {
                if let Some((left, length)) = place.filter(|_| loss != 0) {
                    costs[left][length] = if takes_left { loss.abs() } else { -loss.abs() };
                }
            }
        }
    }
    costs
}
