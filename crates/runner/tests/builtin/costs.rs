use crate::{PAPER, job, play, uniform};
use cake_game::{Referee, Seat, Shape, Spec};
use cake_proto::{Job, SeatCost};
use cake_runner::builtin::{default_cost_games, is_tiny_batch};
use cake_runner::measure::{RecordedGame, peak_bytes, replay_seat, thread_cpu_nanos};
use std::hint::black_box;

fn sampled(players: [&str; 2], slices: u32, games: u64) -> [SeatCost; 2] {
    play(&Job {
        cost_games: games,
        cakes: uniform(slices),
        ..job(players, 0..games)
    })
    .side
    .seats
}

#[test]
fn the_sample_is_the_games_below_its_bound() {
    for engine in ["auto", "plain"] {
        for (games, expected) in [
            (0..100, Some(30)),
            (20..100, Some(10)),
            (0..5, Some(5)),
            (30..100, None),
        ] {
            let side = play(&Job {
                cost_games: 30,
                engine: engine.to_owned(),
                ..job(["greedy", "dp"], games)
            })
            .side;
            assert_eq!(
                side.seats.map(|seat| seat.plain().map(|timed| timed.games)),
                [expected; 2]
            );
        }
    }
}

#[test]
fn seats_are_charged_no_more_than_the_thread_used() {
    for (players, games) in [
        (["minimax"; 2], 20_000),
        (["greedy", "dfs"], 20_000),
        (["mcts:2000", "dp"], 2),
    ] {
        let before = thread_cpu_nanos();
        let side = play(&Job {
            cost_games: 200,
            regret: true,
            ..job(players, 0..games)
        })
        .side;
        let used = thread_cpu_nanos() - before;
        let timings = || side.seats.iter().flat_map(|seat| seat.engines.values());
        assert!(timings().all(|timed| timed.cpu_nanos > 0), "{side:?}");
        assert!(
            timings().map(|timed| timed.cpu_nanos).sum::<u64>() <= used && side.play_nanos <= used
        );
        assert!(
            side.seats
                .iter()
                .all(|seat| seat.engines[&side.engine].games == games)
        );
    }
}

#[test]
fn memory_and_positions_are_each_seats_own() {
    let [greedy, second] = sampled(["greedy", "minimax"], 32, 10);
    assert_eq!(
        (greedy.peak_bytes, greedy.positions),
        (0, 10 * (32 + 15 * 2))
    );
    assert_eq!(second.positions, 10 * (2..=31).sum::<u64>());
    let [first, _] = sampled(["minimax", "greedy"], 32, 10);
    assert_eq!(first.positions, 10 * 32 * 31);
    assert!(first.peak_bytes >= 8 * 32 * 31 && first.peak_bytes > second.peak_bytes);
    let [larger, _] = sampled(["minimax", "greedy"], 128, 10);
    assert!(
        (12..=16).contains(&(larger.peak_bytes / first.peak_bytes)),
        "the table is quadratic"
    );
}

#[test]
fn a_slow_strategy_measured_as_it_plays_agrees_with_its_replay() {
    let [live, _] = sampled(["dfs", "greedy"], 400, 1);
    let cake = cake_game::CakeKind::new(Shape::Ring, 400, "uniform:1..100".parse().unwrap())
        .unwrap()
        .cake(1, 0);
    let specs: [Spec; 2] = ["dfs", "greedy"].map(|name| name.parse().unwrap());
    let [mut first, mut second] = specs.each_ref().map(Spec::build);
    let game = cake_game::play(
        &cake,
        Shape::Ring,
        [first.as_mut(), second.as_mut()],
        [0; 2],
    )
    .unwrap();
    let replayed = replay_seat(
        &specs[0],
        Seat::First,
        1,
        &[RecordedGame {
            index: 0,
            cake,
            game,
        }],
    )
    .unwrap();
    assert_eq!(
        (live.peak_bytes, live.positions),
        (replayed.peak_bytes, replayed.positions)
    );
    assert!(live.peak_bytes >= 400 * 400);
}

#[test]
fn a_replay_that_differs_is_an_error() {
    let game = Referee::after(&[1, 9], Shape::Ring, &[0, 1]).into_game();
    let games = [RecordedGame {
        index: 4,
        cake: vec![1, 9],
        game,
    }];
    let error = replay_seat(&"greedy".parse().unwrap(), Seat::First, 1, &games).unwrap_err();
    assert!(error.to_string().contains("game 4"), "{error}");
}

#[test]
fn peaks_count_what_is_held_at_once_and_may_nest() {
    let hold = |bytes: usize| black_box(vec![0u8; bytes]);
    let (inner, outer) = peak_bytes(|| {
        drop(hold(5_000));
        let _kept = hold(1_000);
        peak_bytes(|| drop(hold(300))).1
    });
    assert_eq!((inner, outer), (300, 5_000));
}

#[test]
fn the_default_sample_covers_the_papers_grid_and_shrinks_for_costly_cells() {
    let cell = |first: &str, second: &str, slices| {
        (first.parse().unwrap(), second.parse().unwrap(), slices)
    };
    let grid = |slices| -> Vec<_> {
        PAPER
            .iter()
            .flat_map(|first| PAPER.map(|second| cell(first, second, slices)))
            .collect()
    };
    assert_eq!(default_cost_games(&grid(32), 500), [500; 16]);
    assert_eq!(default_cost_games(&grid(32), 1_000_000_000), [500; 16]);
    assert_eq!(default_cost_games(&grid(32), 7), [7; 16]);

    let samples = default_cost_games(&grid(200), 500);
    assert_eq!(samples[0], 500);
    assert!((1..10).contains(&samples[5]), "{samples:?}");
    assert_eq!(default_cost_games(&[cell("dfs", "dfs", 2_000)], 10), [0]);
    assert_eq!(
        default_cost_games(&[cell("mcts:5000", "greedy", 32)], 9_000),
        [9_000]
    );
    let crowd = default_cost_games(&vec![cell("dfs", "dfs", 32); 100_000], 500);
    assert!((1_000..10_000).contains(&crowd.iter().sum::<u64>()));
}

#[test]
fn only_a_few_cheap_games_are_a_tiny_batch() {
    assert!(is_tiny_batch(&job(["dfs", "minimax"], 0..1)));
    assert!(!is_tiny_batch(&job(["greedy", "greedy"], 0..u64::MAX)));
    assert!(!is_tiny_batch(&job(["mcts:1000", "greedy"], 0..1)));
    assert!(!is_tiny_batch(&job(["nobody", "greedy"], 0..1)));
    for slices in [100_000, u32::MAX] {
        let cakes = uniform(slices);
        assert!(!is_tiny_batch(&Job {
            cakes,
            ..job(["dfs", "greedy"], 0..1)
        }));
    }
}
