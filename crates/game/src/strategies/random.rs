use super::Form;
use super::{Arguments, Family, Recipe, Strategy};
use crate::seeds::{Coins, Stream, below};
use crate::{GameRules, InputError, Position};

pub(super) const FAMILY: Family = Family {
    name: "random",
    syntax: "random",
    description: "takes any legal slice, each as likely as the others",
    example: "random",
    has_vector_form: true,
    recipe,
};

fn recipe(_: &mut Arguments) -> Result<Recipe, InputError> {
    Ok(Recipe {
        deterministic: false,
        form: Some(Form::Random),
        ..Recipe::new(Random::default, |n| 10.0 + 3.0 * n)
    })
}

#[derive(Default)]
pub(super) struct Random {
    stream: Stream,
    coins: Coins,
    positions: u64,
}

impl Strategy for Random {
    fn begin(&mut self, _: &[i64], _: GameRules, seed: u64) {
        *self = Random {
            stream: Stream::new(seed),
            ..Random::default()
        };
    }

    fn choose(&mut self, position: &Position) -> usize {
        self.positions += 1;
        if position.is_free_opening() {
            below(&mut self.stream, position.len as u64) as usize
        } else {
            position.end(self.coins.toss(&mut self.stream))
        }
    }

    fn positions(&self) -> u64 {
        self.positions
    }
}
