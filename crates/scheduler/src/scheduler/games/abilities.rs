//! Which workers can play a cell, and what is lacking if none can.

use super::Games;
use crate::progress::Wait;
use crate::scheduler::work::{Abilities, Offer};
use cake_game::Engine;
use cake_plan::plan::Plan;
use cake_proto::Player;
use std::collections::BTreeSet;

impl Games {
    pub fn plan(&self) -> &Plan {
        self.jobs.plan()
    }

    /// Why some of the remaining games suit none of these groups of workers, if that is so.
    pub fn lack(&self, groups: &[Abilities]) -> Option<Wait> {
        let plan = self.plan();
        if self.unfinished_cells == 0 || groups.contains(&Abilities::All) {
            return None;
        }
        let offers = groups.iter().filter_map(Abilities::offer);
        if offers.clone().next().is_none() {
            return Some(Wait::NoWorker);
        }
        let offers: Vec<_> = offers.filter(|offer| has_engine(offer, plan)).collect();
        if offers.is_empty() {
            return Some(Wait::NoEngine(plan.engine));
        }
        let (mut bots, mut languages) = (BTreeSet::new(), BTreeSet::new());
        for cell in (0..self.cells.len()).filter(|&cell| !self.cells[cell].is_complete()) {
            if groups.iter().any(|group| can_play(group, plan, cell)) {
                continue;
            }
            if plan.needs_new_worker(cell) && !offers.iter().any(|offer| offer.plays_searches) {
                return Some(Wait::OldWorkers);
            }
            let players = plan.cell(cell).players;
            let is_absent =
                |player: &&Player| !offers.iter().any(|offer| has_player(offer, plan, player));
            let absent: Vec<_> = players.into_iter().filter(is_absent).collect();
            if absent.is_empty() {
                let names = players.map(|player| describe(plan, player));
                bots.insert(names.join(" together with "));
            }
            for player in absent {
                match plan.entry(player) {
                    Some(entry) => languages.insert(entry.language),
                    None => bots.insert(describe(plan, player)),
                };
            }
        }
        if !languages.is_empty() {
            return Some(Wait::MissingLanguages(languages.into_iter().collect()));
        }
        (!bots.is_empty()).then(|| Wait::MissingBots(bots.into_iter().collect()))
    }
}

pub fn can_play(abilities: &Abilities, plan: &Plan, cell: usize) -> bool {
    let players = plan.cell(cell).players;
    let has_all = |offer: &Offer| {
        (offer.plays_searches || !plan.needs_new_worker(cell))
            && has_engine(offer, plan)
            && players.iter().all(|player| has_player(offer, plan, player))
    };
    let is_willing = |offer: &Offer| {
        let mut programs = players.into_iter().filter_map(program_hash);
        has_all(offer) && !programs.any(|hash| offer.suspended.contains(hash))
    };
    match abilities {
        Abilities::All => true,
        Abilities::Only(offer) => is_willing(offer),
        Abilities::Fallback(offers) => offers.iter().any(has_all) && !offers.iter().any(is_willing),
    }
}

/// The hashes of the cell's process bots.
pub fn programs(plan: &Plan, cell: usize) -> Vec<String> {
    let hashes = plan.cell(cell).players.into_iter().filter_map(program_hash);
    hashes.cloned().collect()
}

fn program_hash(player: &Player) -> Option<&String> {
    match player {
        Player::Process { hash, .. } => Some(hash),
        _ => None,
    }
}

fn has_engine(offer: &Offer, plan: &Plan) -> bool {
    plan.engine == Engine::Auto || offer.engines.contains(&plan.engine.to_string())
}

/// Suspended or not.
fn has_player(offer: &Offer, plan: &Plan, player: &Player) -> bool {
    let Some(hash) = program_hash(player) else {
        return true;
    };
    let accepts = |language: &str| offer.languages.iter().any(|name| name == language);
    offer.bots.contains(hash)
        || offer.suspended.contains(hash)
        || plan
            .entry(player)
            .is_some_and(|entry| accepts(entry.language.name()))
}

/// With what a worker must have for it: an entry's language, or a bot's version.
fn describe(plan: &Plan, bot: &Player) -> String {
    let need: String = match (plan.entry(bot), bot.bot_hash()) {
        (Some(entry), _) => format!("an entry in {}", entry.language.name()),
        (None, hash) => hash.unwrap_or_default().chars().take(12).collect(),
    };
    format!("{} ({need})", bot.name())
}
