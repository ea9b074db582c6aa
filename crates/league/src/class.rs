//! Assesses a whole class, several entries at a time.

use super::{Assessment, Context, League, LeagueError, Result, Stage, Submission};
use cake_plan::StopToken;
use cake_scheduler::{Error, Progress, Wait};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);

/// One entry on the cakes of both stages.
#[derive(Clone, Debug, PartialEq)]
pub struct Assessments {
    /// For its feedback.
    pub practice: Assessment,
    /// For its mark.
    pub marked: Assessment,
}

/// What a thread tells of one entry.
enum News {
    Progress(u64, Option<Wait>),
    Done(Box<Result<Assessments>>),
}

/// Enough to keep the executor busy while some entries are built or read back. Each takes its memory.
fn at_once() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (2 * cores).clamp(8, 32)
}

impl League {
    /// In the order of `class`. It opens the context's store again for each of its threads.
    pub fn assess_class(
        &self,
        class: &[Submission],
        context: Context,
        mut on_progress: impl FnMut(&Progress),
    ) -> Result<Vec<Assessments>> {
        let games_each =
            [Stage::Practice, Stage::Final].map(|one| self.cake_sets(one).games_of_an_entry());
        let games_each: u64 = games_each.iter().sum();
        // A token of its own, as an error ends the other threads too.
        let (next, stop, executor) = (&AtomicUsize::new(0), &StopToken::new(), context.executor);
        let stores = (0..at_once().min(class.len())).map(|_| context.store.for_another_thread());
        let stores = stores.collect::<Result<Vec<_>, _>>()?;
        let (mut assessed, mut states) = (vec![None; class.len()], vec![(0, None); class.len()]);
        let (mut failure, (sender, news)) = (None, mpsc::channel());
        std::thread::scope(|scope| {
            for (sender, store) in vec![sender; stores.len()].into_iter().zip(stores) {
                let work = move || {
                    let context = Context::new(&store, executor, stop);
                    let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    for place in places.take_while(|&at| at < class.len() && !stop.is_stopped()) {
                        // The receiver outlives every thread.
                        let tell = |news| _ = sender.send((place, news));
                        store.set_stop_token(stop.clone());
                        let both = self.assess_both(&class[place], context, tell);
                        tell(News::Done(both.into()));
                    }
                };
                if let Err(error) = std::thread::Builder::new().spawn_scoped(scope, work) {
                    failure = Some(Error::Threads(error).into());
                }
            }
            let mut next_tick = Instant::now();
            loop {
                if context.stop.is_stopped() || failure.is_some() {
                    stop.stop();
                }
                match news.recv_timeout(TICK) {
                    Ok((place, News::Progress(done, wait))) => states[place] = (done, wait),
                    Ok((place, News::Done(both))) => match *both {
                        Ok(both) => {
                            (assessed[place], states[place]) = (Some(both), (games_each, None))
                        }
                        Err(error) => _ = failure.get_or_insert(error),
                    },
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if Instant::now() >= next_tick {
                    next_tick = Instant::now() + TICK;
                    on_progress(&Progress {
                        done: states.iter().map(|(done, _)| done).sum(),
                        planned: games_each * class.len() as u64,
                        waiting_for: states.iter().find_map(|(_, wait)| wait.clone()),
                        has_played_every_cell: false,
                    });
                }
            }
        });
        match failure {
            Some(error) => Err(error),
            None => Option::from_iter(assessed).ok_or(LeagueError::Stopped),
        }
    }

    fn assess_both(
        &self,
        submission: &Submission,
        context: Context,
        tell: impl Fn(News),
    ) -> Result<Assessments> {
        let assess = |stage, before: u64| {
            self.assess(submission, stage, context, |progress| {
                tell(News::Progress(
                    before + progress.done,
                    progress.waiting_for.clone(),
                ))
            })
        };
        Ok(Assessments {
            practice: assess(Stage::Practice, 0)?,
            marked: assess(
                Stage::Final,
                self.cake_sets(Stage::Practice).games_of_an_entry(),
            )?,
        })
    }
}
