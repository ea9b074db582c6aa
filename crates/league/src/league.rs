//! One assignment, and how a hand-in becomes a player of it.

use crate::cake_sets::{CakeSets, Stage};
use crate::error::Result;
use crate::rules::{Rules, RulesError};
use crate::secret::Secret;
use crate::submission::{Installer, Refusal, Submission};
use cake_plan::players::{GivenBot, PlayerError, PlayerResolver};
use cake_proto::Player;
use cake_runner::bots::entry::Content;
use cake_runner::bots::{StartError, Trust, check_rules, sandbox};
use std::sync::OnceLock;

/// One assignment. Any number of threads may use it at once, each with its own
/// [`Context`](crate::Context).
pub struct League {
    pub(crate) rules: Rules,
    pub(crate) secret: Secret,
    /// All runs share this, so that an entry is built once.
    pub(crate) players: PlayerResolver,
    pub(crate) trust: Trust,
    installer: Installer,
    /// The cakes of each stage are drawn when they are first needed.
    cake_sets: [OnceLock<CakeSets>; 2],
}

impl League {
    pub fn new(rules: Rules, secret: Secret) -> Result<Self, RulesError> {
        rules.check()?;
        let players = PlayerResolver::default();
        Ok(League {
            rules,
            secret,
            installer: Installer::new(players.registry()),
            players,
            trust: Trust::SandboxOnly,
            cake_sets: Default::default(),
        })
    }

    /// Lets entries play without the sandbox, as [`PlayerResolver::trust_bots`] does.
    pub fn trust_bots(self, trusts: bool) -> Self {
        let trust = match trusts {
            true => Trust::Trusted,
            false => Trust::SandboxOnly,
        };
        League { trust, ..self }
    }

    /// `rules` have been checked.
    pub(crate) fn with_rules(self, rules: Rules) -> Self {
        League {
            rules,
            cake_sets: Default::default(),
            ..self
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn secret(&self) -> &Secret {
        &self.secret
    }

    /// This is quick, as an entry is built when it first plays. A hand-in that could not be read is
    /// admitted too.
    pub fn admit(&self, bot: &GivenBot) -> Result<Submission> {
        let content = bot.hand_in.as_ref().ok();
        if matches!(content, Some(Content::Bundle(_))) && self.trust != Trust::Trusted {
            sandbox::check().map_err(PlayerError::NoSandbox)?;
        }
        let id = self.submission_id(content.map_or("", Content::hash));
        Ok(Submission::new(id, bot, &self.installer, self.trust))
    }

    /// The [`Submission::id`] of the hand-in whose content has this hash.
    pub(crate) fn submission_id(&self, hash: &str) -> String {
        self.secret.tag(&format!("entry {hash}"))
    }

    /// Ends the submission's processes, which would otherwise wait for games that never come.
    pub(crate) fn stop_processes(&self, submission: &Submission) {
        if let Ok(content) = submission.content() {
            self.players.registry().stop_idle(content.hash());
        }
    }

    pub(crate) fn cake_sets(&self, stage: Stage) -> &CakeSets {
        self.cake_sets[stage as usize]
            .get_or_init(|| CakeSets::draw(&self.rules, &self.secret, stage))
    }

    /// The submission as a player with the rules' limits, which is given one game at a time.
    ///
    /// Each stage has its own name for it, and so its own processes: one that had seen the final's
    /// cakes could write them to the stderr of a practice game. Stored runs are found by these names.
    pub(crate) fn player(&self, submission: &Submission, stage: Stage) -> Result<Player, Refusal> {
        let content = submission.content()?;
        let mut name = format!("league:{}-{}", stage.name(), submission.id());
        if stage == Stage::Final && submission.remarkings > 0 {
            name += &format!("-{}", submission.remarkings);
        }
        let mut player = content.player(&name);
        self.rules.limit(&mut player);
        let fitness = check_rules(&player, &self.players.registry(), self.rules.cakes.rules());
        fitness.map_err(|cause| StartError::Bot(cause.to_string()))?;
        Ok(player)
    }
}
