//! Sees accepted runs to their end, each on a thread of its own, across restarts.

mod crashes;
mod playing;

use super::league::Class;
use super::lock;
use super::stores::Stores;
use crate::api::{Problem, RunProgress};
use axum::http::StatusCode;
use cake_experiment::record::Status;
use cake_experiment::store::{RunKey, Store, StoreError};
use cake_experiment::{Error, Executor, ResumeOptions, Run, StopToken};
use cake_game::Engine;
use playing::Playing;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use tokio::sync::watch;

const TIME_TO_STOP: Duration = Duration::from_secs(5);

pub struct Driver {
    pub executor: Arc<Executor>,
    stores: Arc<Stores>,
    bots: Option<PathBuf>,
    stop: StopToken,
    /// By id.
    runs: Mutex<BTreeMap<String, Driven>>,
    admission: Mutex<()>,
    /// Held by the one run that is played after two crashes.
    trial: Mutex<()>,
    league: OnceLock<JoinHandle<()>>,
}

struct Driven {
    owner: String,
    progress: watch::Receiver<RunProgress>,
}

/// The right to start a run. One thread has it at a time, so what it has checked still holds.
pub struct Admission<'a> {
    driver: &'a Arc<Driver>,
    _guard: MutexGuard<'a, ()>,
}

impl Driver {
    pub fn new(
        executor: Arc<Executor>,
        stores: Arc<Stores>,
        bots: Option<PathBuf>,
        stop: StopToken,
    ) -> Arc<Self> {
        Arc::new(Driver {
            executor,
            stores,
            bots,
            stop,
            runs: Mutex::default(),
            admission: Mutex::default(),
            trial: Mutex::default(),
            league: OnceLock::new(),
        })
    }

    pub fn admission(self: &Arc<Self>) -> Admission<'_> {
        Admission {
            driver: self,
            _guard: lock(&self.admission),
        }
    }

    pub fn take_up_due_runs(self: &Arc<Self>, store: &Store) -> Result<(), StoreError> {
        for due in store.due_runs()? {
            if store.is_driven(&due.key.id) {
                continue;
            }
            let (driver, key) = (self.clone(), due.key.clone());
            let resumed = crashes::check(due.crashes).and_then(|()| {
                let admission = self.admission();
                let started = admission.start(&due.owner, due.crashes, move |store| {
                    driver.take_up(store, &key, None)
                });
                started.map_err(|problem| problem.detail)
            });
            match resumed {
                Ok(run) => tracing::info!("resumed run {}", run.id),
                Err(cause) => {
                    tracing::warn!("run {} is not resumed: {cause}", due.key.id);
                    store.fail(&due.key, &cause)?;
                }
            }
        }
        Ok(())
    }

    /// A league sees to its own runs.
    pub fn play_league(&self, class: Arc<Class>) -> Result<(), Error> {
        let (executor, stop) = (self.executor.clone(), self.stop.clone());
        let thread = std::thread::Builder::new().name("league".into());
        let thread = thread.spawn(move || class.live.play(&executor, &stop));
        let _ = self.league.set(thread.map_err(Error::Threads)?);
        Ok(())
    }

    /// Of a bots file's programs, it starts only those of the service's own.
    fn take_up<'a>(
        &self,
        store: &'a Store,
        key: &RunKey,
        engine: Option<Engine>,
    ) -> Result<Run<'a>, Problem> {
        let mut options = ResumeOptions::default();
        (options.engine, options.bots_file) = (engine, self.bots.clone());
        if self.bots.is_none()
            && store.summary(key)?.bots_file.is_some()
            && store.plan(key)?.needs_bots_file()
        {
            return Err(Problem::invalid(
                "its bots are programs of a bots file, and the service was started with none",
            ));
        }
        let run = Run::resume(store, key, options)?;
        self.check_engine(run.plan().engine)?;
        Ok(run)
    }

    pub fn check_engine(&self, engine: Engine) -> Result<(), Error> {
        match self.executor.is_on_broker() || engine.is_available() {
            true => Ok(()),
            false => Err(Error::NoEngine(engine)),
        }
    }

    /// It is closed once the run is no longer played here.
    pub fn watch(&self, id: &str) -> Option<watch::Receiver<RunProgress>> {
        lock(&self.runs).get(id).map(|run| run.progress.clone())
    }

    pub fn progress(&self, id: &str) -> Option<RunProgress> {
        self.watch(id).map(|progress| progress.borrow().clone())
    }

    /// Each with its owner.
    pub fn all(&self) -> Vec<(String, RunProgress)> {
        let of = |run: &Driven| (run.owner.clone(), run.progress.borrow().clone());
        lock(&self.runs).values().map(of).collect()
    }

    pub fn is_stopping(&self) -> bool {
        self.stop.is_stopped()
    }

    pub fn wait_until_idle(&self) {
        self.wait_until(|runs| {
            runs.is_empty() && self.league.get().is_none_or(JoinHandle::is_finished)
        });
    }

    fn wait_until(&self, holds: impl Fn(&BTreeMap<String, Driven>) -> bool) {
        let began = Instant::now();
        while !holds(&lock(&self.runs)) && began.elapsed() < TIME_TO_STOP {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Admission<'_> {
    pub fn check_count(&self, owner: &str, most: Option<u32>) -> Result<(), Problem> {
        let runs = lock(&self.driver.runs);
        let going = runs.values().filter(|run| run.owner == owner).count();
        match most.filter(|&most| going >= most as usize) {
            None => Ok(()),
            Some(most) => Err(Problem::new(
                StatusCode::TOO_MANY_REQUESTS,
                format!("you are at the limit of {most} runs at once; wait for one, or cancel one"),
            )),
        }
    }

    /// Returns once `begin` has stored or taken up the run, on the thread that goes on to play it.
    pub fn start(
        &self,
        owner: &str,
        crashes: u32,
        begin: impl FnOnce(&Store) -> Result<Run<'_>, Problem> + Send + 'static,
    ) -> Result<RunKey, Problem> {
        let (driver, store) = (self.driver.clone(), self.driver.stores.open(owner)?);
        let (report, begun) = mpsc::channel();
        let drive = move || match begin(&store) {
            Ok(run) => {
                let playing = Playing::new(&driver, &store, &run, crashes);
                let _ = report.send(Ok(run.key().clone()));
                playing.finish(run);
            }
            Err(problem) => drop(report.send(Err(problem))),
        };
        let thread = std::thread::Builder::new().name("run".into());
        thread.spawn(drive).map_err(Error::Threads)?;
        let died = |_| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the run could not begin");
        begun.recv().map_err(died)?
    }

    /// A run that is complete, or that is being played here, is left as it is.
    pub fn resume(
        &self,
        store: &Store,
        key: &RunKey,
        engine: Option<Engine>,
        most_runs: Option<u32>,
    ) -> Result<(), Problem> {
        let (run, driver) = (store.summary(key)?, self.driver.clone());
        match run.status {
            Status::Complete => return Ok(()),
            Status::Running if driver.watch(&key.id).is_some() => return Ok(()),
            // Its last thread may still be ending.
            _ => driver.wait_until(|runs| !runs.contains_key(&key.id)),
        }
        self.check_count(&run.owner, most_runs)?;
        // First, so that a refusal changes nothing.
        drop(driver.take_up(store, key, engine)?);
        store.make_due(key)?;
        let key = key.clone();
        self.start(&run.owner, 0, move |store| {
            driver.take_up(store, &key, engine)
        })
        .map(drop)
    }
}
