use super::random::Random;
use super::{Arguments, Family, Recipe, Strategy};
use crate::seeds::{Stream, fraction};
use crate::{GameRules, InputError, Position};
use rand::Rng;

pub(super) const FAMILY: Family = Family {
    name: "noisy",
    syntax: "noisy:P:S",
    description: "a random move with probability P, else as S",
    example: "noisy:0.1:minimax",
    has_vector_form: true,
    recipe,
};

fn recipe(arguments: &mut Arguments) -> Result<Recipe, InputError> {
    let chance = arguments.probability()?;
    let usual = arguments.strategy()?;
    let known = usual.recipe.clone();
    let build = move || Noisy {
        chance,
        stream: Stream::default(),
        random: Random::default(),
        usual: usual.build(),
    };
    Ok(Recipe {
        deterministic: false,
        max_slices: known.max_slices,
        has_table: known.has_table,
        // A random strategy draws only for the moves that are left to it.
        form: known.form.filter(|_| known.deterministic),
        noise: chance,
        ..Recipe::new(build, move |n| 5.0 * n + (known.nanos)(n))
    })
}

struct Noisy {
    chance: f64,
    stream: Stream,
    random: Random,
    usual: Box<dyn Strategy>,
}

impl Strategy for Noisy {
    fn begin(&mut self, cake: &[i64], rules: GameRules, seed: u64) {
        self.stream = Stream::new(seed);
        self.random.begin(cake, rules, self.stream.next_u64());
        self.usual.begin(cake, rules, self.stream.next_u64());
    }

    fn choose(&mut self, position: &Position) -> usize {
        if fraction(&mut self.stream) < self.chance {
            self.random.choose(position)
        } else {
            self.usual.choose(position)
        }
    }

    fn positions(&self) -> u64 {
        self.random.positions() + self.usual.positions()
    }
}
