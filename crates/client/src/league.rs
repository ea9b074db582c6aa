//! Hands a bot in to a live league, and waits for the verdict of its check, or for what delays it.

use crate::api::BUNDLE_ENDING;
use crate::connection::{Connection, PAUSE};
use crate::request::Request;
use cake_experiment::league::live::{Check, EntrantView, UploadView};
use cake_experiment::runs::{Result, RunsError};
use cake_runner::bots::entry::{Content, display_name};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

pub fn upload(connection: &Connection, bot: &Path) -> Result<(EntrantView, UploadView)> {
    let (name, bytes) = read(bot)?;
    let request = Request::post(&["league", "people", "me", "uploads"]).query("name", Some(name));
    let sent: UploadView = connection.json(&request.body(bytes))?;
    tracing::info!(
        "upload {} was stored at {}; waiting for its check",
        sent.number,
        sent.time
    );
    let has_answer = |upload: &&UploadView| {
        let is_answered = upload.check != Check::Waiting || upload.waiting_for.is_some();
        upload.number == sent.number && is_answered
    };
    loop {
        let entrant: EntrantView = connection.json(&Request::get(&["league", "people", "me"]))?;
        if let Some(checked) = entrant.uploads.iter().find(has_answer).cloned() {
            return Ok((entrant, checked));
        }
        std::thread::sleep(PAUSE);
    }
}

/// Gives the name and the bytes to upload, and refuses what is no bot.
fn read(bot: &Path) -> Result<(String, Arc<[u8]>)> {
    let unreadable =
        |cause: &dyn Display| RunsError::bad_input(format!("{}: {cause}", bot.display()));
    let content = Content::read(bot).map_err(|cause| unreadable(&cause))?;
    if bot.is_dir() {
        let folder = bot.canonicalize().map_err(|cause| unreadable(&cause))?;
        return Ok((
            display_name(&folder) + BUNDLE_ENDING,
            content.bytes().clone(),
        ));
    }
    // A file is sent as it is, so that the teacher has just what was handed in.
    let bytes = std::fs::read(bot).map_err(|cause| unreadable(&cause))?;
    let name = bot.file_name().unwrap_or_default().to_string_lossy();
    Ok((name.into_owned(), bytes.into()))
}
