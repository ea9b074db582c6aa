//! Backups: a store of its own with some runs, or a copy of the whole store.

use super::interface::Runs;
use crate::error::{Result, RunsError};
use crate::files::{OutputFile, refuse_existing};
use cake_plan::text::escape::{json_line, printable};
use cake_plan::text::units::{counted, listed, size};
use cake_report::{Format, SCHEMA};
use cake_store::{RunKey, Store};
use serde::Serialize;
use std::io;
use std::path::Path;

/// A backup that has been written.
#[derive(Debug, Serialize)]
pub struct Backup {
    schema: u32,
    pub file: String,
    pub bytes: u64,
    /// The ids of the runs in the file, newest first.
    pub runs: Vec<String>,
    /// Whether the file also has the store's tokens, uploads and league.
    pub whole_store: bool,
}

impl Backup {
    /// Writes the runs of these names, or the whole store if there are none. The file appears whole
    /// or not at all, replaces nothing, and can be read only by its owner.
    pub fn write(runs: &dyn Runs, names: &[String], path: &Path) -> Result<Backup> {
        let output = OutputFile::checked(path)?;
        refuse_existing(path)?;
        let failure = |cause| output.failure(cause);
        let is_new = path.symlink_metadata().is_err();
        if !is_new && (path.is_symlink() || !path.is_file()) {
            let cause = io::Error::other("a backup must be a new file, and not a link or a stream");
            let path = path.to_owned();
            return Err(RunsError::Unwritable { path, cause });
        }
        let absolute = std::path::absolute(path).map_err(failure)?;
        let draft = tempfile::Builder::new()
            .prefix("cake-")
            .suffix(".part")
            .tempfile_in(absolute.parent().unwrap_or(&absolute))
            .map_err(failure)?;
        runs.copy_into(names, draft.path())?;
        // The list comes from the file, so a service that sent anything else is noticed here.
        let copied = Store::open_existing(draft.path())?.run_ids()?;
        draft.as_file().sync_all().map_err(failure)?;
        let file = match is_new {
            true => draft.persist_noclobber(path),
            false => draft.persist(path),
        };
        let file = file.map_err(|refusal| failure(refusal.error))?;
        Ok(Backup {
            schema: SCHEMA,
            file: path.to_string_lossy().into_owned(),
            bytes: file.metadata().map_err(failure)?.len(),
            runs: copied,
            whole_store: names.is_empty(),
        })
    }

    pub fn render(&self, format: Format) -> String {
        if format == Format::Json {
            return json_line(self);
        }
        let file = format!("{} ({})", printable(&self.file), size(self.bytes as f64));
        let count = counted(self.runs.len() as u64, "run");
        if self.whole_store {
            return format!(
                "Wrote the whole store, with {count}, to {file}. Keep it as private as the store.\n"
            );
        }
        let ids = printable(&listed(&self.runs));
        format!("Wrote {count} to {file}, with all cakes and bots: {ids}.\n")
    }
}

/// Fills the empty file `target` with these runs, or with the whole store if there are none.
pub fn copy_runs(store: &Store, runs: &[RunKey], target: &Path) -> Result<()> {
    if runs.is_empty() {
        return Ok(store.copy_whole(target)?);
    }
    // A file with chosen runs is made to be passed on, and `last` may well be a league's run.
    for run in runs {
        if store.summary(run)?.league.is_some() {
            return Err(RunsError::bad_input(format!(
                "run {} has a league's secret cakes and hand-ins, so only a backup of the whole store holds it",
                run.id
            )));
        }
    }
    Ok(store.copy_runs(runs, target)?)
}
