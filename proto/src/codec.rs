//! Messages as bytes: `CAKE`, a letter for the kind, the protocol number (two bytes, big-endian),
//! and the body.
//!
//! Any change to a body needs a new [`PROTOCOL`]. In bincode, the order of fields and variants is
//! part of the format. Only the header and the keys of an [`Introduction`] are the same in every
//! protocol, so that two programs which cannot work together can name each other.

use crate::{Job, Piece, PieceRequest, Presence, Reply, RollCall, RunList};
use bincode::config::standard;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Programs work together only if they have the same number here.
pub const PROTOCOL: u16 = 2;
/// The size limit is below the 16 MiB that RabbitMQ 4 accepts.
pub const MAX_MESSAGE_BYTES: usize = 15 << 20;

const MAGIC: [u8; 4] = *b"CAKE";
const SMALL_MESSAGE_BYTES: usize = 64 << 10;
/// One byte on the wire decodes to at most an `i128`.
const WIDEST_DECODING: usize = 16;
/// Text that comes from a bad message is cut to this many characters, as it goes into the log.
const LONGEST_QUOTE: usize = 200;

const JOB: u8 = b'J';
const REPLY: u8 = b'R';
const PRESENCE: u8 = b'P';
const ROLL_CALL: u8 = b'C';
const RUN_LIST: u8 = b'L';
const PIECE_REQUEST: u8 = b'Q';
const PIECE: u8 = b'B';
const PROBE: u8 = b'E';

/// Everything that coordinators and workers say to each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Job(Box<Job>),
    Reply(Box<Reply>),
    Presence(Presence),
    RollCall(RollCall),
    RunList(RunList),
    PieceRequest(PieceRequest),
    Piece(Piece),
    /// A worker sends this to a run's results queue, to learn from the broker whether the queue
    /// still exists. The coordinator ignores it.
    Probe,
}

/// What a presence or a roll call of any protocol tells about its sender.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Introduction {
    pub version: String,
    /// The sender's id, if it is a worker.
    pub worker: Option<String>,
    /// See [`Presence::wants_run_lists`].
    pub wants_run_lists: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodecError {
    #[error("the message has {0} bytes, and the limit is 15 MiB")]
    TooLarge(usize),
    #[error("it is not a Cake Arena message")]
    Foreign,
    #[error(
        "the message is of protocol version {protocol}, and this program speaks version {PROTOCOL}"
    )]
    OtherProtocol {
        protocol: u16,
        sender: Option<Introduction>,
    },
    #[error("the message is damaged: {0}")]
    Damaged(String),
}

impl Message {
    pub fn encode(&self) -> Result<Vec<u8>, CodecError> {
        let (kind, body) = match self {
            Message::Job(job) => (JOB, to_bincode(job)?),
            Message::Reply(reply) => (REPLY, to_bincode(reply)?),
            Message::Presence(presence) => (PRESENCE, to_json(presence)?),
            Message::RollCall(call) => (ROLL_CALL, to_json(call)?),
            Message::RunList(list) => (RUN_LIST, to_bincode(list)?),
            Message::PieceRequest(request) => (PIECE_REQUEST, to_bincode(request)?),
            Message::Piece(piece) => (PIECE, to_bincode(piece)?),
            Message::Probe => (PROBE, Vec::new()),
        };
        let bytes = [&MAGIC[..], &[kind], &PROTOCOL.to_be_bytes(), &body].concat();
        check_size(&bytes)?;
        Ok(bytes)
    }

    pub fn decode(bytes: &[u8]) -> Result<Message, CodecError> {
        check_size(bytes)?;
        let Some([kind, high, low, body @ ..]) = bytes.strip_prefix(&MAGIC) else {
            return Err(CodecError::Foreign);
        };
        let protocol = u16::from_be_bytes([*high, *low]);
        if protocol != PROTOCOL {
            let sender = Introduction::read(*kind, body);
            return Err(CodecError::OtherProtocol { protocol, sender });
        }
        match *kind {
            JOB => from_bincode(body).map(Message::Job),
            REPLY => from_bincode(body).map(Message::Reply),
            PRESENCE => from_json(body).map(Message::Presence),
            ROLL_CALL => from_json(body).map(Message::RollCall),
            RUN_LIST => from_bincode(body).map(Message::RunList),
            PIECE_REQUEST => from_bincode(body).map(Message::PieceRequest),
            PIECE => from_bincode(body).map(Message::Piece),
            PROBE => from_bincode(body).map(|()| Message::Probe),
            _ => Err(damaged("its kind is unknown")),
        }
    }
}

impl Introduction {
    fn read(kind: u8, body: &[u8]) -> Option<Introduction> {
        if ![PRESENCE, ROLL_CALL].contains(&kind) {
            return None;
        }
        let whole: Introduction = from_json(body).ok()?;
        Some(Introduction {
            version: quote(&whole.version),
            worker: whole.worker.as_deref().map(quote),
            ..whole
        })
    }
}

fn quote(text: &str) -> String {
    text.chars().take(LONGEST_QUOTE).collect()
}

fn damaged(cause: impl ToString) -> CodecError {
    CodecError::Damaged(quote(&cause.to_string()))
}

fn check_size(bytes: &[u8]) -> Result<(), CodecError> {
    if bytes.len() > MAX_MESSAGE_BYTES {
        return Err(CodecError::TooLarge(bytes.len()));
    }
    Ok(())
}

/// The JSON object repeats the header's number as `protocol`, which is where protocol 1 reads it.
fn to_json(body: &impl Serialize) -> Result<Vec<u8>, CodecError> {
    #[derive(Serialize)]
    struct Numbered<T> {
        protocol: u16,
        #[serde(flatten)]
        body: T,
    }
    let protocol = PROTOCOL;
    serde_json::to_vec(&Numbered { protocol, body }).map_err(damaged)
}

fn from_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, CodecError> {
    serde_json::from_slice(body).map_err(damaged)
}

fn to_bincode(value: &impl Serialize) -> Result<Vec<u8>, CodecError> {
    bincode::serde::encode_to_vec(value, standard()).map_err(damaged)
}

/// bincode allocates whatever length a message claims, up to its limit, so a small message gets a
/// small limit.
fn from_bincode<T: DeserializeOwned>(body: &[u8]) -> Result<T, CodecError> {
    let decoded = if body.len() <= SMALL_MESSAGE_BYTES {
        bincode::serde::decode_from_slice(
            body,
            standard().with_limit::<{ SMALL_MESSAGE_BYTES * WIDEST_DECODING }>(),
        )
    } else {
        bincode::serde::decode_from_slice(body, standard().with_limit::<MAX_MESSAGE_BYTES>())
    };
    match decoded.map_err(damaged)? {
        (value, used) if used == body.len() => Ok(value),
        _ => Err(damaged("bytes follow its end")),
    }
}
