//! Turns settings into a plan, checking each limit before anything large is built.

use super::layer::{Given, Layer, Origin};
use super::{MOST_CELLS, MOST_GAMES, file};
use crate::grid::{GridError, Result};
use crate::input::cakes::{self, Limits};
use crate::plan::{CakeSource, Duel, Plan, Setting, StopRule};
use crate::players::PlayerResolver;
use cake_game::wording::grouped;
use cake_game::{CakeKind, Spec};
use cake_proto::Player;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

const DUEL_CAKES: u64 = 100_000;

pub fn grid(chosen: Layer, resolver: &mut PlayerResolver) -> Result<Plan> {
    if chosen.cakes.is_some() {
        let unused = chosen
            .games
            .as_ref()
            .map(|games| &games.origin)
            .or(chosen.precision.as_ref().map(|points| &points.origin));
        if let Some(origin) = unused {
            return Err(origin.blame(
                "each pair plays each of your own cakes once; leave out `games` and `precision`",
            ));
        }
    }
    let layer = chosen.over(file::paper()?);
    let (players, pairs) = pairings(&layer, resolver)?;
    let settings = settings(&layer, pairs.len(), None)?;
    let stop = layer
        .precision
        .as_ref()
        .map_or(StopRule::AllGames, |points| {
            StopRule::Precision(points.value)
        });
    let games = layer.games.as_ref().map_or(MOST_GAMES, |games| games.value);
    Ok(Plan {
        skipped: resolver.broken(),
        ..checked_plan(&layer, games, players, pairs, settings, stop)?
    })
}

pub fn duel(
    chosen: Layer,
    [a, b]: [&str; 2],
    duel: Duel,
    resolver: &mut PlayerResolver,
) -> Result<Plan> {
    let seats = chosen
        .first
        .iter()
        .chain(&chosen.second)
        .map(|name| &name.origin);
    let mut unused = seats.chain(chosen.precision.as_ref().map(|points| &points.origin));
    if let Some(flag) = unused.find(|origin| matches!(origin, Origin::Flag(_))) {
        return Err(flag.blame("a duel plays its own two strategies until its test decides; leave this out, or use `submit`"));
    }
    let cap = chosen
        .games
        .as_ref()
        .map_or(DUEL_CAKES, |games| games.value);
    let layer = chosen.over(file::paper()?);
    let mut players = vec![resolver.player(a)?, resolver.player(b)?];
    players.dedup();
    let last = players.len() - 1;
    let settings = settings(&layer, 2, Some(cap))?;
    if settings.len() > 1 {
        return Err(GridError::new(
            "a duel is played on one kind of cake; give one size, one distribution and one shape",
        ));
    }
    checked_plan(
        &layer,
        cap,
        players,
        vec![[0, last], [last, 0]],
        settings,
        StopRule::Duel(duel),
    )
}

fn checked_plan(
    layer: &Layer,
    games: u64,
    players: Vec<Player>,
    pairs: Vec<[usize; 2]>,
    settings: Vec<Setting>,
    stop: StopRule,
) -> Result<Plan> {
    let most_slices = settings.iter().map(Setting::most_slices).max().unwrap_or(0);
    players
        .iter()
        .try_for_each(|player| check_size(player, most_slices))?;
    let games = match settings.first().map(|setting| &setting.cakes) {
        Some(CakeSource::Listed(list)) => list.cakes.len() as u64,
        _ => games,
    };
    Ok(Plan {
        seed: layer.seed.unwrap_or_default(),
        games,
        players,
        pairs,
        settings,
        regret: layer.regret.unwrap_or(false),
        stop,
        engine: layer.engine.unwrap_or_default(),
        batch_games: layer.batch_games,
        cost_games: layer.cost_games,
        skipped: Vec::new(),
    })
}

/// Refuses a built-in strategy that is too costly for cakes of this size.
pub fn check_size(player: &Player, slices: usize) -> Result<()> {
    match player {
        Player::Builtin(name) => name
            .parse::<Spec>()
            .and_then(|spec| spec.check_size(slices))
            .map_err(GridError::new),
        _ => Ok(()),
    }
}

fn check_cells(pairs: usize, settings: usize) -> Result<()> {
    let cells = pairs.saturating_mul(settings);
    if cells <= MOST_CELLS {
        return Ok(());
    }
    let [cells, limit] = [cells, MOST_CELLS].map(|count| grouped(count as u64));
    Err(GridError::new(format!(
        "{cells} cells are past the limit of {limit} in a grid; sweep fewer strategies, sizes or values"
    )))
}

/// The first of each kind, in order.
fn folded<T, K: Eq + Hash>(items: impl IntoIterator<Item = T>, kind: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = HashSet::new();
    items
        .into_iter()
        .filter(|item| seen.insert(kind(item)))
        .collect()
}

fn pairings(
    layer: &Layer,
    resolver: &mut PlayerResolver,
) -> Result<(Vec<Player>, Vec<[usize; 2]>)> {
    let names =
        |seat: &[Given<String>]| folded(seat.iter().map(|name| name.value.clone()), String::clone);
    let both = [layer.first.as_slice(), &layer.second].concat();
    // Asked for together, so that all broken bots are listed at once.
    let all = resolver
        .players(&names(&both))
        .map_err(|failure| with_line(failure.into(), &both))?;
    let players = folded(all, |player| player.name().to_owned());
    let index: HashMap<&str, usize> = players.iter().map(Player::name).zip(0..).collect();
    let mut seated = |seat: &[Given<String>]| -> Result<Vec<usize>> {
        let chosen = resolver.players(&names(seat))?;
        Ok(folded(
            chosen
                .iter()
                .filter_map(|player| index.get(player.name()).copied()),
            |&index| index,
        ))
    };
    let (first, second) = (seated(&layer.first)?, seated(&layer.second)?);
    if first.is_empty() || second.is_empty() {
        return Err(GridError::new("no strategy is left for one of the seats"));
    }
    check_cells(first.len().saturating_mul(second.len()), 1)?;
    let pairs = first
        .iter()
        .flat_map(|&first| second.iter().map(move |&second| [first, second]))
        .collect();
    Ok((players, pairs))
}

/// Adds the line of the grid file to the resolver's complaint about a name.
fn with_line(failure: GridError, names: &[Given<String>]) -> GridError {
    let is_culprit = |name: &&Given<String>| {
        name.value.parse::<Spec>().is_err() && failure.0.contains(&name.value)
    };
    match names.iter().find(is_culprit).map(|name| &name.origin) {
        Some(line @ Origin::Line(..)) => line.blame(failure),
        _ => failure,
    }
}

/// Shape by shape, then distribution by distribution, so that a sweep of sizes stays together.
fn settings(layer: &Layer, pairs: usize, most_cakes: Option<u64>) -> Result<Vec<Setting>> {
    let shapes = folded(layer.shapes.iter().copied(), ToString::to_string);
    if let Some(file) = &layer.cakes {
        check_cells(pairs, shapes.len())?;
        let mut list = cakes::read(&file.value, Limits::RUN)?;
        let most = most_cakes.map_or(usize::MAX, |most| most as usize);
        list.cakes.truncate(most);
        list.names.truncate(most);
        let cakes = CakeSource::Listed(Arc::new(list));
        return Ok(shapes
            .into_iter()
            .map(|shape| Setting {
                shape,
                cakes: cakes.clone(),
            })
            .collect());
    }
    let sizes = folded(layer.slices.iter().copied(), |&slices| slices);
    let distributions = folded(&layer.values, |values| values.value.to_string());
    check_cells(pairs, shapes.len() * distributions.len() * sizes.len())?;
    let mut settings = Vec::new();
    for &shape in &shapes {
        for Given {
            value: values,
            origin,
        } in &distributions
        {
            for &slices in &sizes {
                CakeKind::new(shape, slices, *values).map_err(|error| origin.blame(error))?;
                settings.push(Setting {
                    shape,
                    cakes: CakeSource::Generated {
                        slices,
                        values: *values,
                    },
                });
            }
        }
    }
    Ok(settings)
}
