//! Opens a live league from its files, and takes up what the store has of it.

use super::Live;
use super::decisions::Decisions;
use super::entrant::{Entrant, Upload};
use super::identity::settle_keys;
use super::state::{State, Task};
use crate::deadline::{Deadline, DeadlineError};
use crate::error::LeagueError;
use crate::files::{FileError, load_people};
use crate::league::League;
use crate::moment::Moment;
use crate::people::Person;
use crate::rules::{LiveRules, Rules, RulesError};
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

/// The file with this ending, beside the rules, says that the league has begun, and in which store.
const STORE_NOTE: &str = "store";
const FOR_A_NEW_CLASS: &str = "For a new class or a new assignment, put its rules and its list in a \
    folder of their own, where they get a new secret";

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
    #[error(
        "this league is closed and its secret is published, so it cannot take {0}. {FOR_A_NEW_CLASS}"
    )]
    Spent(String),
    #[error(
        "{} belongs to a league that the store {} does not have, and may have been published. To go on \
         with that league, name its store with --db{}. {FOR_A_NEW_CLASS}",
        secret.display(),
        store.display(),
        last_store.as_ref().map_or(String::new(), |path| format!("; it was last {}", printable(path)))
    )]
    OtherStore {
        secret: PathBuf,
        store: PathBuf,
        last_store: Option<String>,
    },
    #[error(transparent)]
    Deadline(#[from] DeadlineError),
    #[error("the rules under which the league's marks were released cannot be read: {0}")]
    ReleasedRules(Box<RulesError>),
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("a league runs uploads only in the sandbox, which is not to be had here: {0}")]
    NoSandbox(SandboxError),
    #[error(transparent)]
    Exposed(#[from] Exposed),
    #[error(
        "the list of people has someone new, and lacks {}, whose uploads are stored. Under [live] \
         in the rules, add `renamed = [[{first:?}, \"NEW\"]]` if the list has that person as NEW \
         (such as {}), or `left = {gone:?}` if they have left the class. {FOR_A_NEW_CLASS}",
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
        // This reads a store of an older format without changing it.
        let opened = Store::open_existing(store);
        let mut is_in_store = false;
        if let Ok(store) = &opened
            && secret.exists()
        {
            let league = &Secret::load(&secret)?.hash();
            let rows = LeagueRows { store, league };
            is_in_store = !StoredClass::read(&rules.live, &mut people.clone(), &rows)?.is_new;
        }
        // `open` tells why a store that is there cannot be read.
        if !is_in_store && (opened.is_ok() || !store.exists()) {
            let last_store = std::fs::read_to_string(rules_file.with_extension(STORE_NOTE)).ok();
            let has_begun = last_store.is_some() || rules_file.with_extension("links.csv").exists();
            if has_begun && secret.exists() {
                return Err(OpenError::OtherStore {
                    secret,
                    store: store.to_owned(),
                    last_store: last_store.map(|path| path.trim().to_owned()),
                });
            }
            rules.live.require_zone()?;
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
            path: self.rules_file.clone(),
            cause: Box::new(cause),
        })?;
        let names = Secret::of_aliases(&self.aliases)?;
        let store_path =
            std::path::absolute(store.path()).unwrap_or_else(|_| store.path().to_owned());
        let live = Live::open(league, self.people, &names, store)?;
        let path = self.rules_file.with_extension(STORE_NOTE);
        let note = format!("{}\n", store_path.display());
        // A league that has begun may lie in a folder that cannot be written.
        match std::fs::write(&path, note) {
            Err(cause)
                if !path.exists() && !self.rules_file.with_extension("links.csv").exists() =>
            {
                Err(OpenError::Unwritable { path, cause })
            }
            _ => Ok(live),
        }
    }
}

impl Live {
    /// Takes up what `store` has of the league with this secret. `names` gives the aliases.
    pub fn open(
        mut league: League,
        mut people: Vec<Person>,
        names: &Secret,
        store: Store,
    ) -> Result<Live, OpenError> {
        let secret_hash = league.secret.hash();
        let rows = LeagueRows {
            store: &store,
            league: &secret_hash,
        };
        let class = StoredClass::read(&league.rules.live, &mut people, &rows)?;
        if class.has_changed {
            rows.put_decisions(&class.decisions)?;
        }
        let mut has_stale_rules_file = false;
        if let Some(text) = &class.decisions.rules {
            let mut rules =
                Rules::parse(text).map_err(|cause| OpenError::ReleasedRules(cause.into()))?;
            rules.live = league.rules.live.clone();
            if class.decisions.is_closed && rules.subject() != league.rules.subject() {
                return Err(OpenError::Spent("another title or game".to_owned()));
            }
            has_stale_rules_file = rules != league.rules;
            league = league.with_rules(rules);
        }
        if has_stale_rules_file {
            tracing::warn!(
                "marks have been released, so the rules of that time hold, and not the changes in the rules file"
            );
        }
        let rules_hash = league.secret.tag(&league.rules.to_toml());
        let mut state = State::new(class.decisions, class.entrants, &league, &rules_hash);
        let mut of_absent = class.absent.values().flatten();
        state.lacks_someone = of_absent.any(|upload| upload.verdict.is_some());
        if !class.absent.is_empty() {
            tracing::info!(
                "the list of people no longer has {}; their uploads are kept, and count again if they are put back",
                printable(&listed(class.absent.into_keys()))
            );
        }
        let queue = TaskQueue::default();
        if !state.decisions.is_closed {
            queue.add(None, Priority::High, Task::Confirm);
        }
        state.update(&league, &queue, Moment::now());
        let aliases = names.aliases(people.iter().map(Person::key));
        Ok(Live {
            league,
            secret_hash,
            rules_hash,
            has_stale_rules_file,
            aliases: Vec::from_iter(people.iter().map(|one| aliases[one.key()].clone())),
            people,
            store: store.into(),
            state: state.into(),
            queue,
        })
    }

    /// The name of the token in an entrant's link.
    pub fn token_name(&self, entrant: usize) -> String {
        self.people[entrant].key.clone() + &token_ending(&self.secret_hash)
    }
}

/// Whether the store has a closed league with this secret. Closing has shown the secret to all its people.
pub fn is_published(secret: &Secret, store: &Store) -> Result<bool, StoreError> {
    let league = &secret.hash();
    let decisions: Option<Decisions> = LeagueRows { store, league }.decisions()?;
    Ok(decisions.is_some_and(|decisions| decisions.is_closed))
}

/// A store may serve one class after another, so a token's name tells its league.
fn token_ending(secret_hash: &str) -> String {
    format!(" in league {}", &secret_hash[..8])
}

/// What the store has of a league's people.
struct StoredClass {
    decisions: Decisions,
    entrants: Vec<Entrant>,
    /// Whether the store has nothing of the league.
    is_new: bool,
    /// Whether `decisions` differ from the store's.
    has_changed: bool,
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
        let stored: Option<Decisions> = rows.decisions()?;
        let mut uploads = BTreeMap::<String, Vec<Upload>>::new();
        for (key, upload) in rows.uploads()? {
            uploads.entry(key).or_default().push(upload);
        }
        let mut known = HashSet::from_iter(uploads.keys().cloned());
        let ending = token_ending(rows.league);
        for token in rows.store.tokens()? {
            known.extend(token.name.strip_suffix(&ending).map(str::to_owned));
        }
        let is_new = stored.is_none() && known.is_empty();
        let mut decisions = stored.clone().unwrap_or_default();
        decisions.needs_zone |= is_new;
        if decisions.needs_zone {
            rules.require_zone()?;
        }
        settle_keys(people, &known, &rules.renamed, &mut decisions);
        let has_changed =
            stored.is_none_or(|it| it.keys != decisions.keys || it.rows != decisions.rows);
        let is_unknown =
            |key: &String| !known.contains(key) && !decisions.released.contains_key(key);
        let newcomer = people.iter().find(|person| is_unknown(&person.key));
        if decisions.is_closed {
            check_unspent(rules, newcomer, &decisions)?;
        }

        let entrant = |person: &Person| {
            Entrant::new(&person.key, uploads.remove(&person.key).unwrap_or_default())
        };
        let entrants = people.iter().map(entrant).collect();
        let has_left = |key: &String| rules.left.iter().any(|left| left.to_lowercase() == *key);
        let gone = Vec::from_iter(uploads.keys().filter(|key| !has_left(key)).cloned());
        if let Some(newcomer) = newcomer.filter(|_| !gone.is_empty()) {
            let newcomer = newcomer.key.clone();
            return Err(OpenError::UploadsWithoutPerson { gone, newcomer });
        }
        Ok(StoredClass {
            decisions,
            entrants,
            is_new,
            has_changed,
            absent: uploads,
        })
    }
}

/// A closed league still shows its marks. It refuses the signs of a new class: a new person, or a new deadline.
fn check_unspent(
    rules: &LiveRules,
    newcomer: Option<&Person>,
    closed: &Decisions,
) -> Result<(), OpenError> {
    if let Some(person) = newcomer {
        return Err(OpenError::Spent(format!(
            "new people, such as {}",
            quoted(&person.key)
        )));
    }
    let deadline = rules.deadline.as_ref().map(Deadline::moment);
    let is_ahead = deadline.is_some_and(|deadline| deadline > Moment::now());
    // Store format 3 does not have the deadline.
    match is_ahead && closed.rules.is_some() && deadline != closed.deadline_at_closing {
        true => Err(OpenError::Spent("a new deadline".to_owned())),
        false => Ok(()),
    }
}
