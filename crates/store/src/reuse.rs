//! Finds the games of a new plan that an earlier run has played already.

use crate::error::StoreError;
use crate::record::RunKey;
use crate::store::{Store, TakeOver};
use cake_plan::plan::{Cell, Plan};
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, listed};
use cake_proto::Player;
use cake_runner::bots::Likeness;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

/// What a new run takes over from an earlier one. Its `Display` says so in a sentence.
#[derive(Clone, Debug)]
pub struct Reuse {
    take_over: TakeOver,
    cells: usize,
    cells_planned: usize,
    games: u64,
    obstacle: Option<Obstacle>,
    /// Of the bots that both runs have, those that are not plainly the same.
    bots: BTreeMap<Difference, Vec<String>>,
}

/// How a bot compares with its namesake in the earlier run. Only a changed one is played again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    Changed,
    NearbyChange,
    TooManyFiles,
    NoFingerprint,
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
    #[error("no cell has the same cakes and players")]
    NoCommonCell,
    #[error("its cells have more games than are asked for")]
    MoreGames,
    #[error("the cells in common have no games yet, or only some of workers that await an audit")]
    NothingTrusted,
}

/// Game `k` depends only on the seed, the cakes, the players and `k`, so a cell with more games
/// than before is topped up, and ends as in a fresh run. `earlier` is a run's id, or `last`.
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
        bots: BTreeMap::new(),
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
        let difference =
            namesake.and_then(|place| compare(&old, &old.players[place], plan, player));
        if let Some(difference) = difference {
            reuse
                .bots
                .entry(difference)
                .or_default()
                .push(player.to_string());
        }
        players.push(namesake.filter(|_| difference != Some(Difference::Changed)));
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

    /// A sentence that names the bots whose cells are played again because they have changed.
    pub fn changes(&self) -> Option<String> {
        let bots = self.bots.get(&Difference::Changed)?;
        let verb = if bots.len() == 1 {
            "it has"
        } else {
            "they have"
        };
        Some(format!(
            "playing {} again, as {verb} changed since run {}",
            named(bots),
            self.take_over.source.id
        ))
    }

    /// Sentences that name the bots whose games are taken over although they may have changed.
    pub fn doubts(&self) -> Vec<String> {
        let doubt = |(difference, bots): (&Difference, &Vec<String>)| {
            let cause = match difference {
                Difference::Changed => return None,
                Difference::NearbyChange => {
                    "files in the bots' folder have changed, which no bot seems to use"
                }
                Difference::TooManyFiles => {
                    "the bots' folder has too many files to look at them all"
                }
                Difference::NoFingerprint => {
                    "that run has no record of the other files around its bots"
                }
            };
            Some(format!(
                "taking the games of {} from run {} without knowing that they would be the same: {cause}; \
                 a bot's `files` should list all that it reads",
                named(bots),
                self.take_over.source.id
            ))
        };
        self.bots
            .iter()
            .filter(|_| self.cells > 0)
            .filter_map(doubt)
            .collect()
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

fn named(bots: &[String]) -> String {
    let names = listed(bots.iter().map(|name| format!("`{}`", printable(name))));
    format!("{} {names}", if bots.len() == 1 { "bot" } else { "bots" })
}

/// Returns `None` if the two are the same. A hash covers all of a bundle or a module, but not all of a command.
fn compare(old: &Plan, was: &Player, new: &Plan, is: &Player) -> Option<Difference> {
    if was != is {
        return Some(Difference::Changed);
    } else if !is.is_command() {
        return None;
    }
    match [old, new].map(|plan| plan.fingerprint_of(is)) {
        [Some(earlier), Some(now)] => match Likeness::of(earlier, now) {
            Likeness::Same => None,
            Likeness::NearbyChange => Some(Difference::NearbyChange),
            Likeness::TooManyFiles => Some(Difference::TooManyFiles),
            Likeness::Changed => Some(Difference::Changed),
        },
        _ => Some(Difference::NoFingerprint),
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
