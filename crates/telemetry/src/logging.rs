//! Log lines on stderr, as text or JSON.

use std::io::{self, IsTerminal, Write};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Debug, clap::Args)]
pub struct LogArgs {
    /// The form of log lines
    #[arg(
        long,
        global = true,
        env = "CAKE_LOG_FORMAT",
        default_value = "text",
        value_name = "FORM",
        display_order = 901
    )]
    log_format: LogFormat,
    /// How much to log
    #[arg(
        long,
        global = true,
        env = "CAKE_LOG_LEVEL",
        default_value = "info",
        value_name = "LEVEL",
        display_order = 902
    )]
    log_level: LogLevel,
}

impl LogArgs {
    /// Starts the log of a service, which is read later.
    pub fn start_with_times(&self) {
        self.start(true);
    }

    /// Starts the log of a command whose user is watching, and knows which run it is about.
    pub fn start_terse(&self) {
        self.start(false);
    }

    pub fn is_json(&self) -> bool {
        self.log_format == LogFormat::Json
    }

    fn start(&self, with_times: bool) {
        let level = match self.log_level {
            LogLevel::Error => LevelFilter::ERROR,
            LogLevel::Warn => LevelFilter::WARN,
            LogLevel::Info => LevelFilter::INFO,
            LogLevel::Debug => LevelFilter::DEBUG,
        };
        let layer = tracing_subscriber::fmt::layer()
            .with_writer(|| Stderr)
            .with_ansi(false)
            .with_target(false)
            .log_internal_errors(false);
        let layer = match self.log_format {
            LogFormat::Json => layer
                .json()
                .flatten_event(true)
                .with_span_list(false)
                .boxed(),
            LogFormat::Text if with_times => layer.boxed(),
            LogFormat::Text => layer
                .without_time()
                .with_filter(filter_fn(|entry| entry.is_event()))
                .boxed(),
        };
        // Only our own crates are heard, because what a library logs might hold a password.
        let ours = Targets::new().with_target("cake_", level);
        // This fails only if the process has a log already, which it then keeps.
        let _ = tracing_subscriber::registry()
            .with(layer)
            .with(ours)
            .try_init();
    }
}

struct Stderr;

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut stderr = io::stderr().lock();
        if stderr.is_terminal() {
            // The line takes the place of a progress bar, which draws itself again below.
            stderr.write_all(b"\r\x1b[2K")?;
        }
        stderr.write_all(line).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
