//! The executor of one run, which is started when it is first needed.

use crate::error::Result;
use crate::place::CheckedPlace;
use cake_plan::StopToken;
use cake_plan::players::StartCheck;
use cake_runner::bots;
use cake_scheduler::Executor;
use std::sync::{Arc, Mutex, PoisonError};

pub type StartExecutor = Arc<dyn Fn(CheckedPlace) -> Result<Arc<Executor>> + Send + Sync>;

/// Only workers can tell which toolchain a cluster run's bundles are checked with. A request that
/// has no bundle is refused or accepted without a connection.
pub struct PendingExecutor {
    start: StartExecutor,
    /// What the check of a bundle has started.
    started: Mutex<Option<Result<Arc<Executor>>>>,
}

impl PendingExecutor {
    pub fn new(start: StartExecutor) -> Arc<Self> {
        Arc::new(PendingExecutor {
            start,
            started: Mutex::default(),
        })
    }

    /// Checks bots for the workers of `cluster`. A failure to connect is kept for [`Self::take`].
    pub fn start_check(self: &Arc<Self>, cluster: CheckedPlace) -> StartCheck {
        let pending = self.clone();
        Arc::new(move |bot, registry| {
            if !bot.is_bundle() {
                return Some(bots::try_start(bot, registry));
            }
            let mut started = pending
                .started
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            let executor = started.get_or_insert_with(|| (pending.start)(cluster.clone()));
            let executor = executor.as_ref().ok()?.clone();
            // The other bots are checked at the same time.
            drop(started);
            executor.try_start(bot, registry, &StopToken::new())
        })
    }

    pub fn take(&self, place: CheckedPlace) -> Result<Arc<Executor>> {
        let started = self
            .started
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        started.unwrap_or_else(|| (self.start)(place))
    }
}
