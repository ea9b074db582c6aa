static CAKE: std::sync::Mutex<Vec<i64>> = std::sync::Mutex::new(Vec::new());

pub fn choose(turn: &cake::Turn) -> usize {
    let mut cake = CAKE.lock().unwrap();
    if turn.moves.len() < 2 {
        *cake = turn.cake.to_vec();
    }
    *turn
        .legal
        .iter()
        .min_by_key(|&&index| -cake[index])
        .unwrap()
}
