//! Turns a grid into a plan, checking each limit before anything large is built.

use super::{Cakes, Grid, GridError, MOST_CELLS, MOST_GAMES, Result, distinct, spelling};
use crate::input::Limits;
use crate::plan::{CakeSource, Duel, Plan, Setting, StopRule};
use crate::players::{PlayerError, PlayerResolver};
use cake_game::{CakeKind, Shape, Spec, Values};
use cake_proto::Player;
use std::collections::HashMap;
use std::sync::Arc;

const DUEL_CAKES: u64 = 100_000;
const MAX_BOUND: f64 = 2000.0;

fn defaults() -> Grid {
    Grid::default()
        .strategies(["greedy", "dfs", "dp", "minimax"])
        .shape([Shape::Ring])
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
        let counts = [
            self.games.map(|_| "games"),
            self.precision.map(|_| "precision"),
        ];
        if let (Some(_), Some(key)) = (&self.cakes, counts.into_iter().flatten().next()) {
            return Err(GridError::conflict(
                key,
                "each pair plays each of your own cakes once; leave out `games` and `precision`",
            ));
        }
        let grid = self.completed()?;
        let (players, pairs) = grid.pairings(resolver)?;
        let stop = (grid.precision).map_or(StopRule::AllGames, StopRule::Precision);
        Ok(Plan {
            skipped: resolver.broken(),
            ..grid.plan(players, pairs, stop, resolver)?
        })
    }

    /// As [`Self::resolve`], for two players who play each cake from both seats until `test`
    /// decides. The grid's strategies and precision are not used.
    pub fn resolve_duel(
        &self,
        names: [&str; 2],
        test: Duel,
        resolver: &mut PlayerResolver,
    ) -> Result<Plan> {
        check_test(test)?;
        let cap = match self.cakes {
            Some(Cakes::Stored(_)) => MOST_GAMES,
            _ => DUEL_CAKES,
        };
        let grid = self.completed()?.games(self.games.unwrap_or(cap));
        resolver.inherit(&grid.stored, &names.map(str::to_owned))?;
        let mut players = Vec::from(resolver.one_each(names)?);
        players.dedup();
        let last = players.len() - 1;
        let pairs = vec![[0, last], [last, 0]];
        let plan = grid.plan(players, pairs, StopRule::Duel(test), resolver)?;
        if plan.settings.len() > 1 {
            return Err(GridError::DuelOnSeveralKinds);
        }
        Ok(plan)
    }

    /// With its defaults. A grid that was built in Rust has its limits checked here.
    pub(super) fn completed(&self) -> Result<Grid> {
        let at = |key| move |message| GridError::Value { key, message };
        for (key, games) in [
            ("games", self.games),
            ("batch-games", self.batch_games),
            ("cost-games", self.cost_games),
        ] {
            let checked = games.map(|games| spelling::games_of(key, &games.to_string()));
            checked.transpose().map_err(at(key))?;
        }
        if let Some(points) = self.precision {
            spelling::points(&points.to_string()).map_err(at("precision"))?;
        }
        for size in &self.slices {
            spelling::size(&size.to_string(), "slices").map_err(at("slices"))?;
        }
        if self.layout.is_some() && matches!(self.cakes, None | Some(Cakes::Stored(_))) {
            return Err(GridError::conflict(
                "layout",
                "`layout` says how a file of cakes is read, and `cakes` names none",
            ));
        }
        self.clone().over(defaults())
    }

    fn pairings(&self, resolver: &mut PlayerResolver) -> Result<(Vec<Player>, Vec<[usize; 2]>)> {
        let names = [&self.first[..], &self.second].concat();
        resolver.inherit(&self.stored, &names)?;
        // Asked for together, so that all broken bots are listed at once.
        let found = resolver.each(&names).map_err(|error| self.at_seat(error))?;
        let [first, second] = <[_; 2]>::from(found.split_at(self.first.len()))
            .map(|seat| distinct(seat.concat(), |player| player.name().to_owned()));
        if first.is_empty() || second.is_empty() {
            return Err(GridError::EmptySeat(resolver.broken()));
        }
        check_cells(first.len(), second.len())?;
        let players = distinct(first.iter().chain(&second), |player| player.name());
        let index: HashMap<&str, usize> = players.iter().map(|one| one.name()).zip(0..).collect();
        let pairs = first
            .iter()
            .flat_map(|a| second.iter().map(|b| [index[a.name()], index[b.name()]]))
            .collect();
        Ok((players.into_iter().cloned().collect(), pairs))
    }

    fn at_seat(&self, error: PlayerError) -> GridError {
        let is_at_fault = |name: &String| Some(name.trim()) == error.name();
        let seats = [("first", &self.first), ("second", &self.second)];
        let seat = seats.iter().find(|seat| seat.1.iter().any(is_at_fault));
        let key = seat.map(|seat| seat.0);
        GridError::Player { key, error }
    }

    pub(super) fn plan(
        &self,
        players: Vec<Player>,
        pairs: Vec<[usize; 2]>,
        stop: StopRule,
        resolver: &PlayerResolver,
    ) -> Result<Plan> {
        let settings = self.settings(pairs.len())?;
        let most_slices = settings.iter().map(Setting::most_slices).max().unwrap_or(0);
        for player in &players {
            check_size(player, most_slices)?;
        }
        let games = match settings.first().map(|setting| &setting.cakes) {
            Some(CakeSource::Listed(list)) => list.cakes.len() as u64,
            _ => self.games.unwrap_or(MOST_GAMES),
        };
        let is_inherited = |player: &Player| self.stored.iter().any(|bot| bot.player == *player);
        let mut plan = Plan {
            cakes_layout: self.layout,
            needs_store: matches!(self.cakes, Some(Cakes::Stored(_)))
                || players.iter().any(is_inherited),
            seed: self.seed.unwrap_or_default(),
            games,
            players,
            pairs,
            settings,
            regret: self.regret.unwrap_or(false),
            stop,
            engine: self.engine.unwrap_or_default(),
            batch_games: self.batch_games,
            cost_games: self.cost_games,
            skipped: Vec::new(),
            entries: Vec::new(),
            display_names: Default::default(),
            fingerprints: Default::default(),
            search: None,
        };
        resolver.describe_bots(&mut plan);
        Ok(plan)
    }

    /// Shape by shape, then distribution by distribution, so that a sweep of sizes stays together.
    fn settings(&self, pairs: usize) -> Result<Vec<Setting>> {
        let shapes = distinct(self.shape.iter().copied(), |&shape| shape);
        let sources = match &self.cakes {
            Some(Cakes::File(path)) => return Err(GridError::UnreadCakes(path.clone())),
            Some(Cakes::Given(list) | Cakes::Stored(list)) => {
                check_cells(pairs, shapes.len())?;
                Limits::RUN.check(list).map_err(GridError::Cakes)?;
                let mut list = list.clone();
                if let Some(most) = self.games.filter(|&most| most < list.cakes.len() as u64) {
                    let list = Arc::make_mut(&mut list);
                    list.cakes.truncate(most as usize);
                    list.names.truncate(most as usize);
                }
                vec![CakeSource::Listed(list)]
            }
            None => self.generated(pairs * shapes.len())?,
        };
        let of_shape = |shape| (sources.iter().cloned()).map(move |cakes| Setting { shape, cakes });
        Ok(shapes.into_iter().flat_map(of_shape).collect())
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

/// Refuses a built-in strategy that is too costly for cakes of this size.
pub fn check_size(player: &Player, slices: usize) -> Result<()> {
    match player {
        Player::Builtin(name) => name
            .parse::<Spec>()
            .and_then(|spec| spec.check_size(slices))
            .map_err(GridError::TooCostly),
        _ => Ok(()),
    }
}

fn check_test(test: Duel) -> Result<()> {
    let wrong = |key, message| Err(GridError::Value { key, message });
    for (key, bound) in [("elo0", test.elo0), ("elo1", test.elo1)] {
        if !(-MAX_BOUND..=MAX_BOUND).contains(&bound) {
            let range = format!("between -{MAX_BOUND} and {MAX_BOUND}");
            return wrong(key, format!("{key} must be {range}, not {bound}"));
        }
    }
    if test.elo0 >= test.elo1 {
        let Duel { elo0, elo1, .. } = test;
        return wrong(
            "elo0",
            format!("elo0 ({elo0}) must be less than elo1 ({elo1})"),
        );
    }
    for (key, rate) in [("alpha", test.alpha), ("beta", test.beta)] {
        if !(rate > 0.0 && rate < 0.5) {
            let range = "above 0 and below 0.5, such as 0.05";
            return wrong(key, format!("{key} is an error rate {range}, not {rate}"));
        }
    }
    Ok(())
}

pub(super) fn check_cells(these: usize, times: usize) -> Result<()> {
    match these.saturating_mul(times) {
        ..=MOST_CELLS => Ok(()),
        cells => Err(GridError::TooManyCells(cells)),
    }
}
