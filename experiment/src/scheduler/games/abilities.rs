//! Which workers can play a cell, and what is lacking if none can.

use super::Games;
use crate::plan::Plan;
use crate::progress::Wait;
use crate::scheduler::work::Abilities;
use cake_game::Engine;
use cake_proto::Player;
use std::collections::BTreeSet;

impl Games {
    /// Why some of the remaining games suit none of these groups of workers, if that is so.
    pub fn lack<'a>(&self, groups: impl Iterator<Item = &'a Abilities>) -> Option<Wait> {
        let (plan, mut groups) = (self.jobs.plan(), groups.peekable());
        if self.unfinished_cells == 0 {
            return None;
        }
        if groups.peek().is_none() {
            return Some(Wait::NoWorker);
        }
        let groups: Vec<_> = groups
            .filter(|group| has_engine(group, plan.engine))
            .collect();
        if groups.is_empty() {
            return Some(Wait::NoEngine(plan.engine));
        }
        let mut missing = BTreeSet::new();
        for cell in (0..self.cells.len()).filter(|&cell| !self.cells[cell].is_complete()) {
            if !groups.iter().any(|group| can_play(group, plan, cell)) {
                let players = plan.cell(cell).players;
                let is_absent =
                    |player: &&Player| !groups.iter().any(|group| has_player(group, player));
                let absent: Vec<_> = players.into_iter().filter(is_absent).collect();
                if absent.is_empty() {
                    missing.insert(players.map(with_version).join(" together with "));
                }
                missing.extend(absent.into_iter().map(with_version));
            }
        }
        (!missing.is_empty()).then(|| Wait::MissingBots(missing.into_iter().collect()))
    }
}

fn has_engine(abilities: &Abilities, engine: Engine) -> bool {
    match abilities {
        Abilities::Only { engines, .. } if engine != Engine::Auto => {
            engines.contains(&engine.to_string())
        }
        _ => true,
    }
}

fn has_player(abilities: &Abilities, player: &Player) -> bool {
    match (abilities, player) {
        (Abilities::Only { bots, .. }, Player::Process { hash, .. }) => bots.contains(hash),
        _ => true,
    }
}

pub fn can_play(abilities: &Abilities, plan: &Plan, cell: usize) -> bool {
    let players = plan.cell(cell).players;
    has_engine(abilities, plan.engine) && players.iter().all(|player| has_player(abilities, player))
}

fn with_version(bot: &Player) -> String {
    let hash: String = bot
        .bot_hash()
        .unwrap_or_default()
        .chars()
        .take(12)
        .collect();
    format!("{} ({hash})", bot.name())
}
