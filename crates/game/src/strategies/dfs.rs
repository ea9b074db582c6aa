use super::Form;
use super::{Arguments, Family, Recipe, Strategy};
use crate::{GameRules, InputError, Position};

pub(super) const FAMILY: Family = Family {
    name: "dfs",
    syntax: "dfs",
    description: "heads for the best leaf that one depth-first walk reaches",
    example: "dfs",
    has_vector_form: true,
    recipe,
};

fn recipe(_: &mut Arguments) -> Result<Recipe, InputError> {
    Ok(Recipe {
        max_slices: 2_000,
        form: Some(Form::Dfs),
        ..Recipe::new(Dfs::default, |n| 20.0 * n + n * n * (3.0 + 0.3 * n))
    })
}

#[derive(Default)]
struct Dfs {
    stack: Vec<Node>,
    /// By an arc's length, then its offset from the position's left end.
    visited: Vec<bool>,
    values: Vec<i64>,
    positions: u64,
}

#[derive(Clone, Copy)]
struct Node {
    offset: u32,
    len: u32,
    own_sum: i64,
}

impl Dfs {
    /// Explores what is still unvisited below one option, and returns the best leaf's sum.
    /// `top` is the arc that the option leaves.
    #[inline(always)]
    fn best_leaf_below(&mut self, top: Node, position: &Position) -> i64 {
        let size = position.len;
        let seat = position.turn();
        let Dfs {
            stack,
            visited,
            values,
            positions,
        } = self;
        let mut best = i64::MIN;
        stack.push(top);
        while let Some(Node {
            offset,
            len,
            own_sum,
        }) = stack.pop()
        {
            *positions += 1;
            let mine = i64::from(position.arc(0, len as usize).turn() == seat);
            let with = |offset: u32| own_sum + mine * values[offset as usize];
            if len == 1 {
                best = best.max(with(offset));
                continue;
            }
            let next = if offset as usize + 1 == size {
                0
            } else {
                offset + 1
            };
            for (child, taken) in [(next, offset), (offset, offset + len - 1)] {
                let seen = &mut visited[(len as usize - 1) * size + child as usize];
                if !std::mem::replace(seen, true) {
                    stack.push(Node {
                        offset: child,
                        len: len - 1,
                        own_sum: with(taken),
                    });
                }
            }
        }
        best
    }
}

impl Strategy for Dfs {
    fn begin(&mut self, _: &[i64], _: GameRules, _: u64) {
        self.positions = 0;
    }

    fn choose(&mut self, position: &Position) -> usize {
        let size = position.len;
        if size == 1 {
            self.positions += 1;
            return position.left();
        }
        self.visited.clear();
        self.visited.resize(size * size, false);
        super::arc_table::unroll(position, &mut self.values);

        // The options lie at the bottom of the stack, so the last is walked to its end first.
        // No walk can meet another option's arc, which is as long as its own.
        let mut best = (i64::MIN, position.left());
        for (option, slice) in position.legal().enumerate().rev() {
            let offset = if position.is_free_opening() {
                (slice + 1) % size
            } else {
                1 - option
            };
            let top = Node {
                offset: offset as u32,
                len: size as u32 - 1,
                own_sum: position.worth(slice),
            };
            let sum = position.specialised(
                #[inline(always)]
                |position| self.best_leaf_below(top, position),
            );
            if sum > best.0 {
                best = (sum, slice);
            }
        }
        best.1
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
