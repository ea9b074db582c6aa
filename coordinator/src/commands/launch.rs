//! What `submit`, `duel` and `resume` share: choosing where to play, playing, and saying how it ended.

use super::Context;
use super::report::{ReportArgs, ReportOutput};
use crate::drive::{self, Cluster, Signals, Stop, Threads, Venue};
use crate::failure::{Exit, Failure, Result};
use cake_experiment::plan::Plan;
use cake_experiment::players::PlayerResolver;
use cake_experiment::report::escape::shell_word;
use cake_experiment::store::{Ending, RunKey, RunLock, Store};
use cake_experiment::{plan::StopRule, report::units::counted, reuse, store::NewRun};
use cake_proto::broker::Address;
use cake_runner::identity::{default_threads, parse_threads};
use cake_worker::metrics::WorkerMetrics;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

#[derive(clap::Args)]
#[command(next_help_heading = "Where to play")]
pub struct VenueArgs {
    /// Play on the workers of this RabbitMQ broker [env: CAKE_BROKER]
    #[arg(long, value_name = "URL", conflicts_with = "threads")]
    broker: Option<String>,
    /// A private CA's certificate (PEM), for amqps://
    #[arg(long, env = "CAKE_BROKER_CA", value_name = "FILE")]
    broker_ca: Option<OsString>,
    /// Play here on this many threads, even if CAKE_BROKER is set [default: all CPUs]
    #[arg(long, value_parser = parse_threads, value_name = "N")]
    threads: Option<usize>,
    /// Serve /metrics, /healthz and /readyz here while the run lasts
    #[arg(long, value_name = "ADDR")]
    metrics_addr: Option<String>,
}

#[derive(clap::Args)]
pub struct StartArgs {
    /// Take over the cells that this run has played already
    #[arg(long, value_name = "RUN", help_heading = "What to play")]
    reuse: Option<String>,
    #[command(flatten)]
    venue: VenueArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// A name for the run, shown by `runs` and in reports
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Only check the grid, list its cells, and estimate its time from a short sample
    #[arg(long, help_heading = "What to play")]
    dry_run: bool,
}

impl StartArgs {
    pub fn checked_output(&self, context: &Context) -> Result<ReportOutput> {
        self.report.checked(context)
    }
}

/// Nothing is stored until all else has been checked.
pub fn start(
    plan: Plan,
    resolver: &PlayerResolver,
    args: &StartArgs,
    output: &ReportOutput,
    context: &Context,
) -> Result<()> {
    crate::advice::players::warn_of_unplayed(resolver);
    let address = args.venue.address(&plan)?;
    if args.dry_run {
        return super::dry_run::run(
            &plan,
            resolver,
            args.venue.threads(),
            output.format,
            &output.destination,
        );
    }
    if plan.duel().is_some() && args.reuse.is_some() {
        return Err(Failure::bad_input(
            "a duel plays its cakes from both seats at once, so it cannot take --reuse",
        ));
    }
    let store = context.store.create()?;
    let reuse = args
        .reuse
        .as_deref()
        .map(|earlier| reuse::find(&store, earlier, &plan))
        .transpose()?;
    reuse.iter().for_each(crate::advice::store::tell_reuse);
    let venue = args.venue.open(address, resolver, context)?;
    let signals = Signals::hold()?;
    let bots_file = resolver
        .file()
        .filter(|_| plan.players.iter().any(|player| player.is_bot()))
        .map(|file| file.to_string_lossy().into_owned());
    let (run, lock) = store.create(&NewRun {
        plan: &plan,
        label: args.label.as_deref(),
        bots_file,
        reuse,
    })?;
    let (cells, games) = (
        plan.cell_count() as u64,
        plan.cells().map(|cell| cell.games).sum(),
    );
    let at_most = if plan.stop == StopRule::AllGames {
        ""
    } else {
        "at most "
    };
    tracing::info!(
        "run {}: {}, {at_most}{}",
        run.id,
        counted(cells, "cell"),
        counted(games, "game")
    );
    Launch {
        store,
        run,
        lock,
        plan,
        venue,
        signals,
    }
    .play(&args.venue, output, context)
}

/// A run that is stored and locked, with all that it needs.
pub struct Launch {
    pub store: Store,
    pub run: RunKey,
    pub lock: RunLock,
    pub plan: Plan,
    pub venue: Venue,
    pub signals: Signals,
}

impl VenueArgs {
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(default_threads)
    }

    /// The broker to play on, if any. Checks what can be checked without a connection.
    pub fn address(&self, plan: &Plan) -> Result<Option<Address>> {
        let from_environment = || {
            std::env::var("CAKE_BROKER")
                .ok()
                .filter(|url| !url.is_empty() && self.threads.is_none())
        };
        match self.broker.clone().or_else(from_environment) {
            Some(url) => Address::parse(&url, self.broker_ca.as_ref().map(Path::new))
                .map(Some)
                .map_err(Failure::bad_input),
            None if plan.engine.is_available() => Ok(None),
            None => Err(Failure::bad_input(format!(
                "this CPU cannot run the {} engine; --engine auto takes its best",
                plan.engine
            ))),
        }
    }

    pub fn open(
        &self,
        address: Option<Address>,
        resolver: &PlayerResolver,
        context: &Context,
    ) -> Result<Venue> {
        let is_ready = Arc::new(AtomicBool::new(address.is_none()));
        let own_metrics =
            (self.metrics_addr.is_some() && address.is_none()).then(WorkerMetrics::new);
        if let Some(addr) = &self.metrics_addr {
            crate::metrics::start(addr, &context.store, own_metrics.clone(), is_ready.clone())?;
        }
        let cluster = address
            .map(|address| Cluster::connect(address, is_ready))
            .transpose()?;
        Ok(Venue {
            threads: Threads::start(self.threads(), resolver.registry(), own_metrics)?,
            cluster,
        })
    }

    fn resume_command(&self, run: &RunKey, context: &Context) -> String {
        let mut command = format!("coordinator resume {}", run.id);
        if let Some(path) = context.store.named() {
            command += &format!(" --db {}", shell_word(&path.to_string_lossy()));
        }
        if self.broker.is_some() {
            command += " --broker URL";
        }
        command
    }
}

impl Launch {
    pub fn play(
        self,
        venue_args: &VenueArgs,
        output: &ReportOutput,
        context: &Context,
    ) -> Result<()> {
        let Launch {
            store,
            run,
            lock,
            plan,
            venue,
            signals,
        } = self;
        let is_duel = plan.duel().is_some();
        let stop = drive::drive(&store, &run, plan, venue, &signals, context.may_draw);
        drop((lock, signals));
        let (id, resume) = (&run.id, venue_args.resume_command(&run, context));
        let unfinished = |exit, how: &str| {
            Err(Failure::new(
                exit,
                format!("run {id} {how}. To go on:\n  {resume}"),
            ))
        };
        match stop {
            Ok(Stop::Ended(Ending::Complete)) => {
                output.write(&store, &run).map_err(|failure| Failure {
                    message: format!(
                        "{}; the run is safe, and `coordinator report {id}` shows it",
                        failure.message
                    ),
                    ..failure
                })
            }
            Ok(Stop::Ended(Ending::Failed(cause) | Ending::Distrusted { cause, .. })) => {
                unfinished(Exit::Failed, &format!("failed: {cause}"))
            }
            Ok(Stop::Cancelled) => {
                if is_duel {
                    output.write(&store, &run)?;
                }
                unfinished(Exit::Failed, "was cancelled")
            }
            Ok(Stop::Signalled(exit)) => {
                unfinished(exit, "was interrupted, and what it had recorded is kept")
            }
            Err(failure) => unfinished(failure.exit, &format!("stopped: {failure}")),
        }
    }
}
