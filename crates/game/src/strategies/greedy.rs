use super::Form;
use super::{Arguments, Family, Recipe, Strategy};
use crate::{GameRules, InputError, Position};

pub(super) const FAMILY: Family = Family {
    name: "greedy",
    syntax: "greedy",
    description: "takes the best slice on offer",
    example: "greedy",
    has_vector_form: true,
    recipe,
};

fn recipe(_: &mut Arguments) -> Result<Recipe, InputError> {
    Ok(Recipe {
        form: Some(Form::Greedy),
        ..Recipe::new(Greedy::default, |n| 10.0 + 4.0 * n)
    })
}

#[derive(Default)]
struct Greedy {
    positions: u64,
}

impl Strategy for Greedy {
    fn begin(&mut self, _: &[i64], _: GameRules, _: u64) {
        self.positions = 0;
    }

    fn choose(&mut self, position: &Position) -> usize {
        self.positions += position.legal().len() as u64;
        position.specialised(
            #[inline(always)]
            |position| position.best_by(|slice| position.worth(slice)),
        )
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
