//! A message of each kind, with every field set.

use cake_proto::codec::Message;
use cake_proto::*;

const LIMITS: BotLimits = BotLimits {
    move_cpu_millis: 1,
    move_wall_millis: 2,
    move_fuel: 3,
    startup_millis: 4,
    memory_bytes: 5,
    may_interleave: true,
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

fn toolchain(language: Language) -> Toolchain {
    Toolchain {
        language,
        name: "Some".into(),
        version: "3.12".into(),
        packages: [("numpy".into(), Some("2.1".into())), ("os".into(), None)].into(),
    }
}

/// A duel's job between a module and a bundle, on the user's own cakes.
pub fn listed_job() -> Job {
    let module = PlayerKind::Module {
        hash: "ab12".into(),
        limits: LIMITS,
    };
    let bundle = PlayerKind::Bundle {
        hash: "cd34".into(),
        kind: BundleKind::Entry {
            language: Language::Cpp,
        },
        toolchain: Some(toolchain(Language::Cpp)),
        limits: LIMITS,
    };
    let params = ":a=1:b=0.5".parse().unwrap();
    Job {
        ticket: ticket(),
        seed: 9,
        rules: "row".into(),
        cakes: Cakes::Listed(vec![vec![3, -1, 4], vec![100_000_000_000], vec![0, 0]]),
        players: [
            Player::new("one", module),
            Player::new("two", bundle).with_params(params),
        ],
        kind: JobKind::MirroredGames,
        engine: "auto".into(),
        regret: false,
        cost_games: 500,
        alone: true,
        hides_bot_names: true,
        is_last_resort: true,
        listed_sample: None,
    }
}

fn generated_job() -> Job {
    let command = PlayerKind::Command {
        hash: "ef56".into(),
        deterministic: true,
        limits: LIMITS,
    };
    Job {
        cakes: Cakes::Generated {
            slices: 32,
            values: "uniform:1..100".into(),
        },
        players: [Player::builtin("lookahead:3"), Player::new("mine", command)],
        kind: JobKind::Games,
        regret: true,
        hides_bot_names: false,
        ..listed_job()
    }
}

fn search_job() -> Job {
    let search = ChainSearch {
        measure: "share".into(),
        seat: 1,
        enumerates: false,
        chain_cakes: 200,
    };
    Job {
        players: ["noisy:0.1:dp", "minimax"].map(Player::builtin),
        kind: JobKind::Chains(search),
        regret: false,
        ..generated_job()
    }
}

fn forfeit() -> FirstForfeit {
    FirstForfeit {
        game: 32,
        reason: "timeout".into(),
        detail: "too slow".into(),
        stderr_tail: "zzz".into(),
    }
}

fn side() -> Side {
    let worst = Some(NotableGame {
        game: 31,
        points: 6,
    });
    let regret = SeatRegret {
        lost: 6,
        lost_in_opening: 2,
        moves: 3,
        optimal_moves: 1,
    };
    let mut tally = Tally::default();
    tally.add_game(30, [7, -1]);
    tally.add_game(31, [100, 300]);
    tally.add_forfeit(1, forfeit());
    tally.regret = Some(Regret {
        games: 2,
        seats: [regret, SeatRegret::default()],
        worst,
    });
    let mut cost = SeatCost {
        peak_bytes: 4096,
        positions: 62,
        ..SeatCost::default()
    };
    let timed = Timed {
        games: 3,
        cpu_nanos: 900,
    };
    cost.charge("plain", timed);
    let mut findings = Findings {
        evaluated: 500,
        is_random: true,
        ..Findings::default()
    };
    findings.add([FoundCake {
        cake: vec![0, 2, 1],
        moves: vec![1],
        fraction: [4, 9],
        class: u64::MAX,
        games: 16,
        forfeit: Some(forfeit()),
    }]);
    Side {
        tally,
        seats: [cost, SeatCost::default()],
        engine: "plain".into(),
        play_nanos: 1500,
        records: vec![1, 2, 3],
        worst_regrets: WorstRegrets {
            games: 2,
            seats: [worst, None],
        },
        findings,
    }
}

fn played() -> Played {
    let mut paired = PairedMargins::default();
    paired.add_cake(-1 << 40);
    Played {
        sides: vec![side()],
        pentanomial: [1, 2, 3, 4, 5],
        paired,
    }
}

fn reply(outcome: Outcome) -> Message {
    let sample = ResourceSample {
        worker: "host-a1".into(),
        host: "host".into(),
        version: "0.1.0".into(),
        machine: cake_proto::Machine {
            cpu: Some("Z80".into()),
            compiler: None,
        },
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

fn presence() -> Presence {
    Presence {
        worker: "host-a1".into(),
        version: "0.1.0".into(),
        threads: 2,
        group: "avx2.entries-c".into(),
        offer: Offer {
            engines: vec!["plain".into(), "avx2".into()],
            bots: ["ef56".into()].into(),
            bot_toolchains: [("ef56".into(), toolchain(Language::Python))].into(),
            toolchains: vec![toolchain(Language::C)],
            suspended: ["cd34".into()].into(),
        },
        held: vec![1 << 40],
        has_room_for: vec![u64::MAX],
        wants_run_lists: Some(9),
        period_factor: 2.into(),
        leaving: true,
    }
}

fn run_list() -> RunList {
    let queue = RunQueue {
        name: "jobs".into(),
        group: "avx2".into(),
        is_quick: true,
    };
    let run = ListedRun {
        id: u64::MAX,
        owner: 4,
        reply_to: "results".into(),
        queues: vec![queue],
    };
    RunList {
        coordinator: 7,
        runs: vec![run],
        period_factor: 3.into(),
    }
}

pub fn request(offset: u64) -> PieceRequest {
    PieceRequest::new(ContentId::new(ContentKind::Bundle, "cd34"), offset, 7)
}

/// Each message has the name of its file in `samples/`.
pub fn all() -> Vec<(&'static str, Message)> {
    let does_not_start = Outcome::DoesNotStart {
        seat: 1,
        cause: "no numpy".into(),
        missing_package: Some("numpy".into()),
    };
    let roll_call = RollCall {
        version: "0.1.0".into(),
    };
    vec![
        ("job-generated", Message::Job(generated_job().into())),
        ("job-listed", Message::Job(listed_job().into())),
        ("job-search", Message::Job(search_job().into())),
        ("reply-played", reply(Outcome::Played(played()))),
        ("reply-failed", reply(Outcome::Failed("panic: why".into()))),
        ("reply-started", reply(Outcome::Started)),
        ("reply-returned", reply(Outcome::Returned)),
        ("reply-orphaned", reply(Outcome::Orphaned)),
        (
            "reply-postponed",
            reply(Outcome::Postponed("no room".into())),
        ),
        ("reply-does-not-start", reply(does_not_start)),
        ("presence", Message::Presence(presence())),
        ("roll-call", Message::RollCall(roll_call)),
        ("run-list", Message::RunList(run_list())),
        ("piece-request", Message::PieceRequest(request(2))),
        ("piece", Message::Piece(request(2).answer(Some(b"cakes")))),
        ("probe", Message::Probe),
    ]
}
