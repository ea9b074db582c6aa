//! Opens a live league from its files, and takes up what the store has of it.

use super::Live;
use super::entrant::{Entrant, Upload};
use super::identity::settle_keys;
use super::state::{Decisions, STAGES, State, Task};
use crate::cake_sets::Stage;
use crate::error::LeagueError;
use crate::files::{FileError, load_people};
use crate::league::League;
use crate::moment::Moment;
use crate::people::Person;
use crate::rules::{LiveRules, Rules};
use crate::secret::Secret;
use cake_game::wording::quoted;
use cake_plan::text::escape::printable;
use cake_plan::text::units::listed;
use cake_proto::Language;
use cake_runner::bots::sandbox::{self, SandboxError};
use cake_runner::bots::{Exposed, refuse_exposed};
use cake_scheduler::supervisor::{Priority, TaskQueue};
use cake_store::{LeagueRows, Store, StoreError};
use std::collections::{BTreeMap, HashSet};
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
    Exposed(#[from] Exposed),
    #[error(
        "the list of people has someone new, and lacks {}, whose uploads are stored. Under [live] \
         in the rules, add `renamed = [[{first:?}, \"NEW\"]]` if the list has that person as NEW \
         (such as {}), or `left = {gone:?}` if they have left the class",
        listed(gone.iter().map(|key| quoted(key).to_string())),
        quoted(newcomer),
        first = gone.first().map_or("", String::as_str)
    )]
    UploadsWithoutPerson { gone: Vec<String>, newcomer: String },
    #[error(transparent)]
    League(#[from] LeagueError),
}

impl From<StoreError> for OpenError {
    fn from(error: StoreError) -> Self {
        OpenError::League(error.into())
    }
}

/// A live league's rules and people, which have been read and checked. Nothing has been written yet.
pub struct LeagueFiles {
    rules_file: PathBuf,
    rules: Rules,
    people: Vec<Person>,
    secret: PathBuf,
    aliases: PathBuf,
}

impl LeagueFiles {
    /// The list of people and the two secrets are beside the rules. Call this before the store at
    /// `store` is opened, so that a refusal leaves that in its old format.
    pub fn read(rules_file: &Path, store: &Path) -> Result<Self, OpenError> {
        let rules = Rules::load(rules_file)?;
        let list = rules_file.with_file_name("").join(&rules.live.people);
        let people = load_people(&list, &rules.live)?;
        sandbox::check().map_err(OpenError::NoSandbox)?;
        let secret = rules_file.with_extension("secret");
        let aliases = rules_file.with_extension("aliases");
        if aliases.exists() && !secret.exists() {
            return Err(OpenError::SecretGone { secret, aliases });
        }
        let private = [&secret, &aliases, &list, store];
        refuse_exposed(private, Language::ALL.iter().copied())?;
        // This reads a store of an older format without changing it. `open` tells why one cannot be read.
        if secret.exists()
            && let Ok(store) = Store::open_existing(store)
        {
            let rows = LeagueRows {
                store: &store,
                league: &Secret::load(&secret)?.hash(),
            };
            StoredClass::read(&rules.live, &mut people.clone(), &rows)?;
        }
        Ok(LeagueFiles {
            rules_file: rules_file.to_owned(),
            rules,
            people,
            secret,
            aliases,
        })
    }

    /// Makes the secrets if the league is new.
    pub fn open(self, store: Store) -> Result<Live, OpenError> {
        let league = League::new(self.rules, Secret::load_or_create(&self.secret)?);
        let league = league.map_err(|cause| FileError::Rules {
            path: self.rules_file,
            cause: Box::new(cause),
        })?;
        let names = Secret::of_aliases(&self.aliases)?;
        Live::open(league, self.people, &names, store)
    }
}

impl Live {
    /// Takes up what `store` has of the league with this secret. `names` gives the aliases.
    pub fn open(
        league: League,
        mut people: Vec<Person>,
        names: &Secret,
        store: Store,
    ) -> Result<Live, OpenError> {
        let secret_hash = league.secret.hash();
        let rows = LeagueRows {
            store: &store,
            league: &secret_hash,
        };
        let mut class = StoredClass::read(&league.rules.live, &mut people, &rows)?;
        if class.keys != class.decisions.keys {
            class.decisions.keys = class.keys;
            rows.put_decisions(&class.decisions)?;
        }
        let mut state = State::new(class.decisions, class.entrants, &league);
        let mut of_absent = class.absent.values().flatten();
        state.lacks_someone = of_absent.any(|upload| upload.verdict.is_some());
        if !class.absent.is_empty() {
            tracing::info!(
                "the list of people no longer has {}; their uploads are kept, and count again if they are put back",
                printable(&listed(class.absent.into_keys()))
            );
        }
        let queue = TaskQueue::default();
        state.update(&league, &queue, Moment::now());
        if let Some(source) = state.game_source() {
            for stage in STAGES {
                let ids = state.entrants.iter().filter_map(Entrant::submission_id);
                let mut stored = league.meetings_from(source, ids, stage, &store)?;
                source.put_best_first(&mut stored);
                state.add_meetings(&league, stage, stored);
            }
        }
        if !state.decisions.is_closed {
            let among_baselines = Task::meet(Stage::Practice, None, Vec::new());
            queue.add(None, Priority::High, among_baselines);
        }
        let aliases = names.aliases(people.iter().map(Person::key));
        Ok(Live {
            league,
            secret_hash,
            aliases: Vec::from_iter(people.iter().map(|one| aliases[one.key()].clone())),
            people,
            store: store.into(),
            state: state.into(),
            queue,
            fitted: Default::default(),
        })
    }

    /// The name of the token in an entrant's link.
    pub fn token_name(&self, entrant: usize) -> String {
        self.people[entrant].key.clone() + &token_ending(&self.secret_hash)
    }
}

/// A store may serve one class after another, so a token's name tells its league.
fn token_ending(secret_hash: &str) -> String {
    format!(" in league {}", &secret_hash[..8])
}

/// What the store has of a league's people.
struct StoredClass {
    decisions: Decisions,
    entrants: Vec<Entrant>,
    /// What [`Decisions::keys`] must become for this list of people.
    keys: BTreeMap<String, String>,
    /// The uploads of those who are not in the list, by their keys.
    absent: BTreeMap<String, Vec<Upload>>,
}

impl StoredClass {
    /// Gives each person their key and their uploads, and writes nothing. It refuses a list that may
    /// have parted the two.
    fn read(
        rules: &LiveRules,
        people: &mut [Person],
        rows: &LeagueRows,
    ) -> Result<Self, OpenError> {
        let decisions: Decisions = rows.decisions()?.unwrap_or_default();
        let mut uploads = BTreeMap::<String, Vec<Upload>>::new();
        for (key, upload) in rows.uploads()? {
            uploads.entry(key).or_default().push(upload);
        }
        let mut known = HashSet::from_iter(uploads.keys().cloned());
        let ending = token_ending(rows.league);
        for token in rows.store.tokens()? {
            known.extend(token.name.strip_suffix(&ending).map(str::to_owned));
        }
        let keys = settle_keys(people, &known, &rules.renamed, &decisions.keys);

        let entrant = |person: &Person| {
            Entrant::new(&person.key, uploads.remove(&person.key).unwrap_or_default())
        };
        let entrants = people.iter().map(entrant).collect();
        let has_left = |key: &String| rules.left.iter().any(|left| left.to_lowercase() == *key);
        let gone = Vec::from_iter(uploads.keys().filter(|key| !has_left(key)).cloned());
        let newcomer = people.iter().find(|person| !known.contains(&person.key));
        if let Some(newcomer) = newcomer.filter(|_| !gone.is_empty()) {
            let newcomer = newcomer.key.clone();
            return Err(OpenError::UploadsWithoutPerson { gone, newcomer });
        }
        Ok(StoredClass {
            decisions,
            entrants,
            keys,
            absent: uploads,
        })
    }
}
