//! Messages as bytes: `CAKE`, a letter for the kind, the protocol version (two bytes, big-endian),
//! and the body. Jobs and replies are bincode, in which the order of fields and variants is the
//! format: changing it needs a new [`PROTOCOL`].

use crate::{Job, Presence, Reply, RollCall};
use bincode::config::standard;
use serde::{Serialize, de::DeserializeOwned};

pub const PROTOCOL: u16 = 1;
/// Below the 16 MiB that RabbitMQ 4 accepts.
pub const MAX_MESSAGE_BYTES: usize = 15 << 20;

const MAGIC: [u8; 4] = *b"CAKE";
const SMALL_MESSAGE_BYTES: usize = 64 << 10;
/// One byte on the wire decodes to at most an `i128`.
const WIDEST_DECODING: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Job(Box<Job>),
    Reply(Box<Reply>),
    Presence(Presence),
    RollCall(RollCall),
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
    let (kind, body) = match message {
        Message::Job(job) => (b'J', to_bincode(job)?),
        Message::Reply(reply) => (b'R', to_bincode(reply)?),
        Message::Presence(presence) => (b'P', serde_json::to_vec(presence).map_err(damaged)?),
        Message::RollCall(call) => (b'C', serde_json::to_vec(call).map_err(damaged)?),
    };
    let bytes = [&MAGIC[..], &[kind], &PROTOCOL.to_be_bytes(), &body].concat();
    if bytes.len() > MAX_MESSAGE_BYTES {
        return Err(CodecError::TooLarge(bytes.len()));
    }
    Ok(bytes)
}

pub fn decode(bytes: &[u8]) -> Result<Message, CodecError> {
    if bytes.len() > MAX_MESSAGE_BYTES {
        return Err(CodecError::TooLarge(bytes.len()));
    }
    let Some([kind, high, low, body @ ..]) = bytes.strip_prefix(&MAGIC) else {
        return Err(CodecError::Foreign);
    };
    match (kind, u16::from_be_bytes([*high, *low])) {
        (b'P', _) => serde_json::from_slice(body)
            .map(Message::Presence)
            .map_err(damaged),
        (b'C', _) => serde_json::from_slice(body)
            .map(Message::RollCall)
            .map_err(damaged),
        (b'J', PROTOCOL) => from_bincode(body).map(Message::Job),
        (b'R', PROTOCOL) => from_bincode(body).map(Message::Reply),
        (_, PROTOCOL) => Err(damaged("its kind is unknown")),
        (_, other) => Err(CodecError::Version(other)),
    }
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
