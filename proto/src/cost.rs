//! What playing cost, by seat and by worker.

use crate::OwnCost;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The CPU time of one seat over the games in which it was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timed {
    pub games: u64,
    pub cpu_nanos: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatCost {
    /// The times by the name of the engine. Under `plain`, a bot has all that it used as it
    /// played, which is measured from outside and includes its protocol.
    pub engines: BTreeMap<String, Timed>,
    /// The most memory held at once in any game timed on the plain engine. For a bot it is that
    /// of its whole process or module.
    pub peak_bytes: u64,
    /// Positions visited, summed over the games timed on the plain engine.
    pub positions: u64,
    /// The figures that compare algorithms.
    pub own: OwnCost,
}

impl Timed {
    pub fn add(&mut self, other: Timed) {
        self.games = self.games.saturating_add(other.games);
        self.cpu_nanos = self.cpu_nanos.saturating_add(other.cpu_nanos);
    }
}

impl SeatCost {
    pub fn charge(&mut self, engine: &str, timed: Timed) {
        self.engines
            .entry(engine.to_owned())
            .or_default()
            .add(timed);
    }

    pub fn merge(&mut self, other: &SeatCost) {
        for (engine, timed) in &other.engines {
            self.charge(engine, *timed);
        }
        self.peak_bytes = self.peak_bytes.max(other.peak_bytes);
        self.positions = self.positions.saturating_add(other.positions);
        self.own.merge(&other.own);
    }

    /// The time on the plain engine, if any game was timed there.
    pub fn plain(&self) -> Option<Timed> {
        self.engines
            .get("plain")
            .copied()
            .filter(|timed| timed.games > 0)
    }
}

/// What a process's times depend on, besides its bots' toolchains. `None` is what is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Machine {
    /// The model of its CPU.
    pub cpu: Option<String>,
    /// The compiler that built the program, and so the built-in strategies.
    pub compiler: Option<String>,
}

/// Who played a batch, and what it took.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceSample {
    pub worker: String,
    pub host: String,
    pub version: String,
    pub machine: Machine,
    pub threads: u32,
    pub wall_nanos: u64,
    /// The part of `wall_nanos` spent starting bots for the first game. More games would not add to it.
    pub warm_up_nanos: u64,
    /// The CPU time of the playing thread and its bots. Divided by `wall_nanos`, it is the CPU
    /// occupation.
    pub cpu_nanos: u64,
    /// The worker process's peak so far.
    pub resident_bytes: u64,
}
