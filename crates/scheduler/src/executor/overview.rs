//! An executor at a glance, for whoever operates it.

use super::shared::State;
use crate::delivery::WorkerState;
use crate::progress::Wait;
use cake_plan::plan::Plan;
use cake_plan::stats::ratio;
use cake_plan::text::units::seconds;
use cake_proto::{SeatCost, Side};
use cake_store::ResultChange;
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Instant;

/// Strategies that are met later count as one.
const MOST_STRATEGIES: usize = 100;
const OTHERS: &str = "(others)";

#[derive(Clone, Debug)]
pub struct Overview {
    pub workers: Vec<WorkerState>,
    /// The versions of workers that are heard, but speak another protocol.
    pub incompatible_versions: Vec<String>,
    /// What each strategy has cost since the executor started, the costliest first.
    pub strategies: Vec<StrategyTime>,
    /// The thread time that its runs should still take, if no stopping rule ends them sooner.
    pub backlog_seconds: f64,
    pub outage: Option<Wait>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StrategyTime {
    pub strategy: String,
    /// Its time on all engines. Where only a pair was timed, that time is divided in proportion to
    /// `plain_seconds_a_game`.
    pub cpu_seconds: f64,
    /// The time of one seat on the plain engine, which is the figure that compares algorithms.
    pub plain_seconds_a_game: Option<f64>,
}

/// What each strategy has cost, in both seats.
#[derive(Default)]
pub struct Usage(BTreeMap<String, Used>);

#[derive(Default)]
struct Used {
    timed: SeatCost,
    /// Its part of the games in which only the pair was timed.
    apportioned_seconds: f64,
}

impl Used {
    fn plain_seconds_a_game(&self) -> Option<f64> {
        (self.timed.plain()).map(|timed| seconds(timed.cpu_nanos) / timed.games as f64)
    }
}

impl Usage {
    pub fn add(&mut self, plan: &Plan, hides_bot_names: bool, changes: &[ResultChange]) {
        for change in changes {
            if let ResultChange::Batch { cell, played, .. } = change {
                for (cell, side) in (*cell..).zip(&played.sides) {
                    self.add_side(
                        plan.cell(cell)
                            .players
                            .map(|player| player.public_name(hides_bot_names)),
                        side,
                    );
                }
            }
        }
    }

    fn add_side(&mut self, names: [&str; 2], side: &Side) {
        let mut untimed_nanos = side.play_nanos;
        let mut weights = [0.0; 2];
        for (seat, cost) in side.seats.iter().enumerate() {
            let used = self.of(names[seat]);
            used.timed.merge(cost);
            let timed = cost.engines.get(&side.engine).copied().unwrap_or_default();
            untimed_nanos = untimed_nanos.saturating_sub(timed.cpu_nanos);
            let games = side.tally.games.saturating_sub(timed.games);
            weights[seat] = games as f64 * used.plain_seconds_a_game().unwrap_or(1.0);
        }
        for (name, weight) in names.into_iter().zip(weights) {
            let share = ratio(weight, weights[0] + weights[1]).unwrap_or(0.0);
            self.of(name).apportioned_seconds += share * seconds(untimed_nanos);
        }
    }

    fn of(&mut self, name: &str) -> &mut Used {
        let fits = self.0.len() < MOST_STRATEGIES || self.0.contains_key(name);
        let name = if fits { name } else { OTHERS };
        self.0.entry(name.to_owned()).or_default()
    }
}

impl Overview {
    pub(super) fn of(state: &State) -> Overview {
        let time = |(strategy, used): (&String, &Used)| StrategyTime {
            strategy: strategy.clone(),
            cpu_seconds: (used.timed.engines.values())
                .fold(used.apportioned_seconds, |sum, timed| {
                    sum + seconds(timed.cpu_nanos)
                }),
            plain_seconds_a_game: used.plain_seconds_a_game(),
        };
        let mut strategies: Vec<_> = state.usage.0.iter().map(time).collect();
        strategies.sort_by(|a, b| b.cpu_seconds.total_cmp(&a.cpu_seconds));
        Overview {
            workers: state.scheduler.worker_states(),
            incompatible_versions: state.strangers.versions(Instant::now()),
            strategies,
            backlog_seconds: (state.scheduler.runs())
                .fold(0.0, |sum, run| sum + run.work.backlog_seconds()),
            outage: state.outage.clone(),
        }
    }
}
