//! Each seat's own worst game, whoever plays and however the games are cut into batches.

use crate::support::*;
use cake_game::{CakeKind, Engine, GameRegret, Seat, Shape, Spec, seat_seed};
use cake_proto::{Details, Job, NotableGame};
use cake_runner::runner::Play;
use std::sync::Arc;

const GAMES: u64 = 70;

/// Worked out game by game, without the runner.
fn expected(players: [&str; 2]) -> [Option<NotableGame>; 2] {
    let kind = CakeKind::new(Shape::Ring, 8, "uniform:100..200".parse().unwrap()).unwrap();
    let [mut first, mut second] = players.map(|name| name.parse::<Spec>().unwrap().build());
    let losses = (0..GAMES).map(|game| {
        let (cake, seeds) = (
            kind.cake(1, game),
            Seat::BOTH.map(|seat| seat_seed(1, game, seat)),
        );
        let played = cake_game::play(&cake, Shape::Ring, [first.as_mut(), second.as_mut()], seeds);
        GameRegret::of(&cake, Shape::Ring, &played.unwrap().moves).lost
    });
    let losses: Vec<_> = losses.collect();
    [0, 1].map(|seat| {
        let most = losses.iter().map(|lost| lost[seat]).max()?;
        let game = losses.iter().position(|lost| lost[seat] == most)? as u64;
        Some(NotableGame {
            game,
            points: most as i64,
        })
    })
}

#[test]
fn each_seat_gets_its_own_worst_game() {
    let sandbox = classroom("");
    let (registry, mut runner) = (registry_of(&sandbox), runner_of(&sandbox));
    let engines = Engine::available()
        .into_iter()
        .map(|engine| ("greedy", engine));
    for (greedy, engine) in engines.chain([("py-greedy", Engine::Auto)]) {
        for other in ["random", "minimax"] {
            let mut merged = [Details::default(), Details::default()];
            for games in [33..GAMES, 0..1, 1..33] {
                let job = Job {
                    regret: true,
                    mirrored: true,
                    engine: engine.to_string(),
                    ..job(&registry, [greedy, other], games)
                };
                let details = runner
                    .play_until_abandoned(&job, &|| false, &Arc::default())
                    .details;
                merged
                    .iter_mut()
                    .zip(&details)
                    .for_each(|(all, part)| all.merge(part));
            }
            assert_eq!(
                merged.map(|details| (details.regret_games, details.worst_regret)),
                [["greedy", other], [other, "greedy"]].map(|players| (GAMES, expected(players))),
                "{greedy} against {other} on {engine}"
            );
        }
    }
}

#[test]
fn forfeited_games_and_runs_without_regret_have_no_worst_game() {
    let sandbox = with_module(&left_after("unreachable"), "");
    let mut job = job(&registry_of(&sandbox), ["module", "greedy"], 0..3);
    for (regret, expected) in [(false, vec![]), (true, vec![Details::default()])] {
        job.regret = regret;
        let detailed = runner_of(&sandbox).play_until_abandoned(&job, &|| false, &Arc::default());
        assert_eq!(detailed.details, expected);
    }
}
