//! What Cake Arena gives to `choose`.
//! This copy is for your editor and your own tests. The arena has its own.

#![allow(dead_code)]

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub struct Turn<'a> {
    /// The value of every slice, taken or not.
    pub cake: &'a [i64],
    /// Any index to open a ring; otherwise the left end and the right end.
    pub legal: &'a [usize],
    /// The indexes that both players have taken so far, in order.
    pub moves: &'a [usize],
    /// Otherwise the cake is a row.
    pub is_ring: bool,
    /// This is "most" if the larger sum wins, and "least" if the smaller does.
    pub goal: &'a str,
    /// Whether the goal is "least".
    pub is_least: bool,
    /// The order of turns, such as "AB", which repeats. A is the first player.
    pub turns: &'a str,
    /// Points in the second player's favour.
    pub head_start: i64,
    /// For each move of the game, whether it is yours.
    pub mine: &'a [bool],
    /// Whether this is your first move of the game.
    pub first_turn: bool,
    /// The game's number.
    pub game: u64,
    /// Seed your random numbers with this, and your games can be repeated.
    pub seed: u64,
    /// The bot's parameters, such as depth in `mine.rs:depth=3`.
    pub params: &'a [(String, f64)],
    pub kept_notes: Rc<RefCell<Option<Box<dyn Any>>>>,
}

impl Turn<'_> {
    /// The value of a parameter, or `fallback` if the bot was not given it.
    pub fn param(&self, name: &str, fallback: f64) -> f64 {
        let found = self.params.iter().find(|param| param.0 == name);
        found.map_or(fallback, |param| param.1)
    }

    /// A value that is new in each game, and lasts for that game. Always ask for the same type:
    /// `let mut seen = turn.notes::<Vec<usize>>();`
    #[track_caller]
    pub fn notes<Notes: Default + 'static>(&self) -> RefMut<'_, Notes> {
        let notes = RefMut::filter_map(self.kept_notes.borrow_mut(), |kept| {
            let notes = kept.get_or_insert_with(|| Box::new(Notes::default()));
            notes.downcast_mut()
        });
        notes.expect("the notes have another type")
    }
}
