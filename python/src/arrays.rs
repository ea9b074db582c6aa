//! `cake_game::many`, on numpy's arrays. Each is contiguous, with a row for each cake; results go into
//! arrays that the caller has made.

use crate::errors::{parse, refusal};
use cake_game::many::{self, Cakes, Pair};
use cake_game::{CakeKind, InputError, Rules, Seat, Shape};
use numpy::{
    PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1, PyReadwriteArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use std::ops::Range;
use std::time::{Duration, Instant};

/// A part stays in the cache from its check to its use.
const PART_SLICES: usize = 1 << 14;
/// How often Ctrl-C is looked for.
const TURN: Duration = Duration::from_millis(50);

type Table<'py> = PyReadonlyArray2<'py, i64>;
type Out<'py> = PyReadwriteArray2<'py, i64>;

/// The shape, the goal, the turns and the head start, as users spell them.
#[derive(FromPyObject)]
pub struct RuleNames([String; 4]);

impl RuleNames {
    pub fn parse(&self) -> PyResult<Rules> {
        Rules::named(self.0.each_ref().map(String::as_str)).map_err(refusal)
    }
}

/// Does `work` on one range of the cakes after another, without the GIL.
fn in_parts(
    py: Python,
    [cakes, slices]: [usize; 2],
    nanos_each: f64,
    mut work: impl FnMut(Range<usize>) -> Result<(), InputError> + Send,
) -> PyResult<()> {
    let by_time = (TURN.as_nanos() as f64 / nanos_each) as usize;
    let size = (PART_SLICES / slices.max(1)).max(32).min(by_time).max(1);
    let mut parts = (0..cakes)
        .step_by(size)
        .map(|first| first..cakes.min(first + size));
    while parts.len() > 0 {
        let turn = || {
            let began = Instant::now();
            std::iter::from_fn(|| (began.elapsed() < TURN).then(|| parts.next())?)
                .try_for_each(&mut work)
        };
        py.detach(turn).map_err(refusal)?;
        py.check_signals()?;
    }
    Ok(())
}

fn rows(part: &Range<usize>, width: usize) -> Range<usize> {
    part.start * width..part.end * width
}

/// As [`in_parts`], for the solver's work on checked cakes.
fn each_part(
    cakes: &Table,
    rules: Rules,
    first_game: u64,
    nanos_each: Option<f64>,
    mut work: impl FnMut(Cakes, Range<usize>) -> Result<(), InputError> + Send,
) -> PyResult<()> {
    let values = cakes.as_slice()?;
    let [count, slices] = [cakes.shape()[0], cakes.shape()[1]];
    Cakes::new(&[], slices, rules, 0).map_err(refusal)?;
    let nanos_each = nanos_each.unwrap_or(rules.solver_nanos(slices));
    in_parts(cakes.py(), [count, slices], nanos_each, |part| {
        let first = first_game + part.start as u64;
        work(
            Cakes::new(&values[rows(&part, slices)], slices, rules, first)?,
            part,
        )
    })
}

#[pyfunction]
pub fn check_cake(cake: PyReadonlyArray1<i64>) -> PyResult<()> {
    cake_game::check_cake(cake.as_slice()?).map_err(refusal)
}

#[pyfunction]
pub fn generate(
    py: Python,
    values: &str,
    seed: u64,
    first_game: u64,
    mut out: Out,
) -> PyResult<()> {
    let [count, slices] = [out.shape()[0], out.shape()[1]];
    let kind = CakeKind::new(Shape::Ring, slices, parse(values)?).map_err(refusal)?;
    let out = out.as_slice_mut()?;
    in_parts(py, [count, slices], 20.0 * slices as f64, |part| {
        many::generate(
            &kind,
            seed,
            first_game + part.start as u64,
            &mut out[rows(&part, slices)],
        );
        Ok(())
    })
}

#[pyfunction]
pub fn solve(cakes: Table, rules: RuleNames, mut openings: Out, mut totals: Out) -> PyResult<()> {
    let width = openings.shape()[1];
    let openings = openings.as_slice_mut()?;
    let totals = totals.as_slice_mut()?.as_chunks_mut().0;
    each_part(&cakes, rules.parse()?, 0, None, |cakes, part| {
        cakes.solve(&mut openings[rows(&part, width)], &mut totals[part])
    })
}

/// Tells for each of so many moves whether the first player makes it.
#[pyfunction]
pub fn moves_of_first(rules: RuleNames, moves: usize) -> PyResult<Vec<bool>> {
    Ok(rules.parse()?.turns.mine(Seat::First, moves).collect())
}

#[pyfunction]
pub fn move_values(cakes: Table, rules: RuleNames, moves: Table, mut out: Out) -> PyResult<()> {
    let made = moves.shape()[1];
    let moves = moves.as_slice()?;
    let slices = out.shape()[1];
    let out = out.as_slice_mut()?;
    each_part(&cakes, rules.parse()?, 0, None, |cakes, part| {
        cakes.move_values(&moves[rows(&part, made)], &mut out[rows(&part, slices)])
    })
}

#[pyfunction]
pub fn losses(cakes: Table, rules: RuleNames, moves: Table, mut out: Out) -> PyResult<()> {
    let (made, moves, out) = (moves.shape()[1], moves.as_slice()?, out.as_slice_mut()?);
    each_part(&cakes, rules.parse()?, 0, None, |cakes, part| {
        cakes.losses(&moves[rows(&part, made)], &mut out[rows(&part, made)])
    })
}

/// `moves` has no columns unless they are wanted.
#[pyfunction]
pub fn play(
    cakes: Table,
    rules: RuleNames,
    players: [String; 2],
    seeds: [u64; 2],
    mut totals: Out,
    mut margins: PyReadwriteArray1<i64>,
    mut moves: Out,
) -> PyResult<()> {
    let ([first, second], [seed, first_game]) = (players, seeds);
    let players = [parse(&first)?, parse(&second)?];
    let made = moves.shape()[1];
    let rules = rules.parse()?;
    let margins = margins.as_slice_mut()?;
    let mut pair = Pair::new(players, rules, cakes.shape()[1], seed, made > 0).map_err(refusal)?;
    let totals = totals.as_slice_mut()?.as_chunks_mut().0;
    let moves = moves.as_slice_mut()?;
    each_part(
        &cakes,
        rules,
        first_game,
        Some(pair.game_nanos()),
        |cakes, part| {
            let moves = &mut moves[rows(&part, made)];
            pair.play(cakes, &mut totals[part.clone()], &mut margins[part], moves)
        },
    )
}
