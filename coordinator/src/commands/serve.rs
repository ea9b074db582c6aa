//! `serve`: stays up and gives the store's runs as metrics, as a `submit` may end before a scrape.

use crate::args::store::StoreArgs;
use crate::failure::{Failure, Result};
use crate::metrics;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to serve /metrics, /healthz and /readyz, such as 127.0.0.1:9464
    #[arg(long, value_name = "ADDR")]
    metrics_addr: String,
}

pub fn run(args: Args, store: &StoreArgs) -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])
        .map_err(|cause| Failure::failed(format!("cannot listen for signals: {cause}")))?;
    // A file that is not a store is an error now, not at the first scrape.
    store.open()?;
    metrics::start(&args.metrics_addr, store, None, || None)?;
    signals.forever().next();
    Ok(())
}
