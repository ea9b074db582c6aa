//! Marks a class, as a loop over ordinary runs. `docs/league.md` describes it for teachers.
//!
//! A [`League`] is [`Rules`] and a [`Secret`]. It admits each hand-in as a [`Submission`], and
//! assesses it alone against the baselines. An [`Outcome`] adds lateness and the teacher's decisions.
//! The hand-ins come from a course system's [`download`], or as uploads to a [`live::Live`] league.
//!
//! The league only decides which runs it needs, and reads their results; a
//! [`Supervisor`](cake_scheduler::supervisor::Supervisor) drives them. Start reading at `league.rs`,
//! and go on with `runs.rs` and `marking/`.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("runs.db");
//! use cake_league::{Context, League, Rules, Secret, Stage};
//! use cake_plan::{StopToken, players::GivenBot};
//! use cake_runner::bots::entry::Content;
//! use cake_scheduler::{Executor, supervisor::Supervisor};
//! use cake_store::Store;
//!
//! let league = League::new(Rules::parse("tiers.slices = 24")?, Secret::generate()?)?;
//! let hand_in = Content::read("../../examples/bots/minimax.wasm".as_ref());
//! let submission = league.admit(&GivenBot::new("ada", hand_in))?;
//! let store = Store::open(&path)?;
//! let supervisor = Supervisor::new(Executor::threads(2)?.into(), StopToken::new());
//! let context = Context::new(&store, &supervisor);
//! let assessment = league.assess(&submission, Stage::Practice, context, |_| ())?;
//! assert_eq!(assessment.mark(), Some(100.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assessment;
mod cake_sets;
mod deadline;
pub mod download;
mod error;
mod files;
mod kit;
mod league;
pub mod live;
mod marking;
mod moment;
mod outcome;
mod pages;
mod people;
mod rules;
mod runs;
mod secret;
mod standings;
mod submission;
mod toolchains;

pub use assessment::{
    Assessment, BaselineScore, Forfeit, Mistake, Points, Results, Score, Situation, Status, Tier,
};
pub use cake_sets::Stage;
pub use deadline::{Deadline, DeadlineError};
pub use error::LeagueError;
pub use files::FileError;
pub use league::League;
pub use marking::{Assessments, MarkedEntry, Resemblance, resemblances};
pub use moment::Moment;
pub use outcome::{Adjustment, AdjustmentError, Lateness, Outcome};
pub use pages::{Feedback, MOST_SLICES_IN_PLAY, STYLE};
pub use rules::{LiveRules, Rules, RulesError};
pub use runs::Context;
pub use secret::{Secret, SecretError};
pub use standings::{RoundRobin, Standing, Standings};
pub use submission::Submission;
