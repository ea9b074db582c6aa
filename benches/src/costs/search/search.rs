const DEPTH: u32 = 1;

/// The margin of whoever is to move between these two ends, over the next `depth` moves.
fn margin(cake: &[i64], left: usize, right: usize, depth: u32) -> i64 {
    if depth == 0 {
        0
    } else if left == right {
        cake[left]
    } else {
        let [by_left, by_right] = margins(cake, left, right, depth - 1);
        by_left.max(by_right)
    }
}

fn margins(cake: &[i64], left: usize, right: usize, depth: u32) -> [i64; 2] {
    let after_left = if left + 1 == cake.len() { 0 } else { left + 1 };
    let before_right = if right == 0 { cake.len() } else { right } - 1;
    [
        cake[left] - margin(cake, after_left, right, depth),
        cake[right] - margin(cake, left, before_right, depth),
    ]
}

pub fn choose(turn: &cake::Turn) -> usize {
    let ends = [turn.legal[0], turn.legal[turn.legal.len() - 1]];
    let [by_left, by_right] = margins(turn.cake, ends[0], ends[1], DEPTH);
    ends[usize::from(by_left < by_right)]
}
