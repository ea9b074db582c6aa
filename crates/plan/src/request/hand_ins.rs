//! What a front end does to a request whose bots lie on the user's own machine.

use super::{Result, RunKind, RunRequest};
use crate::grid::GridKey;
use crate::players::{ALL_BOTS, GivenBot, PlayerError, PlayerResolver};

impl RunRequest {
    /// If the resolver has a folder of hand-ins, they take the seats of a grid that nobody else is
    /// named for.
    pub fn seat_hand_ins(&mut self, resolver: &PlayerResolver) {
        if resolver.folder().is_some() {
            self.seat_all_bots();
        }
    }

    /// If the resolver has a bots file, its bots take both seats of a grid that names no player.
    pub fn seat_declared_bots(&mut self, resolver: &PlayerResolver) {
        if resolver.file().is_some() && !self.names_players() {
            self.seat_all_bots();
        }
    }

    fn seat_all_bots(&mut self) {
        if self.kind == RunKind::Grid && self.like.is_none() {
            self.grid.fill_free_seats(&[ALL_BOTS.to_owned()]);
        }
    }

    /// Reads the hand-ins that the request names, so that they can be sent to a service, and builds
    /// none. Each player is renamed as the service will know it.
    pub fn read_hand_ins(
        &mut self,
        resolver: &mut PlayerResolver,
    ) -> Result<Vec<GivenBot>, PlayerError> {
        match &mut self.kind {
            RunKind::Grid => {
                let [mut first, mut second] = self.grid.seats().map(<[String]>::to_vec);
                let bots = rename(Vec::new(), vec![&mut first, &mut second], resolver)?;
                self.grid.unset(GridKey::Strategies);
                self.grid = std::mem::take(&mut self.grid).first(first).second(second);
                Ok(bots)
            }
            RunKind::Duel(duel) => {
                let names = duel.a.iter_mut().chain(&mut duel.b);
                rename(names.collect(), Vec::new(), resolver)
            }
            RunKind::Worst(worst) => {
                let names = vec![&mut worst.strategy, &mut worst.against];
                rename(names, Vec::new(), resolver)
            }
            RunKind::Tuning(tuning) => {
                let names = vec![&mut tuning.strategy];
                rename(names, vec![&mut tuning.against], resolver)
            }
        }
    }
}

/// Each of `singles` must stand for one player, while a name in one of the `lists` may stand for
/// many. All are read together, as a hand-in's id depends on which others are named.
fn rename(
    singles: Vec<&mut String>,
    lists: Vec<&mut Vec<String>>,
    resolver: &mut PlayerResolver,
) -> Result<Vec<GivenBot>, PlayerError> {
    let mut typed: Vec<String> = singles.iter().map(|name| name.to_string()).collect();
    for list in &lists {
        typed.extend_from_slice(list);
    }
    let (groups, bots) = resolver.read_hand_ins(&typed)?;
    let mut groups = groups.into_iter();
    for (name, group) in singles.into_iter().zip(&mut groups) {
        [*name] = group
            .try_into()
            .map_err(|all: Vec<String>| PlayerError::SeveralBots(all.len()))?;
    }
    for list in lists {
        *list = groups.by_ref().take(list.len()).flatten().collect();
    }
    Ok(bots)
}
