//! Cake Arena as a library. This crate gathers the crates below it under one name.
//!
//! This plays the paper's grid, and keeps it in the store at `path`:
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("runs.db");
//! use cake_experiment::{Executor, Run, RunOptions, StopToken};
//! use cake_experiment::{grid::Grid, players::PlayerResolver, report::Report, store::Store};
//!
//! let (store, mut players) = (Store::open(&path)?, PlayerResolver::default());
//! let plan = Grid::paper().resolve(&mut players)?;
//! let run = Run::create(&store, plan, &players, RunOptions::default())?;
//! let key = run.key().clone();
//! run.play(&Executor::threads(2)?, &StopToken::new(), |progress| println!("{}", progress.done))?;
//! let report = Report::load(&store, &key)?;
//! assert_eq!(report.ranking[0].strategy, "minimax");
//! # assert_eq!(report.digest, "e6471a5b34a42fcf");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Grid`](grid::Grid) says what to play, and resolves to a [`Plan`](plan::Plan). A [`Run`] plays
//! that on an [`Executor`] and records it in a [`Store`](store::Store), from which a
//! [`Report`](report::Report) is made. The library prints nothing and installs no signal handler.
//!
//! The command line and the Python package work one level higher, through [`runs::Runs`]. That is
//! the place to start reading this crate's own code.

pub mod advice;
mod change;
mod dry_run;
mod earlier;
mod error;
mod expected;
mod figures;
pub mod files;
pub mod notices;
mod order;
mod place;
mod progress;
mod replay;
pub mod runs;
mod store_choice;
pub mod tokens;

pub use cake_league as league;
pub use cake_plan::{
    Demand, StopToken, check, estimate, grid, input, plan, players, request, text,
};
pub use cake_report as report;
pub use cake_report::games;
#[cfg(feature = "cluster")]
pub use cake_scheduler::Nodes;
pub use cake_scheduler::supervisor;
pub use cake_scheduler::{
    Error, Executor, Outcome, Overview, Progress, Result, ResumeOptions, Run, RunOptions, Wait,
};
pub use cake_store as store;
pub use cake_store::{record, reuse};
pub use change::{Change, cancel, share};
pub use dry_run::DryRun;
pub use earlier::EarlierRun;
pub use notices::Notice;
pub use progress::describe_progress;
pub use replay::{GameChoice, render_game};
