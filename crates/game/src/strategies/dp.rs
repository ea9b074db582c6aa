use super::arc_table::{self, Opponent};
use super::{Arguments, Family, Recipe};
use super::{Expects, Form};
use crate::{InputError, Position};

pub(super) const FAMILY: Family = Family {
    name: "dp",
    syntax: "dp",
    description: "maximises its own sum, were every later move to suit it",
    example: "dp",
    has_vector_form: true,
    recipe,
};

fn recipe(_: &mut Arguments) -> Result<Recipe, InputError> {
    Ok(arc_table::recipe(
        || Helper,
        Some(Form::Table(Expects::Helper)),
    ))
}

/// The opponent that `dp` hopes for.
struct Helper;

impl Opponent for Helper {
    fn reply(&mut self, _: &Position, after_left: i64, after_right: i64) -> i64 {
        after_left.max(after_right)
    }
}
