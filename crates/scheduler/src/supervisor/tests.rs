//! A supervisor on real threads and a real store.

use super::*;
use crate::run::{Outcome, Run, RunOptions};
use cake_plan::grid::Grid;
use cake_plan::plan::Plan;
use cake_plan::players::PlayerResolver;
use cake_store::record::Status;
use cake_store::{RunKey, Store, StoreOptions};
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::task::{Context, Wake, Waker};

const PATIENCE: Duration = Duration::from_secs(60);
const FEW_GAMES: u64 = 10;
const ENDLESS_GAMES: u64 = 1_000_000_000_000;

struct Fixture {
    supervisor: Supervisor,
    store: Store,
    _folder: tempfile::TempDir,
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options = StoreOptions::new().owner("ada");
        Fixture {
            supervisor: Supervisor::new(Executor::threads(1).unwrap().into(), StopToken::new()),
            store: options.open(&folder.path().join("runs.db")).unwrap(),
            _folder: folder,
        }
    }

    fn start(&self, games: u64) -> RunKey {
        let players = PlayerResolver::default();
        let admission = self.supervisor.admission();
        (admission.start(&self.store, plan(games), players, RunOptions::default())).unwrap()
    }

    /// Stores a run as a process that has crashed so many times would have left it.
    fn leave_due(&self, crashes: u32) -> RunKey {
        let players = PlayerResolver::default();
        let run = Run::create(
            &self.store,
            plan(FEW_GAMES),
            &players,
            RunOptions::default(),
        );
        let key = run.unwrap().key().clone();
        self.store.set_crashes(&key, crashes).unwrap();
        key
    }

    fn status(&self, run: &RunKey) -> Status {
        self.store.summary(run).unwrap().status
    }

    fn wait_until_gone(&self, run: &RunKey) {
        let began = Instant::now();
        while self.supervisor.watch(&run.id).is_some() {
            assert!(began.elapsed() < PATIENCE);
            std::thread::sleep(POLL);
        }
    }
}

fn plan(games: u64) -> Plan {
    let grid = Grid::paper().strategies(["greedy"]).cost_games(0);
    let mut plan = grid.resolve(&mut PlayerResolver::default()).unwrap();
    plan.games = games;
    plan
}

/// Wants the one run that the store has, or a new one.
fn complete(supervisor: &Supervisor, store: &Store) -> (RunKey, Outcome) {
    let wanted = WantedRun {
        name: "the run",
        find: &|store| (store.runs()?.first().map(|run| store.find(&run.id))).transpose(),
        plan: plan(FEW_GAMES),
        options: RunOptions::default(),
        players: &PlayerResolver::default(),
        trust_bots: false,
        most_batches: None,
    };
    (supervisor.complete(wanted, store, &StopToken::new(), |_| ())).unwrap()
}

#[test]
fn a_run_counts_against_its_owner_until_the_supervisor_puts_it_down() {
    let fixture = Fixture::new();
    let supervisor = &fixture.supervisor;
    let run = fixture.start(ENDLESS_GAMES);
    let check = |owner| supervisor.admission().check_count(owner, Some(1));
    assert!(matches!(
        check("ada"),
        Err(SupervisorError::TooManyRuns { most: 1 })
    ));
    assert!(check("bob").is_ok());
    supervisor.stop_token().stop();
    fixture.wait_until_gone(&run);
    assert!(check("ada").is_ok());
    assert_eq!(fixture.status(&run), Status::Interrupted);
}

#[test]
fn a_watcher_is_woken_by_progress_and_never_waits_for_a_run_that_has_left() {
    struct Alarm(mpsc::Sender<()>);
    impl Wake for Alarm {
        fn wake(self: Arc<Self>) {
            _ = self.0.send(());
        }
    }
    let fixture = Fixture::new();
    let run = fixture.start(ENDLESS_GAMES);
    let mut watch = fixture.supervisor.watch(&run.id).unwrap();
    let (sender, woken) = mpsc::channel();
    let waker = Waker::from(Arc::new(Alarm(sender)));
    let mut context = Context::from_waker(&waker);
    while watch.latest().done == 0 {
        if pin!(watch.changed()).poll(&mut context).is_pending() {
            woken.recv_timeout(PATIENCE).unwrap();
        }
    }
    fixture.store.cancel(&run).unwrap();
    fixture.wait_until_gone(&run);
    fixture.supervisor.wait_until_idle();
    assert_eq!(watch.latest().owner, "ada");
    assert!(pin!(watch.changed()).poll(&mut context).is_ready());
}

#[test]
fn due_runs_are_taken_up_but_one_that_crashed_three_times_is_parked() {
    let fixture = Fixture::new();
    let [clean, on_trial, parked] = [0, 2, 3].map(|crashes| fixture.leave_due(crashes));
    fixture.supervisor.take_up_due_runs(&fixture.store).unwrap();
    for run in [&clean, &on_trial] {
        fixture.wait_until_gone(run);
        assert_eq!(fixture.status(run), Status::Complete);
    }
    let summary = fixture.store.summary(&parked).unwrap();
    assert_eq!(summary.status, Status::Failed);
    assert!(summary.cause.unwrap().contains("parked"));

    (fixture
        .supervisor
        .admission()
        .resume(&fixture.store, &parked, Resumption::default(), None))
    .unwrap();
    fixture.wait_until_gone(&parked);
    assert_eq!(fixture.status(&parked), Status::Complete);
}

#[test]
fn threads_that_want_one_run_share_it() {
    let fixture = Fixture::new();
    let supervisor = &fixture.supervisor;
    let stores = [(); 3].map(|()| fixture.store.for_another_thread().unwrap());
    let results = std::thread::scope(|scope| {
        let threads = stores.map(|store| scope.spawn(move || complete(supervisor, &store)));
        threads.map(|thread| thread.join().unwrap())
    });
    let runs = fixture.store.runs().unwrap();
    assert_eq!(runs.len(), 1);
    for (run, outcome) in results {
        assert_eq!((&run.id, outcome), (&runs[0].id, Outcome::Complete));
    }
    assert!(fixture.store.due_runs().unwrap().is_empty());
}

#[test]
fn a_task_has_turns_until_it_is_done_and_the_end_stops_those_that_are_going() {
    let fixture = Fixture::new();
    let queue = TaskQueue::default();
    queue.add(Some(0), Priority::Normal, "endless");
    queue.add(Some(1), Priority::Normal, "needs three turns");
    let turns = AtomicUsize::new(0);
    let keep_going = || turns.load(Ordering::SeqCst) < 3;
    let perform = |turn: Turn<&str>| {
        if turn.task == "endless" {
            while !turn.stop.is_stopped() {
                std::thread::sleep(POLL);
            }
        } else if turns.fetch_add(1, Ordering::SeqCst) == 2 {
            return TurnEnd::Done;
        }
        TurnEnd::AgainAfter(Duration::ZERO)
    };
    (fixture.supervisor).work_through(&queue, Slots::Fixed(2), keep_going, perform);
    let mut left = Vec::new();
    queue.for_each(|_, &task| left.push(task));
    assert_eq!(left, ["endless"]);
}

#[test]
#[should_panic(expected = "a scoped thread panicked")]
fn a_task_that_panics_does_not_leave_its_caller_waiting() {
    let fixture = Fixture::new();
    let queue = TaskQueue::default();
    queue.add(None, Priority::Normal, ());
    let keep_going = || !queue.is_empty();
    (fixture.supervisor).work_through(&queue, Slots::Fixed(1), keep_going, |_| panic!("a bug"));
}
