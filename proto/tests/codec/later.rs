//! A message of each kind that version 1 has gained since the first release, with every field set.

use crate::samples;
use cake_proto::codec::{AnyMessage, Message};
use cake_proto::*;

fn first_release(name: &str) -> Message {
    let mut all = samples::all().into_iter();
    all.find(|sample| sample.0 == name).unwrap().1
}

pub fn request(offset: u64) -> PieceRequest {
    PieceRequest::new(ContentId::new(ContentKind::Entry, "ab12"), offset, 7)
}

fn run_list() -> RunList {
    let mut run = ListedRun::new(u64::MAX, "results".into());
    (run.name, run.owner) = ("abcdefgh23".into(), Some(4));
    run.queues = vec![RunQueue::new("own".into(), "shared".into(), true)];
    let mut list = RunList::new(7, vec![run]);
    list.period_factor = 3.into();
    list
}

fn announcement() -> Announcement {
    let Message::Presence(presence) = first_release("presence") else {
        unreachable!()
    };
    let mut all = Announcement::from(presence);
    (all.follows_run_lists, all.plays_searches) = (true, true);
    (all.wants_run_lists, all.period_factor, all.has_room_for) = (Some(9), 2.into(), vec![3]);
    (all.languages, all.suspended) = (vec!["c".into()], vec!["ab12".into()]);
    all
}

fn detailed_reply() -> DetailedReply {
    let Message::Reply(reply) = first_release("reply-played") else {
        unreachable!()
    };
    let (mut details, mut found) = (Details::default(), FoundCake::default());
    (found.cake, found.moves, found.fraction) = (vec![0, 2, 1], vec![1], [4, 9]);
    (found.class, found.games) = (u64::MAX, 16);
    found.forfeit = Some(FirstForfeit {
        game: 3,
        reason: "crash".into(),
        detail: "exited".into(),
        stderr_tail: "why".into(),
    });
    details.regret_games = 2;
    details.worst_regret[1] = Some(NotableGame {
        game: 31,
        points: 6,
    });
    details.paired.add_cake(-1 << 40);
    (details.findings.evaluated, details.findings.is_random) = (500, true);
    details.findings.add([found]);
    DetailedReply {
        reply: *reply,
        details: vec![details],
    }
}

fn search() -> Job {
    Job {
        cakes: Cakes::Generated {
            slices: 5,
            values: "worst:share:first:anneal:200:uniform:0..9".into(),
        },
        players: ["noisy:0.1:dp", "minimax"].map(|name| Player::Builtin(name.into())),
        mirrored: false,
        ..samples::job(0)
    }
}

pub fn all() -> Vec<(&'static str, AnyMessage)> {
    let Message::Job(with_program) = first_release("job-generated") else {
        unreachable!()
    };
    let by_hash = |job| AnyMessage::JobByHash(JobByHash::new(job, |_| true).into());
    vec![
        ("run-list", AnyMessage::RunList(run_list())),
        ("announcement", AnyMessage::Announcement(announcement())),
        ("reply-detailed", AnyMessage::Reply(detailed_reply().into())),
        ("job-search", AnyMessage::Job(search().into())),
        ("job-by-hash-modules", by_hash(samples::job(9))),
        ("job-by-hash-entry", by_hash(*with_program)),
        ("piece-request", AnyMessage::PieceRequest(request(2))),
        (
            "piece",
            AnyMessage::Piece(request(2).answer(Some(b"cakes"))),
        ),
    ]
}
