use cake_proto::codec::Message;
use cake_proto::*;

const LIMITS: BotLimits = BotLimits {
    move_cpu_millis: 1,
    move_wall_millis: 2,
    move_fuel: 3,
    startup_millis: 4,
    memory_bytes: 5,
};

fn ticket() -> Ticket {
    Ticket {
        run: "abcdefgh23".into(),
        plan: 0x0123_4567_89ab_cdef,
        batch: 1 << 40,
        cell: 7,
        games: 30..33,
    }
}

/// Between two WebAssembly bots of this size.
pub fn job(module_bytes: usize) -> Job {
    let wasm = |name: &str| Player::Wasm {
        name: name.into(),
        hash: "ab12".into(),
        limits: LIMITS,
        module: vec![0xfe; module_bytes].into(),
    };
    Job {
        ticket: ticket(),
        seed: 9,
        shape: "row".into(),
        cakes: Cakes::Listed(vec![vec![3, -1, 4], vec![100_000_000_000], vec![0, 0]]),
        players: [wasm("one"), wasm("two")],
        mirrored: true,
        engine: "auto".into(),
        regret: false,
        cost_games: 500,
        alone: true,
    }
}

fn played() -> Played {
    let mut tally = Tally::default();
    tally.add_game(30, [7, -1]);
    tally.add_game(31, [100, 300]);
    tally.add_forfeit(
        1,
        FirstForfeit {
            game: 32,
            reason: "timeout".into(),
            detail: "too slow".into(),
            stderr_tail: "zzz".into(),
        },
    );
    let seat = SeatRegret {
        lost: 6,
        lost_in_opening: 2,
        moves: 3,
        optimal_moves: 1,
    };
    tally.regret = Some(Regret {
        games: 2,
        seats: [seat, SeatRegret::default()],
        worst: Some(NotableGame {
            game: 31,
            points: 6,
        }),
    });
    let mut cost = SeatCost {
        peak_bytes: 4096,
        positions: 62,
        ..SeatCost::default()
    };
    cost.charge(
        "plain",
        Timed {
            games: 3,
            cpu_nanos: 900,
        },
    );
    let side = Side {
        tally,
        seats: [cost, SeatCost::default()],
        engine: "plain".into(),
        play_nanos: 1500,
        records: vec![1, 2, 3],
    };
    Played {
        sides: vec![side],
        pentanomial: [1, 2, 3, 4, 5],
    }
}

fn reply(outcome: Outcome) -> Message {
    let (worker, host, version) = ("host-a1".into(), "host".into(), "0.1.0".into());
    let sample = ResourceSample {
        worker,
        host,
        version,
        threads: 2,
        wall_nanos: 2000,
        warm_up_nanos: 100,
        cpu_nanos: 1800,
        resident_bytes: 1 << 23,
    };
    Message::Reply(Box::new(Reply {
        ticket: ticket(),
        sample,
        outcome,
    }))
}

pub fn all() -> Vec<(&'static str, Message)> {
    let process = Player::Process {
        name: "mine".into(),
        hash: "cd34".into(),
        deterministic: true,
        limits: LIMITS,
    };
    let generated = Job {
        cakes: Cakes::Generated {
            slices: 32,
            values: "uniform:1..100".into(),
        },
        players: [Player::Builtin("lookahead:3".into()), process],
        mirrored: false,
        regret: true,
        ..job(0)
    };
    let presence = Presence {
        worker: "host-a1".into(),
        version: "0.1.0".into(),
        protocol: 1,
        threads: 2,
        queue: "cake.jobs.v1.avx2".into(),
        engines: vec!["plain".into(), "avx2".into()],
        bots: vec!["cd34".into()],
        held: vec![1 << 40],
        leaving: true,
    };
    vec![
        ("job-generated", Message::Job(Box::new(generated))),
        ("job-listed", Message::Job(Box::new(job(8)))),
        ("reply-played", reply(Outcome::Played(played()))),
        ("reply-failed", reply(Outcome::Failed("panic: why".into()))),
        ("reply-started", reply(Outcome::Started)),
        ("reply-returned", reply(Outcome::Returned)),
        ("reply-orphaned", reply(Outcome::Orphaned)),
        ("presence", Message::Presence(presence)),
        (
            "roll-call",
            Message::RollCall(RollCall {
                run: "abcdefgh23".into(),
                version: "0.1.0".into(),
                protocol: 1,
            }),
        ),
    ]
}
