//! A message that decodes can be sent on, and put to its use.

use cake_proto::codec::AnyMessage;
use cake_proto::{Cakes, Job, Outcome, PIECE_BYTES, Player};
use cake_runner::bots::BotRegistry;
use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use std::sync::Arc;

pub fn check(bytes: &[u8]) -> bool {
    let Ok(message) = AnyMessage::decode(bytes) else {
        return false;
    };
    let encoded = message.encode().expect("a message that is small enough");
    let again = AnyMessage::decode(&encoded).and_then(|message| message.encode());
    assert_eq!(again, Ok(encoded));
    match message {
        AnyMessage::Job(job) => play(&job),
        AnyMessage::JobByHash(job) => {
            assert!(job.needs().len() <= 2);
            play(&job.job);
        }
        AnyMessage::Reply(detailed) => {
            for details in &detailed.details {
                let mut merged = details.clone();
                merged.merge(details);
                assert!(merged.findings.cakes.len() <= details.findings.cakes.len());
            }
            let Outcome::Played(played) = detailed.reply.outcome else {
                return true;
            };
            let (games, sides) = (detailed.reply.ticket.games, played.sides.into_iter());
            for mut tally in sides
                .map(|side| side.tally)
                .filter(|tally| tally.fits(games.clone()))
            {
                // No plan has more.
                if tally.games <= 1_000_000_000_000 {
                    tally.merge(&tally.clone());
                    assert_eq!(tally.wins + tally.draws + tally.losses, tally.games);
                }
            }
        }
        AnyMessage::PieceRequest(request) => {
            assert!(request.answer(Some(bytes)).bytes.len() <= PIECE_BYTES);
        }
        _ => {}
    }
    true
}

/// Only a job's first games, and only if they are quick. No program can start, as none is declared.
fn play(job: &Job) {
    let is_slow = |player: &Player| player.name().to_lowercase().contains("mcts");
    if job.players.iter().any(is_slow) || matches!(job.cakes, Cakes::Generated { slices: 40.., .. })
    {
        return;
    }
    let mut runner = Runner::new(Identity::new(1), Arc::new(BotRegistry::empty()));
    match runner.play(job, &|| true).outcome {
        Outcome::Played(played) => {
            let games = job.ticket.games.start..job.ticket.games.start + played.games();
            assert!(
                played
                    .sides
                    .iter()
                    .all(|side| side.tally.fits(games.clone()))
            );
        }
        Outcome::Failed(cause) => assert!(!cause.starts_with("panic"), "{cause}"),
        _ => {}
    }
}
