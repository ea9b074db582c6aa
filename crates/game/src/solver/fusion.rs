//! Three neighbours `x ≤ y ≥ z` can be fused into `x − y + z` without changing a row's margin.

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

/// Stands for a step that left the stack empty. It is below any margin, yet safe to add to one.
const NOTHING: i64 = i64::MIN / 2;
const FLOOR: u32 = u32::MAX;

/// Adds the next slice to a row that is fused from one side, and returns the stack's new top.
#[inline]
pub(super) fn push(stack: &mut Vec<i64>, mut x: i64) -> i64 {
    while let Some(y) = stack.pop_if(|y| *y >= x) {
        match stack.pop() {
            Some(w) => x += w - y,
            None => return NOTHING,
        }
    }
    stack.push(x);
    x
}

/// A persistent stack, with each state that it has as a row is fused from one side.
pub(super) struct Sweep {
    /// The step whose entry lies under each step's.
    under: Vec<u32>,
    /// The steps before the first slice of `row`.
    pub first_step: usize,
}

impl Sweep {
    /// Of the slices `before` the row, only what stays on the stack is kept, one step an entry.
    /// Each step's entry is added to `entries`, with its place there.
    pub fn new(
        before: impl Iterator<Item = i64>,
        row: impl Iterator<Item = i64>,
        entries: &mut Vec<(i64, u32)>,
    ) -> Sweep {
        let mut stack = Vec::new();
        before.for_each(|slice| _ = push(&mut stack, slice));
        let first_step = stack.len();
        let slices = std::mem::take(&mut stack).into_iter().chain(row);
        let (mut under, mut steps) = (Vec::with_capacity(slices.size_hint().0), Vec::new());
        entries.reserve_exact(under.capacity());
        for (slice, step) in slices.zip(0..FLOOR) {
            entries.push((push(&mut stack, slice), entries.len() as u32));
            steps.truncate(stack.len().saturating_sub(1));
            under.push(steps.last().copied().unwrap_or(FLOOR));
            steps.resize(stack.len(), step);
        }
        Sweep { under, first_step }
    }

    pub fn steps(&self) -> usize {
        self.under.len()
    }

    /// The entries of the stack as it is before `step`, from its top down to just above `end`.
    fn chain(&self, step: usize, end: u32) -> impl Iterator<Item = usize> {
        let unless_end = move |entry: u32| (entry != end).then_some(entry as usize);
        let top = step.checked_sub(1).map_or(FLOOR, |last| last as u32);
        std::iter::successors(unless_end(top), move |&entry| unless_end(self.under[entry]))
    }

    /// The entries on the stack once `steps` steps are made.
    pub fn stack_after(&self, steps: usize) -> impl Iterator<Item = usize> {
        self.chain(steps, FLOOR)
    }

    /// The entries that one step pops or pushes.
    pub fn changes(&self, step: usize) -> impl Iterator<Item = usize> {
        self.chain(step, self.under[step]).chain([step])
    }
}
