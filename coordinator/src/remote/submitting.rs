//! The commands that begin a run: the user's files are read here and uploaded, and the service does the rest.

use super::client::{Client, Error, Request};
use super::following::{self, Started};
use crate::advice::players::warn_of_unused;
use crate::api::{MOST_UPLOAD_BYTES, Problem, Submission, SubmittedBot, SubmittedCakes};
use crate::args::cakes;
use crate::args::grid::{GridArgs, NOT_OF_A_DUEL};
use crate::commands::duel::DuelArgs;
use crate::commands::search::Search;
use crate::commands::{Context, submit};
use crate::failure::{Failure, Result};
use crate::output::Destination;
use crate::service::BUNDLE_ENDING;
use cake_experiment::grid::{Grid, GridFile};
use cake_experiment::input::{Layout, Limits};
use cake_experiment::players::{GivenBot, PlayerError, PlayerResolver};
use cake_experiment::report::Format;
use cake_experiment::store::Upload;
use serde_json::json;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// With the flags that only its command has.
pub enum Kind {
    Grid,
    Duel(DuelArgs),
    Search(Search),
}

pub fn submit(client: &Client, args: &submit::Args, kind: Kind, context: &Context) -> Result<()> {
    let start = &args.start;
    following::check_flags(&start.executor, args.bots.trust_bots)?;
    if let Some(function) = crate::embedded::functions().first() {
        return Err(cake_experiment::Error::FunctionElsewhere(function.name()).into());
    }
    let output = start.report.checked(context)?;
    let (submission, file) = upload_and_describe(client, args, kind)?;
    let locate = |error| match error {
        Error::Refused(problem) => located(*problem, &args.grid, &file),
        error => error.into(),
    };
    if start.dry_run {
        let format = if output.format == Format::Html {
            Format::Table
        } else {
            output.format
        };
        let request = Request::post(&["estimates"])
            .json(&submission)
            .format(format);
        return output
            .destination
            .write(&client.text(&request).map_err(locate)?);
    }
    let (signals, answer) =
        following::start(client, Request::post(&["runs"]).json(&submission).once())?;
    let answer = answer.map_err(locate)?;
    let started: Started = client.parse(&answer)?;
    started.tell();
    if !start.detach {
        return started.follow(client, signals, &output, context);
    }
    let link = format!("{}{}", client.url, started.accepted.page);
    Destination::stdout().write(&match output.format {
        Format::Json => {
            let mut status: serde_json::Map<_, _> = client.parse(&answer)?;
            status.insert("link".into(), link.into());
            format!("{}\n", json!(status))
        }
        _ => format!("{}\n{link}\n", started.summary.run),
    })
}

/// As the same error of a run here: at its line, if the grid file is at fault.
fn located(problem: Problem, args: &GridArgs, file: &GridFile) -> Failure {
    let place = problem.key.as_deref().and_then(|key| {
        Some((
            args.file_behind(key)?,
            file.line(key, problem.player.as_deref())?,
        ))
    });
    match place {
        Some((path, line)) => {
            let (path, message) = (cakes::name_of(path), problem.advised_detail());
            Failure::bad_input(format!("{path}, line {line}: {message}"))
        }
        None => problem.into(),
    }
}

fn upload_and_describe(
    client: &Client,
    args: &submit::Args,
    mut kind: Kind,
) -> Result<(Submission, GridFile)> {
    let mut resolver = args.bots.resolver()?;
    if resolver.file().is_some() && resolver.folder().is_none() {
        return Err(Failure::at_flag(
            "bots",
            "a service runs no command that is sent to it; name bots by their paths, give a folder of them, or start the service with this file",
        ));
    }
    let (mut grid, file) = args.grid.compose(None)?;
    let mut unused = Vec::new();
    let bots = match &mut kind {
        Kind::Duel(duel) => {
            args.grid.check_for_duel()?;
            unused.extend(NOT_OF_A_DUEL);
            let names = duel.a.iter_mut().chain(&mut duel.b);
            read_named(names.collect(), &mut Vec::new(), &mut resolver)?
        }
        Kind::Search(search) => {
            search.check_flags(args)?;
            unused.extend(search.unused_keys().filter(|&key| key != "cakes"));
            match search {
                Search::Worst(it) => {
                    let names = [&mut it.a].into_iter().chain(&mut it.against);
                    read_named(names.collect(), &mut Vec::new(), &mut resolver)?
                }
                Search::Tune(it) => {
                    it.against = it.options().against;
                    read_named(vec![&mut it.a], &mut it.against, &mut resolver)?
                }
            }
        }
        Kind::Grid => {
            if args.like.is_none() {
                grid = grid.over(args.grid.class(&resolver))?;
            }
            read_players(&mut grid, &mut resolver)?
        }
    };
    let listed = resolver.bot_names();
    if args.like.is_none() && !bots.iter().any(|bot| listed.contains(&bot.name)) {
        resolver.folder().into_iter().for_each(warn_of_unused);
    }
    let cakes = grid
        .unread_cakes()
        .map(|(path, layout)| upload_cakes(client, path, layout));
    let cakes_upload = cakes.transpose()?;
    if cakes_upload.is_some() {
        // Its name need not be text, which JSON would want.
        grid = grid.cakes_file("upload");
    }
    let mut keys = json!(grid).as_object().cloned().unwrap_or_default();
    keys.retain(|key, _| !(unused.contains(&&**key) || (key == "cakes" && cakes_upload.is_some())));
    let (duel, worst, tune) = match kind {
        Kind::Grid => (None, None, None),
        Kind::Duel(duel) => (Some(duel), None, None),
        Kind::Search(Search::Worst(worst)) => (None, Some(worst), None),
        Kind::Search(Search::Tune(tune)) => (None, None, Some(tune)),
    };
    let submission = Submission {
        grid: keys,
        label: args.start.label.clone(),
        like: args.like.clone(),
        reuse: args.start.reuse.clone(),
        duel,
        worst,
        tune,
        bots: (bots.into_iter().map(|bot| upload_bot(client, bot))).collect::<Result<_>>()?,
        skip_broken: args.bots.skip_broken,
        cakes_upload,
    };
    Ok((submission, file))
}

/// Also renames them as the service will know them.
fn read_players(grid: &mut Grid, resolver: &mut PlayerResolver) -> Result<Vec<GivenBot>> {
    let seats = grid.seats();
    let (names, bots) = resolver.read_hand_ins(&seats.concat())?;
    let (first, second) = names.split_at(seats[0].len());
    *grid = std::mem::take(grid)
        .first(first.concat())
        .second(second.concat());
    Ok(bots)
}

/// As [`read_players`], for names that must each be one player, and a list of others.
fn read_named(
    single: Vec<&mut String>,
    list: &mut Vec<String>,
    resolver: &mut PlayerResolver,
) -> Result<Vec<GivenBot>> {
    let typed = single
        .iter()
        .map(|name| name.to_string())
        .chain(list.drain(..));
    let (mut names, bots) = resolver.read_hand_ins(&Vec::from_iter(typed))?;
    *list = names.split_off(single.len()).concat();
    for (name, group) in single.into_iter().zip(names) {
        [*name] = <[_; 1]>::try_from(group).map_err(|all| PlayerError::SeveralBots(all.len()))?;
    }
    Ok(bots)
}

fn upload(client: &Client, name: &str, bytes: Arc<[u8]>) -> Result<String> {
    let request = Request::post(&["uploads"]).query("name", Some(name));
    Ok(client.json::<Upload>(&request.body(bytes))?.upload)
}

fn upload_bot(client: &Client, bot: GivenBot) -> Result<SubmittedBot> {
    let title = bot.name.rsplit('/').next().unwrap_or_default();
    let file = format!("{}{BUNDLE_ENDING}", title.trim_end_matches(".wasm"));
    let hand_in = bot.hand_in.as_ref().ok();
    Ok(SubmittedBot {
        upload: (hand_in.map(|hand_in| upload(client, &file, hand_in.bytes().clone())))
            .transpose()?,
        broken: bot.hand_in.err(),
        name: Some(bot.name),
        display_name: bot.display_name,
        path: Some(bot.path),
    })
}

/// They are read here too, for the errors and warnings that they would get.
fn upload_cakes(client: &Client, path: &Path, layout: Option<Layout>) -> Result<SubmittedCakes> {
    let mut bytes = Vec::new();
    let read = cakes::open(path).and_then(|file| {
        file.take(MOST_UPLOAD_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    });
    if bytes.len() > MOST_UPLOAD_BYTES {
        return Err(Failure::bad_input(format!(
            "{}: it is larger than the limit of {} MiB for an upload",
            cakes::name_of(path),
            MOST_UPLOAD_BYTES >> 20
        )));
    }
    let list = cakes::read_from(path, read.map(|_| &bytes[..]), layout, Limits::RUN)?;
    Ok(SubmittedCakes {
        upload: upload(client, "cakes", bytes.into())?,
        path: Some(list.file),
    })
}
