use super::arc_table::{self, Opponent};
use super::{Arguments, Family, Recipe};
use super::{Expects, Form};
use crate::{InputError, Position};

pub(super) const FAMILY: Family = Family {
    name: "minimax",
    syntax: "minimax",
    description: "maximises its margin against an opponent who does the same",
    example: "minimax",
    has_vector_form: true,
    recipe,
};

fn recipe(_: &mut Arguments) -> Result<Recipe, InputError> {
    Ok(arc_table::recipe(
        || Adversary,
        Some(Form::Table(Expects::Adversary)),
    ))
}

/// The cake's sum is fixed, so whoever holds the other's sum down maximises their own margin.
pub(super) struct Adversary;

impl Opponent for Adversary {
    fn reply(&mut self, _: &Position, after_left: i64, after_right: i64) -> i64 {
        after_left.min(after_right)
    }
}
