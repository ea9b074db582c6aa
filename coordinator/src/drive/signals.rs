//! Ctrl-C and SIGTERM, held back while a run is driven so that it can say how to resume.

use crate::failure::{Exit, Failure, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

pub struct Signals {
    received: Arc<AtomicUsize>,
    /// Once set, a signal ends the process as it usually does.
    is_released: Arc<AtomicBool>,
}

impl Signals {
    pub fn hold() -> Result<Self> {
        let signals = Signals {
            received: Arc::default(),
            is_released: Arc::default(),
        };
        for (signal, exit) in [(SIGINT, Exit::Interrupted), (SIGTERM, Exit::Terminated)] {
            flag::register_conditional_shutdown(signal, exit as i32, signals.is_released.clone())
                .and_then(|_| {
                    flag::register_usize(signal, signals.received.clone(), signal as usize)
                })
                .map_err(|cause| Failure::failed(format!("cannot listen for signals: {cause}")))?;
        }
        Ok(signals)
    }

    pub(super) fn received(&self) -> Option<Exit> {
        match self.received.load(Ordering::Relaxed) as i32 {
            SIGINT => Some(Exit::Interrupted),
            SIGTERM => Some(Exit::Terminated),
            _ => None,
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.is_released.store(true, Ordering::Relaxed);
    }
}
