//! `cake-worker` 0.1.0.

use crate::{AutoTraits, is};
use cake_game::{CakeKind, Engine, Game, GameRegret, Position, Seat, Shape, Spec};
use cake_proto::records::Reason;
use cake_proto::{Job, Outcome, Player, Presence, Reply, SeatCost, Side, Tally};
use cake_worker::bots::{Arena, BotError, Contestant, Fault, Forfeit, Shelf, ShelfError};
use cake_worker::fixture::{CakeSource, Fixture, FixtureResult};
use cake_worker::identity::Identity;
use cake_worker::logging::{LogArgs, LogFormat, LogLevel};
use cake_worker::measure::{CountingAllocator, RecordedGame, Stopwatch};
use cake_worker::metrics::{StrategyLabels, WorkerMetrics};
use cake_worker::pool::{Pool, Work};
use cake_worker::runner::{Play, Runner};
use clap::{Args, FromArgMatches, Parser, ValueEnum};
use prometheus::Registry;
use prometheus::core::Collector;
use prometheus::proto::MetricFamily;
use std::alloc::GlobalAlloc;
use std::borrow::Cow;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::net::{SocketAddr, ToSocketAddrs};
use std::ops::Range;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

fn bots_items() {
    let _: fn(&Player, &Arc<Shelf>, u64) -> Result<Box<dyn Contestant>, BotError> =
        cake_worker::bots::contestant;
    let _: fn(
        &[i64],
        Shape,
        u64,
        [&mut dyn Contestant; 2],
    ) -> Result<(Game, Option<Forfeit>), BotError> = cake_worker::bots::play_game;
    let _: fn(&Player, &Arc<Shelf>) -> Result<(), String> = cake_worker::bots::try_start;
    let _: fn(&str, &Path) -> Result<Player, String> = cake_worker::bots::wasm_player;
}

fn builtin_items() {
    let _: fn(&[(Spec, Spec, usize)], u64) -> Vec<u64> = cake_worker::builtin::default_cost_games;
    let _: fn(&Spec, &Spec, usize, Engine) -> f64 = cake_worker::builtin::estimated_game_nanos;
    let _: fn(&Job) -> bool = cake_worker::builtin::is_trifle;
    let _: fn(&Fixture<'_>) -> Result<FixtureResult, String> = cake_worker::builtin::play;
}

fn fixture_items() {
    let _: fn(&mut Tally, u64, &GameRegret) = cake_worker::fixture::add_regret;
}

fn identity_items() {
    let _: &str = cake_worker::identity::VERSION;
    let _: fn() -> usize = cake_worker::identity::default_threads;
    let _: fn(&str) -> Result<usize, String> = cake_worker::identity::parse_threads;
    let _: fn() -> u64 = cake_worker::identity::random_word;
}

fn measure_items() {
    let _: fn() -> u64 = cake_worker::measure::thread_cpu_nanos;
    let _: fn(&Path) -> u64 = cake_worker::measure::peak_resident_bytes;
    let _: fn(&Spec, Seat, Shape, u64, &[RecordedGame]) -> Result<SeatCost, String> =
        cake_worker::measure::replay_seat;
}

fn metrics_items() {
    let _: fn() -> Registry = cake_worker::metrics::process_registry;
}

fn pool_items() {
    let _: Duration = cake_worker::pool::LONGEST_BATCH;
}

fn runner_items() {
    let _: fn(&Identity, &Job, Outcome) -> Reply = cake_worker::runner::reply;
}

fn text_items() {
    let _: fn(Vec<u8>) -> Result<String, &'static str> = cake_worker::text::decode;
    let _: fn(&str) -> Cow<'_, str> = cake_worker::text::mend_toml;
}

fn arguments_parse_or_exit<T: Parser>() -> T {
    cake_worker::arguments::parse_or_exit()
}

fn arena_type() {
    let _: fn(Arc<Shelf>) -> Arena = Arena::new;
    let _: fn(&mut Arena, &Fixture<'_>) -> Result<FixtureResult, BotError> = Arena::play;
    let _: fn(&mut Arena) = Arena::rest;
    implements!(Arena: Unpin);
}

fn bot_error_type(it: BotError) {
    match it {
        BotError::Missing(a) => is::<String>(&a),
        BotError::Unplayable(a) => is::<String>(&a),
    }
    implements!(BotError: Debug + Error + Display + AutoTraits);
}

struct OwnContestant;

impl Contestant for OwnContestant {
    fn begin(&mut self, _: &[i64], _: Shape, _: u64, _: Seat) {}
    fn choose(&mut self, _: &Position<'_>) -> Result<usize, Fault> {
        unreachable!()
    }
}

fn contestant_trait(_: &dyn Contestant) {
    let _: fn(&mut OwnContestant, &[i64], Shape, u64, Seat) = Contestant::begin;
    let _: fn(&mut OwnContestant, &Position<'_>) -> Result<usize, Fault> = Contestant::choose;
}

fn fault_type(it: Fault) {
    match it {
        Fault::Forfeit(a) => is::<Forfeit>(&a),
        Fault::Error(a) => is::<BotError>(&a),
    }
    implements!(Fault: Debug + From<BotError> + AutoTraits);
}

fn forfeit_type(it: Forfeit) {
    let Forfeit {
        reason,
        detail,
        stderr_tail,
    } = it;
    is::<Reason>(&reason);
    is::<String>(&detail);
    is::<String>(&stderr_tail);
    implements!(Forfeit: Clone + Debug + PartialEq + Eq + AutoTraits);
}

fn shelf_type() {
    let _: fn() -> Shelf = Shelf::empty;
    let _: fn(&Shelf) = Shelf::refresh;
    let _: fn(&Shelf) -> Vec<String> = Shelf::hashes;
    let _: fn(&Shelf) -> Option<&Path> = Shelf::file;
    let _: fn(&Shelf) -> Vec<String> = Shelf::names;
    let _: fn(&Shelf, &str) -> Option<Result<Player, String>> = Shelf::player;
    let _: fn(&Shelf, &Player) -> Result<(), BotError> = Shelf::verify;
    implements!(Shelf: Default + AutoTraits);
}

fn shelf_open(path: impl AsRef<Path>) -> Result<Shelf, ShelfError> {
    Shelf::open(path)
}

fn shelf_error_type() {
    implements!(ShelfError: Debug + Error + Display + AutoTraits);
}

fn cli_main<P: Play>(adapt: impl Fn(Runner) -> P + Clone + Send + 'static) -> ExitCode {
    cake_worker::cli::main(adapt)
}

fn fixture_type<'a>(it: Fixture<'a>) {
    let Fixture {
        job,
        players,
        games,
        should_stop,
    } = it;
    is::<&'a Job>(&job);
    is::<[&'a Player; 2]>(&players);
    is::<Range<u64>>(&games);
    is::<&'a dyn Fn() -> bool>(&should_stop);
    let _: fn(&Fixture<'a>) -> Result<CakeSource<'a>, String> = Fixture::cakes;
    implements!(Fixture<'static>: Unpin);
}

fn fixture_result_type(it: FixtureResult) {
    let FixtureResult {
        side,
        half_points,
        child_cpu_nanos,
        warm_up_nanos,
    } = it;
    is::<Side>(&side);
    is::<Vec<u8>>(&half_points);
    is::<u64>(&child_cpu_nanos);
    is::<u64>(&warm_up_nanos);
    implements!(FixtureResult: Default + AutoTraits);
}

fn cake_source_type<'a>(it: CakeSource<'a>) {
    match it {
        CakeSource::Generated { kind, seed } => {
            is::<CakeKind>(&kind);
            is::<u64>(&seed);
        }
        CakeSource::Listed {
            shape,
            first_game,
            cakes,
        } => {
            is::<Shape>(&shape);
            is::<u64>(&first_game);
            is::<&'a [Vec<i64>]>(&cakes);
        }
    }
    let _: fn(&CakeSource<'a>) -> Shape = CakeSource::shape;
    let _: fn(&CakeSource<'a>, u64) -> Vec<i64> = CakeSource::cake;
    let _: fn(&CakeSource<'a>) -> usize = CakeSource::most_slices;
    implements!(CakeSource<'static>: Clone + Copy + Debug + AutoTraits);
}

fn identity_type(it: Identity) {
    let Identity { id, host, threads } = it;
    is::<String>(&id);
    is::<String>(&host);
    is::<usize>(&threads);
    let _: fn(usize) -> Identity = Identity::new;
    let _: fn(&Identity, String, Vec<String>) -> Presence = Identity::presence;
    implements!(Identity: Clone + Debug + AutoTraits);
}

fn log_format_type(it: LogFormat) {
    match it {
        LogFormat::Text | LogFormat::Json => {}
    }
    implements!(LogFormat: Clone + Copy + Debug + PartialEq + Eq + ValueEnum + AutoTraits);
}

fn log_level_type(it: LogLevel) {
    match it {
        LogLevel::Error | LogLevel::Warn | LogLevel::Info | LogLevel::Debug => {}
    }
    implements!(LogLevel: Clone + Copy + Debug + ValueEnum + AutoTraits);
}

fn log_args_type() {
    let _: fn(&LogArgs) = LogArgs::start_with_times;
    let _: fn(&LogArgs) = LogArgs::start_terse;
    let _: fn(&LogArgs) -> bool = LogArgs::is_json;
    implements!(LogArgs: Clone + Debug + FromArgMatches + Args + AutoTraits);
}

fn counting_allocator_type() {
    let _ = CountingAllocator;
    implements!(CountingAllocator: GlobalAlloc + AutoTraits);
}

fn measure_peak_bytes<T>(work: impl FnOnce() -> T) -> (T, u64) {
    cake_worker::measure::peak_bytes(work)
}

fn stopwatch_type() {
    let _: fn() -> Stopwatch = Stopwatch::start;
    let _: fn(&mut Stopwatch) -> u64 = Stopwatch::lap;
    implements!(Stopwatch: AutoTraits);
}

fn recorded_game_type(it: RecordedGame) {
    let RecordedGame { index, cake, game } = it;
    is::<u64>(&index);
    is::<Vec<i64>>(&cake);
    is::<Game>(&game);
    implements!(RecordedGame: AutoTraits);
}

fn metrics_serve(
    addr: impl ToSocketAddrs,
    gather: impl Fn() -> Vec<MetricFamily> + Send + Sync + 'static,
    ready: impl Fn() -> bool + Send + Sync + 'static,
) -> std::io::Result<SocketAddr> {
    cake_worker::metrics::serve(addr, gather, ready)
}

fn strategy_labels_type() {
    let _: for<'a> fn(&mut StrategyLabels, &'a Player) -> &'a str = StrategyLabels::of;
    let _: for<'a> fn(&mut StrategyLabels, &'a str, bool) -> &'a str = StrategyLabels::of_name;
    implements!(StrategyLabels: Debug + Default + AutoTraits);
}

fn worker_metrics_type() {
    let _: fn() -> Arc<WorkerMetrics> = WorkerMetrics::new;
    let _: fn(&WorkerMetrics, usize) = WorkerMetrics::set_threads;
    let _: fn(&WorkerMetrics) = WorkerMetrics::batch_began;
    let _: fn(&WorkerMetrics, &Job, &Reply) = WorkerMetrics::batch_ended;
    let _: fn(&WorkerMetrics) = WorkerMetrics::batch_returned;
    let _: fn(&WorkerMetrics) = WorkerMetrics::redelivered;
    let _: fn(&WorkerMetrics) = WorkerMetrics::set_aside;
    let _: fn(&WorkerMetrics) = WorkerMetrics::reconnected;
    let _: fn(&WorkerMetrics, bool) = WorkerMetrics::set_ready;
    let _: fn(&WorkerMetrics) -> bool = WorkerMetrics::is_ready;
    let _: fn(&WorkerMetrics) -> Vec<MetricFamily> = WorkerMetrics::gather;
    implements!(WorkerMetrics: Send + Sync + Unpin);
}

fn metrics_register<C: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<C>,
) -> C {
    cake_worker::metrics::register(registry, metric)
}

fn work_type(it: Work) {
    let Work {
        job,
        whole,
        stop,
        on_reply,
    } = it;
    is::<Arc<Job>>(&job);
    is::<bool>(&whole);
    is::<Arc<AtomicBool>>(&stop);
    is::<Box<dyn FnOnce(Reply) + Send>>(&on_reply);
    implements!(Work: Send + Unpin);
}

fn pool_type() {
    let _: fn(&Pool, Work) = Pool::submit;
    let _: fn(Pool) = Pool::close;
    implements!(Pool: AutoTraits);
}

fn pool_start<P: Play>(
    identity: &Identity,
    metrics: Option<Arc<WorkerMetrics>>,
    new_player: impl Fn() -> P + Clone + Send + 'static,
) -> std::io::Result<Pool> {
    Pool::start(identity, metrics, new_player)
}

struct OwnPlay;

impl Play for OwnPlay {
    fn play(&mut self, _: &Job, _: &dyn Fn() -> bool) -> Reply {
        unreachable!()
    }
}

fn play_trait(_: &dyn Play) {
    let _: fn(&mut OwnPlay, &Job, &dyn Fn() -> bool) -> Reply = Play::play;
    let _: fn(&mut OwnPlay) = Play::rest;
}

fn runner_type() {
    let _: fn(Identity, Arc<Shelf>) -> Runner = Runner::new;
    implements!(Runner: Unpin + Play);
}
