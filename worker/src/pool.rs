//! The threads that play. Games stay off the async runtime, where they would starve heartbeats.

use crate::identity::Identity;
use crate::metrics::WorkerMetrics;
use crate::runner::{self, Play};
use cake_proto::{Job, Outcome, Reply};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A batch that was cut too large ends here, and the coordinator sends the rest again.
pub const LONGEST_BATCH: Duration = Duration::from_secs(2);
const IDLE_BEFORE_REST: Duration = Duration::from_secs(5);

pub struct Work {
    pub job: Arc<Job>,
    /// Play every game, however long it takes.
    pub whole: bool,
    /// Ends the batch after the games under way.
    pub stop: Arc<AtomicBool>,
    pub on_reply: Box<dyn FnOnce(Reply) + Send>,
}

pub struct Pool {
    queue: Sender<Work>,
    waiting: Receiver<Work>,
    /// Nothing is sent on it: it disconnects when the last thread ends.
    alive: Receiver<()>,
}

impl Pool {
    /// `new_player` is called on each thread, and again after a panic.
    pub fn start<P: Play>(
        identity: &Identity,
        metrics: Option<Arc<WorkerMetrics>>,
        new_player: impl Fn() -> P + Clone + Send + 'static,
    ) -> std::io::Result<Pool> {
        let (queue, waiting) = crossbeam_channel::unbounded();
        let (life, alive) = crossbeam_channel::bounded(0);
        if let Some(metrics) = &metrics {
            metrics.set_threads(identity.threads);
        }
        for number in 0..identity.threads {
            let (waiting, life, new_player) = (waiting.clone(), life.clone(), new_player.clone());
            let (identity, metrics) = (identity.clone(), metrics.clone());
            std::thread::Builder::new()
                .name(format!("play-{number}"))
                .spawn(move || {
                    play_until_closed(&waiting, &identity, metrics.as_deref(), new_player);
                    drop::<Sender<()>>(life);
                })?;
        }
        Ok(Pool {
            queue,
            waiting,
            alive,
        })
    }

    pub fn submit(&self, work: Work) {
        // Cannot fail, as the pool holds a receiver too.
        let _ = self.queue.send(work);
    }

    /// Drops the work that has not begun, and gives the threads a moment to stop their bots.
    pub fn close(self) {
        self.waiting.try_iter().for_each(drop);
        drop(self.queue);
        let _ = self.alive.recv_timeout(Duration::from_millis(500));
    }
}

fn play_until_closed<P: Play>(
    waiting: &Receiver<Work>,
    identity: &Identity,
    metrics: Option<&WorkerMetrics>,
    new_player: impl Fn() -> P,
) {
    let mut player = new_player();
    loop {
        let work = match waiting.recv_timeout(IDLE_BEFORE_REST) {
            Ok(work) => work,
            Err(RecvTimeoutError::Timeout) => {
                player.rest();
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let _span = tracing::info_span!(
            "batch",
            run = work.job.ticket.run,
            batch = work.job.ticket.batch
        )
        .entered();
        metrics.inspect(|metrics| metrics.batch_began());
        let began = Instant::now();
        let should_stop = || {
            work.stop.load(Ordering::Relaxed) || (!work.whole && began.elapsed() > LONGEST_BATCH)
        };
        let reply = catch_unwind(AssertUnwindSafe(|| player.play(&work.job, &should_stop)))
            .unwrap_or_else(|panic| {
                player = new_player();
                let text = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                runner::reply(
                    identity,
                    &work.job,
                    Outcome::Failed(format!("panic: {}", text.unwrap_or("no message"))),
                )
            });
        metrics.inspect(|metrics| metrics.batch_ended(&work.job, &reply));
        (work.on_reply)(reply);
    }
}
