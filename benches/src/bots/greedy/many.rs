pub const INTERLEAVE_GAMES: bool = true;

pub fn choose(turn: &cake::Turn) -> usize {
    let mut best = turn.legal[0];
    for &slice in turn.legal.iter() {
        if turn.cake[slice] > turn.cake[best] {
            best = slice;
        }
    }
    best
}
