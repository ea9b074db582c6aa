//! Modules and bundles, which a job names by hash and a worker fetches once, piece by piece.

use serde::{Deserialize, Serialize};

/// A piece is small enough not to hold up the jobs and heartbeats that share a connection with it.
pub const PIECE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ContentKind {
    Module,
    Bundle,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContentId {
    pub kind: ContentKind,
    pub hash: String,
}

/// A worker's request for one piece, sent to the results queue of a run that has the content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PieceRequest {
    pub content: ContentId,
    pub offset: u64,
    /// This number names the worker's own queue. With a name in full, a request could fill any queue.
    pub connection: u64,
}

/// The answer to a [`PieceRequest`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub content: ContentId,
    /// The size of the whole content, or `None` if the run has no such content.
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
