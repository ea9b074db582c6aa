pub fn choose(turn: &cake::Turn) -> usize {
    turn.legal[0]
}
