//! Several runs at once, under seeded schedules of faults.

use super::world::{Faults, World};
use super::{ALL_GAMES, plan};
use cake_plan::plan::{Duel, EloModel, Plan, PlanKind, StopRule};
use cake_store::Ending;

fn plans(batch_games: Option<u64>) -> [Plan; 3] {
    let duel = Duel {
        elo0: 0.0,
        elo1: 60.0,
        alpha: 0.05,
        beta: 0.05,
        model: EloModel::Logistic,
    };
    let runs = [
        (60, ALL_GAMES),
        (
            300,
            PlanKind::Grid {
                precision: Some(10.0),
            },
        ),
        (300, PlanKind::Duel(duel)),
    ];
    runs.map(|(games, kind)| plan(games, kind, batch_games))
}

#[test]
fn every_schedule_of_faults_counts_the_games_of_clean_runs() {
    let expected = plans(None).map(|plan| {
        let mut alone = World::new(std::slice::from_ref(&plan), Faults::default(), 0);
        alone.run();
        let tallies = alone.runs[0].tallies();
        let plays_all = plan.stop() == StopRule::AllGames;
        assert!(
            tallies
                .iter()
                .all(|tally| (tally.games == plan.games) == plays_all && tally.games > 8)
        );
        tallies
    });
    let faults = Faults {
        loss: 0.08,
        repetition: 0.1,
        delay: 0.3,
        crash: 0.05,
        dropout: 0.1,
        restart: 0.02,
        poison: None,
    };
    let mut duplicates = 0;
    for seed in 0..500 {
        let mut world = World::new(&plans(Some(7 + seed % 23)), faults, seed);
        world.run();
        for (run, expected) in world.runs.iter().zip(&expected) {
            assert_eq!(run.ending, Some(Ending::Complete), "seed {seed}");
            assert_eq!(run.tallies(), *expected, "seed {seed}");
            let total = expected.iter().map(|tally| tally.games).sum();
            assert_eq!(run.progress, (total, total), "seed {seed}");
            duplicates += run.counters.duplicates;
        }
    }
    assert!(duplicates > 100);
}

#[test]
fn without_a_fault_nothing_is_sent_twice() {
    for seed in 0..64 {
        let mut world = World::new(&plans(Some(3)), Faults::default(), seed);
        world.run();
        assert!(
            world.runs.iter().all(|run| run.counters.resent == 0),
            "seed {seed}"
        );
    }
}

#[test]
fn only_the_batch_that_kills_workers_is_blamed_and_other_runs_complete() {
    for seed in 0..200 {
        let mut world = World::new(
            &plans(Some(10)),
            Faults {
                poison: Some(42),
                ..Faults::default()
            },
            seed,
        );
        world.run();
        let Some(Ending::Failed(cause)) = &world.runs[0].ending else {
            panic!("seed {seed}")
        };
        assert!(
            cause.contains("games 40 to 49 of cell 0")
                && cause.contains("died while playing it alone"),
            "{cause}"
        );
        let failures: Vec<u64> = world.runs.iter().map(|run| run.counters.failures).collect();
        assert_eq!(failures, [3, 0, 0], "seed {seed}");
        assert!(
            world.runs[1..]
                .iter()
                .all(|run| run.ending == Some(Ending::Complete))
        );
    }
}
