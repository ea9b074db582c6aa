//! The executor's own threads, which play each run with that run's bots.

use cake_proto::{Job, Reply};
use cake_runner::Interrupt;
use cake_runner::bots::BotRegistry;
use cake_runner::identity::Identity;
use cake_runner::pool::{Observer, Pool, Task};
use cake_runner::runner::{Play, Runner};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Weak};

/// Each run's bots, by the run's name in its jobs. A run that has ended has let go of its registry.
type Registries = Arc<Mutex<HashMap<String, Weak<BotRegistry>>>>;

pub struct Threads {
    pool: Pool,
    registries: Registries,
}

impl Threads {
    pub fn start(threads: usize, observer: Option<Arc<dyn Observer>>) -> io::Result<Self> {
        let identity = Identity::new(threads);
        let registries = Registries::default();
        let own_identity = identity.clone();
        let own_registries = registries.clone();
        let pool = Pool::start(&identity, observer, move || RunPlayer {
            runner: Runner::new(own_identity.clone(), Arc::default()),
            registries: own_registries.clone(),
        })?;
        Ok(Threads { pool, registries })
    }

    pub fn add_run(&self, name: &str, bots: &Arc<BotRegistry>) {
        let mut registries = self.registries.lock();
        registries.retain(|_, registry| registry.strong_count() > 0);
        registries.insert(name.to_owned(), Arc::downgrade(bots));
    }

    pub fn submit(&self, task: Task) {
        self.pool.submit(task);
    }

    pub fn close(self) {
        self.pool.close();
    }
}

struct RunPlayer {
    runner: Runner,
    registries: Registries,
}

impl Play for RunPlayer {
    fn play(&mut self, job: &Job, interrupt: &Interrupt) -> Reply {
        if job.players.iter().any(|player| player.is_bot()) {
            let bots = self
                .registries
                .lock()
                .get(&job.ticket.run)
                .and_then(Weak::upgrade);
            self.runner.use_bots(bots.unwrap_or_default());
        }
        self.runner.play(job, interrupt)
    }

    fn rest(&mut self) {
        self.runner.rest();
    }
}
