//! The wire format: pinned by messages that a release wrote, and safe on any bytes.

mod samples;

use cake_proto::codec::{AnyMessage, CodecError, MAX_MESSAGE_BYTES, Message, decode, encode};
use cake_proto::{
    Announcement, Cakes, ContentId, ContentKind, DetailedReply, Details, Job, JobByHash, ListedRun,
    PIECE_BYTES, PieceRequest, RunList, RunQueue,
};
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
fn what_has_been_added_to_version_1_is_pinned_too() {
    let check = |message: AnyMessage, bytes: &[u8]| {
        assert_eq!(
            message.encode().unwrap().escape_ascii().to_string(),
            bytes.escape_ascii().to_string()
        );
        assert_eq!(AnyMessage::decode(bytes), Ok(message));
    };
    let mut run = ListedRun::new(u64::MAX, "results".into());
    run.queues
        .push(RunQueue::new("own".into(), "shared".into(), true));
    check(
        AnyMessage::RunList(RunList::new(7, vec![run])),
        b"CAKEL\0\x01{\"coordinator\":7,\"runs\":[{\"id\":18446744073709551615,\"name\":\"\",\"reply_to\":\"results\",\
          \"queues\":[{\"name\":\"own\",\"group\":\"shared\",\"is_quick\":true}]}],\"period_factor\":1}",
    );

    let (presence, played) = (released("presence"), released("reply-played"));
    let (Ok(Message::Presence(old)), Ok(Message::Reply(reply))) =
        (decode(&presence), decode(&played))
    else {
        panic!("not as released");
    };
    let mut announcement = Announcement::from(old);
    (announcement.follows_run_lists, announcement.has_room_for) = (true, vec![3]);
    (announcement.languages, announcement.suspended) = (vec!["c".into()], vec!["ab12".into()]);
    let added = br#","follows_run_lists":true,"plays_searches":false,"period_factor":1,"has_room_for":[3],"languages":["c"],"suspended":["ab12"]}"#;
    check(
        AnyMessage::Announcement(announcement),
        &[&presence[..presence.len() - 1], added].concat(),
    );

    let mut detailed = DetailedReply::from(*reply);
    check(AnyMessage::Reply(detailed.clone().into()), &played);
    detailed.details.push(Details::default());
    detailed.details[0].regret_games = 2;
    let json = br#"[{"regret_games":2,"worst_regret":[null,null]}]"#;
    check(
        AnyMessage::Reply(detailed.into()),
        &[b"CAKED", &played[5..], &[json.len() as u8], json].concat(),
    );

    let [job, request, piece] = content_messages();
    let without_modules = encode(&Message::Job(samples::job(0).into())).unwrap();
    check(job, &[b"CAKEH", &without_modules[5..], &[0, 0]].concat());
    check(request, b"CAKEQ\0\x01\x01\x04ab12\x02\x07");
    check(piece, b"CAKEB\0\x01\x01\x04ab12\x01\x05\x02\x03kes");
}

fn request(offset: u64) -> PieceRequest {
    PieceRequest::new(ContentId::new(ContentKind::Entry, "ab12"), offset, 7)
}

fn content_messages() -> [AnyMessage; 3] {
    [
        AnyMessage::JobByHash(JobByHash::new(samples::job(9), |_| true).into()),
        AnyMessage::PieceRequest(request(2)),
        AnyMessage::Piece(request(2).answer(Some(b"cakes"))),
    ]
}

#[test]
fn a_request_for_any_offset_gets_at_most_a_piece() {
    let whole = vec![1; PIECE_BYTES + 3];
    let offsets = [0, PIECE_BYTES as u64, whole.len() as u64 + 1, u64::MAX];
    let sizes = offsets.map(|offset| request(offset).answer(Some(&whole)).bytes.len());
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
        for bytes in released.chain(content_messages().iter().map(AnyMessage::encode)) {
            let mut bytes = bytes.unwrap();
            for (place, byte) in &changes {
                *place.get_mut(&mut bytes) = *byte;
            }
            check_round_trip(&bytes);
        }
    }
}
