use super::{assert_near, uniform};
use crate::stats::Estimate;
use crate::stats::elo::expected_score;
use crate::stats::ranking::Ranking;
use cake_proto::Tally;

fn rank(pairs: &[[usize; 2]], games: u64, first_wins: impl Fn([usize; 2], u64) -> bool) -> Ranking {
    let play = |&pair: &[usize; 2]| {
        let mut tally = Tally::default();
        (0..games)
            .for_each(|game| tally.add_game(game, [2 * i64::from(first_wins(pair, game)), 1]));
        tally
    };
    let tallies: Vec<Tally> = pairs.iter().map(play).collect();
    Ranking::new(pairs.iter().copied().zip(&tallies))
}

fn all_pairs(players: usize) -> Vec<[usize; 2]> {
    (0..players * players)
        .map(|pair| [pair / players, pair % players])
        .collect()
}

fn holds(estimate: Estimate, truth: f64) -> bool {
    (estimate.low..=estimate.high).contains(&truth)
}

const RATINGS: [f64; 3] = [-150.0, 200.0, -50.0];

fn chance([first, second]: [usize; 2]) -> f64 {
    expected_score(RATINGS[first] - RATINGS[second] + 120.0)
}

#[test]
fn ratings_and_the_first_move_are_recovered() {
    let ranking = rank(&all_pairs(3), 10_000, |pair, game| {
        (game as f64) < 10_000.0 * chance(pair)
    });
    assert_eq!(
        ranking
            .standings
            .iter()
            .map(|standing| standing.player)
            .collect::<Vec<_>>(),
        [1, 2, 0]
    );
    for standing in &ranking.standings {
        assert_near(standing.rating.value, RATINGS[standing.player], 0.2);
    }
    assert_near(ranking.first_move.unwrap().value, 120.0, 0.2);
    assert!(ranking.has_clear_leader);
}

/// One number for each cake decides all its games, and in favour of the same player from either
/// seat, so intervals that took games as independent would be far too narrow.
#[test]
fn intervals_cover_the_truth_when_cells_share_their_cakes() {
    const RUNS: u32 = 300;
    let true_score =
        (chance([1, 0]) + chance([1, 2]) + 2.0 - chance([0, 1]) - chance([2, 1])) / 4.0;
    let mut random = uniform(4);
    let mut covered = [0; 2];
    for _ in 0..RUNS {
        let luck: Vec<f64> = (0..256).map(|_| random()).collect();
        let leader = rank(&all_pairs(3), 256, |pair, game| {
            let luck = luck[game as usize];
            (if pair[1] == 1 { 1.0 - luck } else { luck }) < chance(pair)
        })
        .standings[0];
        covered[0] += u32::from(holds(leader.score, true_score));
        covered[1] += u32::from(holds(leader.rating, RATINGS[1]));
    }
    assert!(
        covered.iter().all(|count| (273..=295).contains(count)),
        "{covered:?} of {RUNS}"
    );
}

#[test]
fn a_strategy_that_never_loses_has_a_finite_rating_and_a_real_interval() {
    for games in [1, 2, 500] {
        let leader = rank(&all_pairs(4), games, |[first, second], _| first > second).standings[0];
        assert_eq!(
            (leader.player, leader.score.value, leader.score.high),
            (3, 1.0, 1.0)
        );
        assert!(leader.score.low < 1.0);
        assert!(
            leader.rating.value > 0.0
                && leader.rating.high < 3000.0
                && leader.rating.reach() > 10.0
        );
    }
}

#[test]
fn equal_scores_share_a_rank_and_self_play_is_left_out() {
    let ranking = rank(&all_pairs(3), 64, |[first, second], _| {
        first != second || first == 0
    });
    assert!(
        ranking
            .standings
            .iter()
            .all(|standing| standing.rank == 1 && standing.score.value == 0.5)
    );
    assert!(!ranking.has_clear_leader);
    assert!(rank(&all_pairs(1), 64, |_, _| true).standings.is_empty());
}

#[test]
fn the_first_move_has_no_figure_when_nobody_changes_seat() {
    let ranking = rank(&[[0, 2], [0, 3], [1, 2], [1, 3]], 64, |_, game| {
        game % 4 > 0
    });
    assert_eq!(ranking.first_move, None);
    assert_near(ranking.standings[0].score.value, 0.75, 1e-12);
}

#[test]
fn equal_scores_are_equal_whatever_they_are_made_of() {
    // As floats, 0.1 + 0.2 + 0.3 is not 0.3 + 0.2 + 0.1, nor 0.2 + 0.2 + 0.2.
    let wins = [[1, 2, 3], [3, 2, 1], [2, 2, 2]];
    let pairs: Vec<[usize; 2]> = (0..9).map(|pair| [pair / 3, 3 + pair % 3]).collect();
    let ranking = rank(&pairs, 10, |[first, second], game| {
        game < wins[first][second - 3]
    });
    let firsts = ranking
        .standings
        .iter()
        .filter(|standing| standing.player < 3);
    let found: Vec<_> = firsts
        .map(|standing| (standing.rank, standing.score.value))
        .collect();
    assert_eq!(found, [(4, 0.2); 3]);
}

#[test]
fn a_leader_that_loses_head_to_head_is_noticed() {
    // 0 always beats 2 and takes 40% against 1, which only draws level with 2.
    let ranking = rank(&all_pairs(3), 1000, |pair, game| match pair {
        [0, 1] => game % 5 < 2,
        [1, 0] => game % 5 >= 2,
        [0, 2] => true,
        [2, 0] => false,
        _ => game % 2 == 0,
    });
    let [upset] = ranking.upsets[..] else {
        panic!("{ranking:?}")
    };
    assert_eq!((upset.leader, upset.rival, upset.score.value), (0, 1, 0.4));
    assert!(upset.is_clear() && ranking.has_clear_leader && ranking.has_leader_met_all);
}
