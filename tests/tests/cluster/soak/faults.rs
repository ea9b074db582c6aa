//! The sequence of faults that a seed gives.

use super::{HOSTS, RUNS, WORKERS};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Coordinator,
    Worker,
    Node,
    /// The machine of a worker that plays entries.
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Kill,
    Freeze,
    Disconnect,
    FillTemp,
    LimitTasks,
    LimitFileSize,
    KillBots,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// Since the fault before.
    pub pause: Duration,
    pub target: Target,
    pub index: usize,
    pub action: Action,
    pub duration: Duration,
}

/// Out of a hundred. Few nodes are killed, as each takes many seconds of CPU to start again.
const SHARES: [(Target, Action, usize); 14] = [
    (Target::Worker, Action::Kill, 13),
    (Target::Worker, Action::Freeze, 11),
    (Target::Worker, Action::Disconnect, 13),
    (Target::Coordinator, Action::Kill, 11),
    (Target::Coordinator, Action::Freeze, 10),
    (Target::Coordinator, Action::Disconnect, 12),
    (Target::Node, Action::Kill, 3),
    (Target::Node, Action::Freeze, 3),
    (Target::Node, Action::Disconnect, 4),
    (Target::Host, Action::FillTemp, 3),
    (Target::Host, Action::LimitTasks, 3),
    (Target::Host, Action::LimitFileSize, 5),
    (Target::Host, Action::KillBots, 5),
    (Target::Host, Action::Freeze, 4),
];

pub fn drawn(seed: u64) -> impl Iterator<Item = Fault> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let kinds: Vec<_> = SHARES
        .iter()
        .flat_map(|&(target, action, share)| vec![(target, action); share])
        .collect();
    std::iter::repeat_with(move || {
        let (target, action) = kinds[random.random_range(..kinds.len())];
        let members = match target {
            Target::Coordinator => RUNS.len(),
            Target::Worker => WORKERS,
            Target::Node => 3,
            Target::Host => HOSTS,
        };
        // One in eight outlasts the heartbeats, and the time after which silence counts as death.
        let is_long = random.random_ratio(1, 8);
        let millis = match target {
            _ if is_long => 7000..10_000,
            // A game that is killed twice is a crash, so it must be over before the next kill.
            Target::Host => 3000..5000,
            _ => 0..2000,
        };
        Fault {
            pause: Duration::from_millis(random.random_range(0..1800)),
            target,
            index: random.random_range(..members),
            action,
            duration: Duration::from_millis(random.random_range(millis)),
        }
    })
}
