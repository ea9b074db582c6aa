//! Turns an order into a submission. The user's files are read here and uploaded.

use crate::api::{
    BUNDLE_ENDING, MOST_UPLOAD_BYTES, Submission, SubmittedBot, SubmittedCakes, UploadedFile,
};
use crate::connection::Connection;
use crate::request::Request;
use cake_experiment::runs::{OpenedOrder, Order, Result, RunsError};
use cake_experiment::{Error, files, notices};
use cake_plan::grid::Grid;
use cake_plan::input::{Limits, ReadOptions};
use cake_plan::players::{GivenBot, NamedFunction};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// The opened order that is returned can tell the line of the grid file that a refusal is about.
pub fn upload_files(connection: &Connection, order: &Order) -> Result<(Submission, OpenedOrder)> {
    refuse_local_bots(order.trust_bots, &order.functions)?;
    let mut resolver = order.resolver(order.bots_path().as_deref())?;
    if resolver.file().is_some() && resolver.folder().is_none() {
        return Err(RunsError::at_key(
            "bots",
            "a service runs no command that is sent to it; name bots by their paths, give a folder of them, or start the service with this file",
        ));
    }
    let mut opened = order.open(&resolver)?;
    let mut request = std::mem::take(&mut opened.request);
    let bots = request.read_hand_ins(&mut resolver)?;
    opened.refuse_inputs(&resolver.input_paths())?;
    let listed = resolver.bot_names();
    if let Some(folder) = resolver.folder()
        && request.like.is_none()
        && !bots.iter().any(|bot| listed.contains(&bot.name))
    {
        notices::of_unused_bots(folder).log();
    }
    let cakes_upload = upload_cakes(connection, &mut request.grid)?;
    let bots = bots.into_iter().map(|bot| upload_bot(connection, bot));
    let submission = Submission {
        request,
        bots: bots.collect::<Result<_>>()?,
        cakes_upload,
        bots_hash: order.expected.bots.clone(),
        cakes_hash: order.expected.cakes.clone(),
    };
    Ok((submission, opened))
}

/// Refuses the ways of playing bots that only this process has.
pub fn refuse_local_bots(trusts_bots: bool, functions: &[NamedFunction]) -> Result<()> {
    if trusts_bots {
        return Err(RunsError::not_for_a_service("trust-bots"));
    }
    match functions.first() {
        Some(function) => Err(Error::FunctionElsewhere(function.name()).into()),
        None => Ok(()),
    }
}

fn upload(connection: &Connection, name: &str, bytes: Arc<[u8]>) -> Result<String> {
    let request = Request::post(&["uploads"]).query("name", Some(name));
    Ok(connection
        .json::<UploadedFile>(&request.body(bytes))?
        .upload)
}

fn upload_bot(connection: &Connection, bot: GivenBot) -> Result<SubmittedBot> {
    let title = bot.name.rsplit('/').next().unwrap_or_default();
    let file = format!("{}{BUNDLE_ENDING}", title.trim_end_matches(".wasm"));
    let mut submitted = SubmittedBot {
        name: Some(bot.name),
        display_name: bot.display_name,
        path: Some(bot.path),
        ..SubmittedBot::default()
    };
    match bot.hand_in {
        Ok(content) => submitted.upload = Some(upload(connection, &file, content.bytes().clone())?),
        Err(cause) => submitted.broken = Some(cause.to_string()),
    }
    Ok(submitted)
}

/// Takes the cakes out of the grid, whether it names their file or holds them, and uploads them.
fn upload_cakes(connection: &Connection, grid: &mut Grid) -> Result<Option<SubmittedCakes>> {
    let unread = grid.unread_cakes();
    let from_file = unread
        .map(|(path, options)| read_cakes_file(path, options))
        .transpose()?;
    let (name, bytes) = match (from_file, grid.take_cakes()) {
        (Some(file), _) => file,
        (None, Some(list)) => {
            let json = serde_json::to_vec(&list).map_err(RunsError::bad_input)?;
            check_size("cakes", &json)?;
            (list.file.clone(), json)
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(SubmittedCakes {
        upload: upload(connection, "cakes", bytes.into())?,
        path: Some(name),
    }))
}

/// Gives the file's name and bytes. Its cakes are read here too, so that errors name flags or keywords.
fn read_cakes_file(path: &Path, options: ReadOptions) -> Result<(String, Vec<u8>)> {
    let mut bytes = Vec::new();
    let read = files::open(path).and_then(|file| {
        file.take(MOST_UPLOAD_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    });
    check_size(&files::name_of(path), &bytes)?;
    let list = files::read_cakes_from(path, read.map(|_| &bytes[..]), options, Limits::RUN)?;
    Ok((list.file, bytes))
}

fn check_size(name: &str, bytes: &[u8]) -> Result<()> {
    if bytes.len() > MOST_UPLOAD_BYTES {
        return Err(RunsError::bad_input(format!(
            "{name}: it is larger than the limit of {} MiB for an upload",
            MOST_UPLOAD_BYTES >> 20
        )));
    }
    Ok(())
}
