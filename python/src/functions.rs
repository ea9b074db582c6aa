//! Python's functions as players. They are called on the caller's own thread, where Ctrl-C reaches
//! them, and where their exceptions belong.

use crate::events::{Answer, Event, receive_soon};
use cake_game::many::Observations;
use cake_game::{GameRules, Seat};
use cake_proto::Params;
use cake_runner::bots::PYTHON_REPLAY;
use cake_runner::bots::entry::id_of;
use cake_runner::bots::function::{Function, GamesLock, Manner, ReplayRequest, Turns};
use cake_runner::measure::{RecordedGame, Stopwatch};
use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use std::ffi::CString;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

/// A `NativeFunction` of `players.py`.
#[derive(FromPyObject)]
pub struct PythonFunction<'py> {
    pub name: String,
    call: Bound<'py, PyAny>,
    /// It measures the function on recorded games.
    replay: Bound<'py, PyAny>,
    /// Whether it takes the arrays of many games, and not one turn.
    is_batched: bool,
    /// Whether it has set `INTERLEAVE_GAMES`.
    interleaves: bool,
}

/// What a playing thread has in a function's place.
pub struct Relay {
    pub function: usize,
    pub events: Sender<Event>,
    pub manner: Manner,
    /// All functions of a call have the same lock, as any two may share their globals.
    pub lock: GamesLock,
}

impl Function for Relay {
    fn choose(&self, turns: Turns) -> Option<Answer> {
        let (reply, answer) = channel();
        let function = self.function;
        self.events
            .send(Event::Turns {
                function,
                turns,
                reply,
            })
            .ok()?;
        receive_soon(&answer).or_else(|| answer.recv().ok())
    }

    fn replay(&self, request: &ReplayRequest, params: &Params) -> Option<Vec<u64>> {
        let (reply, figures) = channel();
        let event = Event::Replay {
            function: self.function,
            request: request.clone(),
            params: params.clone(),
            reply,
        };
        self.events.send(event).ok()?;
        figures.recv().ok()?
    }

    fn manner(&self) -> Manner {
        self.manner
    }

    fn lock(&self) -> GamesLock {
        self.lock.clone()
    }
}

#[pyfunction]
pub fn name_of(title: &str) -> String {
    id_of(title)
}

fn dict_of<'py>(py: Python<'py>, params: &Params) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for (name, value) in params.iter() {
        // A whole number is an `int`, as JSON gives it to an entry.
        match value.fract() {
            0.0 => dict.set_item(name, value as i64),
            _ => dict.set_item(name, value),
        }?;
    }
    Ok(dict)
}

/// A turn's `goal`, `turns`, `head_start` and `mine`.
type RuleFields = (&'static str, String, i64, Vec<bool>);

fn rule_fields(rules: GameRules, seat: Seat, slices: usize) -> RuleFields {
    let mine = rules.turns.mine(seat, slices).collect();
    (
        rules.goal.name(),
        rules.turns.to_string(),
        rules.head_start,
        mine,
    )
}

/// The function that measures an entry in Python, so that both are measured alike.
fn measurer(py: Python<'_>) -> PyResult<&Py<PyAny>> {
    static MEASURE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    MEASURE.get_or_try_init(py, || {
        let code = CString::new(PYTHON_REPLAY)?;
        let module = PyModule::from_code(py, &code, c"cake_arena_replay.py", c"cake_arena_replay")?;
        Ok(module.getattr("measure")?.unbind())
    })
}

impl PythonFunction<'_> {
    pub fn manner(&self) -> Manner {
        if self.is_batched {
            Manner::Batched
        } else if self.interleaves {
            Manner::Interleaved
        } else {
            Manner::OneGame
        }
    }

    pub fn answer(&self, turns: &Turns) -> PyResult<Answer> {
        let mut stopwatch = Stopwatch::start();
        let slices = if self.is_batched {
            self.on_arrays(turns)?
        } else {
            self.on_each(turns)?
        };
        Ok((slices, Duration::from_nanos(stopwatch.lap())))
    }

    /// A policy has no figure, as what one game costs it depends on how many it is given at once.
    pub fn replay(&self, request: &ReplayRequest, params: &Params) -> PyResult<Option<Vec<u64>>> {
        if self.is_batched {
            return Ok(None);
        }
        let py = self.call.py();
        let recorded = |game: &RecordedGame| {
            let moves = game.game.moves.clone();
            let steps = request.steps(game);
            (
                game.index,
                request.seed(game),
                game.cake.clone(),
                moves,
                steps,
                game.game.rules.shape.name(),
                rule_fields(game.game.rules, request.seat, game.cake.len()),
            )
        };
        let games = Vec::from_iter(request.games.iter().map(recorded));
        let (lead, stretch) = request.question.lead_and_stretch();
        let arguments = (measurer(py)?, games, dict_of(py, params)?, lead, stretch);
        self.replay.call1(arguments)?.extract()
    }

    fn on_each(&self, turns: &Turns) -> PyResult<Vec<i64>> {
        let py = self.call.py();
        let round = &turns.round;
        let new_notes = || Vec::from_iter(round.cakes.iter().map(|_| PyDict::new(py).unbind()));
        let notes = round.notes.get_or_init(|| Box::new(new_notes()));
        let notes: Option<&Vec<Py<PyDict>>> = notes.downcast_ref();
        let params = dict_of(py, &round.params)?;
        let ask = |(place, referee): (usize, cake_game::Referee)| {
            let position = referee.position();
            let game = round.first_game + place as u64;
            let legal = Vec::from_iter(position.legal());
            let notes = notes.map(|notes| &notes[place]);
            let turn = (
                position.cake(),
                position.rules().shape.name(),
                position.moves(),
                legal,
                game,
                round.seeds[place],
                notes,
                params.copy()?,
            );
            let rules = rule_fields(position.rules(), position.turn(), position.cake().len());
            self.call
                .call1((turn, rules, position.is_first_turn()))?
                .extract()
        };
        turns.referees().map(ask).collect()
    }

    fn on_arrays(&self, turns: &Turns) -> PyResult<Vec<i64>> {
        let py = self.call.py();
        let referees = Vec::from_iter(turns.referees().map(|(_, referee)| referee));
        let games = referees.len();
        let slices = turns.round.cakes.iter().map(Vec::len).max().unwrap_or(1);
        let (mut rows, mut masks) = (vec![0.0; games * (slices + 1)], vec![false; games * slices]);
        for (referee, (row, mask)) in referees
            .iter()
            .zip(rows.chunks_mut(slices + 1).zip(masks.chunks_mut(slices)))
        {
            Observations::write(&referee.position(), row, mask);
        }
        let rows = rows.into_pyarray(py).reshape([games, slices + 1])?;
        let masks = masks.into_pyarray(py).reshape([games, slices])?;
        let actions: PyReadonlyArray1<i64> = self.call.call1((rows, masks))?.extract()?;
        let slice = |(referee, &action): (&cake_game::Referee, _)| {
            Observations::slice(&referee.position(), action).map_or(-1, |slice| slice as i64)
        };
        Ok(referees
            .iter()
            .zip(actions.as_slice()?)
            .map(slice)
            .collect())
    }
}
