//! Why a bot's stored games cannot stand beside new ones, so that they are all played again.

use super::Plan;
use crate::text::escape::printable;
use crate::text::units::listed;
use cake_proto::{Player, PlayerKind, Toolchain};
use cake_runner::bots::entry::{Content, Style};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WhyAgain {
    /// Its files or its limits are others.
    Changed,
    /// It ran outside the sandbox, or is a bots file's bot of a release that kept no bundle of it.
    Unconfined,
    Function,
    /// A release that recorded no toolchain interleaved the games of every `choose` function.
    OldChoose,
    ToolchainNotRecorded,
    /// No worker offers a toolchain for it, so the new run has not chosen one.
    ToolchainNotChosen,
    /// Each text describes a toolchain, with what tells it from the other.
    OtherToolchain {
        was: String,
        is: String,
    },
}

impl WhyAgain {
    pub fn other_toolchain(was: &Toolchain, is: &Toolchain) -> Self {
        WhyAgain::OtherToolchain {
            was: was.contrasted_with(is),
            is: is.contrasted_with(was),
        }
    }

    /// `run` is the id of the run that has the stored games.
    fn clause(&self, run: &str, is_one_bot: bool) -> String {
        let (it_has, it_reads, its) = match is_one_bot {
            true => ("it has", "it reads", "its"),
            false => ("they have", "they read", "their"),
        };
        match self {
            Self::Changed => format!("{it_has} changed since run {run}"),
            Self::Unconfined => format!("run {run} does not record all the files that {it_reads}"),
            Self::Function => "nothing shows whether a function has changed".to_owned(),
            Self::OldChoose => {
                format!("the release that began run {run} did not play `choose` one game at a time")
            }
            Self::ToolchainNotRecorded => format!("run {run} does not record {its} toolchain"),
            Self::ToolchainNotChosen => format!("no worker offers {its} toolchain yet"),
            Self::OtherToolchain { was, is } => {
                format!("run {run} had {was}, and the new games have {is}")
            }
        }
    }
}

/// The bots whose games are played again, by their cause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlayedAgain(BTreeMap<WhyAgain, Vec<String>>);

impl PlayedAgain {
    pub fn add(&mut self, bot: &Player, why: WhyAgain) {
        let name = format!("`{}`", printable(&bot.to_string()));
        let names = self.0.entry(why).or_default();
        // A tuning may have one bot twice.
        if !names.contains(&name) {
            names.push(name);
        }
    }

    /// Gives a sentence for each cause. `run` is the id of the run that has the stored games.
    pub fn sentences(&self, run: &str) -> Vec<String> {
        let sentence = |(why, names): (&WhyAgain, &Vec<String>)| {
            let is_one_bot = names.len() == 1;
            let bots = if is_one_bot { "bot" } else { "bots" };
            let clause = why.clause(run, is_one_bot);
            format!("playing {bots} {} again, as {clause}", listed(names))
        };
        self.0.iter().map(sentence).collect()
    }
}

impl Plan {
    /// Why the games that this stored plan's player has played are never mixed with new ones,
    /// whatever the bot is today.
    pub fn why_never_continued(&self, player: &Player) -> Option<WhyAgain> {
        let defines_choose = matches!(
            self.content_of(player),
            Some(Content::Bundle(entry)) if entry.style() == Style::Function
        );
        match player.kind {
            PlayerKind::Command { .. } => Some(WhyAgain::Unconfined),
            PlayerKind::Function { .. } => Some(WhyAgain::Function),
            // A run of today chooses a toolchain before an entry's first game.
            _ if defines_choose && player.toolchain().is_none() => Some(WhyAgain::OldChoose),
            _ => None,
        }
    }

    /// Why a new run's player `is` may not take over the games of its namesake `was` in this plan.
    pub fn why_not_reused(&self, was: &Player, is: &Player) -> Option<WhyAgain> {
        if let Some(why) = self.why_never_continued(was) {
            return Some(why);
        }
        if was.without_toolchain() != is.without_toolchain() {
            return Some(WhyAgain::Changed);
        }
        match (was.toolchain(), is.toolchain()) {
            (Some(was), Some(is)) => (was != is).then(|| WhyAgain::other_toolchain(was, is)),
            (Some(_), None) => Some(WhyAgain::ToolchainNotChosen),
            (None, Some(_)) => Some(WhyAgain::ToolchainNotRecorded),
            (None, None) => was.language().map(|_| WhyAgain::ToolchainNotRecorded),
        }
    }
}
