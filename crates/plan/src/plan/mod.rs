//! A grid as resolved: everything that decides which games a run plays. The store keeps it as JSON.

mod entries;
mod jobs;
mod search;
mod stopping;
mod tuning;

pub use entries::Entry;
pub use jobs::Jobs;
pub use jobs::UNKNOWN_GAME_NANOS;
pub use search::{Search, Worst};
pub use stopping::{Duel, EloModel, StopRule};
pub use tuning::{Objective, ParamRange, Stage, StageKind, Tuning};

use crate::input::Layout;
use crate::players::BrokenBot;
use cake_game::{CakeKind, Engine, Shape, Values};
use cake_proto::Player;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub seed: u64,
    /// Games in a cell of generated cakes; under a stopping rule, the cap.
    pub games: u64,
    /// No two have one name, except in a tuning.
    pub players: Vec<Player>,
    /// Indexes into `players`, first seat then second. A duel has `[a, b]` and `[b, a]`.
    pub pairs: Vec<[usize; 2]>,
    pub settings: Vec<Setting>,
    pub regret: bool,
    pub stop: StopRule,
    #[serde(with = "by_name")]
    pub engine: Engine,
    pub batch_games: Option<u64>,
    /// `None` is the default sample.
    pub cost_games: Option<u64>,
    /// Bots that were asked for, and left out because they cannot start.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<BrokenBot>,
    /// The layout that the user gave for their file of cakes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cakes_layout: Option<Layout>,
    /// Its cakes or bots came from a pipe or from an earlier run, so no file need hold them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_store: bool,
    /// The players that are entries, sorted by id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<Entry>,
    /// What people call the players that were handed in, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub display_names: BTreeMap<String, String>,
    /// Of each process bot of a bots file, by name: a second hash, which covers more of its files.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fingerprints: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
}

/// A kind of cake, on which every pair plays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    #[serde(with = "by_name")]
    pub shape: Shape,
    pub cakes: CakeSource,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CakeSource {
    Generated {
        slices: usize,
        #[serde(with = "by_name")]
        values: Values,
    },
    /// Game `k` is played on cake `k`.
    Listed(Arc<CakeList>),
}

/// A user's own cakes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CakeList {
    /// The file as the user named it; `stdin`; or empty for cakes that were given as numbers.
    pub file: String,
    pub cakes: Vec<Vec<i64>>,
    /// One for each cake, or none at all.
    pub names: Vec<String>,
}

impl CakeList {
    /// What the user calls this game's cake.
    pub fn name(&self, game: u64) -> Option<&str> {
        let name = self.names.get(game as usize)?;
        (!name.is_empty()).then_some(name)
    }
}

impl From<Vec<Vec<i64>>> for CakeList {
    fn from(cakes: Vec<Vec<i64>>) -> Self {
        CakeList {
            cakes,
            ..CakeList::default()
        }
    }
}

/// An ordered pair of players on a setting.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    pub index: usize,
    pub setting: &'a Setting,
    pub players: [&'a Player; 2],
    /// Under a stopping rule, the most that it may take.
    pub games: u64,
}

impl Plan {
    /// Who plays, in a few words.
    pub fn subject(&self) -> String {
        let names = Vec::from_iter(self.players.iter().map(Player::name));
        match &self.search {
            Some(Search::Tuning(tuning)) => format!("tune {}", tuning.strategy),
            Some(Search::Worst(_)) => format!("worst {}", names.first().unwrap_or(&"")),
            None if self.duel().is_some() => format!("duel {}", names.join(" ")),
            None if names.len() > 4 => format!("{} players", names.len()),
            None => names.join(", "),
        }
    }

    pub fn cell_count(&self) -> usize {
        self.settings.len() * self.pairs.len()
    }

    /// Cells are numbered setting by setting, and within one in the order of `pairs`.
    pub fn cell(&self, index: usize) -> Cell<'_> {
        let setting = &self.settings[index / self.pairs.len()];
        let stage = self.tuning().and_then(|tuning| tuning.stage_of(index));
        let games = match &setting.cakes {
            CakeSource::Generated { .. } => stage.map_or(self.games, |(_, stage)| stage.cakes),
            CakeSource::Listed(list) => list.cakes.len() as u64,
        };
        let players = self.pairs[index % self.pairs.len()].map(|player| &self.players[player]);
        Cell {
            index,
            setting,
            players,
            games: games.min(self.stop.most_games()),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.cell_count()).map(|index| self.cell(index))
    }

    /// Those who take a seat, 0 or 1, in the order of `pairs`.
    pub fn names_in_seat(&self, seat: usize) -> Vec<&str> {
        let mut is_seen = vec![false; self.players.len()];
        let seated = self.pairs.iter().map(|pair| pair[seat]);
        let seated = seated.filter(|&player| !std::mem::replace(&mut is_seen[player], true));
        seated.map(|player| self.players[player].name()).collect()
    }

    /// A user's cakes, which all settings share.
    pub fn own_cakes(&self) -> Option<&Arc<CakeList>> {
        match &self.settings.first()?.cakes {
            CakeSource::Listed(list) => Some(list),
            CakeSource::Generated { .. } => None,
        }
    }

    pub fn duel(&self) -> Option<&Duel> {
        match &self.stop {
            StopRule::Duel(duel) => Some(duel),
            _ => None,
        }
    }
}

impl Setting {
    /// Whether both give the same games. The names of a user's file and cakes do not matter.
    pub fn is_like(&self, other: &Setting) -> bool {
        match (&self.cakes, &other.cakes) {
            (CakeSource::Listed(ours), CakeSource::Listed(theirs)) => {
                self.shape == other.shape && ours.cakes == theirs.cakes
            }
            _ => self == other,
        }
    }

    /// `None` for a user's cakes.
    pub fn slices(&self) -> Option<usize> {
        match &self.cakes {
            CakeSource::Generated { slices, .. } => Some(*slices),
            CakeSource::Listed(_) => None,
        }
    }

    /// `None` for a user's cakes.
    pub fn values(&self) -> Option<&Values> {
        match &self.cakes {
            CakeSource::Generated { values, .. } => Some(values),
            CakeSource::Listed(_) => None,
        }
    }

    pub fn most_slices(&self) -> usize {
        match &self.cakes {
            CakeSource::Generated { slices, .. } => *slices,
            CakeSource::Listed(list) => list.cakes.iter().map(Vec::len).max().unwrap_or(0),
        }
    }

    /// `None` if there is no such game.
    pub fn cake(&self, seed: u64, game: u64) -> Option<Vec<i64>> {
        match &self.cakes {
            CakeSource::Generated { slices, values } => Some(
                CakeKind::new(self.shape, *slices, *values)
                    .ok()?
                    .cake(seed, game),
            ),
            CakeSource::Listed(list) => list.cakes.get(usize::try_from(game).ok()?).cloned(),
        }
    }
}

/// Stores a value as the name that users type.
mod by_name {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use std::{fmt::Display, str::FromStr};

    pub fn serialize<T: Display, S: Serializer>(
        value: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(D::Error::custom)
    }
}
