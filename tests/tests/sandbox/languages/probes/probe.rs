#![forbid(unsafe_code)]

use cake::Turn;

fn choose(turn: &Turn) -> usize {
    assert_eq!(std::io::stdin().lines().count(), 0);
    println!("debug");
    let mut calls = turn.notes::<i64>();
    *calls += 1;
    let mut numbers = vec![turn.game as i64, turn.seed as i64, turn.is_ring as i64];
    numbers.push(*calls);
    numbers.push((turn.param("edge", 0.0) * 4.0) as i64);
    numbers.push(turn.param("ed", 7.0) as i64);
    numbers.extend([turn.goal.len() as i64, turn.is_least as i64]);
    numbers.extend([turn.head_start, turn.first_turn as i64]);
    numbers.extend(turn.turns.bytes().map(i64::from));
    numbers.extend(turn.mine.iter().map(|&is_mine| is_mine as i64));
    numbers.extend(turn.cake);
    numbers.extend(turn.moves.iter().chain(turn.legal).map(|&at| at as i64));
    let mix = |mixed: i64, number: i64| (mixed * 31 + number).rem_euclid(1009);
    let mixed = numbers.into_iter().fold(0, mix);
    turn.legal[mixed as usize % turn.legal.len()]
}

fn main() {
    std::process::exit(3);
}
