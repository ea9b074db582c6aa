use super::minimax::{self, Adversary};
use super::{Arguments, Family, Recipe, Strategy, arc_table};
use crate::solver::{EndGuide, best_move};
use crate::{GameRules, InputError, Position, Seat};

pub(super) const FAMILY: Family = Family {
    name: "perfect",
    syntax: "perfect",
    description: "plays optimally, in near-linear time and memory",
    example: "perfect",
    has_vector_form: false,
    recipe,
};

fn recipe(arguments: &mut Arguments) -> Result<Recipe, InputError> {
    let build = || Perfect {
        guide: EndGuide::default(),
        minimax: arc_table::player(Adversary),
        positions: 0,
    };
    if !arguments.turns.alternate() {
        return Ok(Recipe {
            build: Box::new(move || Box::new(build())),
            ..(minimax::FAMILY.recipe)(arguments)?
        });
    }
    let nanos = |n: f64| {
        let opening = (0.1 * n).min(30.0 * libm::log2(n.max(1.0)));
        50.0 + n * (20.0 + opening)
    };
    Ok(Recipe {
        looks_up: true,
        ..Recipe::new(build, nanos)
    })
}

struct Perfect<M> {
    guide: EndGuide,
    /// The quick method needs alternate turns. Under any other order, this strategy chooses the moves.
    minimax: M,
    positions: u64,
}

impl<M: Strategy> Strategy for Perfect<M> {
    fn begin(&mut self, cake: &[i64], rules: GameRules, seed: u64) {
        self.minimax.begin(cake, rules, seed);
        self.guide.clear();
        self.positions = 0;
    }

    fn choose(&mut self, position: &Position) -> usize {
        if !position.rules.turns.alternate() {
            return self.minimax.choose(position);
        }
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
        self.positions + self.minimax.positions()
    }

    fn anticipate(&mut self, position: &Position, seat: Seat) {
        if !position.rules.turns.alternate() {
            self.minimax.anticipate(position, seat);
        }
    }
}
