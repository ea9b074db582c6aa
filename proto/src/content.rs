//! Modules and entries, which a job names by hash and a worker fetches once, piece by piece.

use crate::{Job, Player};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Small enough not to hold up the jobs and heartbeats that share a connection with it.
pub const PIECE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ContentKind {
    Module,
    Entry,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ContentId {
    pub kind: ContentKind,
    pub hash: String,
}

/// A job whose modules are left empty, and whose process bots may be entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JobByHash {
    pub job: Job,
    /// By seat.
    is_entry: [bool; 2],
}

/// A worker's request for one piece, sent to the results queue of a run that has the content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PieceRequest {
    pub content: ContentId,
    pub offset: u64,
    /// Names the worker's own queue. With a name in full, a request could fill any queue.
    pub connection: u64,
}

/// The answer to a [`PieceRequest`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Piece {
    pub content: ContentId,
    /// Of the whole content; `None` if the run has no such content.
    pub size: Option<u64>,
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl ContentId {
    pub fn new(kind: ContentKind, hash: &str) -> Self {
        ContentId {
            kind,
            hash: hash.to_owned(),
        }
    }
}

impl JobByHash {
    /// `is_entry` is asked about the hash of each process bot.
    pub fn new(mut job: Job, is_entry: impl Fn(&str) -> bool) -> Self {
        let is_entry = job.players.each_mut().map(|player| match player {
            Player::Builtin(_) => false,
            Player::Process { hash, .. } => is_entry(hash),
            Player::Wasm { module, .. } => {
                *module = Arc::default();
                false
            }
        });
        JobByHash { job, is_entry }
    }

    /// What a worker must have before it can play the job.
    pub fn needs(&self) -> Vec<ContentId> {
        let seats = self.job.players.iter().zip(self.is_entry);
        let needs = seats.filter_map(|seat| match seat {
            (Player::Wasm { hash, .. }, _) => Some(ContentId::new(ContentKind::Module, hash)),
            (Player::Process { hash, .. }, true) => Some(ContentId::new(ContentKind::Entry, hash)),
            _ => None,
        });
        needs.collect()
    }
}

impl PieceRequest {
    pub fn new(content: ContentId, offset: u64, connection: u64) -> Self {
        PieceRequest {
            content,
            offset,
            connection,
        }
    }

    /// `whole` is the content, if the run has it.
    pub fn answer(self, whole: Option<&[u8]>) -> Piece {
        let rest = whole.and_then(|whole| whole.get(usize::try_from(self.offset).ok()?..));
        let rest = rest.unwrap_or_default();
        Piece {
            content: self.content,
            size: whole.map(|whole| whole.len() as u64),
            offset: self.offset,
            bytes: rest[..rest.len().min(PIECE_BYTES)].to_vec(),
        }
    }
}
