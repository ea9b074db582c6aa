//! Finding one game of a stored run, and showing it move by move.

mod rerun;

use crate::error::{Result, RunsError};
use cake_game::wording::{grouped, quoted};
use cake_game::{Goal, HeadStart, Shape, Spec, Turns, Values};
use cake_plan::plan::{Cell, Plan, Setting};
use cake_plan::text::units::listed;
use cake_proto::Player;
use cake_report::Format;
use cake_report::games::{PlayedGame, with_game};
use cake_store::{RunKey, Store};
use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

/// Names one game of a run. A part of the cake's kind, or a rule, may be left out if the run has only one.
#[derive(Clone, Debug)]
pub struct GameChoice {
    pub first: String,
    pub second: String,
    /// The game's number in its cell, from 0.
    pub game: u64,
    pub slices: Option<usize>,
    pub values: Option<Values>,
    pub shape: Option<Shape>,
    pub goal: Option<Goal>,
    pub turns: Option<Turns>,
    pub head_start: Option<HeadStart>,
}

pub fn render_game(
    store: &Store,
    run: &RunKey,
    plan: &Plan,
    cell: Cell,
    game: u64,
    format: Format,
) -> Result<String> {
    with_stored_game(store, run, plan, cell, game, |game| render(game, format))
}

fn render(game: &PlayedGame, format: Format) -> Result<String> {
    let solvable = game.game.rules.check_solvable(game.cake.len());
    solvable.map_err(|cause| {
        RunsError::bad_input(format!(
            "the moves cannot be judged: {cause}; `export` gives them as they are"
        ))
    })?;
    let mut text = Vec::new();
    game.show(format, true, &mut text)
        .map_err(RunsError::Write)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn with_stored_game<T>(
    store: &Store,
    run: &RunKey,
    plan: &Plan,
    cell: Cell,
    game: u64,
    visit: impl FnMut(&PlayedGame) -> Result<T>,
) -> Result<T> {
    if game >= cell.games && !plan.is_search() {
        return Err(RunsError::bad_input(format!(
            "there is no game {game}; this run's are 0 to {}",
            grouped(cell.games - 1)
        )));
    }
    with_game(store, run, plan, (cell.index, game), visit)?.ok_or_else(|| {
        RunsError::bad_input(format!(
            "run {} has not recorded game {game} of this pair: it stopped earlier, or is not finished",
            run.id
        ))
    })
}

impl GameChoice {
    pub fn cell<'a>(&self, plan: &'a Plan) -> Result<Cell<'a>> {
        // Whoever is named, a tuning will say that it keeps no games.
        if plan.tuning().is_some() {
            return Ok(plan.cell(0));
        }
        let first = seated(plan, 0, &self.first)?;
        let second = seated(plan, 1, &self.second)?;
        let pair = plan.pairs.iter().position(|pair| *pair == [first, second]);
        let pair = pair.ok_or_else(|| {
            RunsError::bad_input(format!(
                "{} did not play {} in this run",
                quoted(&self.first),
                quoted(&self.second)
            ))
        })?;
        let mut settings: Vec<(usize, &Setting)> = plan.settings.iter().enumerate().collect();
        narrow(&mut settings, "shape", self.shape, |setting| {
            Some(setting.rules.shape)
        })?;
        narrow(&mut settings, "goal", self.goal, |setting| {
            Some(setting.rules.goal)
        })?;
        narrow(&mut settings, "turns", self.turns, |setting| {
            Some(setting.rules.turns)
        })?;
        narrow(&mut settings, "head-start", self.head_start, |setting| {
            Some(setting.rules.head_start)
        })?;
        narrow(&mut settings, "slices", self.slices, Setting::slices)?;
        narrow(&mut settings, "values", self.values, |setting| {
            setting.values().copied()
        })?;
        let (setting, _) = settings
            .first()
            .ok_or_else(|| RunsError::bad_input("this run has no cakes"))?;
        Ok(plan.cell(setting * plan.pairs.len() + pair))
    }
}

/// The index of the player in this seat whom `name` means, however the user spelt it for `submit`.
fn seated(plan: &Plan, seat: usize, name: &str) -> Result<usize> {
    let canonical = name.parse::<Spec>().map(|spec| spec.to_string()).ok();
    let module = name
        .strip_suffix(".wasm")
        .and_then(|path| Path::new(path).file_name()?.to_str());
    let find = |is_meant: &dyn Fn(&Player) -> bool| {
        let mut seated = plan.pairs.iter().map(|pair| pair[seat]);
        seated.find(|&index| is_meant(&plan.players[index]))
    };
    let called = |name: &str| find(&|player| player.to_string() == name);
    let is_at_path = |player: &Player| {
        let path = plan.path_of(player);
        player.params.is_empty() && path.is_some_and(|path| Path::new(path).ends_with(name))
    };
    called(name)
        .or_else(|| called(canonical.as_deref()?))
        .or_else(|| find(&|player| plan.display_name(player).as_deref() == Some(name)))
        .or_else(|| find(&is_at_path))
        .or_else(|| called(module?))
        .ok_or_else(|| {
            let names = listed(plan.names_in_seat(seat));
            let seat = ["first", "second"][seat];
            RunsError::bad_input(format!(
                "{} did not move {seat} in this run; --{seat} is one of {names}",
                quoted(name)
            ))
        })
}

/// Keeps the settings that have the wanted value, which may be left out if they all have the same.
fn narrow<T: PartialEq + Display>(
    settings: &mut Vec<(usize, &Setting)>,
    flag: &str,
    wanted: Option<T>,
    value_of: impl Fn(&Setting) -> Option<T>,
) -> Result<()> {
    let values: Vec<T> = settings
        .iter()
        .filter_map(|(_, setting)| value_of(setting))
        .collect();
    let problem = match wanted {
        None if values.iter().all(|value| *value == values[0]) => return Ok(()),
        None => format!(
            "this run has several settings; add --{flag} with one of {}",
            choices(values)
        ),
        Some(_) if values.is_empty() => {
            format!("this run was played on a file of cakes; leave out --{flag}")
        }
        Some(wanted) if !values.contains(&wanted) => format!(
            "this run has no --{flag} {wanted}; it has {}",
            choices(values)
        ),
        wanted => {
            settings.retain(|(_, setting)| value_of(setting) == wanted);
            return Ok(());
        }
    };
    Err(RunsError::bad_input(problem))
}

fn choices(all: impl IntoIterator<Item = impl Display>) -> String {
    let mut seen = HashSet::new();
    listed(
        all.into_iter()
            .map(|one| one.to_string())
            .filter(|name| seen.insert(name.clone())),
    )
}
