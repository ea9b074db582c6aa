//! Three neighbours `x ≤ y ≥ z` can be fused into `x − y + z` without changing a row's margin.

use crate::Shape;

/// The margin of the player to move in a row.
pub(super) fn row_margin(row: impl Iterator<Item = i64>) -> i64 {
    let mut stack: Vec<i64> = Vec::new();
    for mut z in row {
        while let [.., x, y] = stack[..]
            && x <= y
            && y >= z
        {
            z += x - y;
            stack.truncate(stack.len() - 2);
        }
        stack.push(z);
    }
    // What is left falls and then rises, and there greedy is optimal.
    let (mut rest, mut margin, mut sign) = (&stack[..], 0, 1);
    while let (Some(&left), Some(&right)) = (rest.first(), rest.last()) {
        rest = if left >= right {
            &rest[1..]
        } else {
            &rest[..rest.len() - 1]
        };
        margin += sign * left.max(right);
        sign = -sign;
    }
    margin
}

/// Stands for a step that left the stack empty.
pub(super) const NOTHING: i64 = i64::MIN;
const FLOOR: u32 = u32::MAX;

/// A persistent stack, with each state that it has as a row is fused from one side.
/// Step `k` pushes `pushed[k]`.
pub(super) struct Sweep {
    pub pushed: Vec<i64>,
    /// The step whose entry lies under each step's.
    under: Vec<u32>,
}

impl Sweep {
    pub fn new(row: impl Iterator<Item = i64>) -> Sweep {
        let steps = row.size_hint().0;
        let mut sweep = Sweep {
            pushed: Vec::with_capacity(steps),
            under: Vec::with_capacity(steps),
        };
        for mut x in row {
            let mut top = sweep.top_before(sweep.pushed.len());
            while top != FLOOR && sweep.pushed[top as usize] >= x {
                let (y, next) = (sweep.pushed[top as usize], sweep.under[top as usize]);
                (x, top) = match next {
                    FLOOR => (NOTHING, FLOOR),
                    w => (sweep.pushed[w as usize] - y + x, sweep.under[w as usize]),
                };
            }
            sweep.pushed.push(x);
            sweep.under.push(top);
        }
        sweep
    }

    fn top_before(&self, step: usize) -> u32 {
        match step.checked_sub(1) {
            Some(last) if self.pushed[last] != NOTHING => last as u32,
            _ => FLOOR,
        }
    }

    /// The entries from `top` down to just above `end`.
    fn chain(&self, top: u32, end: u32) -> impl Iterator<Item = usize> {
        let unless_end = move |entry: u32| (entry != end).then_some(entry as usize);
        std::iter::successors(unless_end(top), move |&entry| unless_end(self.under[entry]))
    }

    /// The entries on the stack once `steps` steps are made.
    pub fn stack_after(&self, steps: usize) -> impl Iterator<Item = usize> {
        self.chain(self.top_before(steps), FLOOR)
    }

    /// The entries that one step pops or pushes.
    pub fn changes(&self, step: usize) -> impl Iterator<Item = usize> {
        let pushed = (self.pushed[step] != NOTHING).then_some(step);
        self.chain(self.top_before(step), self.under[step])
            .chain(pushed)
    }
}

/// Names an optimal end of any arc in O(1).
pub(crate) struct EndGuide {
    from_left: Vec<i64>,
    from_right: Vec<i64>,
}

impl EndGuide {
    pub fn new(cake: &[i64], shape: Shape) -> EndGuide {
        let second_lap = if shape == Shape::Ring { cake } else { &[] };
        let row = cake.iter().chain(second_lap).copied();
        let from_left = Sweep::new(row.clone()).pushed;
        EndGuide {
            from_left,
            from_right: Sweep::new(row.rev()).pushed,
        }
    }

    pub fn takes_left(&self, start: usize, len: usize) -> bool {
        self.from_right[self.from_right.len() - 1 - start] >= self.from_left[start + len - 1]
    }
}
