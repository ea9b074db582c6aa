//! `cake_game::many::Environment`.

use crate::arrays::RuleNames;
use crate::errors::{parse, refusal};
use cake_game::Seat;
use cake_game::many::{self, Cakes, Reward, Setup};
use numpy::{
    PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1, PyReadwriteArray2, PyUntypedArrayMethods,
};
use parking_lot::{Mutex, MutexGuard};
use pyo3::prelude::*;

/// Less work is done with the GIL, as another thread might keep that for far longer.
const MANY_SLICES: usize = 1 << 12;

/// The lock is there only because a strategy may not be shared between threads.
#[pyclass(frozen)]
pub struct Environment(Mutex<many::Environment>);

impl Environment {
    fn games(&self) -> MutexGuard<'_, many::Environment> {
        self.0.lock()
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut many::Environment) -> T + Send,
    ) -> T {
        let size = |setup: &Setup| setup.games() * setup.slices();
        if size(self.games().setup()) < MANY_SLICES {
            return work(&mut self.games());
        }
        py.detach(|| work(&mut self.games()))
    }
}

#[pymethods]
impl Environment {
    #[new]
    fn new(
        cakes: PyReadonlyArray2<i64>,
        rules: RuleNames,
        rewards_margin: bool,
        opponent: Option<(String, bool)>,
        seeds: [u64; 2],
    ) -> PyResult<Self> {
        let [seed, first_game] = seeds;
        let size = [cakes.shape()[0], cakes.shape()[1]];
        let reward = if rewards_margin {
            Reward::Margin
        } else {
            Reward::Win
        };
        let seated = |(name, is_second): (String, bool)| {
            parse(&name).map(|spec| (spec, Seat::BOTH[usize::from(is_second)]))
        };
        let setup = Setup::new(
            size,
            rules.parse()?,
            reward,
            opponent.map(seated).transpose()?,
        );
        let setup = setup.map_err(refusal)?;
        let values = cakes.as_slice()?;
        let begin = || {
            let cakes = Cakes::new(values, size[1], setup.rules(), first_game)?;
            many::Environment::new(setup, cakes, seed)
        };
        let games = if values.len() < MANY_SLICES {
            begin()
        } else {
            cakes.py().detach(begin)
        };
        Ok(Environment(games.map_err(refusal)?.into()))
    }

    #[getter]
    fn remaining(&self) -> usize {
        self.games().remaining()
    }

    #[getter]
    fn seat(&self) -> usize {
        self.games().seat().index()
    }

    fn action_masks(&self, mut out: PyReadwriteArray2<bool>) -> PyResult<()> {
        self.games().action_masks(out.as_slice_mut()?);
        Ok(())
    }

    fn observe(&self, py: Python, mut out: PyReadwriteArray2<f32>) -> PyResult<()> {
        let out = out.as_slice_mut()?;
        self.with(py, |games| games.observe(out));
        Ok(())
    }

    fn action_values(&self, py: Python, mut out: PyReadwriteArray2<i64>) -> PyResult<()> {
        let out = out.as_slice_mut()?;
        self.with(py, |games| games.action_values(out))
            .map_err(refusal)
    }

    fn step(
        &self,
        py: Python,
        actions: PyReadonlyArray1<i64>,
        mut rewards: PyReadwriteArray1<f32>,
    ) -> PyResult<()> {
        let actions = actions.as_slice()?;
        let rewards = rewards.as_slice_mut()?;
        self.with(py, |games| games.step(actions, rewards))
            .map_err(refusal)
    }

    /// What giving up is worth, in each game.
    fn forfeit_rewards(&self) -> Vec<f32> {
        self.games().forfeit_rewards()
    }
}
