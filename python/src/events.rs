//! What the threads of a call send to Python's own thread.

use cake_experiment::runs::{Result, Update};
use cake_proto::Params;
use cake_runner::bots::function::{ReplayRequest, Turns};
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

/// Waking a thread that sleeps takes about this long, so a shorter wait is spent awake.
const TIME_TO_WAKE: Duration = Duration::from_micros(20);

/// A function's slice for each turn, and the CPU time that it took.
pub type Answer = (Vec<i64>, Duration);

pub enum Event {
    /// A function of the caller must move. `function` is its place in the call's list.
    Turns {
        function: usize,
        turns: Turns,
        reply: Sender<Answer>,
    },
    /// A function of the caller is to be measured.
    Replay {
        function: usize,
        request: ReplayRequest,
        params: Params,
        reply: Sender<Option<Vec<u64>>>,
    },
    Log {
        is_warning: bool,
        line: String,
    },
    /// The run with this id has been stored.
    Started(String),
    Progress(Update),
    /// The call has ended, with the text that it returns.
    Ended(Result<String>),
}

/// Returns a message that comes within a moment. A function that plays one game at a time passes
/// two messages for each move, and most of its time would otherwise go to waking threads.
pub fn receive_soon<T>(messages: &Receiver<T>) -> Option<T> {
    let began = Instant::now();
    while began.elapsed() < TIME_TO_WAKE {
        if let Ok(message) = messages.try_recv() {
            return Some(message);
        }
        std::hint::spin_loop();
    }
    None
}
