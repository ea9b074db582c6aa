//! Five kinds of run at once, again and again, under seeded random faults.

mod faults;
mod host;
mod members;

use cake_tests::{Broker, Machine, PATIENCE, Sandbox, SlowBot, wait_until};
use faults::{Action, Fault, Target};
use host::Host;
use members::{Coordinator, Member, Node, Worker};
use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

const WORKERS: usize = 3;
const HOSTS: usize = 2;
const TICK: Duration = Duration::from_millis(50);

/// Each takes some seconds of the workers' time, nearly all of it asleep.
const RUNS: [(&str, &str); 5] = [
    ("grid", "submit --grid=paper --batch-games=50"),
    ("duel", "duel greedy dp --batch-games=8"),
    ("precision", "submit --strategies=greedy,dp --precision=3"),
    (
        "bot",
        "submit --first=slow --second=greedy,dp --slices=8 --games=12",
    ),
    (
        "entry",
        "submit --first=entry.py --second=greedy,dp --slices=8 --games=24",
    ),
];

fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect(variable))
}

/// All that a fault can strike.
struct System<'a> {
    coordinators: [Coordinator<'a>; RUNS.len()],
    workers: [Worker<'a>; WORKERS],
    hosts: [Host<'a>; HOSTS],
    nodes: [Node<'a>; 3],
    /// The faults that still last, and when each ends.
    lasting: Vec<(Fault, Instant)>,
}

impl System<'_> {
    fn member(&mut self, fault: &Fault) -> &mut dyn Member {
        match fault.target {
            Target::Coordinator => &mut self.coordinators[fault.index],
            Target::Worker => &mut self.workers[fault.index],
            Target::Host => &mut self.hosts[fault.index],
            Target::Node => &mut self.nodes[fault.index],
        }
    }

    /// Ends the faults that are due, and checks on every process.
    fn tick(&mut self, may_start_runs: bool) {
        sleep(TICK);
        let now = Instant::now();
        let due: Vec<_> = self
            .lasting
            .extract_if(.., |(_, end)| *end <= now)
            .collect();
        for (fault, _) in due {
            self.member(&fault).recover(fault.action);
        }
        self.workers.iter().for_each(Worker::check);
        self.hosts.iter().for_each(Host::check);
        for coordinator in &mut self.coordinators {
            coordinator.check(may_start_runs);
        }
    }

    /// One fault at a time for each process, and for the broker, which needs a majority.
    fn can_strike(&mut self, fault: &Fault) -> bool {
        let is_busy = self.lasting.iter().any(|(other, _)| {
            other.target == fault.target
                && (other.index == fault.index || fault.target == Target::Node)
        });
        !is_busy && self.member(fault).is_up()
    }

    fn strike(&mut self, fault: Fault) {
        self.member(&fault).suffer(fault.action);
        self.lasting.push((fault, Instant::now() + fault.duration));
    }
}

#[test]
#[ignore = "takes a quarter of an hour: tests/run --soak"]
fn every_run_ends_at_its_clean_digest_under_random_faults() {
    let count = setting("CAKE_SOAK_FAULTS", 500);
    let seed = setting("CAKE_SOAK_SEED", 1);
    let machines = [(); HOSTS].map(|()| Machine::with_room(64).expect("the soak runs as root"));
    let brokers = Broker::start_cluster();
    let bot = SlowBot::new(0.5);
    let store = Sandbox::new();
    store.write("entry.py", include_str!("entry.py"));
    let mut system = System {
        coordinators: std::array::from_fn(|i| {
            Coordinator::new(RUNS[i].1, &store, &bot, &brokers, i)
        }),
        workers: std::array::from_fn(|i| Worker::new(&store, &bot, &brokers, i)),
        hosts: std::array::from_fn(|i| Host::new(&machines[i], &brokers, i)),
        nodes: brokers.each_ref().map(Node),
        lasting: Vec::new(),
    };

    let began = Instant::now();
    let mut struck = BTreeMap::<(Target, Action), u64>::new();
    for (number, fault) in (1..=count).zip(faults::drawn(seed)) {
        // It waits for its turn, so that the seed alone decides the sequence.
        let (earliest, deadline) = (Instant::now() + fault.pause, Instant::now() + PATIENCE);
        while Instant::now() < earliest || !system.can_strike(&fault) {
            assert!(
                Instant::now() < deadline,
                "the target of {fault:?} is not up"
            );
            system.tick(true);
        }
        println!(
            "{:6.1} s, fault {number}: {fault:?}",
            began.elapsed().as_secs_f64()
        );
        system.strike(fault);
        *struck.entry((fault.target, fault.action)).or_default() += 1;
    }
    wait_until("the last runs end", PATIENCE * 2, || {
        system.tick(false);
        system.lasting.is_empty() && system.coordinators.iter().all(Coordinator::is_idle)
    });

    println!(
        "seed {seed}: {count} faults in {} s",
        began.elapsed().as_secs()
    );
    for ((target, action), count) in struck {
        println!("{count:5} {target:?} {action:?}");
    }
    let killed: u64 = system.hosts.iter().map(|host| host.bots_killed).sum();
    let put_off = system.coordinators.iter().map(|it| it.batches_put_off);
    println!("{killed:5} kills found a bot");
    println!(
        "{:5} faults of a machine were named",
        put_off.sum::<usize>()
    );
    for (coordinator, (name, _)) in system.coordinators.iter().zip(RUNS) {
        println!(
            "{:5} {name} runs at the clean digest",
            coordinator.completed
        );
        assert!(coordinator.completed > 0);
    }
}
