//! Marking a class, as a loop over ordinary runs. `docs/league.md` describes it.
//!
//! A [`League`] is [`Rules`] and a [`Secret`]. It admits each hand-in as a [`Submission`], assesses
//! it alone against the baselines, and plays it against the others for the [`Standings`].
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("runs.db");
//! use cake_experiment::league::{Context, League, Rules, Secret, Stage};
//! use cake_experiment::{Executor, StopToken, players::GivenBot, store::Store};
//! use cake_runner::bots::entry::HandIn;
//!
//! let league = League::new(Rules::parse("tiers.slices = 24")?, Secret::generate()?)?;
//! let hand_in = HandIn::read("../examples/bots/minimax.wasm".as_ref());
//! let submission = league.admit(&GivenBot::new("ada", hand_in))?;
//! let (store, executor, stop) = (Store::open(&path)?, Executor::threads(2)?, StopToken::new());
//! let context = Context::new(&store, &executor, &stop);
//! let assessment = league.assess(&submission, Stage::Practice, context, |_| ())?;
//! assert_eq!(assessment.mark(), Some(100.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aliases;
mod assess;
mod assessment;
mod cake_sets;
mod class;
mod error;
mod examples;
mod games;
pub mod live;
mod marks;
mod moment;
mod pages;
mod round_robin;
mod rubric;
mod rules;
mod runs;
mod secret;
mod similarity;
mod standings;
mod submission;

pub use assessment::{
    Assessment, BaselineScore, Forfeit, Mistake, Points, Results, Score, Situation, Status, Tier,
};
pub use cake_sets::Stage;
pub use class::Assessments;
pub use error::LeagueError;
pub use marks::MarkedEntry;
pub use moment::Moment;
pub use pages::{GENERATOR, STYLE};
pub use round_robin::Meeting;
pub use rules::{LiveRules, Rules, RulesError};
pub use runs::Context;
pub use secret::{Secret, SecretError};
pub use similarity::{Resemblance, resemblances};
pub use standings::{Standing, Standings};
pub use submission::Submission;

use cake_plan::players::PlayerResolver;
use cake_runner::bots::Trust;
use cake_sets::CakeSets;
use runs::Claims;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use submission::Users;

type Result<T, E = LeagueError> = std::result::Result<T, E>;

/// One assignment. Any number of threads may use it at once, each with its own [`Context`].
pub struct League {
    rules: Rules,
    secret: Secret,
    /// One for all runs, so that an entry is built once.
    players: PlayerResolver,
    users: Users,
    trust: Trust,
    /// By stage, drawn when they are first needed.
    cake_sets: [OnceLock<CakeSets>; 2],
    claims: Claims,
}

impl League {
    pub fn new(rules: Rules, secret: Secret) -> Result<Self, RulesError> {
        rules.check()?;
        Ok(League {
            rules,
            secret,
            players: PlayerResolver::default(),
            users: Users::default(),
            trust: Trust::SandboxOnly,
            cake_sets: Default::default(),
            claims: Claims::default(),
        })
    }

    /// As [`PlayerResolver::trust_bots`].
    pub fn trust_bots(self, trusts: bool) -> Self {
        let trust = match trusts {
            true => Trust::Trusted,
            false => Trust::SandboxOnly,
        };
        League { trust, ..self }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn secret(&self) -> &Secret {
        &self.secret
    }

    fn cake_sets(&self, stage: Stage) -> &CakeSets {
        self.cake_sets[stage as usize]
            .get_or_init(|| CakeSets::draw(&self.rules, &self.secret, stage))
    }
}

/// No change under these locks can be left half made.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
