//! Which workers can play a cell, and what is lacking if none can.

use super::Games;
use crate::progress::Wait;
use crate::work::Abilities;
use cake_game::Engine;
use cake_plan::plan::Plan;
use cake_proto::{BundleKind, Offer, Player, PlayerKind};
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
        let mut bots = BTreeSet::new();
        let mut languages = BTreeSet::new();
        for cell in (0..self.cells.len()).filter(|&cell| !self.cells[cell].is_complete()) {
            if groups.iter().any(|group| can_play(group, plan, cell)) {
                continue;
            }
            let players = plan.cell(cell).players;
            let is_absent =
                |player: &&Player| !offers.iter().any(|offer| has_player(offer, player));
            let absent: Vec<_> = players.into_iter().filter(is_absent).collect();
            if absent.is_empty() {
                let names = players.map(describe);
                bots.insert(names.join(" together with "));
            }
            for player in absent {
                match player.language() {
                    Some(language) => languages.insert(language),
                    None => bots.insert(describe(player)),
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
        has_engine(offer, plan) && players.iter().all(|player| has_player(offer, player))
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
    hashes.map(str::to_owned).collect()
}

fn program_hash(player: &Player) -> Option<&str> {
    player.bot_hash().filter(|_| player.is_process())
}

fn has_engine(offer: &Offer, plan: &Plan) -> bool {
    plan.engine == Engine::Auto || offer.engines.contains(&plan.engine.to_string())
}

/// Whether the workers have the player or can fetch it, even if they have suspended it.
fn has_player(offer: &Offer, player: &Player) -> bool {
    match &player.kind {
        PlayerKind::Builtin | PlayerKind::Module { .. } => true,
        PlayerKind::Bundle {
            hash,
            kind: BundleKind::Entry { language },
            ..
        } => offer.languages.contains(language) || offer.suspended.contains(hash),
        PlayerKind::Bundle { hash, .. } | PlayerKind::Command { hash, .. } => {
            offer.bots.contains(hash) || offer.suspended.contains(hash)
        }
        PlayerKind::Function { .. } => false,
    }
}

/// Names a bot, and what a worker must have for it: an entry's language, or a bot's version.
fn describe(bot: &Player) -> String {
    let need: String = match bot.language() {
        Some(language) => format!("an entry in {}", language.name()),
        None => bot
            .bot_hash()
            .unwrap_or_default()
            .chars()
            .take(12)
            .collect(),
    };
    format!("{bot} ({need})")
}
