//! The threads that play. Games stay off the async runtime, where they would starve heartbeats.

use crate::identity::Identity;
use crate::interrupt::{AbandonFlag, Interrupt};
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

/// A job for the pool, and what to do with its reply.
pub struct Task {
    pub job: Arc<Job>,
    /// Whether every game is played, however long it takes.
    pub whole: bool,
    /// Once it is set, the batch ends after the games under way.
    pub stop: Arc<AtomicBool>,
    /// Once it is set, nobody wants the reply: the job is not started, and the game under way is dropped.
    pub abandon: Arc<AtomicBool>,
    pub on_reply: Box<dyn FnOnce(Reply) + Send>,
}

impl Task {
    pub fn new(job: Arc<Job>, on_reply: impl FnOnce(Reply) + Send + 'static) -> Task {
        Task {
            job,
            whole: false,
            stop: Arc::default(),
            abandon: Arc::default(),
            on_reply: Box::new(on_reply),
        }
    }
}

/// An observer is told what the threads do, for metrics.
pub trait Observer: Send + Sync {
    fn pool_started(&self, threads: usize);
    fn batch_began(&self);
    fn batch_ended(&self, job: &Job, reply: &Reply);
}

pub struct Pool {
    queue: Sender<Task>,
    waiting: Receiver<Task>,
    /// Nothing is sent on it: it disconnects when the last thread ends.
    alive: Receiver<()>,
}

impl Pool {
    /// `new_player` is called on each thread, and again after a panic.
    pub fn start<P: Play>(
        identity: &Identity,
        observer: Option<Arc<dyn Observer>>,
        new_player: impl Fn() -> P + Clone + Send + 'static,
    ) -> std::io::Result<Pool> {
        let (queue, waiting) = crossbeam_channel::unbounded();
        let (life, alive) = crossbeam_channel::bounded(0);
        if let Some(observer) = &observer {
            observer.pool_started(identity.threads);
        }
        for number in 0..identity.threads {
            let waiting = waiting.clone();
            let life = life.clone();
            let new_player = new_player.clone();
            let identity = identity.clone();
            let observer = observer.clone();
            std::thread::Builder::new()
                .name(format!("play-{number}"))
                .spawn(move || {
                    play_until_closed(&waiting, &identity, observer.as_deref(), new_player);
                    drop::<Sender<()>>(life);
                })?;
        }
        Ok(Pool {
            queue,
            waiting,
            alive,
        })
    }

    pub fn submit(&self, task: Task) {
        // This cannot fail, as the pool holds a receiver too.
        let _ = self.queue.send(task);
    }

    /// Drops the work that has not begun, and gives the threads a moment to stop their bots.
    pub fn close(self) {
        self.waiting.try_iter().for_each(drop);
        drop(self.queue);
        let _ = self.alive.recv_timeout(Duration::from_millis(500));
    }
}

fn play_until_closed<P: Play>(
    waiting: &Receiver<Task>,
    identity: &Identity,
    observer: Option<&dyn Observer>,
    new_player: impl Fn() -> P,
) {
    let mut player = new_player();
    loop {
        let task = match waiting.recv_timeout(IDLE_BEFORE_REST) {
            Ok(task) => task,
            Err(RecvTimeoutError::Timeout) => {
                player.rest();
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
        if task.abandon.load(Ordering::Relaxed) {
            (task.on_reply)(runner::reply(identity, &task.job, Outcome::Returned));
            continue;
        }
        let _span = tracing::info_span!(
            "batch",
            run = task.job.ticket.run,
            batch = task.job.ticket.batch
        )
        .entered();
        observer.inspect(|observer| observer.batch_began());
        let began = Instant::now();
        let should_stop = || {
            task.stop.load(Ordering::Relaxed) || (!task.whole && began.elapsed() > LONGEST_BATCH)
        };
        let interrupt = Interrupt {
            should_stop: &should_stop,
            abandon: AbandonFlag::new(&task.abandon),
        };
        let reply = catch_unwind(AssertUnwindSafe(|| player.play(&task.job, &interrupt)))
            .unwrap_or_else(|panic| {
                player = new_player();
                let text = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                runner::reply(
                    identity,
                    &task.job,
                    Outcome::Failed(format!("panic: {}", text.unwrap_or("no message"))),
                )
            });
        observer.inspect(|observer| observer.batch_ended(&task.job, &reply));
        (task.on_reply)(reply);
    }
}
