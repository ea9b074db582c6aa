//! Content on its way here. The next piece is asked for when the last has come, so neither the
//! broker nor a coordinator holds more than one for it. What has come outlives a connection.

use cake_proto::{ContentId, Piece};
use std::collections::{BTreeMap, BTreeSet};

/// This is above the limits of modules and entries, which are checked when they are whole.
const MOST_BYTES: u64 = 16 << 20;
/// The most pieces awaited from one run. On a slow link, more would hold up this worker's other messages.
const MOST_ASKED: usize = 4;
/// The periods without an answer before asking again. They double each time, as the link may be slow.
const FIRST_PATIENCE: u32 = 2;
const LONGEST_PATIENCE: u32 = 16;
/// Periods for which a part is kept that no job waits for: a lost connection takes the jobs away.
const PERIODS_TO_KEEP: u32 = 30;

/// For each content that jobs wait for, the results queues of their runs.
pub type Wanted<'a> = BTreeMap<&'a ContentId, BTreeSet<&'a str>>;

#[derive(Default)]
struct Fetch {
    bytes: Vec<u8>,
    /// The results queue that was asked last.
    source: String,
    is_asked: bool,
    /// The periods since it was asked.
    waited: u32,
    /// The periods to wait before asking again.
    patience: u32,
}

/// A piece to ask for.
#[derive(Debug, PartialEq, Eq)]
pub struct Request {
    pub queue: String,
    pub content: ContentId,
    pub offset: u64,
}

/// The end of a fetch.
pub struct Fetched {
    pub content: ContentId,
    /// The results queue of the run that gave it.
    pub source: String,
    /// The bytes have not been checked against the hash yet.
    pub bytes: Result<Vec<u8>, FetchError>,
}

/// Why a fetch was given up. The message follows the bot's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FetchError {
    #[error("is not one of its run's")]
    Unknown,
    #[error("is too large")]
    TooLarge,
}

#[derive(Default)]
pub struct Fetches(BTreeMap<ContentId, Fetch>);

impl Fetches {
    /// What to ask for now. A run that does not answer is passed over for another that has the same.
    pub fn requests<'a>(&mut self, wanted: Wanted<'a>) -> Vec<Request> {
        let mut awaited = BTreeMap::<&str, usize>::new();
        let mut due = Vec::new();
        for (content, sources) in wanted {
            let fetch = self.0.entry(content.clone()).or_default();
            match sources
                .get(fetch.source.as_str())
                .filter(|_| fetch.is_asked)
            {
                Some(source) if fetch.waited < fetch.patience => {
                    *awaited.entry(source).or_default() += 1
                }
                silent => due.push((silent.is_some(), content, sources)),
            }
        }
        let ask = |(is_overdue, content, sources): (bool, &ContentId, BTreeSet<&'a str>)| {
            let fetch = self.0.get_mut(content)?;
            let last = fetch.source.as_str();
            let in_turn = sources
                .iter()
                .skip_while(|&&source| source < last || (is_overdue && source == last));
            let has_room = |source: &&&str| {
                awaited
                    .get(**source)
                    .is_none_or(|&count| count < MOST_ASKED)
            };
            let source = *in_turn.chain(&sources).find(has_room)?;
            *awaited.entry(source).or_default() += 1;
            fetch.patience = if is_overdue {
                (2 * fetch.patience).min(LONGEST_PATIENCE)
            } else {
                FIRST_PATIENCE
            };
            fetch.source = source.to_owned();
            fetch.is_asked = true;
            fetch.waited = 0;
            Some(Request {
                queue: source.to_owned(),
                content: content.clone(),
                offset: fetch.bytes.len() as u64,
            })
        };
        due.into_iter().filter_map(ask).collect()
    }

    /// A piece that was not asked for, or has come before, is dropped.
    pub fn on_piece(&mut self, piece: Piece) -> Option<Fetched> {
        let fetch = self.0.get_mut(&piece.content)?;
        if piece.offset != fetch.bytes.len() as u64 {
            return None;
        }
        fetch.bytes.extend_from_slice(&piece.bytes);
        fetch.is_asked = false;
        let outcome = match piece.size {
            None => Err(FetchError::Unknown),
            Some(size) if size > MOST_BYTES => Err(FetchError::TooLarge),
            Some(size) if (fetch.bytes.len() as u64) < size && !piece.bytes.is_empty() => {
                return None;
            }
            Some(_) => Ok(()),
        };
        let Fetch { bytes, source, .. } = self.0.remove(&piece.content)?;
        Some(Fetched {
            content: piece.content,
            source,
            bytes: outcome.map(|()| bytes),
        })
    }

    /// Call it once a period, while messages can be sent.
    pub fn on_period(&mut self) {
        self.0.retain(|_, fetch| {
            fetch.waited += 1;
            fetch.waited <= PERIODS_TO_KEEP
        });
    }

    /// The answers on their way went with our queue.
    pub fn on_reconnect(&mut self) {
        self.0.values_mut().for_each(|fetch| fetch.is_asked = false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_proto::{ContentKind, PIECE_BYTES, PieceRequest};

    fn id() -> ContentId {
        ContentId::new(ContentKind::Module, "ab12")
    }

    fn ask(fetches: &mut Fetches, sources: &[&str]) -> Option<(String, u64)> {
        let id = id();
        let wanted = [(&id, sources.iter().copied().collect())].into();
        let request = fetches.requests(wanted).pop()?;
        Some((request.queue, request.offset))
    }

    fn piece(offset: usize, whole: Option<&[u8]>) -> Piece {
        PieceRequest::new(id(), offset as u64, 0).answer(whole)
    }

    #[test]
    fn a_fetch_goes_on_where_it_was_after_lost_and_repeated_answers() {
        let whole: Vec<u8> = (0..PIECE_BYTES + 9).map(|at| (at % 251) as u8).collect();
        let mut fetches = Fetches::default();
        let second = PIECE_BYTES as u64;
        assert!(fetches.on_piece(piece(0, Some(b"unasked"))).is_none());
        assert_eq!(ask(&mut fetches, &["a"]), Some(("a".into(), 0)));
        assert!(fetches.on_piece(piece(0, Some(&whole))).is_none());
        assert_eq!(ask(&mut fetches, &["a"]), Some(("a".into(), second)));
        assert!(fetches.on_piece(piece(0, Some(&whole))).is_none());
        assert_eq!(ask(&mut fetches, &["a"]), None);
        fetches.on_reconnect();
        assert_eq!(ask(&mut fetches, &["a"]), Some(("a".into(), second)));
        assert_eq!(ask(&mut fetches, &["b"]), Some(("b".into(), second)));
        let fetched = fetches.on_piece(piece(PIECE_BYTES, Some(&whole))).unwrap();
        assert!(fetched.bytes == Ok(whole));
    }

    #[test]
    fn a_run_is_asked_for_a_few_pieces_at_a_time_and_holds_up_no_other() {
        let ids =
            Vec::from_iter((0..9).map(|n| ContentId::new(ContentKind::Bundle, &n.to_string())));
        let mut wanted: Wanted = ids.iter().map(|id| (id, ["a"].into())).collect();
        wanted.insert(&ids[8], ["a", "b"].into());
        let mut fetches = Fetches::default();
        let asked = fetches.requests(wanted.clone());
        let queues = Vec::from_iter(asked.iter().map(|request| &request.queue));
        assert_eq!(queues, ["a", "a", "a", "a", "b"]);
        assert_eq!(fetches.requests(wanted), []);
    }

    #[test]
    fn silent_runs_are_asked_in_turn_and_ever_less_often() {
        let mut fetches = Fetches::default();
        let asked = (0..50).filter_map(|period| {
            fetches.on_period();
            Some(format!("{period}{}", ask(&mut fetches, &["a", "b"])?.0))
        });
        assert_eq!(
            Vec::from_iter(asked),
            ["0a", "2b", "6a", "14b", "30a", "46b"]
        );
        let fetched = fetches.on_piece(piece(0, None)).unwrap();
        assert_eq!(
            (fetched.source.as_str(), fetched.bytes.is_err()),
            ("b", true)
        );
    }
}
