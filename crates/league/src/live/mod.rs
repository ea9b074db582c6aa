//! A league that takes uploads: it checks each, gives feedback, keeps a board, and plays a final.
//!
//! The store has the uploads, their verdicts and the teacher's decisions. All else follows from
//! those and from the league's runs, so a restart loses nothing.

mod backlog;
mod downloads;
mod entrant;
mod people;
mod playing;
mod queue;
mod state;
mod views;

pub use downloads::safe_name;
pub use people::{PeopleError, Person, read_people};
pub use views::{Check, EntrantView, LeagueView, Phase, UploadView};

use super::{League, LeagueError, Moment, Secret, Stage, lock};
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, listed};
use cake_store::{LeagueRows, Store, StoreError};
use entrant::{Entrant, Received};
use queue::Priority;
use sha2::{Digest, Sha256};
use state::{Decisions, STAGES, State, Task};
use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex};
use views::Fitted;

/// Enough for any entry that is within its own limits, and for what is zipped along with it.
pub const MOST_UPLOAD_BYTES: usize = 16 << 20;
/// Of one entrant, as every upload is kept.
const MOST_KEPT_BYTES: u64 = 256 << 20;
const HOUR_SECONDS: i64 = 3600;

/// An entrant is named by their place in [`Live::people`]. Nothing is played but by [`Live::play`].
pub struct Live {
    league: League,
    secret_hash: String,
    people: Vec<Person>,
    aliases: Vec<String>,
    /// Held over each change, so that `state` follows the store. It is locked before `state`.
    store: Mutex<Store>,
    state: Mutex<State>,
    has_changed: Condvar,
    /// By stage.
    fitted: [Mutex<Fitted>; 2],
}

#[derive(Debug, thiserror::Error)]
pub enum LiveError {
    #[error("the marking is closed")]
    Closed,
    #[error("you are at the limit of {limit} uploads an hour; the next is possible in {seconds} s")]
    TooOften { limit: u64, seconds: u64 },
    #[error("your uploads would be past the limit of {} MiB in all", MOST_KEPT_BYTES >> 20)]
    TooMuch,
    #[error(
        "the final has not been played; it is played at the deadline, or when the teacher asks"
    )]
    NoFinal,
    #[error("the final is still being played: {} to go", counted(*.0 as u64, "hand-in"))]
    Unmarked(usize),
    #[error("cannot write the archive: {0}")]
    Archive(#[from] zip::result::ZipError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

type Result<T, E = LiveError> = std::result::Result<T, E>;

impl Live {
    /// Takes up what `store` has of the league with this secret. `names` gives the aliases.
    pub fn open(
        league: League,
        people: Vec<Person>,
        names: &Secret,
        store: Store,
    ) -> Result<Live, LeagueError> {
        let (secret_hash, keys) = (
            league.secret.hash(),
            Vec::from_iter(people.iter().map(Person::key)),
        );
        let aliases = names.aliases(keys.iter().map(String::as_str));
        let rows = LeagueRows {
            store: &store,
            league: &secret_hash,
        };
        let mut uploads = BTreeMap::<String, Vec<Received>>::new();
        for (key, upload) in rows.uploads()? {
            uploads.entry(key).or_default().push(upload);
        }
        let entrant = |key: &String| Entrant::new(key, uploads.remove(key).unwrap_or_default());
        let mut state = State {
            decisions: rows.decisions()?.unwrap_or_default(),
            entrants: keys.iter().map(entrant).collect(),
            ..State::default()
        };
        if !uploads.is_empty() {
            tracing::warn!(
                "the list of people no longer has {}; their uploads are kept, and count again if they are put back",
                printable(&listed(uploads.into_keys()))
            );
        }
        state.update(&league, Moment::now());
        for stage in STAGES {
            let ids = state.entrants.iter().filter_map(Entrant::submission_id);
            let stored = league.stored_meetings(ids, stage, &store)?;
            state.add_meetings(&league, stage, stored);
        }
        let landmarks = Task::meet(Stage::Practice, None, Vec::new());
        state.queue.add(None, Priority::High, landmarks);
        Ok(Live {
            league,
            secret_hash,
            people,
            aliases: keys.iter().map(|key| aliases[key].clone()).collect(),
            store: store.into(),
            state: state.into(),
            has_changed: Condvar::new(),
            fitted: Default::default(),
        })
    }

    pub fn league(&self) -> &League {
        &self.league
    }

    pub fn people(&self) -> &[Person] {
        &self.people
    }

    pub fn alias(&self, entrant: usize) -> &str {
        &self.aliases[entrant]
    }

    /// Returns once it is safe in the store. Sending the latest upload again changes nothing,
    /// unless that has failed its check.
    pub fn upload(&self, entrant: usize, file: &str, bytes: &[u8]) -> Result<UploadView> {
        let mut upload = Received {
            number: 1,
            file: file.to_owned(),
            bytes: bytes.len() as u64,
            sha256: hex::encode(Sha256::digest(bytes)),
            time: Moment::now(),
            verdict: None,
        };
        let store = lock(&self.store);
        {
            let state = lock(&self.state);
            let own = &state.entrants[entrant];
            if state.decisions.is_closed {
                return Err(LiveError::Closed);
            } else if let Some(last) = own.uploads.last() {
                let has_failed = last.verdict.is_some() && !last.has_passed();
                if (&last.sha256, &*last.file) == (&upload.sha256, file) && !has_failed {
                    return Ok(UploadView::of(own, last));
                }
                upload.number = last.number + 1;
            }
            self.check_quota(&own.uploads, &upload)?;
        }
        let key = self.people[entrant].key();
        (self.rows(&store)).put_upload(&key, upload.number, &upload, Some(bytes))?;
        Ok(self.change(|state| {
            let view = UploadView::of(&state.entrants[entrant], &upload);
            state.entrants[entrant].uploads.push(upload);
            view
        }))
    }

    fn check_quota(&self, earlier: &[Received], new: &Received) -> Result<()> {
        let limit = self.league.rules.live.uploads_an_hour;
        let oldest = earlier.iter().nth_back(limit as usize - 1);
        let wait = oldest.map(|oldest| HOUR_SECONDS - new.time.seconds_since(oldest.time));
        if let Some(seconds @ 1..) = wait {
            let seconds = seconds as u64;
            return Err(LiveError::TooOften { limit, seconds });
        }
        match earlier.iter().chain([new]).map(|one| one.bytes).sum() {
            ..=MOST_KEPT_BYTES => Ok(()),
            _ => Err(LiveError::TooMuch),
        }
    }

    /// The file's name and its bytes, as they were uploaded.
    pub fn source(&self, entrant: usize, number: u32) -> Result<Option<(String, Arc<[u8]>)>> {
        let own = lock(&self.state).entrants[entrant].uploads.clone();
        let Some(upload) = own.into_iter().find(|upload| upload.number == number) else {
            return Ok(None);
        };
        let bytes = (self.rows(&lock(&self.store))).bytes(&self.people[entrant].key(), number)?;
        Ok(Some((upload.file, bytes)))
    }

    /// Gives one person a deadline of their own, or with `None` the league's again. It holds for
    /// their earlier uploads too.
    pub fn extend(&self, entrant: usize, deadline: Option<Moment>) -> Result<()> {
        let key = self.people[entrant].key();
        self.decide(|decisions| match deadline {
            Some(deadline) => _ = decisions.extensions.insert(key, deadline),
            None => _ = decisions.extensions.remove(&key),
        })
    }

    /// As the deadline does. From then on, an upload that comes to count is marked too.
    pub fn begin_final(&self) -> Result<()> {
        self.decide(|decisions| decisions.is_final_asked = true)
    }

    /// Publishes the secret, and gives each entrant their mark. Nothing can be changed after it.
    pub fn close(&self) -> Result<()> {
        self.decide(|decisions| decisions.is_closed = true)
    }

    fn decide(&self, change: impl FnOnce(&mut Decisions)) -> Result<()> {
        let store = lock(&self.store);
        let mut decisions = lock(&self.state).decisions.clone();
        if decisions.is_closed {
            return Err(LiveError::Closed);
        }
        change(&mut decisions);
        if decisions.is_closed {
            lock(&self.state).check_marked()?;
        }
        self.rows(&store).put_decisions(&decisions)?;
        self.change(|state| state.decisions = decisions);
        Ok(())
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.state);
        let value = change(&mut state);
        state.update(&self.league, Moment::now());
        self.has_changed.notify_one();
        value
    }

    fn rows<'a>(&'a self, store: &'a Store) -> LeagueRows<'a> {
        let league = &self.secret_hash;
        LeagueRows { store, league }
    }
}
