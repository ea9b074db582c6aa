//! The commands: each has its flags, and a function that carries it out.

pub mod check_bot;
pub mod dry_run;
pub mod duel;
pub mod export;
pub mod launch;
pub mod league;
pub mod manage;
pub mod new_bot;
pub mod play;
pub mod replay;
pub mod report;
pub mod resume;
pub mod search;
pub mod serve;
pub mod solve;
pub mod strategies;
pub mod submit;
pub mod token;
pub mod tune;
pub mod worst;

use crate::args::store::StoreArgs;
use crate::failure::Result;
use cake_experiment::store::{RunKey, Store};

/// What the flags common to all commands decide.
pub struct Context {
    pub store: StoreArgs,
    /// Whether stderr may have a progress bar.
    pub may_draw: bool,
}

#[derive(clap::Args)]
pub struct RunArg {
    /// A run's id, or `last` for your latest
    #[arg(value_name = "RUN|last")]
    pub run: String,
}

impl RunArg {
    pub fn find(&self, context: &Context) -> Result<(Store, RunKey)> {
        let store = context.store.open()?;
        let run = store.find(&self.run)?;
        Ok((store, run))
    }

    pub fn find_to_change(&self, context: &Context) -> Result<(Store, RunKey)> {
        let store = context.store.open_to_change()?;
        let run = store.find(&self.run)?;
        Ok((store, run))
    }
}
