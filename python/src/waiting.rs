//! Does a call's work on a thread, while Python's own thread waits for it. That thread plays the
//! caller's functions, shows progress and notices Ctrl-C.

use crate::errors::{RunError, exception_of, message_of};
use crate::events::{Event, receive_soon};
use crate::functions::{PythonFunction, Relay};
use crate::logs;
use cake_experiment::StopToken;
use cake_experiment::players::NamedFunction;
use cake_experiment::runs::{ErrorKind, Result, RunsError};
use cake_runner::bots::function::GamesLock;
use pyo3::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

/// How often Ctrl-C is looked for.
const TICK: Duration = Duration::from_millis(50);
/// Work that cannot stop so soon, as while it builds a bot, is left to end by itself.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

/// What the working thread has of its caller.
pub struct Caller {
    pub stop: StopToken,
    /// These pass their turns to Python's thread.
    pub functions: Vec<NamedFunction>,
    events: Sender<Event>,
}

impl Caller {
    pub fn tell(&self, event: Event) {
        // Nobody takes the event if the caller has stopped waiting.
        let _ = self.events.send(event);
    }
}

/// `listener` is a `Listener` of `progress.py`.
pub fn wait_for(
    functions: &[PythonFunction],
    listener: &Bound<PyAny>,
    work: impl FnOnce(&Caller) -> Result<String> + Send + 'static,
) -> PyResult<String> {
    let py = listener.py();
    let (events, mut received) = channel();
    let lock = GamesLock::default();
    let relays = functions.iter().enumerate().map(|(function, python)| {
        let relay = Relay {
            function,
            events: events.clone(),
            manner: python.manner(),
            lock: lock.clone(),
        };
        NamedFunction::new(&python.name, Arc::new(relay))
    });
    let stop = StopToken::new();
    let caller = Caller {
        stop: stop.clone(),
        functions: relays.collect(),
        events,
    };
    std::thread::Builder::new().spawn(move || do_work(&caller, work))?;

    match serve(functions, listener, &mut received) {
        Ok(result) => result.map_err(|error| exception_of(&error)),
        Err(interruption) => {
            stop.stop();
            if let Some(RunEnding { run, message }) = py.detach(move || wait_for_end(&received)) {
                listener.call_method1("started", (run,))?;
                interruption.add_note(py, message)?;
            }
            Err(interruption)
        }
    }
}

fn do_work(caller: &Caller, work: impl FnOnce(&Caller) -> Result<String>) {
    let log = logs::to(caller.events.clone());
    let logged_work = || tracing::subscriber::with_default(log, || work(caller));
    let result = catch_unwind(AssertUnwindSafe(logged_work))
        .unwrap_or_else(|_| Err(RunsError::of_kind(ErrorKind::Failed, FAULT)));
    caller.tell(Event::Ended(result));
}

const FAULT: &str = "Cake Arena met a fault; stderr tells more";

/// Handles events until the work has ended. The outer error is Ctrl-C, or a function's exception.
fn serve(
    functions: &[PythonFunction],
    listener: &Bound<PyAny>,
    events: &mut Receiver<Event>,
) -> PyResult<Result<String>> {
    let py = listener.py();
    loop {
        py.check_signals()?;
        let events = &mut *events;
        let receive = move || receive_soon(events).map_or_else(|| events.recv_timeout(TICK), Ok);
        match py.detach(receive) {
            Ok(Event::Turns {
                function,
                turns,
                reply,
            }) => {
                // The playing thread no longer waits if its run has ended.
                let _ = reply.send(functions[function].answer(&turns)?);
            }
            Ok(Event::Replay {
                function,
                request,
                params,
                reply,
            }) => {
                let _ = reply.send(functions[function].replay(&request, &params)?);
            }
            Ok(Event::Log { is_warning, line }) => {
                listener.call_method1("log", (is_warning, line))?;
            }
            Ok(Event::Started(run)) => {
                listener.call_method1("started", (run,))?;
            }
            Ok(Event::Progress(update)) => {
                listener.call_method1("progress", (update.done, update.planned, update.text))?;
            }
            Ok(Event::Ended(result)) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(RunError::new_err(FAULT)),
        }
    }
}

/// What has become of the run of an interrupted call.
struct RunEnding {
    run: String,
    message: String,
}

/// Waits a moment for stopped work to end. Turns that come meanwhile get no answer.
fn wait_for_end(events: &Receiver<Event>) -> Option<RunEnding> {
    let deadline = Instant::now() + TIME_TO_STOP;
    loop {
        let event = events.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        if let Event::Ended(result) = event.ok()? {
            let error = result.err()?;
            let RunsError::Unfinished { run, .. } = &error else {
                return None;
            };
            return Some(RunEnding {
                run: run.clone(),
                message: message_of(&error),
            });
        }
    }
}
