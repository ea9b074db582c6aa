//! A message that decodes can be sent on, and put to its use.

use cake_proto::codec::Message;
use cake_proto::{Cakes, Job, Outcome, PIECE_BYTES, Piece, Player, PlayerKind};
use cake_runner::Interrupt;
use cake_runner::bots::entry::Content;
use cake_runner::bots::{BotRegistry, StartError, Trust, try_start};
use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use std::sync::Arc;

pub fn check(bytes: &[u8]) -> bool {
    let Ok(message) = Message::decode(bytes) else {
        return false;
    };
    let encoded = message.encode().expect("a message that is small enough");
    let again = Message::decode(&encoded).and_then(|message| message.encode());
    assert_eq!(again, Ok(encoded));
    match message {
        Message::Job(job) => play(&job),
        Message::Reply(reply) => {
            let Outcome::Played(played) = reply.outcome else {
                return true;
            };
            for side in &played.sides {
                let mut worst_regrets = side.worst_regrets;
                worst_regrets.merge(&side.worst_regrets);
                assert_eq!(worst_regrets.seats, side.worst_regrets.seats);
                let mut findings = side.findings.clone();
                findings.merge(&side.findings);
                assert!(findings.cakes.len() <= side.findings.cakes.len());
            }
            let games = reply.ticket.games;
            let sides = played.sides.into_iter();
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
        Message::PieceRequest(request) => {
            assert!(request.answer(Some(bytes)).bytes.len() <= PIECE_BYTES);
        }
        Message::Piece(piece) => take_content(piece),
        _ => {}
    }
    true
}

/// Takes a piece for the whole of its content. A module is started too, with little fuel.
fn take_content(piece: Piece) {
    let Ok(content) = Content::of_kind(piece.content.kind, piece.bytes.into()) else {
        return;
    };
    let mut player = content.player("fetched");
    assert_eq!(player.content(), Some(content.id()));
    if let PlayerKind::Module { limits, .. } = &mut player.kind {
        limits.move_fuel = 10_000;
        let registry = Arc::new(BotRegistry::empty());
        registry.add_content(content, Trust::SandboxOnly);
        let started = try_start(&player, &registry);
        assert!(
            !matches!(started, Err(StartError::Machine(_))),
            "{started:?}"
        );
    }
}

/// Plays only a job's first games, and only if they are quick. No program can start, as none is declared.
fn play(job: &Job) {
    assert!(job.needs().len() <= 2);
    let is_slow = |player: &Player| player.name.to_lowercase().contains("mcts");
    if job.players.iter().any(is_slow) || matches!(job.cakes, Cakes::Generated { slices: 40.., .. })
    {
        return;
    }
    let mut runner = Runner::new(Identity::new(1), Arc::new(BotRegistry::empty()));
    match runner.play(job, &Interrupt::when(&|| true)).outcome {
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
