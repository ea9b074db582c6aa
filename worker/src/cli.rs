//! The `worker` command.

use crate::serve::{Cache, Worker};
use cake_proto::broker::Nodes;
use cake_runner::bots::entry::Language;
use cake_runner::bots::{BotRegistry, sandbox, usable_languages};
use cake_runner::identity::{Identity, default_threads, parse_threads};
use cake_runner::pool::Pool;
use cake_runner::runner::{Play, Runner};
use cake_telemetry::logging::LogArgs;
use cake_telemetry::metrics::{self, WorkerMetrics};
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const REFUSED: u8 = 3;

/// Plays batches of Cake Arena games from a RabbitMQ broker, until it is told to stop.
#[derive(clap::Parser)]
#[command(
    name = "worker",
    version,
    max_term_width = 100,
    after_help = "Examples:
  worker --broker amqp://user:password@127.0.0.1:5672
  CAKE_BROKER=amqps://user:password@broker.example worker --broker-ca ca.pem --bots class/bots.toml"
)]
struct Args {
    /// The broker, or several of its nodes; the variable keeps the password out of the process list
    #[arg(
        long,
        required = true,
        env = "CAKE_BROKER",
        hide_env_values = true,
        value_name = "URL"
    )]
    broker: Vec<String>,
    /// A private CA's certificate (PEM), for amqps://
    #[arg(long, env = "CAKE_BROKER_CA", value_name = "FILE")]
    broker_ca: Option<OsString>,
    /// Batches played at once [default: the CPUs that it may use]
    #[arg(long, value_parser = parse_threads, value_name = "N")]
    threads: Option<usize>,
    /// The process bots that it may run; changes are noticed
    #[arg(long, env = "CAKE_BOTS", value_name = "FILE")]
    bots: Option<OsString>,
    /// Play the entries that coordinators send, always in the sandbox
    #[arg(long, env = "CAKE_ACCEPT_BOTS", value_parser = parse_switch)]
    accept_bots: bool,
    /// The room for the modules and entries that it has fetched
    #[arg(
        long,
        env = "CAKE_CACHE_MIB",
        default_value_t = 256,
        value_parser = clap::value_parser!(u32).range(1..=65_536),
        value_name = "N"
    )]
    cache_mib: u32,
    /// Serve /metrics, /healthz and /readyz here, such as 127.0.0.1:9100
    #[arg(long, value_name = "ADDR")]
    metrics_addr: Option<String>,
    #[command(flatten)]
    log: LogArgs,
}

/// A mistyped "no" must not let programs in, and compose gives an unset variable as an empty one.
fn parse_switch(text: &str) -> Result<bool, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" => Ok(true),
        "" | "0" | "false" | "no" => Ok(false),
        _ => Err("give true or false"),
    }
}

/// Of the entries that this machine can play in the sandbox: at least one.
fn entry_languages() -> Result<Vec<Language>, String> {
    sandbox::check().map_err(|cause| format!("--accept-bots needs the sandbox: {cause}"))?;
    let languages = usable_languages();
    if languages.is_empty() {
        return Err(
            "--accept-bots needs a toolchain, such as python3, and none is on the PATH".into(),
        );
    }
    let names: Vec<_> = languages.iter().map(|language| language.name()).collect();
    tracing::info!("accepting entries in {}", names.join(", "));
    Ok(languages)
}

/// The whole program. `adapt` is given each thread's runner, and returns what plays there.
pub fn main<P: Play>(adapt: impl Fn(Runner) -> P + Clone + Send + 'static) -> ExitCode {
    main_with(std::env::args_os().collect(), adapt)
}

/// For a program that is started through an interpreter. `args` begin with its name.
pub fn main_with<P: Play>(
    args: Vec<std::ffi::OsString>,
    adapt: impl Fn(Runner) -> P + Clone + Send + 'static,
) -> ExitCode {
    let args: Args =
        cake_telemetry::arguments::parse_from(&args).unwrap_or_else(|refusal| refusal.exit());
    args.log.start_with_times();
    match run(&args, adapt) {
        Ok(()) => ExitCode::SUCCESS,
        Err((code, cause)) => {
            tracing::error!("{cause}");
            ExitCode::from(code)
        }
    }
}

fn run<P: Play>(
    args: &Args,
    adapt: impl Fn(Runner) -> P + Clone + Send + 'static,
) -> Result<(), (u8, String)> {
    let mut nodes = Nodes::parse(
        &args.broker.join(","),
        args.broker_ca.as_ref().map(Path::new),
    )
    .map_err(|cause| (BAD_INPUT, cause))?;
    let registry = Arc::new(match args.bots.as_ref().filter(|name| !name.is_empty()) {
        Some(file) => {
            BotRegistry::open(Path::new(file)).map_err(|cause| (BAD_INPUT, cause.to_string()))?
        }
        None => BotRegistry::empty(),
    });
    // Copies the versions that it is about to offer.
    registry.refresh();
    let languages = if args.accept_bots {
        entry_languages().map_err(|cause| (BAD_INPUT, cause))?
    } else {
        Vec::new()
    };
    let metrics = WorkerMetrics::new();
    let capacity = (args.cache_mib as usize).saturating_mul(1 << 20);
    let cache = Cache::new(registry.clone(), languages, capacity, metrics.clone());
    if let Some(addr) = &args.metrics_addr {
        let (gathered, ready) = (metrics.clone(), metrics.clone());
        let bound = metrics::serve(addr, move || gathered.gather(), move || ready.is_ready())
            .map_err(|cause| {
                (
                    BAD_INPUT,
                    format!("cannot serve metrics on {addr}: {cause}"),
                )
            })?;
        tracing::info!("serving metrics on {bound}");
    }
    let identity = Identity::new(args.threads.unwrap_or_else(default_threads));
    let no_threads = |cause| (FAILED, format!("cannot start threads: {cause}"));
    let (own_identity, own_registry) = (identity.clone(), registry.clone());
    let new_player =
        move || adapt(Runner::new(own_identity.clone(), own_registry.clone()).in_cluster());
    let pool = Pool::start(&identity, Some(metrics.clone()), new_player).map_err(no_threads)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(no_threads)?;
    let outcome =
        runtime.block_on(Worker::new(identity, &pool, registry, cache, metrics).serve(&mut nodes));
    pool.close();
    runtime.shutdown_background();
    outcome.map_err(|cause| (REFUSED, format!("cannot use the broker {nodes}: {cause}")))
}
