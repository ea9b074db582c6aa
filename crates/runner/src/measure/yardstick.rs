//! A fixed piece of work, whose time shows how fast the machine is at this moment.
//!
//! It is a few moves of built-in strategies, so that whatever slows them slows it alike.

use super::Stopwatch;
use cake_game::{Shape, Spec, Strategy, play};
use std::cell::RefCell;
use std::hint::black_box;

const SLICES: usize = 20;

struct Yardstick {
    cake: [i64; SLICES],
    players: [Box<dyn Strategy>; 2],
}

thread_local! {
    static YARDSTICK: RefCell<Yardstick> = RefCell::new(Yardstick::new());
}

impl Yardstick {
    fn new() -> Self {
        let build = |name: &str| name.parse::<Spec>().expect("it is a built-in").build();
        Yardstick {
            cake: std::array::from_fn(|slice| (slice * slice * 37 % 101) as i64),
            players: ["minimax", "dfs"].map(build),
        }
    }

    fn run(&mut self) -> u64 {
        let [first, second] = &mut self.players;
        let mut stopwatch = Stopwatch::start();
        let players: [&mut dyn Strategy; 2] = [first.as_mut(), second.as_mut()];
        let _ = black_box(play(&self.cake, Shape::Ring, players, [0; 2]));
        stopwatch.lap()
    }
}

/// Times the yardstick. The quickest of three runs counts, as the first finds the caches cold and
/// any one may be interrupted.
pub(super) fn cpu_nanos() -> u64 {
    YARDSTICK
        .with_borrow_mut(|yardstick| (0..3).fold(u64::MAX, |least, _| least.min(yardstick.run())))
}
