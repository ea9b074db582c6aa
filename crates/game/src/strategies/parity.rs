use super::Form;
use super::{Arguments, Family, Recipe, Strategy};
use crate::{GameRules, InputError, Position};

pub(super) const FAMILY: Family = Family {
    name: "parity",
    syntax: "parity",
    description: "with an even count left, takes from the heavier alternating class",
    example: "parity",
    has_vector_form: true,
    recipe,
};

fn recipe(arguments: &mut Arguments) -> Result<Recipe, InputError> {
    let turns = arguments.turns;
    if !turns.alternate() {
        return Err(InputError(format!(
            "`parity` has no meaning with the turns {turns}: it counts on one move of the opponent after each of its own"
        )));
    }
    Ok(Recipe {
        looks_up: true,
        form: Some(Form::Parity),
        ..Recipe::new(Parity::default, |n| 30.0 + 7.0 * n)
    })
}

#[derive(Default)]
struct Parity {
    /// Twice round the cake, so that any arc's two classes are weighed in one subtraction.
    sums: Vec<i64>,
    positions: u64,
}

impl Parity {
    /// How much the slices at even places of the doubled cake outweigh the others in this arc.
    fn even_lead(&mut self, position: &Position) -> i64 {
        if self.sums.is_empty() {
            let (mut sum, mut sign) = (0, -1);
            let ring = position.cake.iter().chain(position.cake);
            let sums = ring.map(|slice| {
                sign = -sign;
                sum += sign * position.rules.goal.worth(*slice);
                sum
            });
            self.sums = std::iter::once(0).chain(sums).collect();
        }
        self.sums[position.start + position.len] - self.sums[position.start]
    }
}

impl Strategy for Parity {
    fn begin(&mut self, _: &[i64], _: GameRules, _: u64) {
        *self = Parity::default();
    }

    fn choose(&mut self, position: &Position) -> usize {
        self.positions += position.legal().len() as u64;
        let lead = if position.len.is_multiple_of(2) {
            self.even_lead(position)
        } else {
            0
        };
        position.best_by(|slice| {
            let place = if slice < position.start {
                slice + position.cake.len()
            } else {
                slice
            };
            let class_lead = if place.is_multiple_of(2) { lead } else { -lead };
            (class_lead, position.worth(slice))
        })
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
