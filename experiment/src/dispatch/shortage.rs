//! Says what a run is waiting for.

use super::Dispatch;
use cake_proto::codec::PROTOCOL;
use cake_proto::{Player, Presence};
use cake_runner::identity::VERSION;
use std::collections::BTreeSet;

const MOST_STRANGERS: usize = 16;

impl Dispatch {
    pub(super) fn on_stranger(&mut self, presence: &Presence) {
        let Presence {
            worker,
            version,
            protocol,
            ..
        } = presence;
        if self.strangers.len() < MOST_STRANGERS
            && self.strangers.insert((version.clone(), *protocol))
        {
            tracing::warn!(
                "worker {worker} is version {version} (protocol {protocol}) and cannot work with this coordinator, \
                 version {VERSION} (protocol {PROTOCOL}); upgrade the older one"
            );
        }
    }

    /// Why some of the remaining games cannot be sent anywhere, if that is so.
    pub fn shortage(&self) -> Option<String> {
        let plan = self.jobs.plan();
        if self.unfinished_cells == 0 {
            return None;
        }
        if self.crews.workers() == 0 {
            return Some(
                "no worker is attached; waiting for one (start it with `worker --broker URL`)"
                    .to_owned(),
            );
        }
        let crews: Vec<_> = self
            .crews
            .manned()
            .filter(|crew| crew.has_engine(plan.engine))
            .collect();
        if crews.is_empty() {
            return Some(format!(
                "no worker has the {} engine; waiting for one",
                plan.engine
            ));
        }
        let mut missing = BTreeSet::new();
        for cell in plan
            .cells()
            .take(self.cells.len())
            .filter(|cell| !self.cells[cell.index].is_complete())
        {
            if !crews
                .iter()
                .any(|crew| crew.can_play(cell.players, plan.engine))
            {
                let absent: Vec<_> = cell
                    .players
                    .into_iter()
                    .filter(|player| !crews.iter().any(|crew| crew.has_player(player)))
                    .collect();
                if absent.is_empty() {
                    missing.insert(cell.players.map(version_of).join(" together with "));
                }
                missing.extend(absent.into_iter().map(version_of));
            }
        }
        let missing = Vec::from_iter(missing).join(", ");
        (!missing.is_empty()).then(|| format!("missing bots: no worker has {missing}; waiting for one whose --bots file has the same files"))
    }
}

fn version_of(bot: &Player) -> String {
    let hash: String = bot
        .bot_hash()
        .unwrap_or_default()
        .chars()
        .take(12)
        .collect();
    format!("{} ({hash})", bot.name())
}
