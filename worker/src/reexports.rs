//! `cake-runner` under the paths and names that programs linking this crate rely on.

#[doc(hidden)]
pub use cake_runner::text;
pub use cake_runner::{identity, measure, runner};

/// See [`cake_runner::bots`].
pub mod bots {
    pub use cake_runner::bots::*;
    pub use cake_runner::bots::{BotRegistry as Shelf, RegistryError as ShelfError};
}

/// See [`cake_runner::builtin`].
pub mod builtin {
    pub use cake_runner::builtin::is_tiny_batch as is_trifle;
    pub use cake_runner::builtin::*;
}

/// See [`cake_runner::matchup`].
pub mod fixture {
    pub use cake_runner::matchup::{
        CakeSource, Matchup as Fixture, MatchupResult as FixtureResult, add_regret,
    };
}

/// See [`cake_runner::pool`].
pub mod pool {
    use crate::metrics::WorkerMetrics;
    use cake_proto::{Job, Reply};
    use cake_runner::identity::Identity;
    use cake_runner::pool::Task;
    use cake_runner::runner::Play;
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    pub use cake_runner::pool::LONGEST_BATCH;

    /// A [`Task`] that cannot be abandoned.
    pub struct Work {
        pub job: Arc<Job>,
        pub whole: bool,
        pub stop: Arc<AtomicBool>,
        pub on_reply: Box<dyn FnOnce(Reply) + Send>,
    }

    pub struct Pool(cake_runner::pool::Pool);

    impl Pool {
        pub fn start<P: Play>(
            identity: &Identity,
            metrics: Option<Arc<WorkerMetrics>>,
            new_player: impl Fn() -> P + Clone + Send + 'static,
        ) -> std::io::Result<Pool> {
            let observer = metrics.map(|metrics| metrics as _);
            cake_runner::pool::Pool::start(identity, observer, new_player).map(Pool)
        }

        pub fn submit(&self, work: Work) {
            let mut task = Task::new(work.job, |detailed| (work.on_reply)(detailed.reply));
            (task.whole, task.stop) = (work.whole, work.stop);
            self.0.submit(task);
        }

        pub fn close(self) {
            self.0.close();
        }
    }
}
