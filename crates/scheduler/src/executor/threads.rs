//! The executor's own threads, which play each run with that run's bots.

use cake_proto::{DetailedReply, Job, Reply};
use cake_runner::bots::BotRegistry;
use cake_runner::identity::Identity;
use cake_runner::pool::{Observer, Pool, Task};
use cake_runner::runner::{Play, Runner};
use std::collections::HashMap;
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// By the run's name in its jobs. A run that has ended has let go of its registry.
type Registries = Arc<Mutex<HashMap<String, Weak<BotRegistry>>>>;

pub struct Threads {
    pool: Pool,
    registries: Registries,
}

impl Threads {
    pub fn start(threads: usize, observer: Option<Arc<dyn Observer>>) -> io::Result<Self> {
        let (identity, registries) = (Identity::new(threads), Registries::default());
        let (own_identity, own_registries) = (identity.clone(), registries.clone());
        let pool = Pool::start(&identity, observer, move || RunPlayer {
            runner: Runner::new(own_identity.clone(), Arc::default()),
            registries: own_registries.clone(),
        })?;
        Ok(Threads { pool, registries })
    }

    pub fn add_run(&self, name: &str, bots: &Arc<BotRegistry>) {
        let mut registries = self
            .registries
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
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
    fn play(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Reply {
        self.play_until_abandoned(job, should_stop, &Arc::default())
            .reply
    }

    fn play_until_abandoned(
        &mut self,
        job: &Job,
        should_stop: &dyn Fn() -> bool,
        is_abandoned: &Arc<AtomicBool>,
    ) -> DetailedReply {
        if job.players.iter().any(|player| player.is_bot()) {
            let registries = self
                .registries
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            let bots = registries.get(&job.ticket.run).and_then(Weak::upgrade);
            drop(registries);
            self.runner.use_bots(bots.unwrap_or_default());
        }
        self.runner
            .play_until_abandoned(job, should_stop, is_abandoned)
    }

    fn rest(&mut self) {
        self.runner.rest();
    }
}
