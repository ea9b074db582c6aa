//! A league that takes uploads: it checks each, gives feedback, keeps a board, and plays a final.
//!
//! The store has the uploads, their verdicts and the teacher's decisions. All else follows from
//! those and from the league's runs, so a restart loses nothing. Closing stores the results too.

mod backlog;
mod checking;
mod closing;
mod downloads;
mod entrant;
mod identity;
mod opening;
mod playing;
mod state;
mod views;

pub use crate::people::{PeopleError, Person, RowProblem, read_people};
pub use downloads::safe_name;
pub use opening::{LeagueFiles, OpenError};
pub use views::{Check, EntrantView, LeagueView, Phase, UploadView};

use crate::league::League;
use crate::moment::Moment;
use cake_plan::text::units::counted;
use cake_scheduler::supervisor::TaskQueue;
use cake_store::{LeagueRows, Store, StoreError};
use entrant::Upload;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use state::{Decisions, State, Task};
use std::sync::Arc;
use views::Fitted;

/// This is enough for any entry that is within its own limits, and for what is zipped along with it.
pub const MOST_UPLOAD_BYTES: usize = 16 << 20;
/// The most that one entrant's uploads may have in all, as every upload is kept.
const MOST_KEPT_BYTES: u64 = 256 << 20;
const HOUR_SECONDS: i64 = 3600;

/// An entrant is named by their place in [`Live::people`]. Nothing is played but by [`Live::play`].
pub struct Live {
    league: League,
    secret_hash: String,
    people: Vec<Person>,
    aliases: Vec<String>,
    /// This is held over each change, so that `state` follows the store. It is locked before `state`.
    store: Mutex<Store>,
    state: Mutex<State>,
    /// The tasks follow from `state`, which is locked before this.
    queue: TaskQueue<Task>,
    /// The standings of each stage, as they were last fitted.
    fitted: [Mutex<Option<Fitted>>; 2],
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
    #[error(
        "games for the standings are still being played; wait for them, or close without them with `?unmarked=true`"
    )]
    StillPlaying,
    #[error(
        "{} would be left without a mark for good; see the causes in marks.csv, or close with `?unmarked=true`",
        counted(*.0 as u64, "hand-in")
    )]
    WithoutMarks(usize),
    #[error("cannot write the archive: {0}")]
    Archive(#[from] zip::result::ZipError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

type Result<T, E = LiveError> = std::result::Result<T, E>;

impl Live {
    pub fn league(&self) -> &League {
        &self.league
    }

    pub fn people(&self) -> &[Person] {
        &self.people
    }

    pub fn alias(&self, entrant: usize) -> &str {
        &self.aliases[entrant]
    }

    /// Returns once the upload is safe in the store. Sending the latest upload again changes nothing,
    /// unless that has failed its check.
    pub fn upload(&self, entrant: usize, file: &str, bytes: &[u8]) -> Result<UploadView> {
        let mut upload = Upload {
            number: 1,
            file: file.to_owned(),
            bytes: bytes.len() as u64,
            sha256: hex::encode(Sha256::digest(bytes)),
            time: Moment::now(),
            verdict: None,
            is_check_due: true,
            delay: None,
        };
        let store = self.store.lock();
        {
            let state = self.state.lock();
            let own = &state.entrants[entrant];
            if state.decisions.is_closed {
                return Err(LiveError::Closed);
            }
            if let Some(last) = own.uploads.last() {
                let has_failed = last.verdict.is_some() && !last.has_passed();
                if last.sha256 == upload.sha256 && last.file == file && !has_failed {
                    return Ok(UploadView::of(own, last));
                }
                upload.number = last.number + 1;
            }
            self.check_quota(&own.uploads, &upload)?;
        }
        let key = self.people[entrant].key();
        (self.rows(&store)).put_upload(key, upload.number, &upload, Some(bytes))?;
        Ok(self.change(|state| {
            let view = UploadView::of(&state.entrants[entrant], &upload);
            state.entrants[entrant].add_upload(upload);
            view
        }))
    }

    fn check_quota(&self, earlier: &[Upload], new: &Upload) -> Result<()> {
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
        let own = self.state.lock().entrants[entrant].uploads.clone();
        let Some(upload) = own.into_iter().find(|upload| upload.number == number) else {
            return Ok(None);
        };
        let bytes = (self.rows(&self.store.lock())).bytes(self.people[entrant].key(), number)?;
        Ok(Some((upload.file, bytes)))
    }

    /// Gives one person a deadline of their own, or with `None` the league's again. It holds for
    /// their earlier uploads too.
    pub fn extend(&self, entrant: usize, deadline: Option<Moment>) -> Result<()> {
        let key = self.people[entrant].key().to_owned();
        self.decide(|decisions| match deadline {
            Some(deadline) => _ = decisions.extensions.insert(key, deadline),
            None => _ = decisions.extensions.remove(&key),
        })
    }

    /// Begins the final, as the deadline does. From then on, an upload that comes to count is marked too.
    pub fn begin_final(&self) -> Result<()> {
        self.decide(|decisions| decisions.is_final_asked = true)
    }

    fn decide(&self, change: impl FnOnce(&mut Decisions)) -> Result<()> {
        let store = self.store.lock();
        let mut decisions = self.state.lock().decisions.clone();
        if decisions.is_closed {
            return Err(LiveError::Closed);
        }
        change(&mut decisions);
        self.rows(&store).put_decisions(&decisions)?;
        self.change(|state| state.decisions = decisions);
        Ok(())
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let value = change(&mut state);
        state.update(&self.league, &self.queue, Moment::now());
        value
    }

    fn rows<'a>(&'a self, store: &'a Store) -> LeagueRows<'a> {
        let league = &self.secret_hash;
        LeagueRows { store, league }
    }
}
