//! Opens a live league from its files, and takes up what the store has of it.

use super::Live;
use super::entrant::{Entrant, Upload};
use super::state::{STAGES, State, Task};
use crate::cake_sets::Stage;
use crate::error::LeagueError;
use crate::files::{FileError, load_people};
use crate::league::League;
use crate::moment::Moment;
use crate::people::Person;
use crate::rules::Rules;
use crate::secret::Secret;
use cake_plan::text::escape::printable;
use cake_plan::text::units::listed;
use cake_runner::bots::sandbox::{self, SandboxError};
use cake_scheduler::supervisor::{Priority, TaskQueue};
use cake_store::{LeagueRows, Store};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(
        "the league's secret {} is gone; put it back, or remove {} to begin a new league",
        secret.display(),
        aliases.display()
    )]
    SecretGone { secret: PathBuf, aliases: PathBuf },
    #[error("a league runs uploads only in the sandbox, which is not to be had here: {0}")]
    NoSandbox(SandboxError),
    #[error(transparent)]
    League(#[from] LeagueError),
}

impl Live {
    /// The list of people and the two secrets are beside the rules. A new league's secrets are made there.
    pub fn from_files(rules_file: &Path, store: Store) -> Result<Live, OpenError> {
        let rules = Rules::load(rules_file)?;
        let people = load_people(&rules_file.with_file_name("").join(&rules.live.people))?;
        sandbox::check().map_err(OpenError::NoSandbox)?;
        let secret = rules_file.with_extension("secret");
        let aliases = rules_file.with_extension("aliases");
        if aliases.exists() && !secret.exists() {
            return Err(OpenError::SecretGone { secret, aliases });
        }
        let league = League::new(rules, Secret::load_or_create(&secret)?);
        let league = league.map_err(|cause| FileError::Rules {
            path: rules_file.to_owned(),
            cause,
        })?;
        let names = Secret::of_aliases(&aliases)?;
        Ok(Live::open(league, people, &names, store)?)
    }

    /// Takes up what `store` has of the league with this secret. `names` gives the aliases.
    pub fn open(
        league: League,
        people: Vec<Person>,
        names: &Secret,
        store: Store,
    ) -> Result<Live, LeagueError> {
        let secret_hash = league.secret.hash();
        let keys = Vec::from_iter(people.iter().map(Person::key));
        let aliases = names.aliases(keys.iter().map(String::as_str));
        let rows = LeagueRows {
            store: &store,
            league: &secret_hash,
        };
        let mut state = State {
            decisions: rows.decisions()?.unwrap_or_default(),
            entrants: stored_entrants(&keys, &rows)?,
            ..State::default()
        };
        let queue = TaskQueue::default();
        state.update(&league, &queue, Moment::now());
        for stage in STAGES {
            let ids = state.entrants.iter().filter_map(Entrant::submission_id);
            let stored = league.stored_meetings(ids, stage, &store)?;
            state.add_meetings(&league, stage, stored);
        }
        let among_baselines = Task::meet(Stage::Practice, None, Vec::new());
        queue.add(None, Priority::High, among_baselines);
        Ok(Live {
            league,
            secret_hash,
            people,
            aliases: keys.iter().map(|key| aliases[key].clone()).collect(),
            store: store.into(),
            state: state.into(),
            queue,
            fitted: Default::default(),
        })
    }
}

fn stored_entrants(keys: &[String], rows: &LeagueRows) -> Result<Vec<Entrant>, LeagueError> {
    let mut uploads = BTreeMap::<String, Vec<Upload>>::new();
    for (key, upload) in rows.uploads()? {
        uploads.entry(key).or_default().push(upload);
    }
    let entrant = |key: &String| Entrant::new(key, uploads.remove(key).unwrap_or_default());
    let entrants = keys.iter().map(entrant).collect();
    if !uploads.is_empty() {
        tracing::warn!(
            "the list of people no longer has {}; their uploads are kept, and count again if they are put back",
            printable(&listed(uploads.into_keys()))
        );
    }
    Ok(entrants)
}
