//! Sets a live league up from its files, and gives its people their links.

use super::access::Person;
use crate::api::{EntrantLink, Problem};
use crate::commands::league::{read_rules, secret};
use crate::failure::{Failure, Result};
use crate::output::remark;
use cake_experiment::league::League;
use cake_experiment::league::live::{self, Live, PeopleError};
use cake_experiment::report::SCHEMA;
use cake_experiment::report::escape::csv_text;
use cake_experiment::report::units::counted;
use cake_experiment::store::{CredentialKind, Role, Store, StoreError};
use cake_runner::bots::sandbox;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

pub struct Class {
    pub live: Live,
    /// The names of the people's tokens, each with that person's place.
    places: HashMap<String, usize>,
    url: String,
}

impl Class {
    /// The secret, the key of the aliases and the links are kept beside the rules.
    pub fn open(rules_file: &Path, url: &str, store: Store) -> Result<Class> {
        let rules = read_rules(rules_file)?;
        let people_file = rules_file.with_file_name("").join(&rules.live.people);
        let people =
            File::open(&people_file).map_err(|error| PeopleError::Unreadable(error.into()));
        let people = people
            .and_then(live::read_people)
            .map_err(|error| Failure::bad_input(format!("{}: {error}", people_file.display())))?;
        if let Err(cause) = sandbox::check() {
            return Err(Failure::unavailable(format!(
                "a league runs uploads only in the sandbox, which is not to be had here: {cause}"
            )));
        }
        let [secret_file, aliases_file] =
            ["secret", "aliases"].map(|ending| rules_file.with_extension(ending));
        if aliases_file.exists() && !secret_file.exists() {
            return Err(Failure::bad_input(format!(
                "the league's secret {} is gone; put it back, or remove {} to begin a new league",
                secret_file.display(),
                aliases_file.display()
            )));
        }
        let league = League::new(rules, secret::load_or_create(&secret_file)?)
            .map_err(Failure::bad_input)?;
        let live = Live::open(league, people, &secret::of_aliases(&aliases_file)?, store);
        let mut class = Class {
            live: live.map_err(Failure::failed)?,
            places: HashMap::new(),
            url: url.to_owned(),
        };
        let places = 0..class.live.people().len();
        class.places = places
            .map(|place| (class.token_name(place), place))
            .collect();
        Ok(class)
    }

    /// A store may serve one class after another, and a token is for one of them.
    fn token_name(&self, entrant: usize) -> String {
        let league = &self.live.league().secret().hash()[..8];
        format!("{} in league {league}", self.live.people()[entrant].key())
    }

    pub fn place_of(&self, person: &Person) -> Option<usize> {
        let place = self.places.get(&person.name).copied();
        place.filter(|_| person.role == Role::Entrant)
    }

    /// Ends the earlier one, and its sessions.
    pub fn new_link(&self, store: &Store, entrant: usize) -> Result<EntrantLink, Problem> {
        store.revoke(&self.token_name(entrant))?;
        Ok(self.link(store, entrant)?)
    }

    fn link(&self, store: &Store, entrant: usize) -> Result<EntrantLink, StoreError> {
        let name = self.token_name(entrant);
        let token = store.add_credential(&name, Role::Entrant, CredentialKind::Token)?;
        let token = token.unwrap_or_default();
        Ok(EntrantLink {
            schema: SCHEMA,
            link: format!("{}/login?token={token}", self.url),
            token,
        })
    }

    /// Writes the links of those who have none to a new file. Only their hashes are stored.
    pub fn give_links(&self, rules_file: &Path, store: &Store) -> Result<()> {
        let holders =
            HashSet::<String>::from_iter(store.tokens()?.into_iter().map(|token| token.name));
        let places = 0..self.live.people().len();
        let new =
            Vec::from_iter(places.filter(|&place| !holders.contains(&self.token_name(place))));
        if new.is_empty() {
            return Ok(());
        }
        let cannot_write = |cause| {
            Failure::bad_input(format!(
                "cannot write the links beside {}: {cause}",
                rules_file.display()
            ))
        };
        let (path, mut file) = new_links_file(rules_file).map_err(cannot_write)?;
        // With the mark, Excel reads it as UTF-8.
        let mut heading = "\u{feff}name,email,id,alias,link,token\r\n";
        for &place in &new {
            let (person, EntrantLink { link, token, .. }) =
                (&self.live.people()[place], self.link(store, place)?);
            let row = [
                &person.name,
                &person.email,
                &person.id,
                self.live.alias(place),
                &link,
                &token,
            ];
            let row =
                std::mem::take(&mut heading).to_owned() + &row.map(csv_text).join(",") + "\r\n";
            if let Err(cause) = file.write_all(row.as_bytes()) {
                store.revoke(&self.token_name(place))?;
                return Err(cannot_write(cause));
            }
        }
        file.sync_all().map_err(cannot_write)?;
        remark(format!(
            "{} has {}. Send each to its owner alone.",
            path.display(),
            counted(new.len() as u64, "new link")
        ));
        Ok(())
    }
}

/// `class.links.csv`, or `class.links-2.csv` if that is there, and so on.
fn new_links_file(rules_file: &Path) -> io::Result<(PathBuf, File)> {
    let (mut path, mut number) = (rules_file.with_extension("links.csv"), 1);
    loop {
        match File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&path)
        {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            opened => return Ok((path, opened?)),
        }
        path = rules_file.with_extension(format!("links-{number}.csv"));
    }
}
