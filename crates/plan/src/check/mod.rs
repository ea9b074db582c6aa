//! Tries bots as a run would, and says what is wrong with them.

mod examination;
mod findings;
mod trials;

pub use examination::verdict;
pub use trials::Trials;

use crate::players::NamedBot;
use cake_runner::bots::BotRegistry;
use serde::Serialize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub bot: String,
    /// Of a hand-in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// `None` if its files cannot be read.
    pub bot_hash: Option<String>,
    pub ok: bool,
    pub games: usize,
    /// The first of each reason.
    pub problems: Vec<Problem>,
    /// What does not keep it from passing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// A forfeit's reason, `start` or `nondeterministic`; of a warning, `files`, `state` or `constructors`.
    pub reason: &'static str,
    /// Worded to follow the bot's name.
    pub detail: String,
    pub stderr_tail: String,
    pub position: Option<Situation>,
}

/// What the bot was asked, under the names of its own input.
#[derive(Clone, Debug, Serialize)]
pub struct Situation {
    pub cake: Vec<i64>,
    pub shape: &'static str,
    pub moves: Vec<usize>,
    pub legal: Vec<usize>,
}

/// Examines up to `threads` bots at a time, and tells each verdict as it comes. The verdicts are in
/// the order of `bots`.
pub fn examine(
    bots: &[NamedBot],
    registry: &Arc<BotRegistry>,
    trials: &Trials,
    threads: usize,
    mut on_verdict: impl FnMut(&Verdict),
) -> Vec<Verdict> {
    let (next, (sender, receiver)) = (&AtomicUsize::new(0), mpsc::channel());
    let mut verdicts: Vec<(usize, Verdict)> = std::thread::scope(|scope| {
        for sender in vec![sender; threads.max(1).min(bots.len())] {
            scope.spawn(move || {
                let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for place in places.take_while(|&place| place < bots.len()) {
                    let _ =
                        sender.send((place, examination::verdict(&bots[place], registry, trials)));
                }
            });
        }
        receiver
            .iter()
            .inspect(|(_, verdict)| on_verdict(verdict))
            .collect()
    });
    verdicts.sort_by_key(|&(place, _)| place);
    verdicts.into_iter().map(|(_, verdict)| verdict).collect()
}
