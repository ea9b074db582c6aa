use crate::{PAPER, job, play, play_until, uniform};
use cake_game::{Engine, Shape, solve};
use cake_proto::{Cakes, Job, JobKind, Tally};

fn on_every_engine(job: &Job) -> Tally {
    let plain = play(&Job {
        engine: "plain".to_owned(),
        ..job.clone()
    });
    assert!(plain.side.tally.fits(job.ticket.games.clone()));
    for engine in Engine::available() {
        let result = play(&Job {
            engine: engine.to_string(),
            cost_games: job.ticket.games.start + 9,
            ..job.clone()
        });
        assert_eq!(result.side.engine, engine.name());
        assert_eq!(
            (&result.side.tally, &result.half_points),
            (&plain.side.tally, &plain.half_points)
        );
    }
    plain.side.tally
}

#[test]
fn the_tally_is_the_same_on_every_engine_and_however_it_is_cut() {
    for players in [
        ["dfs", "random"],
        ["minimax", "minimax"],
        ["parity", "exploit:greedy"],
    ] {
        let job = |games| Job {
            regret: true,
            kind: JobKind::MirroredGames,
            ..job(players, games)
        };
        let mut merged = Tally::default();
        for games in [77..150, 10..11, 11..77] {
            merged.merge(&play(&job(games)).side.tally);
        }
        assert_eq!(on_every_engine(&job(10..150)), merged);
    }
}

#[test]
fn listed_cakes_may_differ_in_size_and_weight() {
    let cake = |game: i64| {
        (0..1 + game * 7 % 13)
            .map(|slice| (game + slice * slice) % 11 * 10i64.pow(game as u32 % 10))
            .collect()
    };
    let cakes: Vec<Vec<i64>> = (0..100).map(cake).collect();
    let listed = Job {
        cakes: Cakes::Listed(cakes.clone()),
        regret: true,
        kind: JobKind::MirroredGames,
        ..job(["random", "dp"], 40..140)
    };
    let tally = on_every_engine(&listed);

    let value = |cake: &Vec<i64>| {
        solve(cake, Shape::Ring)
            .openings
            .into_iter()
            .max()
            .map(i128::from)
    };
    let [first, second] = tally.regret.unwrap().seats.map(|seat| seat.lost as i128);
    assert_eq!(
        tally.margin_sum,
        cakes.iter().filter_map(value).sum::<i128>() - first + second
    );
}

#[test]
fn a_mirrored_job_reports_each_games_points() {
    let cakes = Cakes::Listed(vec![vec![2, 1], vec![1, 1], vec![1, 9, 1]]);
    let result = play(&Job {
        cakes,
        rules: "row".to_owned(),
        kind: JobKind::MirroredGames,
        ..job(["greedy"; 2], 0..3)
    });
    assert_eq!(result.half_points, [2, 1, 0]);
}

#[test]
fn a_cell_without_a_vector_form_goes_to_the_plain_engine() {
    for (players, slices) in [(["perfect", "greedy"], 32), (["greedy"; 2], 100_000)] {
        let forced = Job {
            engine: "portable".to_owned(),
            cakes: uniform(slices),
            ..job(players, 0..3)
        };
        assert_eq!(play(&forced).side.engine, "plain");
    }
}

#[test]
fn when_told_to_stop_it_returns_the_first_games() {
    for players in [["greedy"; 2], ["mcts:5", "greedy"]] {
        let tally = play_until(&job(players, 5..1_000_000_000_000), &|| true)
            .unwrap()
            .side
            .tally;
        assert!(tally.games > 0);
        assert_eq!(tally, play(&job(players, 5..5 + tally.games)).side.tally);
    }
}

#[test]
fn a_job_that_makes_no_sense_is_refused() {
    let good = || job(["greedy", "dfs"], 0..2);
    for (job, cause) in [
        (job(["gredy", "dp"], 0..2), "did you mean"),
        (job(["dp"; 2], 2..2), "games 2..2"),
        (
            Job {
                rules: "cube".to_owned(),
                ..good()
            },
            "shape",
        ),
        (
            Job {
                engine: "steam".to_owned(),
                ..good()
            },
            "engine",
        ),
        (
            Job {
                cakes: uniform(0),
                ..good()
            },
            "slices",
        ),
        (
            Job {
                cakes: uniform(u32::MAX),
                ..good()
            },
            "slices",
        ),
        (
            Job {
                cakes: uniform(5_000),
                ..good()
            },
            "too costly",
        ),
        (
            Job {
                cakes: Cakes::Listed(vec![vec![1]]),
                ..good()
            },
            "lists 1 cakes",
        ),
        (
            Job {
                cakes: Cakes::Listed(vec![vec![1], vec![]]),
                ..good()
            },
            "slices",
        ),
        (
            Job {
                cakes: Cakes::Listed(vec![vec![1], vec![i64::MIN]]),
                ..good()
            },
            "past the limit",
        ),
    ] {
        let error = play_until(&job, &|| false).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_last_game_that_an_index_can_name_is_played() {
    assert_eq!(
        on_every_engine(&job(["random"; 2], u64::MAX - 20..u64::MAX)).games,
        20
    );
}

/// The rates are the C++ baseline's, on its own cakes, over 300,000 games a cell.
#[test]
fn the_papers_grid_has_the_baselines_win_rates() {
    let by_second_then_first = [
        [71.2, 77.5, 64.7, 100.0],
        [96.6, 100.0, 94.5, 100.0],
        [73.1, 80.1, 66.4, 100.0],
        [57.0, 75.6, 48.9, 100.0],
    ];
    for (second, rates) in PAPER.into_iter().zip(by_second_then_first) {
        for (first, expected) in PAPER.into_iter().zip(rates) {
            let rate = play(&job([first, second], 0..200_000)).side.tally.wins as f64 / 2_000.0;
            assert!(
                (rate - expected).abs() < 0.6,
                "{first} against {second}: {rate}"
            );
        }
    }
}
