//! Ctrl-C and SIGTERM, which are held back while a run is played so that it can say how to resume.

use crate::failure::{Exit, Failure, Result};
use cake_plan::StopToken;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// A signal ends the process at once, except between [`Self::hold`] and [`Self::release`].
pub struct Signals {
    last_signal: Arc<AtomicUsize>,
    is_stopped: Arc<AtomicBool>,
    ends_process: Arc<AtomicBool>,
}

impl Signals {
    pub fn listen() -> Result<Self> {
        let signals = Signals {
            last_signal: Arc::default(),
            is_stopped: Arc::default(),
            ends_process: Arc::new(AtomicBool::new(true)),
        };
        signals
            .register(SIGINT, Exit::Interrupted)
            .and_then(|()| signals.register(SIGTERM, Exit::Terminated))
            .map_err(cannot_listen)?;
        Ok(signals)
    }

    fn register(&self, signal: i32, exit: Exit) -> io::Result<()> {
        flag::register_conditional_shutdown(signal, exit as i32, self.ends_process.clone())?;
        flag::register_usize(signal, self.last_signal.clone(), signal as usize)?;
        flag::register(signal, self.is_stopped.clone())?;
        Ok(())
    }

    /// From now on, a signal only stops the token that this returns.
    pub fn hold(&self) -> StopToken {
        self.ends_process.store(false, Ordering::SeqCst);
        self.is_stopped.clone().into()
    }

    pub fn release(&self) {
        self.ends_process.store(true, Ordering::SeqCst);
    }

    /// The exit code of a command that a signal has stopped.
    pub fn exit(&self) -> Exit {
        match self.last_signal.load(Ordering::SeqCst) as i32 {
            SIGTERM => Exit::Terminated,
            _ => Exit::Interrupted,
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.release();
    }
}

/// Does some work, and then sleeps until Ctrl-C or SIGTERM, which is no failure here.
pub fn wait_after(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM]).map_err(cannot_listen)?;
    work()?;
    signals.forever().next();
    Ok(())
}

fn cannot_listen(cause: io::Error) -> Failure {
    Failure::failed(format!("cannot listen for signals: {cause}"))
}
