use super::Form;
use super::{Arguments, Family, Recipe, Strategy};
use crate::limits::MAX_SLICES;
use crate::{InputError, Position, Shape};

pub(super) const FAMILY: Family = Family {
    name: "lookahead",
    syntax: "lookahead:K",
    description: "minimax on the margin over the next K slices",
    example: "lookahead:4",
    has_vector_form: true,
    recipe,
};

fn recipe(arguments: &mut Arguments) -> Result<Recipe, InputError> {
    let horizon = arguments.count('K', MAX_SLICES)?;
    let build = move || Lookahead {
        horizon,
        margins: Vec::new(),
        positions: 0,
    };
    let nanos = move |n: f64| {
        let k = n.min(horizon as f64);
        20.0 + n * (8.0 + 3.0 * k) + 0.4 * k * k * (n - k * 2.0 / 3.0)
    };
    let form = if horizon == 1 {
        Form::Greedy
    } else {
        Form::Lookahead(horizon)
    };
    Ok(Recipe {
        form: Some(form),
        ..Recipe::new(build, nanos)
    })
}

struct Lookahead {
    horizon: usize,
    /// The mover's margin up to the horizon, for the arcs of one length, by their offset.
    margins: Vec<i64>,
    positions: u64,
}

impl Strategy for Lookahead {
    fn begin(&mut self, _: &[i64], _: Shape, _: u64) {
        self.positions = 0;
    }

    fn choose(&mut self, position: &Position) -> usize {
        let ring = position.is_free_opening();
        let arcs_at = |depth: usize| if ring { position.len } else { depth + 1 };
        let horizon = self.horizon.min(position.len);
        let margins = &mut self.margins;
        margins.clear();
        margins.resize(arcs_at(horizon) + 1, 0);
        for depth in (1..horizon).rev() {
            let (arcs, len) = (arcs_at(depth), position.len - depth);
            for offset in 0..arcs {
                let arc = position.arc(position.slice_at(offset), len);
                let left = position.cake[arc.left()] - margins[offset + 1];
                margins[offset] = left.max(position.cake[arc.right()] - margins[offset]);
            }
            margins[arcs] = margins[0];
            self.positions += arcs as u64;
        }
        self.positions += position.legal().len() as u64;
        position.best_by(|slice| {
            let offset = if ring {
                slice + 1
            } else {
                usize::from(slice == position.left())
            };
            position.cake[slice] - margins[offset]
        })
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
