//! Finds the games of a new plan that an earlier run has played already.

use crate::{RunKey, Store, StoreError};
use cake_plan::plan::{Cell, Plan};
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, listed};
use cake_proto::Player;
use cake_runner::bots::{Likeness, params};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::ops::Range;

/// What a new run takes over from an earlier one. Its `Display` says so in a sentence.
#[derive(Clone, Debug)]
pub struct Reuse {
    source: RunKey,
    /// For a cell of the earlier run: the same cell of the new plan, and its cap.
    targets: HashMap<usize, (usize, u64)>,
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
        source,
        targets: HashMap::new(),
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
            .position(|other| other.name() == player.name());
        let difference =
            namesake.and_then(|place| compare(&old, &old.players[place], plan, player));
        if let Some(difference) = difference {
            reuse
                .bots
                .entry(difference)
                .or_default()
                .push(player.name().to_owned());
        }
        players.push(namesake.filter(|_| difference != Some(Difference::Changed)));
    }
    reuse.targets = common_cells(&old, plan, &players);
    let (mut cells, mut has_too_many) = (HashSet::new(), false);
    for (cell, games) in store.trusted_games(&reuse.source)? {
        if reuse.target(cell, &games).is_some() {
            cells.insert(cell);
            reuse.games += games.end - games.start;
        } else {
            has_too_many |= reuse.targets.contains_key(&cell);
        }
    }
    reuse.cells = cells.len();
    reuse.obstacle = cells.is_empty().then_some(if reuse.targets.is_empty() {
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
        &self.source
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
            self.source.id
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
                self.source.id
            ))
        };
        self.bots
            .iter()
            .filter(|_| self.cells > 0)
            .filter_map(doubt)
            .collect()
    }

    /// The new cell that takes these games of the earlier run's `cell`. A tally cannot be split.
    pub fn target(&self, cell: usize, games: &Range<u64>) -> Option<usize> {
        let &(target, cap) = self.targets.get(&cell)?;
        (games.end <= cap).then_some(target)
    }
}

impl fmt::Display for Reuse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = &self.source.id;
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
    } else if old.search.is_some() || new.search.is_some() {
        Some(Obstacle::Search)
    } else if old.seed != new.seed {
        Some(Obstacle::Seed)
    } else if old.regret != new.regret {
        Some(Obstacle::Regret)
    } else if old.stop != new.stop {
        Some(Obstacle::StopRule)
    } else {
        None
    }
}

fn named(bots: &[String]) -> String {
    let names = listed(bots.iter().map(|name| format!("`{}`", printable(name))));
    format!("{} {names}", if bots.len() == 1 { "bot" } else { "bots" })
}

/// `None` if the two are the same. A hash covers all of an entry or a module, but not of a program.
fn compare(old: &Plan, was: &Player, new: &Plan, is: &Player) -> Option<Difference> {
    if was != is {
        return Some(Difference::Changed);
    } else if !matches!(is, Player::Process { .. }) || new.entry(is).is_some() {
        return None;
    }
    match [old, new].map(|plan| plan.fingerprints.get(params::split(is.name()).0)) {
        [Some(earlier), Some(now)] => match Likeness::of(earlier, now) {
            Likeness::Same => None,
            Likeness::NearbyChange => Some(Difference::NearbyChange),
            Likeness::TooManyFiles => Some(Difference::TooManyFiles),
            _ => Some(Difference::Changed),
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
