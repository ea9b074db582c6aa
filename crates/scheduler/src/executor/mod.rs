//! Where the runs of a process are played: on one pool of threads, or through one broker link.

mod bots;
#[cfg(feature = "cluster")]
mod broker;
mod overview;
mod shared;
mod strangers;
mod threads;

pub use overview::{Overview, StrategyTime};
pub use shared::Attachment;

use crate::error::{Error, Result};
use crate::progress::Wait;
use crate::scheduler::Scheduler;
use cake_runner::pool::Observer;
use shared::Shared;
use std::sync::Arc;
use std::time::Instant;
use threads::Threads;

#[cfg(feature = "cluster")]
use cake_proto::broker::Nodes;

/// Plays any number of runs at once, whose owners share it by time. Share it between threads by reference
/// or in an [`Arc`]; dropping it ends its threads and its connection.
pub struct Executor {
    shared: Arc<Shared>,
    /// When it had its threads or its first connection.
    began: Instant,
    #[cfg(feature = "cluster")]
    link: Option<broker::LinkThread>,
}

impl Executor {
    /// Plays on this many threads of its own, at least one.
    pub fn threads(threads: usize) -> Result<Executor> {
        Self::local(threads, None)
    }

    /// Like [`Executor::threads`], and tells `observer` of each batch.
    pub fn observed_threads(threads: usize, observer: Arc<dyn Observer>) -> Result<Executor> {
        Self::local(threads, Some(observer))
    }

    fn local(threads: usize, observer: Option<Arc<dyn Observer>>) -> Result<Executor> {
        let threads = threads.max(1);
        let shared = Shared::new(Threads::start(threads, observer).map_err(Error::Threads)?);
        shared.update(|state| state.scheduler.add_local_threads(threads));
        Ok(Executor {
            shared,
            began: Instant::now(),
            #[cfg(feature = "cluster")]
            link: None,
        })
    }

    /// Plays on the broker's workers, and audits them on `audit_threads` threads of its own, which
    /// also play the bots that no worker can start. Only this first connection may fail. Later ones
    /// are tried for as long as it takes.
    #[cfg(feature = "cluster")]
    pub fn broker(nodes: Nodes, audit_threads: usize) -> Result<Executor> {
        let threads = audit_threads.max(1);
        let shared = Shared::new(Threads::start(threads, None).map_err(Error::Threads)?);
        shared.update(|state| state.scheduler.add_fallback_threads(threads));
        let link = Some(broker::LinkThread::connect(nodes, shared.clone())?);
        Ok(Executor {
            shared,
            began: Instant::now(),
            link,
        })
    }

    pub fn is_on_broker(&self) -> bool {
        #[cfg(feature = "cluster")]
        return self.link.is_some();
        #[cfg(not(feature = "cluster"))]
        false
    }

    /// Who plays, what they have played, and how much is left. It looks at every cell of every run.
    pub fn overview(&self) -> Overview {
        self.shared.update(|state| Overview::of(state))
    }

    /// Lets `look` see the scheduler. All runs wait meanwhile.
    pub(crate) fn inspect<T>(&self, look: impl FnOnce(&Scheduler) -> T) -> T {
        self.shared.update(|state| look(&state.scheduler))
    }

    /// Why it can play nothing at present: [`Wait::BrokerLost`] or [`Wait::BrokerAlarm`].
    pub fn outage(&self) -> Option<Wait> {
        self.shared.update(|state| state.outage.clone())
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        let threads = self.shared.close();
        #[cfg(feature = "cluster")]
        if let Some(link) = self.link.take() {
            link.join();
        }
        threads.into_iter().for_each(Threads::close);
    }
}
