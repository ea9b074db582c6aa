//! Each seat's own worst game, whoever plays and however the games are cut into batches.

use crate::support::*;
use cake_game::{CakeKind, Engine, GameRegret, Seat, Shape, Spec, seat_seed};
use cake_proto::{Job, JobKind, NotableGame, Outcome, Side, WorstRegrets};
use cake_runner::Interrupt;
use cake_runner::runner::{Play, Runner};

const GAMES: u64 = 70;

fn sides(runner: &mut Runner, job: &Job) -> Vec<Side> {
    match runner.play(job, &Interrupt::never()).outcome {
        Outcome::Played(played) => played.sides,
        other => panic!("{other:?}"),
    }
}

/// The worst games, worked out game by game, without the runner.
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
            let mut merged = [WorstRegrets::default(); 2];
            for games in [33..GAMES, 0..1, 1..33] {
                let job = Job {
                    regret: true,
                    kind: JobKind::MirroredGames,
                    engine: engine.to_string(),
                    ..job(&registry, [greedy, other], games)
                };
                for (all, side) in merged.iter_mut().zip(sides(&mut runner, &job)) {
                    all.merge(&side.worst_regrets);
                }
            }
            assert_eq!(
                merged.map(|worst| (worst.games, worst.seats)),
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
    for regret in [false, true] {
        job.regret = regret;
        let sides = sides(&mut runner_of(&sandbox), &job);
        assert_eq!(sides[0].worst_regrets, WorstRegrets::default());
    }
}
