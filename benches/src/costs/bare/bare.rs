//! The bare loop of Rust. `mod.rs` says what it reads and prints.

mod cake;
include!("search.rs");

extern "C" {
    /// The process's CPU time, in microseconds.
    fn clock() -> std::os::raw::c_long;
}

fn seconds() -> f64 {
    // SAFETY: the call has no arguments, and touches no memory of ours.
    unsafe { clock() as f64 / 1e6 }
}

fn game_of(line: &str) -> (Vec<i64>, Vec<usize>) {
    let mut cake = Vec::from_iter(line.split(' ').map(|word| word.parse().unwrap()));
    let ends = cake.split_off(cake.len() / 2);
    (cake, Vec::from_iter(ends.iter().map(|&end| end as usize)))
}

fn main() {
    let text = std::fs::read_to_string("games.txt").unwrap();
    let games = Vec::from_iter(text.lines().map(game_of));
    let mut turn = cake::Turn::default();
    let end = seconds() + 0.25;
    while seconds() < end {
        let began = seconds();
        for (cake, ends) in &games {
            turn.cake = cake;
            for legal in ends.chunks(2) {
                turn.legal = legal;
                std::hint::black_box(choose(&turn));
            }
        }
        println!("{}", seconds() - began);
    }
}
