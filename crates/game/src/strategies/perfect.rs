use super::{Arguments, Family, Recipe, Strategy};
use crate::solver::{EndGuide, best_move};
use crate::{InputError, Position, Shape};

pub(super) const FAMILY: Family = Family {
    name: "perfect",
    syntax: "perfect",
    description: "plays optimally, in near-linear time and memory",
    example: "perfect",
    has_vector_form: false,
    recipe,
};

fn recipe(_: &mut Arguments) -> Result<Recipe, InputError> {
    let nanos = |n: f64| {
        let opening = (0.1 * n).min(30.0 * libm::log2(n.max(1.0)));
        50.0 + n * (20.0 + opening)
    };
    Ok(Recipe {
        looks_up: true,
        ..Recipe::new(Perfect::default, nanos)
    })
}

#[derive(Default)]
struct Perfect {
    guide: EndGuide,
    positions: u64,
}

impl Strategy for Perfect {
    fn begin(&mut self, _: &[i64], _: Shape, _: u64) {
        self.guide.clear();
        self.positions = 0;
    }

    fn choose(&mut self, position: &Position) -> usize {
        self.positions += position.legal().len() as u64;
        if position.len == 1 {
            return position.left();
        }
        if position.is_free_opening() {
            return best_move(position);
        }
        position.end(self.guide.takes_left(position))
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
