//! Stops a bot that is kept waiting, so that it cannot think in its opponent's time.
//!
//! Stopping it after every move would cost more than most moves do, above all in a runtime with many
//! threads. So one thread looks at the bots that wait, and stops those that it has seen twice.

use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};
use std::io;
use std::sync::Arc;
use std::time::Duration;

/// What a warden passes on to its bot as SIGSTOP and SIGCONT. If both are pending, the lower
/// number is read first, so the bot goes on.
pub const PAUSE: Signal = Signal::USR1;
pub const RESUME: Signal = Signal::USR2;

const TICK: Duration = Duration::from_micros(2_500);

type Watched = Arc<Mutex<State>>;

/// The way to the one thread that pauses bots.
#[derive(Clone)]
pub struct Watcher(Sender<Watched>);

impl Watcher {
    /// Starts that thread, unless it runs already. No bot may play without it.
    pub fn shared() -> io::Result<Watcher> {
        static SHARED: Mutex<Option<Watcher>> = Mutex::new(None);
        let mut shared = SHARED.lock();
        if let Some(watcher) = &*shared {
            return Ok(watcher.clone());
        }
        let (sender, waiting) = crossbeam_channel::unbounded();
        let thread = std::thread::Builder::new().name("pause-bots".into());
        thread.spawn(move || watch(&waiting))?;
        Ok(shared.insert(Watcher(sender)).clone())
    }
}

/// Pauses one bot.
pub struct Pauser {
    state: Watched,
    watcher: Watcher,
}

struct State {
    warden: Pid,
    phase: Phase,
    is_watched: bool,
}

#[derive(PartialEq)]
enum Phase {
    Moving,
    Waiting,
    StillWaiting,
    Paused,
}

impl Pauser {
    pub fn new(warden: Pid, watcher: Watcher) -> Pauser {
        let state = State {
            warden,
            phase: Phase::Moving,
            is_watched: false,
        };
        Pauser {
            state: Arc::new(Mutex::new(state)),
            watcher,
        }
    }

    pub fn pause_soon(&self) {
        let state = &mut *self.state.lock();
        state.phase = Phase::Waiting;
        if !std::mem::replace(&mut state.is_watched, true) {
            let _ = self.watcher.0.send(self.state.clone());
        }
    }

    /// No signal is sent after this, so call it before the warden's id is freed.
    pub fn resume(&self) {
        let state = &mut *self.state.lock();
        if std::mem::replace(&mut state.phase, Phase::Moving) == Phase::Paused {
            let _ = kill_process(state.warden, RESUME);
        }
    }
}

fn watch(arrivals: &Receiver<Watched>) {
    for first in arrivals {
        let mut watched = vec![first];
        while !watched.is_empty() {
            std::thread::sleep(TICK);
            watched.extend(arrivals.try_iter());
            watched.retain(|state| state.lock().tick());
        }
    }
}

impl State {
    /// Returns whether to look at it again.
    fn tick(&mut self) -> bool {
        self.is_watched = self.phase == Phase::Waiting;
        match self.phase {
            Phase::Waiting => self.phase = Phase::StillWaiting,
            Phase::StillWaiting => {
                let _ = kill_process(self.warden, PAUSE);
                self.phase = Phase::Paused;
            }
            Phase::Moving | Phase::Paused => {}
        }
        self.is_watched
    }
}
