//! Turns a grid into a plan, checking each limit before anything large is built.

use super::cakes::Cakes;
use super::{Grid, GridError, MOST_CELLS, MOST_GAMES, Result, distinct, values};
use crate::input::{Layout, Limits};
use crate::plan::{CakeSource, Plan, PlanKind, Setting};
use crate::players::{PlayerError, PlayerResolver};
use cake_game::{CakeKind, Goal, HeadStart, Rules, Shape, Spec, Turns, Values};
use cake_proto::Player;
use cake_runner::bots::{self, BotRegistry};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

fn defaults() -> Grid {
    Grid::default()
        .strategies(["greedy", "dfs", "dp", "minimax"])
        .shape([Shape::Ring])
        .goal([Goal::default()])
        .turns([Turns::default()])
        .head_start([HeadStart::default()])
        .slices([32])
        // The paper does not give its distribution.
        .values([Values::Uniform { low: 1, high: 100 }])
        .games(500)
        .seed(1)
}

impl Grid {
    /// Checks every limit, and finds the players. It does not check that this CPU has the engine.
    /// Only `resolver` opens files, those of bots.
    pub fn resolve(&self, resolver: &mut PlayerResolver) -> Result<Plan> {
        let counts = ["games", "precision"];
        if self.cakes.is_some()
            && let Some(key) = counts.into_iter().find(|key| self.sets(key))
        {
            return Err(GridError::conflict(
                key,
                "each pair plays each of your own cakes once; leave out `games` and `precision`",
            ));
        }
        let grid = self.completed()?;
        let (players, pairs) = grid.pairings(resolver)?;
        let kind = PlanKind::Grid {
            precision: grid.precision,
        };
        Ok(Plan {
            skipped: resolver.broken(),
            ..grid.plan(kind, players, pairs, resolver)?
        })
    }

    /// The grid with its defaults. A grid that was built in Rust has its limits checked here.
    pub(super) fn completed(&self) -> Result<Grid> {
        for (key, games) in [
            ("games", self.games),
            ("batch-games", self.batch_games),
            ("cost-games", self.cost_games),
        ] {
            if let Some(games) = games {
                values::parse_games(key, &games.to_string())
                    .map_err(|error| GridError::value(key, error))?;
            }
        }
        if let Some(points) = self.precision {
            values::parse_precision(&points.to_string())
                .map_err(|error| GridError::value("precision", error))?;
        }
        for size in &self.slices {
            values::parse_size(&size.to_string(), "slices")
                .map_err(|error| GridError::value("slices", error))?;
        }
        for head_start in &self.head_start {
            (head_start.to_string().parse::<HeadStart>())
                .map_err(|error| GridError::value("head-start", error))?;
        }
        self.check_read_options()?;
        let mut grid = self.clone().over(defaults())?;
        if let Some(list) = self.own_list().filter(|_| grid.shape.is_empty()) {
            let shapes = (0..list.cakes.len() as u64).map(|game| list.shape(game));
            grid.shape = distinct(shapes, |&shape| shape);
            if grid.shape.len() > 1 {
                return Err(GridError::conflict(
                    "shape",
                    "the file has both rings and rows, and a run plays all its cakes in the same shapes; give ring, row or both, or split the file",
                ));
            }
        }
        Ok(grid)
    }

    /// Refuses an option that would have no effect, because no file is read.
    fn check_read_options(&self) -> Result<()> {
        let mut options = self.read_options();
        match &self.cakes {
            None | Some(Cakes::Stored(_) | Cakes::Drawn(_)) => {}
            // Cakes that are given as numbers have a cake in each row.
            Some(Cakes::Given(list) | Cakes::Piped(list)) if list.file.is_empty() => {
                options.layout.take_if(|layout| *layout == Layout::Rows);
            }
            Some(_) => return Ok(()),
        }
        let message = "this says how a file of cakes is read, and `cakes` names none";
        let given = options.given().next();
        given.map_or(Ok(()), |(key, _)| Err(GridError::conflict(key, message)))
    }

    /// The grid with its defaults, and without what would only cost a search time.
    pub(super) fn for_search(&self) -> Result<Grid> {
        let grid = Grid {
            precision: None,
            ..self.clone()
        };
        Ok(grid.completed()?.regret(false).cost_games(0))
    }

    /// The players, each once, and the pairs of their indexes.
    fn pairings(&self, resolver: &mut PlayerResolver) -> Result<(Vec<Player>, Vec<[usize; 2]>)> {
        let names = [&self.first[..], &self.second].concat();
        resolver.inherit(&self.stored, &names)?;
        // Both seats are asked for together, so that all broken bots are listed at once.
        let groups = resolver.each(&names).map_err(|error| self.at_seat(error))?;
        let (first, second) = groups.split_at(self.first.len());
        let mut players = Vec::new();
        let mut indexes = HashMap::new();
        let [first, second] = [first, second].map(|groups| {
            let seat = groups.iter().flatten().map(|player| {
                *indexes.entry(player.to_string()).or_insert_with(|| {
                    players.push(player.clone());
                    players.len() - 1
                })
            });
            distinct(seat, |&index| index)
        });
        if first.is_empty() || second.is_empty() {
            return Err(GridError::EmptySeat(resolver.broken()));
        }
        check_cells(first.len(), second.len())?;
        let pairs = first
            .iter()
            .flat_map(|&a| second.iter().map(move |&b| [a, b]))
            .collect();
        Ok((players, pairs))
    }

    /// Blames the first seat that has the name at fault.
    fn at_seat(&self, error: PlayerError) -> GridError {
        let is_at_fault = |name: &String| Some(name.trim()) == error.name();
        let seats = [("first", &self.first), ("second", &self.second)];
        let seat = seats.iter().find(|seat| seat.1.iter().any(is_at_fault));
        let key = seat.map(|seat| seat.0);
        GridError::Player { key, error }
    }

    /// Builds the plan of a [completed](Self::completed) grid.
    pub(super) fn plan(
        &self,
        kind: PlanKind,
        players: Vec<Player>,
        pairs: Vec<[usize; 2]>,
        resolver: &PlayerResolver,
    ) -> Result<Plan> {
        let settings = self.settings(pairs.len())?;
        let most_slices = settings.iter().map(Setting::most_slices).max().unwrap_or(0);
        let all_rules = settings.iter().map(|setting| setting.rules);
        let registry = resolver.registry();
        for rules in distinct(all_rules, |rules| {
            (rules.turns, rules.is_fair(), rules.is_standard())
        }) {
            (rules.check_size(most_slices))
                .map_err(|error| GridError::value("head-start", error))?;
            if self.regret == Some(true) {
                (rules.check_solvable(most_slices))
                    .map_err(|error| GridError::value("regret", error))?;
            }
            for player in &players {
                check_player(player, &registry, rules, most_slices)?;
            }
        }
        let games = match settings.first().map(|setting| &setting.cakes) {
            Some(CakeSource::Listed(list)) => list.cakes.len() as u64,
            _ => self.games.unwrap_or(MOST_GAMES),
        };
        let is_inherited = |player: &Player| self.stored.iter().any(|bot| bot.player == *player);
        let mut plan = Plan {
            read_options: self.read_options(),
            needs_store: matches!(self.cakes, Some(Cakes::Piped(_)))
                || self.has_earlier_cakes()
                || players.iter().any(is_inherited),
            seed: self.seed.unwrap_or_default(),
            games,
            players,
            pairs,
            settings,
            regret: self.regret.unwrap_or(false),
            kind,
            engine: self.engine.unwrap_or_default(),
            batch_games: self.batch_games,
            cost_games: self.cost_games,
            skipped: Vec::new(),
            content: BTreeMap::new(),
            origins: BTreeMap::new(),
        };
        resolver.describe_bots(&mut plan);
        Ok(plan)
    }

    /// Every combination of the shapes, goals, orders of turns and head starts, in that order.
    fn rules(&self, pairs: usize) -> Result<Vec<Rules>> {
        let shapes = distinct(&self.shape, |&&shape| shape);
        let goals = distinct(&self.goal, |&&goal| goal);
        let orders = distinct(&self.turns, |&&turns| turns);
        let head_starts = distinct(&self.head_start, |&&head_start| head_start);
        let others = (shapes.len() * goals.len() * orders.len()).saturating_mul(head_starts.len());
        check_cells(pairs, others)?;
        let mut all = Vec::new();
        for &shape in shapes {
            for &&goal in &goals {
                for &&turns in &orders {
                    all.extend(head_starts.iter().map(|&&head_start| Rules {
                        shape,
                        goal,
                        turns,
                        head_start,
                    }));
                }
            }
        }
        Ok(all)
    }

    /// The settings go by their rules, and then by distribution, so that a sweep of sizes stays
    /// together.
    pub(super) fn settings(&self, pairs: usize) -> Result<Vec<Setting>> {
        let all_rules = self.rules(pairs)?;
        if let Some(Cakes::File(path)) = &self.cakes {
            return Err(GridError::UnreadCakes(path.clone()));
        }
        let sources = match self.cakes.as_ref().and_then(Cakes::list) {
            Some(list) => {
                Limits::RUN.check(list).map_err(GridError::Cakes)?;
                let mut list = list.clone();
                if !list.shapes.is_empty() {
                    Arc::make_mut(&mut list).shapes = Vec::new();
                }
                vec![CakeSource::Listed(list)]
            }
            None => self.generated(pairs * all_rules.len())?,
        };
        let under = |rules| (sources.iter().cloned()).map(move |cakes| Setting { rules, cakes });
        Ok(all_rules.into_iter().flat_map(under).collect())
    }

    fn generated(&self, cells_each: usize) -> Result<Vec<CakeSource>> {
        let sizes = distinct(self.slices.iter().copied(), |&slices| slices);
        let distributions = distinct(self.values.iter().copied(), ToString::to_string);
        check_cells(cells_each, distributions.len().saturating_mul(sizes.len()))?;
        let mut sources = Vec::new();
        for values in distributions {
            for &slices in &sizes {
                CakeKind::new(Shape::Ring, slices, values)
                    .map_err(|error| GridError::value("values", error))?;
                sources.push(CakeSource::Generated { slices, values });
            }
        }
        Ok(sources)
    }
}

/// Refuses a player who cannot play by these rules, or is too costly for cakes of this size.
pub fn check_player(
    player: &Player,
    registry: &BotRegistry,
    rules: Rules,
    slices: usize,
) -> Result<()> {
    if player.is_bot() {
        return bots::check_rules(player, registry, rules).map_err(|cause| GridError::UnfitBot {
            name: player.to_string(),
            cause,
        });
    }
    let spec = player.name.parse::<Spec>();
    let checked = spec.and_then(|spec| spec.checked(rules, slices));
    checked.map(drop).map_err(GridError::UnfitStrategy)
}

pub(super) fn check_cells(these: usize, times: usize) -> Result<()> {
    match these.saturating_mul(times) {
        ..=MOST_CELLS => Ok(()),
        cells => Err(GridError::TooManyCells(cells)),
    }
}
