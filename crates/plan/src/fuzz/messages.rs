use super::{config, mutated};
use crate::grid::Grid;
use crate::plan::Jobs;
use crate::players::PlayerResolver;
use cake_proto::codec::Message;
use cake_proto::{Cakes, Job, JobKind, Outcome, Presence, RollCall};
use cake_runner::Interrupt;
use cake_runner::bots::BotRegistry;
use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use proptest::prelude::*;
use std::sync::Arc;

fn runner() -> Runner {
    Runner::new(Identity::new(1), Arc::new(BotRegistry::empty()))
}

/// Real jobs, the replies to them, and the messages by which workers are found.
fn samples() -> Vec<Vec<u8>> {
    let grid = Grid::paper()
        .first(["random"])
        .second(["dp"])
        .slices([6])
        .regret(true);
    let plan = grid.resolve(&mut PlayerResolver::default()).unwrap();
    let generated = Jobs::new(plan, "run").job(1, 0, 0..2);
    let listed = Job {
        cakes: Cakes::Listed(vec![vec![3, -1, 400], vec![5]]),
        kind: JobKind::MirroredGames,
        ..generated.clone()
    };
    let mut messages = vec![
        Message::Presence(Presence::default()),
        Message::RollCall(RollCall {
            version: "0.1.0".into(),
        }),
    ];
    for job in [generated, listed] {
        let mut reply = runner().play(&job, &Interrupt::never());
        // Timings would make the cases differ from run to run.
        reply.sample = Default::default();
        let Outcome::Played(played) = &mut reply.outcome else {
            panic!("{reply:?}")
        };
        for side in &mut played.sides {
            side.play_nanos = 1;
            side.seats
                .iter_mut()
                .flat_map(|seat| seat.engines.values_mut())
                .for_each(|timed| timed.cpu_nanos = 1);
        }
        messages.extend([Message::Reply(Box::new(reply)), Message::Job(Box::new(job))]);
    }
    messages
        .iter()
        .map(|message| message.encode().unwrap())
        .collect()
}

/// Small numbers, and the largest and lowest of each width, as bincode writes them.
fn numbers() -> Vec<Vec<u8>> {
    let widths = [(251, 2), (252, 4), (253, 8), (254, 16)];
    let wide = widths.into_iter().flat_map(|(tag, width)| {
        [0xff, 0xfe].map(|low| [vec![tag, low], vec![0xff; width - 1]].concat())
    });
    (0..4).map(|small| vec![small]).chain(wide).collect()
}

fn is_quick(job: &Job) -> bool {
    !matches!(
        job.cakes,
        Cakes::Generated {
            slices: 300..=10_000_000,
            ..
        }
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, ..config() })]

    #[test]
    fn what_decodes_can_be_sent_played_or_counted(bytes in mutated(samples(), numbers())) {
        let Ok(message) = Message::decode(&bytes) else { return Ok(()) };
        prop_assert_eq!(&Message::decode(&message.encode()?)?, &message);
        match message {
            Message::Job(job) if is_quick(&job) => {
                if let Outcome::Played(played) = runner().play(&job, &Interrupt::when(&|| true)).outcome {
                    let start = job.ticket.games.start;
                    prop_assert!(played.sides.iter().all(|side| side.tally.fits(start..start + played.games())));
                }
            }
            Message::Reply(reply) => {
                let Outcome::Played(played) = reply.outcome else { return Ok(()) };
                for side in played.sides.iter().filter(|side| side.tally.fits(reply.ticket.games.clone())) {
                    let mut tally = side.tally.clone();
                    tally.merge(&side.tally);
                    prop_assert_eq!(tally.wins + tally.draws + tally.losses, tally.games);
                }
            }
            _ => {}
        }
    }
}
