// A bot for Cake Arena. Two players take slices in turn, and the larger total wins.

mod cake;

/// Returns the index of the slice to take, which must be one of `turn.legal`.
/// cake.rs says what else a turn holds.
pub fn choose(turn: &cake::Turn) -> usize {
    let mut best = turn.legal[0];
    for &index in turn.legal {
        if turn.cake[index] > turn.cake[best] {
            best = index;
        }
    }
    best
}
