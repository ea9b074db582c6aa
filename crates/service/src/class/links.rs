//! The file from which a teacher sends each entrant their link.

use super::Class;
use cake_report::csv;
use cake_store::{Store, StoreError};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

const HEADINGS: [&str; 6] = ["name", "email", "id", "alias", "link", "token"];

/// A new file of links. The store keeps only their hashes, so the file is their only copy.
#[derive(Debug)]
pub struct NewLinks {
    pub path: PathBuf,
    pub count: usize,
}

/// Why the new people of a league did not get their links.
#[derive(Debug, thiserror::Error)]
pub enum LinksError {
    #[error("cannot write the links beside {}: {cause}", rules_file.display())]
    Write {
        rules_file: PathBuf,
        cause: io::Error,
    },
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Class {
    /// Makes a link for each person who has none, and writes these to a new file beside the rules.
    pub fn write_missing_links(
        &self,
        rules_file: &Path,
        store: &Store,
    ) -> Result<Option<NewLinks>, LinksError> {
        let places = self.places_without_token(store)?;
        if places.is_empty() {
            return Ok(None);
        }
        let cannot_write = |cause| LinksError::Write {
            rules_file: rules_file.to_owned(),
            cause,
        };
        let (path, file) = create_links_file(rules_file).map_err(cannot_write)?;
        let mut rows = csv::Writer::for_spreadsheets(&file).map_err(cannot_write)?;
        rows.row(HEADINGS).map_err(cannot_write)?;
        let mut count = 0;
        for place in places {
            let Some(link) = self.add_link(store, place)? else {
                continue;
            };
            let person = &self.live.people()[place];
            let row = [
                &person.name,
                &person.email,
                &person.id,
                self.live.alias(place),
                &link.link,
                &link.token,
            ];
            // Each row is written before the next token is made, so that a crash loses one at most.
            if let Err(cause) = rows.row(row).and_then(|()| rows.flush()) {
                self.revoke_link(store, place)?;
                return Err(cannot_write(cause));
            }
            count += 1;
        }
        file.sync_all().map_err(cannot_write)?;
        Ok(Some(NewLinks { path, count }))
    }

    fn places_without_token(&self, store: &Store) -> Result<Vec<usize>, StoreError> {
        let tokens = store.tokens()?.into_iter();
        let names: HashSet<String> = tokens.map(|token| token.name).collect();
        let has_no_token = |&place: &usize| !names.contains(&self.live.token_name(place));
        Ok((0..self.live.people().len()).filter(has_no_token).collect())
    }
}

/// Creates `class.links.csv`, or `class.links-2.csv` if that exists, and so on.
fn create_links_file(rules_file: &Path) -> io::Result<(PathBuf, File)> {
    let mut options = File::options();
    options.write(true).create_new(true).mode(0o600);
    let mut path = rules_file.with_extension("links.csv");
    let mut number = 1;
    loop {
        match options.open(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            opened => return Ok((path, opened?)),
        }
        path = rules_file.with_extension(format!("links-{number}.csv"));
    }
}
