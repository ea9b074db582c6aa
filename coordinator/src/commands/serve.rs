//! `serve`: the service; or only the store's runs as metrics, as a `submit` may end before a scrape.

use crate::args::bots::path_or_nothing;
use crate::args::executor::ExecutorArgs;
use crate::args::store::StoreArgs;
use crate::failure::{Failure, Result};
use crate::metrics;
use clap::ArgGroup;
use clap::builder::RangedU64ValueParser;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("address").args(["listen", "metrics_addr"]).required(true).multiple(true)),
    after_help = "Examples:
  coordinator serve --listen 127.0.0.1:8080
  coordinator serve --listen 127.0.0.1:8080 --broker amqp://user:password@127.0.0.1
  coordinator serve --listen 127.0.0.1:8080 --league class.toml
  coordinator serve --metrics-addr 127.0.0.1:9464"
)]
pub struct Args {
    /// Where to serve the API and the pages, such as 127.0.0.1:8080
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// The address at which people reach the service, if it is another, as behind a proxy
    #[arg(long, env = "CAKE_URL", value_name = "URL")]
    pub url: Option<String>,
    /// A bots file or a folder of hand-ins, whose bots everyone may play by name
    #[arg(long, env = "CAKE_BOTS", value_name = "FOLDER|FILE", value_parser = path_or_nothing())]
    pub bots: Option<PathBuf>,
    /// Run a live league under these rules, whose table [live] names its people
    #[arg(long, value_name = "FILE", requires = "listen")]
    pub league: Option<PathBuf>,
    /// The time in which an autoscaler should have the backlog played; for its metric
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = positive(), requires = "listen")]
    pub drain_seconds: u32,
    #[command(flatten)]
    pub executor: ExecutorArgs,
    #[command(flatten)]
    pub limits: MemberLimits,
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits of each member")]
pub struct MemberLimits {
    /// Runs that are going at once
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = positive())]
    pub max_runs: u32,
    /// Requests a minute
    #[arg(long, value_name = "N", default_value_t = 1200, value_parser = positive())]
    pub max_requests: u32,
    /// The estimated CPU time of a run, or of its export
    #[arg(long, value_name = "HOURS", default_value_t = 24, value_parser = positive())]
    pub max_cpu_hours: u32,
    /// The estimated CPU time of a single game
    #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = positive())]
    pub max_game_seconds: u32,
    /// The estimated memory of a run
    #[arg(long, value_name = "MIB", default_value_t = 512, value_parser = positive())]
    pub max_memory_mib: u32,
}

fn positive() -> RangedU64ValueParser<u32> {
    RangedU64ValueParser::new().range(1..=1_000_000_000)
}

pub fn run(args: Args, store: &StoreArgs) -> Result<()> {
    match (&args.listen, &args.executor.metrics_addr) {
        #[cfg(feature = "service")]
        (Some(listen), _) => crate::service::run(listen, &args, store),
        #[cfg(not(feature = "service"))]
        (Some(_), _) => Err(not_built()),
        (None, addr) => match args.executor.chosen_by() {
            Some(flag) => Err(Failure::at_flag(
                flag,
                "only a service plays; give --listen ADDR",
            )),
            None => serve_metrics(addr.as_deref().unwrap_or_default(), store),
        },
    }
}

#[cfg(not(feature = "service"))]
pub fn not_built() -> Failure {
    Failure::bad_input(
        "this coordinator was built without the `service` feature, so it can neither be a service nor use one",
    )
}

fn serve_metrics(addr: &str, store: &StoreArgs) -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])
        .map_err(|cause| Failure::failed(format!("cannot listen for signals: {cause}")))?;
    // A file that is not a store is an error now, not at the first scrape.
    store.open()?;
    metrics::start(addr, store, None, || None, Vec::new)?;
    signals.forever().next();
    Ok(())
}
