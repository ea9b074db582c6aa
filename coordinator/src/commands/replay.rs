//! `replay`: one game of a stored run, move by move.

use super::{Context, RunArg};
use crate::args::output::OutputArgs;
use crate::failure::{Failure, Result};
use cake_experiment::games::with_game;
use cake_experiment::input::count;
use cake_experiment::plan::{Cell, Plan, Setting};
use cake_experiment::report::Format;
use cake_experiment::report::units::listed;
use cake_experiment::store::{RunKey, Store};
use cake_game::wording::{grouped, quoted};
use cake_game::{Shape, Spec, Values};
use cake_proto::Player;
use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator replay last --first greedy --second minimax --game 7
  coordinator replay last --first dp --second dfs --game 0 --slices 31")]
pub struct Args {
    #[command(flatten)]
    pub run: RunArg,

    #[command(flatten)]
    pub cell: CellArgs,

    /// The game's number, from 0
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = |text: &str| count(text, "a game", 0..=u64::MAX))]
    pub game: u64,

    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(clap::Args)]
pub struct CellArgs {
    /// The strategy that moved first
    #[arg(long, value_name = "A")]
    pub first: String,

    /// The strategy that moved second
    #[arg(long, value_name = "B")]
    pub second: String,

    /// The size of the cake, if the run has several
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub slices: Option<usize>,

    /// The distribution of values, if the run has several
    #[arg(long, value_name = "DIST")]
    pub values: Option<Values>,

    /// ring or row, if the run has both
    #[arg(long, value_name = "SHAPE")]
    pub shape: Option<Shape>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let destination = args.output.destination()?;
    let (store, run) = args.run.find(context)?;
    let plan = store.plan(&run)?;
    let game = (args.cell.find(&plan)?, args.game);
    destination.write(&render(&store, &run, &plan, game, args.output.format())?)
}

pub fn render(
    store: &Store,
    run: &RunKey,
    plan: &Plan,
    (cell, game): (Cell, u64),
    format: Format,
) -> Result<String> {
    if game >= cell.games && plan.search.is_none() {
        return Err(Failure::bad_input(format!(
            "there is no game {game}; this run's are 0 to {}",
            grouped(cell.games - 1)
        )));
    }
    let mut text = Vec::new();
    let shown = with_game(store, run, plan, (cell.index, game), |game| {
        game.show(format, true, &mut text).map_err(Failure::failed)
    })?;
    shown.ok_or_else(|| {
        Failure::bad_input(format!(
            "run {} has not recorded game {game} of this pair: it stopped earlier, or is not finished",
            run.id
        ))
    })?;
    String::from_utf8(text).map_err(Failure::failed)
}

impl CellArgs {
    pub fn find<'a>(&self, plan: &'a Plan) -> Result<Cell<'a>> {
        // Whoever is named, a tuning will say that it keeps no games.
        if plan.tuning().is_some() {
            return Ok(plan.cell(0));
        }
        let (first, second) = (
            seated(plan, 0, &self.first)?,
            seated(plan, 1, &self.second)?,
        );
        let pair = plan.pairs.iter().position(|pair| *pair == [first, second]);
        let pair = pair.ok_or_else(|| {
            Failure::bad_input(format!(
                "{} did not play {} in this run",
                quoted(&self.first),
                quoted(&self.second)
            ))
        })?;
        let mut settings: Vec<(usize, &Setting)> = plan.settings.iter().enumerate().collect();
        narrow(&mut settings, "shape", self.shape, |setting| {
            Some(setting.shape)
        })?;
        narrow(&mut settings, "slices", self.slices, Setting::slices)?;
        narrow(&mut settings, "values", self.values, |setting| {
            setting.values().copied()
        })?;
        let (setting, _) = settings
            .first()
            .ok_or_else(|| Failure::bad_input("this run has no cakes"))?;
        Ok(plan.cell(setting * plan.pairs.len() + pair))
    }
}

/// The index of the player in this seat whom `name` means, however the user spelt it for `submit`.
fn seated(plan: &Plan, seat: usize, name: &str) -> Result<usize> {
    let canonical = name.parse::<Spec>().map(|spec| spec.to_string()).ok();
    let module = name
        .strip_suffix(".wasm")
        .and_then(|path| Path::new(path).file_name()?.to_str());
    let candidates = || plan.pairs.iter().map(|pair| pair[seat]);
    let called = |name: &str| candidates().find(|&index| plan.players[index].name() == name);
    let at_path = (plan.entries.iter()).find(|entry| Path::new(&entry.path).ends_with(name));
    let displayed = plan.display_names.iter().find(|(_, shown)| *shown == name);
    let id = (displayed.map(|(id, _)| id)).or(at_path.map(|entry| &entry.id));
    [
        Some(name),
        canonical.as_deref(),
        id.map(String::as_str),
        module,
    ]
    .into_iter()
    .flatten()
    .find_map(called)
    .ok_or_else(|| {
        let names = choices(candidates().map(|index| Player::name(&plan.players[index])));
        let seat = ["first", "second"][seat];
        Failure::bad_input(format!(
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
            "this run has several kinds of cake; add --{flag} with one of {}",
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
    Err(Failure::bad_input(problem))
}

fn choices(all: impl IntoIterator<Item = impl Display>) -> String {
    let mut seen = HashSet::new();
    listed(
        all.into_iter()
            .map(|one| one.to_string())
            .filter(|name| seen.insert(name.clone())),
    )
}
