//! The wire format: pinned by the files in `samples/`, and safe on any bytes.
//!
//! After a change to a message, raise `PROTOCOL`, and write the files anew by running these tests
//! with `CAKE_WRITE_SAMPLES=1`.

mod samples;

use cake_proto::codec::{CodecError, Introduction, MAX_MESSAGE_BYTES, Message, PROTOCOL};
use cake_proto::{Cakes, Job, PIECE_BYTES};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

const HEADER_BYTES: usize = 7;

fn framed(kind: u8, protocol: u16, body: &[u8]) -> Vec<u8> {
    [&b"CAKE"[..], &[kind], &protocol.to_be_bytes(), body].concat()
}

#[test]
fn a_message_of_each_kind_has_the_bytes_that_are_checked_in() {
    for (name, message) in samples::all() {
        let path = format!(
            "{}/tests/codec/samples/{name}.bin",
            env!("CARGO_MANIFEST_DIR")
        );
        let encoded = message.encode().unwrap();
        if std::env::var_os("CAKE_WRITE_SAMPLES").is_some() {
            std::fs::write(&path, &encoded).unwrap();
        }
        let checked_in = std::fs::read(path).unwrap();
        assert_eq!(Message::decode(&checked_in), Ok(message), "{name}");
        assert_eq!(encoded, checked_in, "{name}");
    }
}

#[test]
fn a_message_cut_short_or_with_bytes_after_it_is_refused() {
    for (name, message) in samples::all() {
        let bytes = message.encode().unwrap();
        for length in 0..bytes.len() {
            assert!(Message::decode(&bytes[..length]).is_err(), "{name}");
        }
        let longer = [&bytes[..], &[0]].concat();
        assert!(Message::decode(&longer).is_err(), "{name}");
    }
}

#[test]
fn every_message_of_another_protocol_is_refused_with_its_number() {
    for (name, message) in samples::all() {
        let bytes = message.encode().unwrap();
        let foreign = framed(bytes[4], PROTOCOL + 1, &bytes[HEADER_BYTES..]);
        let Err(CodecError::OtherProtocol { protocol, sender }) = Message::decode(&foreign) else {
            panic!("{name} was not refused");
        };
        let introduces = matches!(message, Message::Presence(_) | Message::RollCall(_));
        assert_eq!((protocol, sender.is_some()), (PROTOCOL + 1, introduces));
    }
}

#[test]
fn a_worker_of_another_protocol_is_named_whatever_else_it_says() {
    let body = br#"{"worker":"ann","version":"9.0.0","threads":"many","wants_run_lists":3}"#;
    let sender = Introduction {
        version: "9.0.0".into(),
        worker: Some("ann".into()),
        wants_run_lists: Some(3),
    };
    let refusal = CodecError::OtherProtocol {
        protocol: 7,
        sender: Some(sender),
    };
    assert_eq!(Message::decode(&framed(b'P', 7, body)), Err(refusal));
}

#[test]
fn a_presence_and_a_roll_call_tell_any_reader_of_json_their_protocol() {
    for (name, message) in samples::all() {
        if matches!(message, Message::Presence(_) | Message::RollCall(_)) {
            let bytes = message.encode().unwrap();
            let body: serde_json::Value = serde_json::from_slice(&bytes[HEADER_BYTES..]).unwrap();
            assert_eq!(body["protocol"], PROTOCOL, "{name}");
            assert_eq!(body["version"], "0.1.0", "{name}");
        }
    }
}

#[test]
fn a_request_for_any_offset_gets_at_most_a_piece() {
    let whole = vec![1; PIECE_BYTES + 3];
    let offsets = [0, PIECE_BYTES as u64, whole.len() as u64 + 1, u64::MAX];
    let sizes = offsets.map(|offset| samples::request(offset).answer(Some(&whole)).bytes.len());
    assert_eq!(sizes, [PIECE_BYTES, 3, 0, 0]);
}

#[test]
fn the_size_limit_holds_both_ways_and_leaves_room_for_the_largest_job() {
    let job = |slices| {
        Message::Job(Box::new(Job {
            cakes: Cakes::Listed(vec![vec![-100_000_000_000; slices]]),
            ..samples::listed_job()
        }))
    };
    assert!(Message::decode(&job(500_000).encode().unwrap()) == Ok(job(500_000)));
    assert!(matches!(
        job(2_000_000).encode(),
        Err(CodecError::TooLarge(_))
    ));
    assert!(matches!(
        Message::decode(&vec![0; MAX_MESSAGE_BYTES + 1]),
        Err(CodecError::TooLarge(_))
    ));
}

fn check_round_trip(bytes: &[u8]) {
    if let Ok(message) = Message::decode(bytes) {
        assert_eq!(Message::decode(&message.encode().unwrap()), Ok(message));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arbitrary_bytes_are_refused_or_round_trip(kind in prop::sample::select(&b"JRPCLQBE"[..]), body: Vec<u8>) {
        check_round_trip(&body);
        check_round_trip(&framed(kind, PROTOCOL, &body));
    }

    #[test]
    fn mutated_messages_are_refused_or_round_trip(changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        for (_, message) in samples::all() {
            let mut bytes = message.encode().unwrap();
            for (place, byte) in &changes {
                *place.get_mut(&mut bytes) = *byte;
            }
            check_round_trip(&bytes);
        }
    }
}
