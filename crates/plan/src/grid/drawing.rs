//! Puts a user's cakes in the order in which a run that may stop early takes them.
//!
//! A file may be sorted, so its first rows say little of the rest. It may also repeat a cake, which
//! gives no new evidence unless a player uses chance.

use super::cakes::Cakes;
use super::{Grid, GridError, Result};
use crate::input::{CakeList, Limits};
use crate::plan::uses_chance;
use cake_game::shuffle;
use cake_game::wording::grouped;
use cake_proto::Player;
use std::collections::HashSet;

impl Grid {
    /// Draws at most `most` of the user's cakes, for these players. The cakes of an earlier duel
    /// keep their order, so that it can be played again.
    pub(super) fn draw_cakes(&mut self, players: &[Player], most: u64) -> Result<()> {
        let seed = self.seed.unwrap_or_default();
        let is_drawn = matches!(self.cakes, Some(Cakes::Drawn(_)));
        let Some(list) = self.cakes.as_mut().and_then(Cakes::list_mut) else {
            return Ok(());
        };
        Limits::RUN.check(list).map_err(GridError::Cakes)?;
        let mut places = Vec::from_iter(0..list.cakes.len());
        if !players.iter().any(uses_chance) {
            let mut seen = HashSet::new();
            places.retain(|&place| seen.insert(&list.cakes[place]));
        }
        if !is_drawn {
            shuffle(seed, &mut places);
        }
        places.truncate(most as usize);
        // A game's number is no longer its place in the file, so a cake without a name gets that.
        let name = |place: usize| match list.name(place as u64) {
            Some(name) => name.to_owned(),
            None => format!("cake {}", grouped(place as u64 + 1)),
        };
        let drawn = CakeList {
            file: list.file.clone(),
            cakes: places.iter().map(|&at| list.cakes[at].clone()).collect(),
            names: places.iter().copied().map(name).collect(),
            shapes: Vec::new(),
        };
        *list = drawn.into();
        Ok(())
    }
}
