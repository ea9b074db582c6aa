//! The `worker` command.

use crate::serve::{Cache, Stock, Worker};
use cake_proto::broker::{AddressError, BrokerError, Nodes};
use cake_runner::bots::sandbox::{self, SandboxError};
use cake_runner::bots::{BotRegistry, RegistryError};
use cake_runner::identity::{Identity, default_threads, parse_threads};
use cake_runner::pool::Pool;
use cake_runner::runner::{Play, Runner};
use cake_telemetry::logging::LogArgs;
use cake_telemetry::metrics::{self, WorkerMetrics};
use std::ffi::OsString;
use std::io;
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

/// Why the worker cannot start, or cannot go on.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error(transparent)]
    BotsFile(#[from] RegistryError),
    #[error("--accept-bots needs the sandbox: {0}")]
    NoSandbox(#[from] SandboxError),
    #[error("--accept-bots needs a toolchain, such as python3, and none is on the PATH")]
    NoToolchain,
    #[error("cannot serve metrics on {addr}: {cause}")]
    Metrics { addr: String, cause: io::Error },
    #[error("cannot start threads: {0}")]
    Threads(io::Error),
    #[error("cannot use the broker {broker}: {cause}")]
    Refused { broker: String, cause: BrokerError },
}

impl Failure {
    fn exit_code(&self) -> u8 {
        match self {
            Failure::Address(_)
            | Failure::BotsFile(_)
            | Failure::NoSandbox(_)
            | Failure::NoToolchain
            | Failure::Metrics { .. } => BAD_INPUT,
            Failure::Threads(_) => FAILED,
            Failure::Refused { .. } => REFUSED,
        }
    }
}

/// A mistyped "no" must not let programs in, and compose gives an unset variable as an empty one.
fn parse_switch(text: &str) -> Result<bool, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" => Ok(true),
        "" | "0" | "false" | "no" => Ok(false),
        _ => Err("give true or false"),
    }
}

/// The whole program. `adapt` is given each thread's runner, and returns what plays there.
pub fn main<P: Play>(adapt: impl Fn(Runner) -> P + Clone + Send + 'static) -> ExitCode {
    main_with(std::env::args_os().collect(), adapt)
}

/// Like [`main`], for a program that is started through an interpreter. `args` begin with its name.
pub fn main_with<P: Play>(
    args: Vec<OsString>,
    adapt: impl Fn(Runner) -> P + Clone + Send + 'static,
) -> ExitCode {
    let args: Args = match cake_telemetry::arguments::parse_from(&args) {
        Ok(args) => args,
        Err(refusal) => return ExitCode::from(refusal.print()),
    };
    args.log.start_with_times();
    match run(&args, adapt) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            tracing::error!("{failure}");
            ExitCode::from(failure.exit_code())
        }
    }
}

fn run<P: Play>(
    args: &Args,
    adapt: impl Fn(Runner) -> P + Clone + Send + 'static,
) -> Result<(), Failure> {
    let authority = args.broker_ca.as_ref().map(Path::new);
    let nodes = Nodes::parse(&args.broker.join(","), authority)?;
    let registry = Arc::new(match args.bots.as_ref().filter(|name| !name.is_empty()) {
        Some(file) => BotRegistry::open(Path::new(file))?,
        None => BotRegistry::empty(),
    });
    if args.accept_bots {
        sandbox::check()?;
    }
    let stock = Arc::new(Stock::new(registry.clone(), args.accept_bots));
    stock.refresh();
    if args.accept_bots && stock.offer().toolchains.is_empty() {
        return Err(Failure::NoToolchain);
    }
    let metrics = WorkerMetrics::new();
    if let Some(addr) = &args.metrics_addr {
        serve_metrics(addr, &metrics)?;
    }
    let capacity = (args.cache_mib as usize).saturating_mul(1 << 20);
    let cache = Cache::new(
        registry.clone(),
        args.accept_bots,
        capacity,
        metrics.clone(),
    );
    let identity = Identity::new(args.threads.unwrap_or_else(default_threads));
    let new_player = {
        let identity = identity.clone();
        let registry = registry.clone();
        move || adapt(Runner::new(identity.clone(), registry.clone()).in_cluster())
    };
    let pool =
        Pool::start(&identity, Some(metrics.clone()), new_player).map_err(Failure::Threads)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Failure::Threads)?;
    let worker = Worker::new(identity, &pool, stock, cache, metrics);
    let outcome = runtime.block_on(worker.serve(&nodes));
    pool.close();
    runtime.shutdown_background();
    outcome.map_err(|cause| Failure::Refused {
        broker: nodes.to_string(),
        cause,
    })
}

fn serve_metrics(addr: &str, metrics: &Arc<WorkerMetrics>) -> Result<(), Failure> {
    let gathered = metrics.clone();
    let ready = metrics.clone();
    let serving = metrics::serve(addr, move || gathered.gather(), move || ready.is_ready());
    let bound = serving.map_err(|cause| Failure::Metrics {
        addr: addr.to_owned(),
        cause,
    })?;
    tracing::info!("serving metrics on {bound}");
    Ok(())
}
