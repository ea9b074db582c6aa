//! The store against a list of the batches that it was given.

use super::*;
use crate::record::{CellRecord, RunSummary};
use crate::reuse::{self, Obstacle};
use cake_plan::plan::{CakeList, CakeSource, Duel, EloModel, Plan, Setting, StopRule};
use cake_proto::records::{self, GameRecord};
use cake_proto::{BotLimits, Details, NotableGame, Played, Player, ResourceSample, Side};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use serde_json::json;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use tempfile::TempDir;

const DUEL: StopRule = StopRule::Duel(Duel {
    elo0: 0.0,
    elo1: 5.0,
    alpha: 0.05,
    beta: 0.05,
    model: EloModel::Normalized,
});

/// Two cells, of `greedy` against `dp` and the reverse.
fn plan(games: u64, stop: StopRule) -> Plan {
    serde_json::from_value(json!({
        "seed": 1, "games": games, "players": [{"Builtin": "greedy"}, {"Builtin": "dp"}],
        "pairs": [[0, 1], [1, 0]], "regret": false, "stop": stop, "engine": "auto",
        "settings": [{"shape": "ring", "cakes": {"generated": {"slices": 8, "values": "uniform:1..9"}}}],
    }))
    .unwrap()
}

fn with_module(mut plan: Plan, bytes: usize) -> Plan {
    let mut rng = SmallRng::seed_from_u64(1);
    plan.players[0] = Player::Wasm {
        name: "module".into(),
        hash: "0123".into(),
        limits: BotLimits {
            move_cpu_millis: 1,
            move_wall_millis: 1,
            move_fuel: 1,
            startup_millis: 1,
            memory_bytes: 1,
        },
        module: (0..bytes).map(|_| rng.random()).collect(),
    };
    plan
}

fn with_cakes(mut plan: Plan, file: &str, cakes: i64) -> Plan {
    let list = CakeList {
        file: file.into(),
        cakes: (0..cakes).map(|cake| vec![cake, 7, -cake]).collect(),
        names: (0..cakes).map(|cake| format!("cake {cake}")).collect(),
    };
    plan.settings = vec![Setting {
        shape: plan.settings[0].shape,
        cakes: CakeSource::Listed(Arc::new(list)),
    }];
    plan
}

fn moves(game: u64) -> GameRecord {
    let opening = game as usize % 3;
    GameRecord {
        ring: true,
        slices: 3,
        moves: vec![opening, (opening + 1) % 3, (opening + 2) % 3],
        forfeit: None,
    }
}

/// Made-up results that depend only on the cell and the games.
fn side(cell: usize, games: Range<u64>) -> (Side, Details) {
    let (mut side, mut details) = (Side::default(), Details::default());
    for game in games {
        let points = (game * game + cell as u64) as i64 % 97;
        side.tally.add_game(game, [points, 48]);
        moves(game).write(&mut side.records);
        details.regret_games += 1;
        let worst = &mut details.worst_regret[1];
        *worst = NotableGame::higher(*worst, Some(NotableGame { game, points }));
    }
    (side, details)
}

fn whole_cell(cell: usize, games: u64) -> CellRecord {
    let (side, details) = side(cell, 0..games);
    let mut record = CellRecord::default();
    record.add(&side);
    CellRecord { details, ..record }
}

struct Fixture {
    folder: TempDir,
    store: Store,
}

impl Fixture {
    fn new() -> Fixture {
        let folder = TempDir::new().unwrap();
        let store = Store::open(&folder.path().join("runs.db")).unwrap();
        Fixture { folder, store }
    }

    fn start(&self, plan: &Plan, reuse: Option<reuse::Reuse>) -> RunKey {
        let new = NewRun {
            request: None,
            is_private: false,
            plan,
            label: Some("a label"),
            bots_file: None,
            reuse,
        };
        self.store.create(&new).unwrap().0
    }

    fn rows(&self, table: &str) -> u64 {
        let sql = format!("SELECT count(*) FROM {table}");
        (self.store.connection.query_row(&sql, [], |row| row.get(0))).unwrap()
    }

    fn bytes(&self) -> u64 {
        self.store.shrink();
        self.store.path().metadata().unwrap().len()
    }

    fn ranges(&self, run: &RunKey) -> Vec<(usize, Range<u64>)> {
        let mut ranges = Vec::new();
        let visit = |batch: RecordedBatch| ranges.push((batch.cell, batch.games));
        self.store.each_batch(run, visit).unwrap();
        ranges
    }
}

fn batch(cells: Range<usize>, games: Range<u64>, worker: &str, audit_due: bool) -> Entry {
    let (sides, details) = cells.clone().map(|cell| side(cell, games.clone())).unzip();
    let mirrored_cakes = (games.end - games.start) * (cells.len() as u64 - 1);
    Entry::Batch {
        cell: cells.start,
        start: games.start,
        played: Played {
            sides,
            pentanomial: [0, 0, mirrored_cakes, 0, 0],
        },
        details,
        sample: ResourceSample {
            worker: worker.into(),
            cpu_nanos: 5,
            ..ResourceSample::default()
        },
        audit_due,
    }
}

fn try_commit(store: &Store, run: &RunKey, entries: Vec<Entry>) -> Result<AfterCommit> {
    let state = RunState {
        counters: Default::default(),
        wall_seconds: 2.0,
        on_broker: true,
        in_flight: 1,
        workers: 1,
    };
    store.commit(run, entries, &state)
}

fn commit(store: &Store, run: &RunKey, entries: Vec<Entry>) {
    try_commit(store, run, entries).unwrap();
}

/// Every recorded game of a cell, with its moves.
fn walk(store: &Store, run: &RunKey, cell: usize) -> Result<Vec<(u64, GameRecord)>> {
    let (mut games, mut next) = (Vec::new(), 0);
    while let Some((range, records)) = store.batch_from(run, cell, next)? {
        next = range.end;
        games.extend(range.zip(records::read(&records).map(Result::unwrap)));
    }
    Ok(games)
}

/// Plays what the run lacks in batches of up to 3 games, which arrive out of order. Returns the
/// worker of each game.
fn play(
    fixture: &Fixture,
    run: &RunKey,
    plan: &Plan,
    workers: u32,
    seed: u64,
) -> BTreeMap<(usize, u64), String> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let sides = 1 + usize::from(plan.duel().is_some());
    let mut recorded = vec![vec![false; plan.games as usize]; 2 / sides];
    for (cell, games) in fixture.ranges(run) {
        recorded[cell][games.start as usize..games.end as usize].fill(true);
    }
    let (mut flights, mut players) = (Vec::new(), BTreeMap::new());
    for (cell, recorded) in recorded.iter().enumerate() {
        let mut start = 0;
        while start < plan.games {
            let most = (start + rng.random_range(1..=3)).min(plan.games);
            let most = most.min(plan.stop.next_checkpoint(start));
            let end = (start..most)
                .find(|&game| recorded[game as usize])
                .unwrap_or(most);
            if start < end {
                let worker = format!("w{}", rng.random_range(0..workers));
                players.extend((start..end).map(|game| ((cell, game), worker.clone())));
                let arrival = start + rng.random_range(0..40);
                flights.push((arrival, cell, start..end, worker, rng.random_ratio(1, 100)));
            }
            start = end.max(start + 1);
        }
    }
    flights.sort_by_key(|flight| flight.0);
    let mut audits = Vec::new();
    for arrivals in flights.chunks(25) {
        let mut entries = std::mem::take(&mut audits);
        for (_, cell, games, worker, is_due) in arrivals.iter().cloned() {
            let start = games.start;
            audits.extend(is_due.then_some(Entry::Audited { cell, start }));
            entries.push(batch(cell..cell + sides, games, &worker, is_due));
        }
        commit(&fixture.store, run, entries);
    }
    commit(&fixture.store, run, audits);
    players
}

#[test]
fn many_workers_leave_few_rows_and_a_failed_audit_leaves_no_game_of_its_worker() {
    for (plan, workers, rows_at_the_end) in [
        (plan(6000, StopRule::AllGames), 200, 2),
        (with_module(plan(900, StopRule::AllGames), 10), 3, 2),
        (plan(1000, StopRule::Precision(1.0)), 5, 2),
        (with_module(plan(256, DUEL), 10), 5, 64),
    ] {
        let fixture = Fixture::new();
        let (store, run) = (&fixture.store, &fixture.start(&plan, None));
        let players = play(&fixture, run, &plan, workers, 1);
        assert!(fixture.rows("batch") <= 2048, "{}", fixture.rows("batch"));
        for (_, games) in fixture.ranges(run) {
            assert!(games.end <= plan.stop.next_checkpoint(games.start));
        }
        let sides = 1 + u64::from(plan.duel().is_some());
        for worker in store.status(run).unwrap().workers {
            let games = players.values().filter(|id| **id == worker.id).count() as u64;
            assert_eq!(
                (worker.games, worker.cpu_nanos),
                (sides * games, 5 * worker.batches)
            );
        }

        let (worker, cause) = ("w1".to_owned(), String::new());
        store
            .end(run, &Ending::Distrusted { worker, cause })
            .unwrap();
        let kept = fixture.ranges(run);
        assert!(!kept.is_empty());
        for (cell, mut games) in kept {
            assert!(games.all(|game| players[&(cell, game)] != "w1"));
        }
        let status = store.status(run).unwrap();
        let of_workers: u64 = status.workers.iter().map(|worker| worker.games).sum();
        assert_eq!(of_workers, status.summary.games_done);
        assert!(status.workers.iter().all(|worker| worker.id != "w1"));

        store.reopen(run).unwrap();
        play(&fixture, run, &plan, 1, 2);
        store.end(run, &Ending::Complete).unwrap();
        let record = store.record(run).unwrap();
        assert_eq!(
            record.cells,
            [0, 1].map(|cell| whole_cell(cell, plan.games))
        );
        assert_eq!(record.pentanomial[2], plan.games * (sides - 1));
        assert_eq!(store.status(run).unwrap().digest, record.digest());
        assert_eq!(fixture.rows("batch"), rows_at_the_end);
        if plan.players[0].is_bot() {
            let all: Vec<_> = (0..plan.games).map(|game| (game, moves(game))).collect();
            assert_eq!(walk(store, run, 1).unwrap(), all);
            assert!(fixture.rows("moves") <= 2 * rows_at_the_end + 8);
        }
    }
}

#[test]
fn a_walk_meets_no_game_twice_though_rows_merge_meanwhile() {
    let fixture = Fixture::new();
    let run = &fixture.start(&with_module(plan(9, StopRule::AllGames), 10), None);
    commit(&fixture.store, run, vec![batch(0..1, 0..4, "a", false)]);
    commit(&fixture.store, run, vec![batch(0..1, 4..6, "a", false)]);
    assert_eq!((fixture.rows("batch"), fixture.rows("moves")), (1, 1));
    let rest = fixture.store.batch_from(run, 0, 4).unwrap();
    assert_eq!(rest, Some((4..6, side(0, 4..6).0.records)));
    assert!(try_commit(&fixture.store, run, vec![batch(0..1, 5..7, "a", false)]).is_err());
}

#[test]
fn a_stop_forgets_the_games_past_it() {
    let fixture = Fixture::new();
    let run = &fixture.start(&plan(100, StopRule::Precision(1.0)), None);
    let entries = vec![
        batch(0..1, 32..40, "a", false),
        batch(0..1, 40..50, "b", true),
        batch(0..1, 0..32, "a", false),
        Entry::Stopped {
            cells: 0..1,
            games: 32,
        },
        Entry::Audited { cell: 0, start: 40 },
    ];
    commit(&fixture.store, run, entries);
    let record = fixture.store.record(run).unwrap();
    assert_eq!(record.cells[0], whole_cell(0, 32));
    assert_eq!(
        (record.summary.games_done, record.summary.games_planned),
        (32, 132)
    );
    assert_eq!((record.workers.len(), record.workers[0].games), (1, 32));
}

#[test]
fn reuse_takes_nothing_of_a_worker_until_an_audit_of_it_has_passed() {
    let fixture = Fixture::new();
    let plan = with_module(plan(30, StopRule::AllGames), 10);
    let (store, run) = (&fixture.store, &fixture.start(&plan, None));
    let taken = || {
        let reuse = reuse::find(store, &run.id, &plan).unwrap();
        let (games, new) = (reuse.games(), fixture.start(&plan, Some(reuse)));
        assert_eq!(store.summary(&new).unwrap().games_done, games);
        assert_eq!(walk(store, &new, 1).unwrap().len() > 10, games > 10);
        games
    };
    let entries = vec![
        batch(0..1, 0..10, "a", true),
        batch(1..2, 0..10, "a", false),
        batch(1..2, 10..20, "b", false),
    ];
    commit(store, run, entries);
    let [audit] = &store.due_audits(run).unwrap()[..] else {
        panic!()
    };
    assert_eq!(
        (&*audit.worker, &audit.details[..]),
        ("a", &[side(0, 0..10).1][..])
    );
    assert_eq!(taken(), 10);
    commit(store, run, vec![Entry::AuditSkipped { cell: 0, start: 0 }]);
    assert!(store.due_audits(run).unwrap().is_empty());
    assert_eq!(taken(), 10);
    let passed = Entry::Audited { cell: 0, start: 10 };
    commit(store, run, vec![batch(0..1, 10..20, "a", true), passed]);
    assert_eq!(taken(), 40);
    let details = &store.record(&store.find("last").unwrap()).unwrap().cells[0].details;
    assert_eq!(*details, side(0, 0..20).1);

    let obstacle = |plan| reuse::find(store, &run.id, &plan).unwrap().obstacle();
    assert_eq!(
        obstacle(Plan {
            seed: 2,
            ..plan.clone()
        }),
        Some(Obstacle::Seed)
    );
    assert_eq!(
        obstacle(Plan {
            games: 5,
            ..plan.clone()
        }),
        Some(Obstacle::MoreGames)
    );
    assert_eq!(
        obstacle(with_cakes(plan.clone(), "-", 1)),
        Some(Obstacle::NoCommonCell)
    );
}

#[test]
fn modules_and_cakes_are_stored_once_and_their_space_comes_back() {
    let fixture = Fixture::new();
    let empty = fixture.bytes();
    let plans = ["one.csv", "two.csv"].map(|file| {
        with_cakes(
            with_module(plan(1, StopRule::AllGames), 200_000),
            file,
            9000,
        )
    });
    let first = fixture.start(&plans[0], None);
    let one = fixture.bytes();
    let second = fixture.start(&plans[1], None);
    assert!(one > empty + 400_000 && fixture.bytes() <= one + 8192);
    fixture.store.delete(&first).unwrap();
    assert_eq!(fixture.store.plan(&second).unwrap(), plans[1]);
    let status = fixture.store.status(&second).unwrap();
    assert_eq!(status.listed_cakes, Some(9000));
    fixture.store.delete(&second).unwrap();
    assert_eq!(fixture.store.path().metadata().unwrap().len(), empty);
    assert!(matches!(
        fixture.store.summary(&second),
        Err(StoreError::NoSuchRun { .. })
    ));
}

#[test]
fn a_stalled_run_has_no_pace() {
    let fixture = Fixture::new();
    let (store, run) = (
        &fixture.store,
        &fixture.start(&plan(99, StopRule::AllGames), None),
    );
    let _lock = store.lock(run).unwrap();
    let pace = || store.status(run).unwrap().games_per_second;
    for stall in [
        |run: &mut RunRow| run.workers_attached = 0,
        |run: &mut RunRow| run.last_batch_at = Some(rows::unix_time() - 60),
    ] {
        let done = store.summary(run).unwrap().games_done;
        commit(store, run, vec![batch(0..1, done..done + 10, "a", false)]);
        assert_eq!(pace(), Some((done + 10) as f64 / 2.0));
        let change = |db: &Connection, mut row: RunRow| {
            stall(&mut row);
            row.put(db)
        };
        store.write_run(run, change).unwrap();
        assert_eq!(pace(), None);
    }
}

#[test]
fn a_stop_token_ends_only_a_wait() {
    let fixture = Fixture::new();
    let run = &fixture.start(&plan(9, StopRule::AllGames), None);
    let stop = StopToken::new();
    let options = StoreOptions::new().stop_token(stop.clone());
    let options = options.on_notice(move |notice| {
        assert_eq!(*notice, Notice::WaitingForWriter);
        stop.stop();
    });
    let store = options.open(fixture.store.path()).unwrap();
    fixture
        .store
        .connection
        .execute_batch("BEGIN IMMEDIATE")
        .unwrap();
    assert!(!store.is_cancelled(run).unwrap());
    assert!(matches!(store.cancel(run), Err(StoreError::Stopped)));
    fixture.store.connection.execute_batch("ROLLBACK").unwrap();
    assert!(store.cancel(run).unwrap() && store.is_cancelled(run).unwrap());
    assert_eq!(
        try_commit(&store, run, Vec::new()).unwrap(),
        AfterCommit::Cancelled
    );
}

#[test]
fn a_reader_cannot_upgrade_a_store() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("runs.db");
    let format_1 = concat!(include_str!("format1.sql"), "PRAGMA user_version = 1");
    Connection::open(&path)
        .unwrap()
        .execute_batch(format_1)
        .unwrap();
    let upgraded = Store::open_existing(&path).unwrap().upgrade();
    assert!(matches!(upgraded, Err(StoreError::ReadOnly { .. })));
}

#[test]
fn a_flipped_bit_changes_nothing_unnoticed() {
    let fixture = Fixture::new();
    let plans = [
        with_cakes(
            with_module(plan(40, StopRule::AllGames), 900),
            "cakes.csv",
            40,
        ),
        plan(12, DUEL),
    ];
    let runs = plans.each_ref().map(|plan| fixture.start(plan, None));
    play(&fixture, &runs[0], &plans[0], 2, 1);
    play(&fixture, &runs[1], &plans[1], 2, 1);
    fixture.store.end(&runs[0], &Ending::Complete).unwrap();
    fixture.bytes();
    // One by one, so that an error of one query cannot hide a wrong answer of another.
    let answers = |store: &Store| {
        let listed = |runs: Vec<RunSummary>| {
            for run in runs.iter().filter(|run| run.subject == runs::UNREADABLE) {
                store.plan(&store.find(&run.id)?)?;
            }
            Ok(format!("{runs:?}"))
        };
        let mut answers = vec![
            store.runs().and_then(listed),
            store.find("last").map(|run| run.id),
        ];
        for run in &runs {
            let found = || store.find(&run.id);
            answers.extend([
                found().and_then(|run| Ok(format!("{:?}", store.record(&run)?))),
                found().and_then(|run| Ok(format!("{:?}", store.status(&run)?))),
                found().and_then(|run| Ok(format!("{:?}", walk(store, &run, 1)?))),
            ]);
        }
        answers
    };
    let right: Vec<String> = answers(&fixture.store)
        .into_iter()
        .map(Result::unwrap)
        .collect();
    let Fixture { folder, store } = fixture;
    drop(store);
    let path = folder.path().join("runs.db");
    let whole = std::fs::read(&path).unwrap();
    let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
    let tries = std::env::var("PROPTEST_CASES").map_or(400, |cases| cases.parse().unwrap());
    let (mut rng, mut noticed) = (SmallRng::seed_from_u64(1), 0);
    for attempt in 0..tries {
        // Half of the flips hit the head of a page, which says where its rows are.
        let at = match attempt % 2 {
            0 => used[rng.random_range(0..used.len())],
            _ => rng.random_range(0..whole.len() / 4096) * 4096 + rng.random_range(0..24),
        };
        let mut bytes = whole.clone();
        bytes[at] ^= 1 << rng.random_range(0..8);
        std::fs::write(&path, bytes).unwrap();
        let got = Store::open_existing(&path)
            .map_or_else(|error| vec![Err(error)], |store| answers(&store));
        noticed += u32::from(got.iter().any(Result::is_err));
        for (got, right) in got.into_iter().zip(&right) {
            match got {
                Ok(got) => assert!(got == *right, "byte {at} changed an answer"),
                Err(StoreError::Damaged { .. }) => {}
                // The file's header says what it is.
                Err(error) => assert!(at < 100, "byte {at}: {error}"),
            }
        }
    }
    // About a third of the flips hit something that the answers need.
    assert!(noticed > tries / 5, "{noticed}");
}

#[test]
fn a_failed_audit_of_a_tuning_discards_the_stages_that_followed_from_it() {
    let mut options = cake_plan::grid::TuningOptions::default();
    (options.strategy, options.against) = ("lookahead:1..3".into(), vec!["greedy".into()]);
    let grid = cake_plan::grid::Grid::paper().games(4);
    let plan = grid
        .resolve_tuning(&options, &mut Default::default())
        .unwrap();
    let fixture = Fixture::new();
    let (store, run) = (&fixture.store, &fixture.start(&plan, None));
    let batch = |(cell, worker): (usize, &str)| Entry::Batch {
        cell,
        start: 0,
        played: Played {
            sides: vec![side(cell, 0..4).0, side(cell + 1, 0..4).0],
            pentanomial: [0, 0, 4, 0, 0],
        },
        details: Vec::new(),
        sample: ResourceSample {
            worker: worker.into(),
            ..ResourceSample::default()
        },
        audit_due: false,
    };
    let state = RunState {
        counters: Default::default(),
        wall_seconds: 1.0,
        on_broker: true,
        in_flight: 0,
        workers: 2,
    };
    let entries = [(0, "ann"), (2, "liar"), (24, "ann")].map(batch);
    store.commit(run, entries.into(), &state).unwrap();
    let (worker, cause) = ("liar".into(), String::new());
    store
        .end(run, &Ending::Distrusted { worker, cause })
        .unwrap();
    assert_eq!(fixture.ranges(run), [(0, 0..4)]);
}
