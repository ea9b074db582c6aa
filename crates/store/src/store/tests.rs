//! The store against a list of the batches that it was given.

use super::*;
use crate::record::{CellRecord, LeagueRun, RunSummary};
use crate::reuse::{self, Obstacle};
use crate::tables::unix_time;
use crate::writer::ResultChange;
use cake_game::Shape;
use cake_plan::grid::{Grid, TuningOptions, WorstOptions};
use cake_plan::plan::{BotOrigin, CakeList, CakeSource, Duel, EloModel, Plan, PlanKind, Setting};
use cake_proto::records::{self, GameRecord};
use cake_proto::{NotableGame, Played, Player, PlayerKind, ResourceSample, Side};
use cake_runner::bots::entry::{Content, Module};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use tempfile::TempDir;

const ALL_GAMES: PlanKind = PlanKind::Grid { precision: None };
const PRECISION: PlanKind = PlanKind::Grid {
    precision: Some(1.0),
};
const DUEL: PlanKind = PlanKind::Duel(Duel {
    elo0: 0.0,
    elo1: 5.0,
    alpha: 0.05,
    beta: 0.05,
    model: EloModel::Normalized,
});

/// The plan has two cells: `greedy` against `dp`, and the reverse.
fn plan(games: u64, kind: PlanKind) -> Plan {
    let players = ["greedy", "dp"].map(Player::builtin).into();
    let cakes = CakeSource::Generated {
        slices: 8,
        values: "uniform:1..9".parse().unwrap(),
    };
    Plan {
        kind,
        games,
        settings: vec![Setting {
            rules: Shape::Ring.into(),
            cakes,
        }],
        ..Plan::on_cakes(
            Shape::Ring,
            Arc::default(),
            1,
            players,
            vec![[0, 1], [1, 0]],
        )
    }
}

fn with_module(mut plan: Plan, bytes: usize) -> Plan {
    let mut rng = SmallRng::seed_from_u64(1);
    let module = Content::Module(Module::new((0..bytes).map(|_| rng.random()).collect()));
    plan.players[0] = module.player("module");
    plan.content.insert(module.hash().to_owned(), module);
    plan
}

fn with_cakes(mut plan: Plan, file: &str, cakes: i64) -> Plan {
    let list = CakeList {
        file: file.into(),
        cakes: (0..cakes).map(|cake| vec![cake, 7, -cake]).collect(),
        names: (0..cakes).map(|cake| format!("cake {cake}")).collect(),
        ..CakeList::default()
    };
    plan.settings = vec![Setting {
        rules: plan.settings[0].rules,
        cakes: CakeSource::Listed(Arc::new(list)),
    }];
    plan
}

fn tuning() -> Plan {
    let options = TuningOptions {
        strategy: "lookahead:1..3".into(),
        against: vec!["greedy".into()],
        ..TuningOptions::default()
    };
    Grid::paper()
        .games(4)
        .resolve_tuning(&options, &mut Default::default())
        .unwrap()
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
fn side(cell: usize, games: Range<u64>) -> Side {
    let mut side = Side::default();
    for game in games {
        let points = (game * game + cell as u64) as i64 % 97;
        side.tally.add_game(game, [points, 48]);
        moves(game).write(&mut side.records);
        side.worst_regrets.games += 1;
        let worst = &mut side.worst_regrets.seats[1];
        *worst = NotableGame::higher(*worst, Some(NotableGame { game, points }));
    }
    side
}

fn whole_cell(cell: usize, games: u64) -> CellRecord {
    let mut record = CellRecord::default();
    record.add(&side(cell, 0..games));
    record
}

fn new_run(plan: &Plan) -> NewRun<'_> {
    NewRun {
        plan,
        label: Some("a label"),
        bots_file: None,
        take_over: None,
        acceptance: None,
        is_private: false,
        league: None,
    }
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
        let take_over = reuse.as_ref().map(reuse::Reuse::take_over);
        self.store
            .create(&NewRun {
                take_over,
                ..new_run(plan)
            })
            .unwrap()
            .0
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

fn batch(cells: Range<usize>, games: Range<u64>, worker: &str, audit_due: bool) -> ResultChange {
    let sides = cells
        .clone()
        .map(|cell| side(cell, games.clone()))
        .collect();
    let mirrored_cakes = (games.end - games.start) * (cells.len() as u64 - 1);
    ResultChange::Batch {
        cell: cells.start,
        start: games.start,
        played: Played {
            sides,
            pentanomial: [0, 0, mirrored_cakes, 0, 0],
            ..Played::default()
        },
        sample: ResourceSample {
            worker: worker.into(),
            cpu_nanos: 5,
            ..ResourceSample::default()
        },
        audit_due,
    }
}

fn try_commit(store: &Store, run: &RunKey, changes: Vec<ResultChange>) -> Result<AfterCommit> {
    let state = RunState {
        counters: Default::default(),
        wall_seconds: 2.0,
        on_broker: true,
        in_flight: 1,
        workers: 1,
    };
    store.commit(run, changes, &state)
}

fn commit(store: &Store, run: &RunKey, changes: Vec<ResultChange>) {
    try_commit(store, run, changes).unwrap();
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
            let most = most.min(plan.stop().next_checkpoint(start));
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
        let mut changes = std::mem::take(&mut audits);
        for (_, cell, games, worker, is_due) in arrivals.iter().cloned() {
            let start = games.start;
            audits.extend(is_due.then_some(ResultChange::Audited { cell, start }));
            changes.push(batch(cell..cell + sides, games, &worker, is_due));
        }
        commit(&fixture.store, run, changes);
    }
    commit(&fixture.store, run, audits);
    players
}

#[test]
fn many_workers_leave_few_rows_and_a_failed_audit_leaves_no_game_of_its_worker() {
    for (plan, workers, rows_at_the_end) in [
        (plan(6000, ALL_GAMES), 200, 2),
        (with_module(plan(900, ALL_GAMES), 10), 3, 2),
        (plan(1000, PRECISION), 5, 2),
        (with_module(plan(256, DUEL), 10), 5, 64),
    ] {
        let fixture = Fixture::new();
        let (store, run) = (&fixture.store, &fixture.start(&plan, None));
        let players = play(&fixture, run, &plan, workers, 1);
        assert!(fixture.rows("batch") <= 2048, "{}", fixture.rows("batch"));
        for (_, games) in fixture.ranges(run) {
            assert!(games.end <= plan.stop().next_checkpoint(games.start));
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
    let run = &fixture.start(&with_module(plan(9, ALL_GAMES), 10), None);
    commit(&fixture.store, run, vec![batch(0..1, 0..4, "a", false)]);
    commit(&fixture.store, run, vec![batch(0..1, 4..6, "a", false)]);
    assert_eq!((fixture.rows("batch"), fixture.rows("moves")), (1, 1));
    let rest = fixture.store.batch_from(run, 0, 4).unwrap();
    assert_eq!(rest, Some((4..6, side(0, 4..6).records)));
    assert!(try_commit(&fixture.store, run, vec![batch(0..1, 5..7, "a", false)]).is_err());
}

#[test]
fn a_stop_forgets_the_games_past_it() {
    let fixture = Fixture::new();
    let run = &fixture.start(&plan(100, PRECISION), None);
    let changes = vec![
        batch(0..1, 32..40, "a", false),
        batch(0..1, 40..50, "b", true),
        batch(0..1, 0..32, "a", false),
        ResultChange::Stopped {
            cells: 0..1,
            games: 32,
        },
        ResultChange::Audited { cell: 0, start: 40 },
    ];
    commit(&fixture.store, run, changes);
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
    let plan = with_module(plan(30, ALL_GAMES), 10);
    let (store, run) = (&fixture.store, &fixture.start(&plan, None));
    let taken = || {
        let reuse = reuse::find(store, &run.id, &plan).unwrap();
        let (games, new) = (reuse.games(), fixture.start(&plan, Some(reuse)));
        assert_eq!(store.summary(&new).unwrap().games_done, games);
        assert_eq!(walk(store, &new, 1).unwrap().len() > 10, games > 10);
        games
    };
    let changes = vec![
        batch(0..1, 0..10, "a", true),
        batch(1..2, 0..10, "a", false),
        batch(1..2, 10..20, "b", false),
    ];
    commit(store, run, changes);
    let [audit] = &store.due_audits(run).unwrap()[..] else {
        panic!()
    };
    assert_eq!(audit.worker, "a");
    let without_moves = Side {
        records: Vec::new(),
        ..side(0, 0..10)
    };
    assert_eq!(audit.played.sides, [without_moves]);
    assert_eq!(taken(), 10);
    commit(
        store,
        run,
        vec![ResultChange::AuditSkipped { cell: 0, start: 0 }],
    );
    assert!(store.due_audits(run).unwrap().is_empty());
    assert_eq!(taken(), 10);
    let passed = ResultChange::Audited { cell: 0, start: 10 };
    commit(store, run, vec![batch(0..1, 10..20, "a", true), passed]);
    assert_eq!(taken(), 40);
    let record = store.record(&store.find("last").unwrap()).unwrap();
    assert_eq!(record.cells[0].worst_regrets, side(0, 0..20).worst_regrets);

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
    let plans = ["one.csv", "two.csv"]
        .map(|file| with_cakes(with_module(plan(1, ALL_GAMES), 200_000), file, 9000));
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
    let (store, run) = (&fixture.store, &fixture.start(&plan(99, ALL_GAMES), None));
    let _lock = store.lock(run).unwrap();
    let pace = || store.status(run).unwrap().games_per_second;
    for stall in [
        |run: &mut RunRow| run.workers_attached = 0,
        |run: &mut RunRow| run.last_batch_at = Some(unix_time() - 60),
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
    let run = &fixture.start(&plan(9, ALL_GAMES), None);
    let stop = StopToken::new();
    let options = StoreOptions::new().stop_token(stop.clone());
    let options = options.on_notice(move |notice| {
        assert_eq!(*notice, StoreNotice::WaitingForWriter);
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
fn a_reader_of_an_older_format_can_change_neither_the_store_nor_its_copy() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("runs.db");
    let format_1 = concat!(
        include_str!("../migrate/format1.sql"),
        "PRAGMA user_version = 1"
    );
    Connection::open(&path)
        .unwrap()
        .execute_batch(format_1)
        .unwrap();
    let bytes = std::fs::read(&path).unwrap();
    let reader = Store::open_existing(&path).unwrap();
    assert!(reader.runs().unwrap().is_empty());
    let created = reader.create(&new_run(&plan(1, ALL_GAMES)));
    assert!(matches!(created, Err(StoreError::ReadOnly { .. })));
    drop(reader);
    assert!(std::fs::read(&path).unwrap() == bytes);

    // This file has no write-ahead log, like a copy that `VACUUM INTO` makes.
    assert_eq!(Store::open(&path).unwrap().format().unwrap(), FORMAT);
}

#[test]
fn an_open_store_is_refused_once_a_newer_program_has_upgraded_it() {
    let fixture = Fixture::new();
    let newer = Connection::open(fixture.store.path()).unwrap();
    newer
        .pragma_update(None, "user_version", FORMAT + 1)
        .unwrap();
    let message = fixture.store.runs().unwrap_err().to_string();
    assert!(
        message.contains(&format!("newer format {}", FORMAT + 1)),
        "{message}"
    );
    assert!(
        message.ends_with(&format!("up to format {FORMAT}")),
        "{message}"
    );
}

#[test]
fn every_kind_of_run_and_of_player_comes_back_as_it_was_stored() {
    let bundle = Content::from_upload("mine.py", b"def choose(turn): return 0"[..].into()).unwrap();
    let mine = bundle
        .player("mine")
        .with_params(":depth=3:edge=0.1".parse().unwrap());
    let command = PlayerKind::Command {
        hash: "0123".into(),
        deterministic: true,
        limits: mine.limits().unwrap(),
    };
    let function = PlayerKind::Function {
        hash: "4567".into(),
    };
    let mut bots = with_cakes(with_module(plan(3, PRECISION), 10), "cakes.csv", 3);
    bots.players.extend([
        mine,
        Player::new("program", command),
        Player::new("policy", function),
    ]);
    bots.content.insert(bundle.hash().to_owned(), bundle);
    let origin = BotOrigin {
        display_name: Some("Mine".into()),
        path: Some("mine.py".into()),
    };
    bots.origins.insert("mine".into(), origin);
    let worst = Grid::paper().resolve_worst(&WorstOptions::new("greedy"), &mut Default::default());

    let fixture = Fixture::new();
    for plan in [bots, plan(9, DUEL), worst.unwrap(), tuning()] {
        let run = fixture.start(&plan, None);
        assert_eq!(fixture.store.plan(&run).unwrap(), plan);
    }
}

#[test]
fn a_league_finds_its_runs_by_their_field_and_not_by_a_label() {
    let fixture = Fixture::new();
    let store = &fixture.store;
    let plan = plan(1, ALL_GAMES);
    let league_run = |set: &str, lineup: &str| LeagueRun {
        set: set.into(),
        lineup: lineup.into(),
        is_round_robin: false,
    };
    let [first, second, _] =
        [("set-a", "one"), ("set-a", "two"), ("set-b", "two")].map(|(set, lineup)| {
            let league = Some(league_run(set, lineup));
            store
                .create(&NewRun {
                    league,
                    ..new_run(&plan)
                })
                .unwrap()
                .0
        });
    let label = Some("league set-a two");
    store
        .create(&NewRun {
            label,
            ..new_run(&plan)
        })
        .unwrap();

    let ids =
        |runs: Result<Vec<RunKey>>| Vec::from_iter(runs.unwrap().into_iter().map(|run| run.id));
    assert_eq!(
        ids(store.league_runs_of(&league_run("set-a", "one"))),
        [&*first.id]
    );
    let wanted = league_run("set-a", "two");
    assert_eq!(ids(store.league_runs_of(&wanted)), [&*second.id]);
    assert_eq!(store.summary(&second).unwrap().league, Some(wanted));
}

#[test]
fn a_flipped_bit_changes_nothing_unnoticed() {
    let fixture = Fixture::new();
    let plans = [
        with_cakes(with_module(plan(40, ALL_GAMES), 900), "cakes.csv", 40),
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
    let plan = tuning();
    let fixture = Fixture::new();
    let (store, run) = (&fixture.store, &fixture.start(&plan, None));
    let changes = [(0, "ann"), (2, "liar"), (24, "ann")]
        .map(|(cell, worker)| batch(cell..cell + 2, 0..4, worker, false));
    commit(store, run, changes.into());
    let (worker, cause) = ("liar".into(), String::new());
    store
        .end(run, &Ending::Distrusted { worker, cause })
        .unwrap();
    assert_eq!(fixture.ranges(run), [(0, 0..4)]);
}
