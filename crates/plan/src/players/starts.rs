//! Starts each bot once, a few at a time, to see that it can.

use cake_proto::Player;
use cake_runner::bots::{self, BotRegistry, StartError};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

/// Starts a bot in the way that its run would. It gives `None` if that cannot be done yet.
pub type StartCheck =
    Arc<dyn Fn(&Player, &Arc<BotRegistry>) -> Option<Result<(), StartError>> + Send + Sync>;

const FIRST_NOTICE: Duration = Duration::from_secs(2);
const NEXT_NOTICE: Duration = Duration::from_secs(5);

/// Starting is much waiting, but each bot takes its memory meanwhile.
fn at_once() -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    (2 * cores).clamp(8, 32)
}

/// The full name of each bot that does not start, and why. Without a `check`, each is started here.
pub fn failures(
    bots: &[&Player],
    registry: &Arc<BotRegistry>,
    check: Option<&StartCheck>,
) -> Vec<(String, StartError)> {
    let try_start = &|bot: &Player| match check {
        Some(check) => check(bot, registry).unwrap_or(Ok(())),
        None => bots::try_start(bot, registry),
    };
    let next = &AtomicUsize::new(0);
    let start_bots = move |report: Sender<_>| {
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&at| at < bots.len());
        while let Some(at) = take() {
            // The receiver outlives every thread.
            let _ = report.send((at, try_start(bots[at])));
        }
    };
    let (report, outcomes) = channel();
    thread::scope(|scope| {
        let mut has_helper = false;
        for report in std::iter::repeat_n(report.clone(), at_once().min(bots.len())) {
            let helper = thread::Builder::new().spawn_scoped(scope, move || start_bots(report));
            has_helper |= helper.is_ok();
        }
        if has_helper {
            drop(report);
        } else {
            // The limit of threads is reached, as each bot's start is about to say.
            start_bots(report);
        }
        let mut waiting = BTreeSet::from_iter(0..bots.len());
        let mut failures = Vec::new();
        let mut notice = Instant::now() + FIRST_NOTICE;
        loop {
            match outcomes.recv_timeout(notice.saturating_duration_since(Instant::now())) {
                Ok((at, outcome)) => {
                    waiting.remove(&at);
                    failures.extend(outcome.err().map(|cause| (bots[at].to_string(), cause)));
                }
                Err(RecvTimeoutError::Timeout) => {
                    let Some(&oldest) = waiting.first() else {
                        break failures;
                    };
                    notice = Instant::now() + NEXT_NOTICE;
                    tracing::info!(
                        "building and starting the bots: {} of {} done; waiting for `{}`",
                        bots.len() - waiting.len(),
                        bots.len(),
                        bots[oldest]
                    );
                }
                Err(RecvTimeoutError::Disconnected) => break failures,
            }
        }
    })
}
