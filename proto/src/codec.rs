//! Messages as bytes: `CAKE`, a letter for the kind, the protocol version (two bytes, big-endian),
//! and the body. Jobs, replies and content are bincode, in which the order of fields and variants is the
//! format: changing it needs a new [`PROTOCOL`].

use crate::{Announcement, Job, Piece, PieceRequest, Presence, Reply, RollCall, RunList};
use bincode::config::standard;
use serde::{Serialize, de::DeserializeOwned};

pub const PROTOCOL: u16 = 2;
/// Below the 16 MiB that RabbitMQ 4 accepts.
pub const MAX_MESSAGE_BYTES: usize = 15 << 20;

const MAGIC: [u8; 4] = *b"CAKE";
const SMALL_MESSAGE_BYTES: usize = 64 << 10;
/// One byte on the wire decodes to at most an `i128`.
const WIDEST_DECODING: usize = 16;

/// The messages that every program of this protocol knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Job(Box<Job>),
    Reply(Box<Reply>),
    Presence(Presence),
    RollCall(RollCall),
}

/// Any message. The kinds that are no [`Message`] go only to programs that have shown they know them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnyMessage {
    Job(Box<Job>),
    Reply(Box<Reply>),
    Announcement(Announcement),
    RollCall(RollCall),
    RunList(RunList),
    PieceRequest(PieceRequest),
    Piece(Piece),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodecError {
    #[error("the message has {0} bytes, and the limit is 15 MiB")]
    TooLarge(usize),
    #[error("it is not a Cake Arena message")]
    Foreign,
    #[error("the message is of protocol version {0}, and this program speaks version {PROTOCOL}")]
    Version(u16),
    #[error("the message is damaged: {0}")]
    Damaged(String),
}

fn damaged(cause: impl ToString) -> CodecError {
    CodecError::Damaged(cause.to_string().chars().take(200).collect())
}

pub fn encode(message: &Message) -> Result<Vec<u8>, CodecError> {
    match message {
        Message::Job(job) => frame(b'J', &to_bincode(job)?),
        Message::Reply(reply) => frame(b'R', &to_bincode(reply)?),
        Message::Presence(presence) => frame(b'P', &to_json(presence)?),
        Message::RollCall(call) => frame(b'C', &to_json(call)?),
    }
}

pub fn decode(bytes: &[u8]) -> Result<Message, CodecError> {
    AnyMessage::decode(bytes).and_then(narrow)
}

pub(crate) fn narrow(message: AnyMessage) -> Result<Message, CodecError> {
    match message {
        AnyMessage::Job(job) => Ok(Message::Job(job)),
        AnyMessage::Reply(reply) => Ok(Message::Reply(reply)),
        AnyMessage::Announcement(announcement) => Ok(Message::Presence(announcement.presence)),
        AnyMessage::RollCall(call) => Ok(Message::RollCall(call)),
        _ => Err(damaged("its kind is unknown")),
    }
}

impl AnyMessage {
    pub fn encode(&self) -> Result<Vec<u8>, CodecError> {
        match self {
            AnyMessage::Job(job) => frame(b'J', &to_bincode(job)?),
            AnyMessage::Reply(reply) => encode_reply(reply),
            AnyMessage::Announcement(announcement) => frame(b'P', &to_json(announcement)?),
            AnyMessage::RollCall(call) => frame(b'C', &to_json(call)?),
            AnyMessage::RunList(list) => frame(b'L', &to_json(list)?),
            AnyMessage::PieceRequest(request) => frame(b'Q', &to_bincode(request)?),
            AnyMessage::Piece(piece) => frame(b'B', &to_bincode(piece)?),
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<AnyMessage, CodecError> {
        if bytes.len() > MAX_MESSAGE_BYTES {
            return Err(CodecError::TooLarge(bytes.len()));
        }
        let Some([kind, high, low, body @ ..]) = bytes.strip_prefix(&MAGIC) else {
            return Err(CodecError::Foreign);
        };
        Ok(match (kind, u16::from_be_bytes([*high, *low])) {
            (b'P', _) => AnyMessage::Announcement(from_json(body)?),
            (b'C', _) => AnyMessage::RollCall(from_json(body)?),
            (b'J', PROTOCOL) => AnyMessage::Job(from_bincode(body)?),
            (b'L', PROTOCOL) => AnyMessage::RunList(from_json(body)?),
            (b'Q', PROTOCOL) => AnyMessage::PieceRequest(from_bincode(body)?),
            (b'B', PROTOCOL) => AnyMessage::Piece(from_bincode(body)?),
            (b'R', PROTOCOL) => AnyMessage::Reply(from_bincode(body)?),
            (_, PROTOCOL) => return Err(damaged("its kind is unknown")),
            (_, other) => return Err(CodecError::Version(other)),
        })
    }
}

/// As [`AnyMessage::Reply`], for a sender that keeps the reply.
pub fn encode_reply(reply: &Reply) -> Result<Vec<u8>, CodecError> {
    frame(b'R', &to_bincode(reply)?)
}

fn frame(kind: u8, body: &[u8]) -> Result<Vec<u8>, CodecError> {
    let bytes = [&MAGIC[..], &[kind], &PROTOCOL.to_be_bytes(), body].concat();
    if bytes.len() > MAX_MESSAGE_BYTES {
        return Err(CodecError::TooLarge(bytes.len()));
    }
    Ok(bytes)
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>, CodecError> {
    serde_json::to_vec(value).map_err(damaged)
}

fn from_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, CodecError> {
    serde_json::from_slice(body).map_err(damaged)
}

fn to_bincode(value: &impl Serialize) -> Result<Vec<u8>, CodecError> {
    bincode::serde::encode_to_vec(value, standard()).map_err(damaged)
}

/// bincode allocates whatever length a message claims, up to its limit, so small messages get a small one.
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
