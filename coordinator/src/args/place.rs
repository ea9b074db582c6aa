//! The flags that say where a run is played.

use cake_experiment::runs::Place;
use cake_runner::identity::parse_threads;
use std::ffi::OsString;

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Where to play")]
pub struct PlaceArgs {
    /// Play on the workers of this RabbitMQ broker; repeat it for each node [env: CAKE_BROKER]
    #[arg(long, value_name = "URL", conflicts_with = "threads")]
    broker: Vec<String>,
    /// A private CA's certificate (PEM), for amqps://
    #[arg(long, env = "CAKE_BROKER_CA", value_name = "FILE")]
    broker_ca: Option<OsString>,
    /// Play here on this many threads, even if CAKE_BROKER is set [default: all CPUs]
    #[arg(long, value_parser = parse_threads, value_name = "N")]
    threads: Option<usize>,
    /// Serve /metrics, /healthz and /readyz here, such as 127.0.0.1:9464, while the command lasts
    #[arg(long, value_name = "ADDR")]
    pub metrics_addr: Option<String>,
}

impl PlaceArgs {
    pub fn place(&self) -> Place {
        Place {
            brokers: self.broker.clone(),
            broker_ca: self.broker_ca.clone().map(Into::into),
            threads: self.threads,
        }
    }

    pub fn names_broker(&self) -> bool {
        !self.broker.is_empty()
    }

    /// The name of the first of these flags that is given, as a service takes none of them.
    pub fn first_given(&self) -> Option<&'static str> {
        let metrics = self.metrics_addr.as_ref().map(|_| "metrics-addr");
        self.place().chosen_by().or(metrics)
    }
}
