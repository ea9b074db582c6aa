//! Decides what must change in a run's players before it can go on: which toolchain each bundle
//! takes, and whose games are played again.

use crate::error::{Error, Result};
use crate::executor::Executor;
use crate::toolchains::{BundledBot, Machines, bundles_of};
use cake_plan::plan::{Plan, WhyAgain};
use cake_plan::text::escape::printable;
use cake_proto::{Player, Toolchain};
use cake_runner::bots::BotRegistry;
use cake_store::{RunKey, Store};
use std::collections::BTreeMap;

/// The changes, each by the player's place in the plan.
#[derive(Default)]
pub struct Recasting {
    pub toolchains: BTreeMap<usize, Toolchain>,
    pub again: BTreeMap<usize, WhyAgain>,
    /// No machine offers any toolchain for some bot, so nothing can be decided for it yet.
    pub lacks_offer: bool,
}

/// A run whose players are looked at.
pub struct Cast<'a> {
    pub store: &'a Store,
    pub key: &'a RunKey,
    pub plan: &'a Plan,
    pub registry: &'a BotRegistry,
    /// Whether a bot whose toolchain is gone may lose its games, and take another.
    pub may_play_again: bool,
}

impl Recasting {
    pub fn is_empty(&self) -> bool {
        self.toolchains.is_empty() && self.again.is_empty()
    }
}

impl Cast<'_> {
    /// It changes nothing. `again` names the players that lose their games in any case.
    ///
    /// A toolchain binds a bot from its first recorded game. If this machine then lacks it, that is
    /// an error. On a cluster the run waits, as a worker that has it may yet come.
    pub fn recast(
        &self,
        executor: &Executor,
        again: BTreeMap<usize, WhyAgain>,
    ) -> Result<Recasting> {
        let mut recasting = Recasting {
            toolchains: BTreeMap::new(),
            again,
            lacks_offer: false,
        };
        if bundles_of(self.plan, self.registry).next().is_none() {
            return Ok(recasting);
        }
        let machines = executor.machines(self.plan.engine);
        let (settled, unsettled): (Vec<_>, Vec<_>) =
            bundles_of(self.plan, self.registry).partition(|(_, bot)| machines.provide(*bot));
        if unsettled.is_empty() {
            return Ok(recasting);
        }
        let settled: Vec<&Player> = settled.iter().map(|(_, bot)| bot.player).collect();
        let bots: Vec<BundledBot> = unsettled.iter().map(|(_, bot)| *bot).collect();
        let choices = machines.choose(&settled, &bots);
        let progress = self.store.progress_of_players(self.key, self.plan)?;
        let is_needed = |place: usize| {
            let meets = |other: &usize| self.are_paired(place, *other);
            progress[place].lacks_games || recasting.again.keys().any(meets)
        };
        let mut gone = Vec::new();
        let mut is_blocked = false;
        let mut toolchains = BTreeMap::new();
        for ((place, bot), choice) in unsettled.into_iter().zip(choices) {
            let keeps_games = progress[place].has_games && !recasting.again.contains_key(&place);
            match (bot.player.toolchain(), choice) {
                (Some(was), Some(is)) if keeps_games => {
                    is_blocked |= is_needed(place);
                    gone.push((place, was, is));
                }
                (_, Some(is)) => _ = toolchains.insert(place, is),
                (None, None) if !executor.is_on_broker() => refuse_without_toolchain(bot)?,
                (_, None) => recasting.lacks_offer = true,
            }
        }
        recasting.toolchains = toolchains;
        if is_blocked && self.may_play_again {
            for (place, was, is) in gone {
                recasting
                    .again
                    .insert(place, WhyAgain::other_toolchain(was, &is));
                recasting.toolchains.insert(place, is);
            }
        } else if is_blocked && matches!(machines, Machines::This) {
            let describe = |(place, was, is): (usize, &Toolchain, Toolchain)| {
                format!(
                    "bot `{}` was played with {}, and this machine has {}",
                    printable(&self.plan.players[place].to_string()),
                    was.contrasted_with(&is),
                    is.contrasted_with(was)
                )
            };
            return Err(Error::ToolchainGone(
                gone.into_iter().map(describe).collect(),
            ));
        }
        Ok(recasting)
    }

    fn are_paired(&self, one: usize, other: usize) -> bool {
        let mut pairs = self.plan.pairs.iter();
        // A tuning loses all its games if it loses any.
        self.plan.tuning().is_some()
            || pairs.any(|pair| pair.contains(&one) && pair.contains(&other))
    }
}

/// This machine's threads would play the bot with no toolchain on record.
fn refuse_without_toolchain(bot: BundledBot) -> Result<()> {
    let cannot_start = |cause| Error::cannot_start(bot.player, cause);
    bot.toolchain_here().map(drop).map_err(cannot_start)
}
