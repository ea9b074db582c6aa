//! The wire format: pinned by messages that a release wrote, and safe on any bytes.

mod later;
mod samples;

use cake_proto::codec::{AnyMessage, CodecError, MAX_MESSAGE_BYTES, Message, decode, encode};
use cake_proto::{Cakes, Job, PIECE_BYTES};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

fn released(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/codec/v1/{name}.bin",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[test]
fn a_message_of_each_kind_has_the_bytes_that_were_released() {
    for (name, message) in samples::all() {
        assert_eq!(decode(&released(name)).unwrap(), message, "{name}");
        assert_eq!(encode(&message).unwrap(), released(name), "{name}");
    }
}

#[test]
fn a_message_cut_short_or_with_bytes_after_it_is_refused() {
    for (name, _) in samples::all() {
        let bytes = released(name);
        assert!(
            (0..bytes.len()).all(|length| decode(&bytes[..length]).is_err()),
            "{name}"
        );
        assert!(decode(&[&bytes[..], &[0]].concat()).is_err(), "{name}");
    }
}

#[test]
fn any_version_reads_an_announcement_of_any_other() {
    let Ok(Message::Presence(presence)) =
        decode(b"CAKEP\0\x07{\"version\":\"9.0.0\",\"protocol\":7,\"novelty\":[]}")
    else {
        panic!("not a presence");
    };
    assert_eq!((presence.version.as_str(), presence.protocol), ("9.0.0", 7));
    assert_eq!(decode(b"CAKEJ\0\x07"), Err(CodecError::Version(7)));
}

#[test]
fn each_later_message_is_read_as_it_was_written() {
    for (name, message) in later::all() {
        let (bytes, encoded) = (released(name), message.encode().unwrap());
        assert_eq!(AnyMessage::decode(&bytes).as_ref(), Ok(&message), "{name}");
        assert_eq!(AnyMessage::decode(&encoded), Ok(message), "{name}");
        // JSON may gain fields.
        assert!(encoded == bytes || b"PLD".contains(&bytes[4]), "{name}");
    }
}

#[test]
fn the_first_releases_messages_need_none_of_the_later_fields() {
    for (name, message) in samples::all() {
        let (widened, is_json) = match message {
            Message::Presence(presence) => (AnyMessage::Announcement(presence.into()), true),
            Message::Reply(reply) => (AnyMessage::Reply(Box::new((*reply).into())), false),
            _ => continue,
        };
        assert!(is_json || widened.encode() == Ok(released(name)), "{name}");
        assert_eq!(AnyMessage::decode(&released(name)), Ok(widened), "{name}");
    }
}

#[test]
fn a_request_for_any_offset_gets_at_most_a_piece() {
    let whole = vec![1; PIECE_BYTES + 3];
    let offsets = [0, PIECE_BYTES as u64, whole.len() as u64 + 1, u64::MAX];
    let sizes = offsets.map(|offset| later::request(offset).answer(Some(&whole)).bytes.len());
    assert_eq!(sizes, [PIECE_BYTES, 3, 0, 0]);
}

#[test]
fn the_size_limit_holds_both_ways_and_leaves_room_for_the_largest_job() {
    let job = |slices| {
        Message::Job(Box::new(Job {
            cakes: Cakes::Listed(vec![vec![-100_000_000_000; slices]]),
            ..samples::job(4 << 20)
        }))
    };
    assert!(decode(&encode(&job(500_000)).unwrap()) == Ok(job(500_000)));
    assert!(matches!(
        encode(&job(2_000_000)),
        Err(CodecError::TooLarge(_))
    ));
    assert!(matches!(
        decode(&vec![0; MAX_MESSAGE_BYTES + 1]),
        Err(CodecError::TooLarge(_))
    ));
}

fn check_round_trip(bytes: &[u8]) {
    if let Ok(message) = decode(bytes) {
        assert_eq!(decode(&encode(&message).unwrap()), Ok(message));
    }
    if let Ok(message) = AnyMessage::decode(bytes) {
        let bytes = message.encode().unwrap();
        assert_eq!(AnyMessage::decode(&bytes).unwrap().encode(), Ok(bytes));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arbitrary_bytes_are_refused_or_round_trip(kind in prop::sample::select(&b"JRPCLDHQB"[..]), body: Vec<u8>) {
        check_round_trip(&body);
        check_round_trip(&[&b"CAKE"[..], &[kind, 0, 1], &body].concat());
    }

    #[test]
    fn mutated_messages_are_refused_or_round_trip(changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let released = samples::all().into_iter().map(|(_, message)| encode(&message));
        for bytes in released.chain(later::all().iter().map(|(_, message)| message.encode())) {
            let mut bytes = bytes.unwrap();
            for (place, byte) in &changes {
                *place.get_mut(&mut bytes) = *byte;
            }
            check_round_trip(&bytes);
        }
    }
}
