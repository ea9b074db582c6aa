//! What the threads of a call send to Python's own thread.

use cake_experiment::runs::{Result, Update};
use cake_runner::bots::function::Turns;
use std::sync::mpsc::Sender;
use std::time::Duration;

/// A function's slice for each turn, and the CPU time that it took.
pub type Answer = (Vec<i64>, Duration);

pub enum Event {
    /// A function of the caller must move. `function` is its place in the call's list.
    Turns {
        function: usize,
        turns: Turns,
        reply: Sender<Answer>,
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
