use super::Form;
use super::{Arguments, Family, Recipe, Strategy};
use crate::limits::MAX_SLICES;
use crate::solver::Recurrence;
use crate::{GameRules, InputError, Position};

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
        recurrence: Recurrence::default(),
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
    recurrence: Recurrence,
    positions: u64,
}

impl Strategy for Lookahead {
    fn begin(&mut self, _: &[i64], _: GameRules, _: u64) {
        self.positions = 0;
    }

    fn choose(&mut self, position: &Position) -> usize {
        let best = position.specialised(
            #[inline(always)]
            |position| {
                let count = |_, margins: &[i64]| self.positions += margins.len() as u64;
                position.best_by(self.recurrence.run(position, self.horizon, count))
            },
        );
        self.positions += position.legal().len() as u64;
        best
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
