//! Tries bots as a run would, and says what is wrong with them.

mod examination;
mod findings;
mod trials;

pub use examination::verdict_on;
pub use trials::Trials;

use crate::players::NamedBot;
use crate::rules::RuleFields;
use cake_game::Position;
use cake_runner::bots::BotRegistry;
use serde::Serialize;
use std::iter;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

/// The reason of the one problem of a bot that this machine could not examine.
const UNCHECKED: &str = "unchecked";

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub bot: String,
    /// What people call the bot, if it was handed in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// This is `None` if the bot's files cannot be read.
    pub bot_hash: Option<String>,
    /// The file that plays, if the bot is an entry.
    pub main: Option<String>,
    pub ok: bool,
    pub games: usize,
    /// The first problem of each reason.
    pub problems: Vec<Problem>,
    /// The findings that do not keep the bot from passing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Problem>,
}

impl Verdict {
    /// Whether a fault of this machine, or a package that it lacks, kept the bot from being tried.
    pub fn is_unchecked(&self) -> bool {
        (self.problems.iter()).any(|problem| problem.reason == UNCHECKED)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// A problem has a forfeit's reason, `start`, `nondeterministic` or `unchecked`. A warning has
    /// `state` or `constructors`.
    pub reason: &'static str,
    /// This is worded to follow the bot's name.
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
    #[serde(flatten)]
    pub rules: RuleFields,
}

impl Situation {
    pub fn of(position: &Position) -> Self {
        Situation {
            cake: position.cake().to_vec(),
            shape: position.rules().shape.name(),
            moves: position.moves().to_vec(),
            legal: position.legal().collect(),
            rules: RuleFields::of(position.rules()),
        }
    }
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
    let next = &AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let examine_next = || {
        let place = next.fetch_add(1, Ordering::Relaxed);
        Some((
            place,
            examination::verdict(bots.get(place)?, registry, trials),
        ))
    };
    let mut verdicts: Vec<(usize, Verdict)> = std::thread::scope(|scope| {
        for sender in vec![sender; threads.min(bots.len())] {
            let work = move || iter::from_fn(examine_next).all(|done| sender.send(done).is_ok());
            // If no thread can be made, this one examines the bots.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        (receiver.iter().chain(iter::from_fn(examine_next)))
            .inspect(|(_, verdict)| on_verdict(verdict))
            .collect()
    });
    verdicts.sort_by_key(|&(place, _)| place);
    verdicts.into_iter().map(|(_, verdict)| verdict).collect()
}
