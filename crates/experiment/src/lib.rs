//! Cake Arena as a library: grids, scheduling, the store, statistics and reports.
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

pub use cake_league as league;
pub use cake_plan::{Demand, StopToken, check, estimate, grid, input, plan, players};
pub use cake_report as report;
pub use cake_scheduler::*;
pub use cake_store as store;
