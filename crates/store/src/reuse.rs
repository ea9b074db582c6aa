//! Finds the games of a new plan that an earlier run has played already.

use crate::error::StoreError;
use crate::record::RunKey;
use crate::store::{Store, TakeOver};
use cake_plan::plan::{Cell, Plan, PlayedAgain};
use cake_plan::text::units::counted;
use std::collections::{HashMap, HashSet};
use std::fmt;

/// What a new run takes over from an earlier one. Its `Display` says so in a sentence.
#[derive(Clone, Debug)]
pub struct Reuse {
    take_over: TakeOver,
    cells: usize,
    cells_planned: usize,
    games: u64,
    obstacle: Option<Obstacle>,
    /// The bots that both runs have, and whose games are not taken over.
    played_again: PlayedAgain,
}

/// Why nothing is taken over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("its seed is another")]
    Seed,
    #[error("only one of the two measures regret")]
    Regret,
    #[error("its cells stop by another rule")]
    StopRule,
    #[error("a duel plays its cakes from both seats at once")]
    Duel,
    #[error("it is a search, whose games are of its own choosing")]
    Search,
    #[error("no cell has the same cakes, rules and players")]
    NoCommonCell,
    #[error("its cells have more games than are asked for")]
    MoreGames,
    #[error("the cells in common have no games yet, or only some of workers that await an audit")]
    NothingTrusted,
}

/// Game `k` depends only on the seed, the cakes, the players and `k`, so a cell with more games
/// than before is topped up, and ends as in a fresh run. `earlier` is a run's id, or `last`.
///
/// An entry's games are taken over only if `plan` has chosen the same toolchain for it.
pub fn find(store: &Store, earlier: &str, plan: &Plan) -> Result<Reuse, StoreError> {
    let source = store.find(earlier)?;
    let old = store.plan(&source)?;
    let mut reuse = Reuse {
        take_over: TakeOver {
            source,
            targets: HashMap::new(),
        },
        cells: 0,
        cells_planned: plan.cell_count(),
        games: 0,
        obstacle: difference(&old, plan),
        played_again: PlayedAgain::default(),
    };
    if reuse.obstacle.is_some() {
        return Ok(reuse);
    }
    let mut players = Vec::new();
    for player in &plan.players {
        let namesake = old
            .players
            .iter()
            .position(|other| other.name == player.name && other.params == player.params);
        let why_again = namesake.and_then(|place| old.why_not_reused(&old.players[place], player));
        players.push(namesake.filter(|_| why_again.is_none()));
        if let Some(why) = why_again {
            reuse.played_again.add(player, why);
        }
    }
    reuse.take_over.targets = common_cells(&old, plan, &players);
    let mut cells = HashSet::new();
    let mut has_too_many = false;
    for (cell, games) in store.trusted_games(&reuse.take_over.source)? {
        if reuse.take_over.target(cell, &games).is_some() {
            cells.insert(cell);
            reuse.games += games.end - games.start;
        } else {
            has_too_many |= reuse.take_over.targets.contains_key(&cell);
        }
    }
    reuse.cells = cells.len();
    reuse.obstacle = cells
        .is_empty()
        .then_some(if reuse.take_over.targets.is_empty() {
            Obstacle::NoCommonCell
        } else if has_too_many {
            Obstacle::MoreGames
        } else {
            Obstacle::NothingTrusted
        });
    Ok(reuse)
}

impl Reuse {
    /// The earlier run.
    pub fn source(&self) -> &RunKey {
        &self.take_over.source
    }

    /// The cells of which any games are taken over.
    pub fn cells(&self) -> usize {
        self.cells
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        self.obstacle
    }

    /// Sentences that name the bots whose cells are played again, and say why.
    pub fn played_again(&self) -> Vec<String> {
        self.played_again.sentences(&self.take_over.source.id)
    }

    /// What the store needs to copy the games.
    pub fn take_over(&self) -> &TakeOver {
        &self.take_over
    }
}

impl fmt::Display for Reuse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = &self.take_over.source.id;
        match self.obstacle {
            Some(obstacle) => write!(
                formatter,
                "nothing is taken over from run {run}: {obstacle}"
            ),
            None => write!(
                formatter,
                "taking over {} of {} cells from run {run}: {}",
                self.cells,
                self.cells_planned,
                counted(self.games, "game")
            ),
        }
    }
}

fn difference(old: &Plan, new: &Plan) -> Option<Obstacle> {
    if old.duel().or(new.duel()).is_some() {
        Some(Obstacle::Duel)
    } else if old.is_search() || new.is_search() {
        Some(Obstacle::Search)
    } else if old.seed != new.seed {
        Some(Obstacle::Seed)
    } else if old.regret != new.regret {
        Some(Obstacle::Regret)
    } else if old.stop() != new.stop() {
        Some(Obstacle::StopRule)
    } else {
        None
    }
}

/// `players` gives each new player's place in the old plan.
fn common_cells(old: &Plan, new: &Plan, players: &[Option<usize>]) -> HashMap<usize, (usize, u64)> {
    let settings: Vec<Option<usize>> = (new.settings.iter())
        .map(|setting| old.settings.iter().position(|other| other.is_like(setting)))
        .collect();
    let pairs: HashMap<[usize; 2], usize> = old.pairs.iter().copied().zip(0..).collect();
    let twin = |cell: Cell| {
        let [first, second] = new.pairs[cell.index % new.pairs.len()];
        let twin = settings[cell.index / new.pairs.len()]? * old.pairs.len()
            + pairs.get(&[players[first]?, players[second]?])?;
        Some((twin, (cell.index, cell.games)))
    };
    new.cells().filter_map(twin).collect()
}
