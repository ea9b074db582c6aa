//! The service: it plays many people's runs on one executor, behind an API and pages.

mod access;
mod caller;
mod connections;
mod driver;
mod league;
mod limits;
mod metrics;
mod opponents;
mod pages;
mod responses;
mod routes;
mod stores;
mod streaming;
mod submission;

pub use submission::BUNDLE_ENDING;

use crate::api::base_url;
use crate::args::store::StoreArgs;
use crate::commands::serve::{Args, MemberLimits};
use crate::failure::{Failure, Result};
use crate::output::{Destination, remark};
use crate::signals::Signals;
use access::Gate;
use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use cake_experiment::players::{PlayerError, PlayerResolver};
use cake_experiment::store::{CredentialKind, Role};
use cake_game::Engine;
use driver::Driver;
use league::Class;
use limits::Allowances;
use metrics::Metrics;
use opponents::Opponents;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;
use stores::Stores;

pub struct Service {
    stores: Arc<Stores>,
    driver: Arc<Driver>,
    gate: Gate,
    limits: MemberLimits,
    allowances: Allowances,
    metrics: Arc<Metrics>,
    opponents: Opponents,
    reports: pages::ReportCache,
    /// The operator's bots file or folder.
    bots: Option<PathBuf>,
    class: Option<Arc<Class>>,
}

pub fn run(listen: &str, args: &Args, store_args: &StoreArgs) -> Result<()> {
    let url = args.url.as_deref().filter(|url| !url.is_empty());
    let url = (url.map(base_url).transpose()).map_err(|cause| Failure::at_flag("url", cause))?;
    let bots = args
        .bots
        .clone()
        .filter(|file| !file.as_os_str().is_empty());
    bots.as_ref().map(PlayerResolver::with_bots).transpose()?;
    let place = args.executor.place_for(Engine::Auto)?;
    let cannot_listen = |cause| {
        Failure::bad_input(format!(
            "cannot listen on `{listen}`: {cause}; --listen takes a free address such as 127.0.0.1:8080"
        ))
    };
    let listener = TcpListener::bind(listen).map_err(cannot_listen)?;
    let bound = listener.local_addr().map_err(cannot_listen)?;
    let url = url.unwrap_or_else(|| local_url(bound));
    raise_file_limit();

    let signals = Signals::hold()?;
    let options = store_args.options()?.served();
    let (operator, stop) = (options.owner_name(), signals.stop_token());
    let stores = Arc::new(Stores::new(
        options.stop_token(stop.clone()),
        store_args.path()?,
    ));
    let store = stores.open(&operator)?;
    let _lock = store.lock_service()?.ok_or_else(|| {
        Failure::unavailable(format!(
            "another service is using the store {}; --db names another",
            store.path().display()
        ))
    })?;
    let open_class = |rules: &PathBuf| {
        let class = Class::open(rules, &url, stores.open(&operator)?)?;
        class.give_links(rules, &store).map(|()| Arc::new(class))
    };
    let class = args.league.as_ref().map(open_class).transpose()?;
    let metrics = Arc::new(Metrics::new(Duration::from_secs(args.drain_seconds.into())));
    let (own_metrics, own_class) = (metrics.clone(), class.as_ref().map(Arc::downgrade));
    let gather = move |executor: &_| {
        let class = own_class.as_ref().and_then(Weak::upgrade);
        own_metrics.gather(executor, class.as_deref())
    };
    let executor = args
        .executor
        .start_with_metrics(place, store_args, gather)?;
    let driver = Driver::new(executor, stores.clone(), bots.clone(), stop.clone());
    let link = store.add_credential(&operator, Role::Administrator, CredentialKind::Link)?;
    let service = Arc::new(Service {
        stores,
        driver: driver.clone(),
        gate: Gate::new(&operator, &url, bound.port()),
        limits: args.limits,
        allowances: Allowances::new(args.limits),
        metrics,
        opponents: Opponents::default(),
        reports: pages::ReportCache::default(),
        bots,
        class: class.clone(),
    });
    class.map(|class| driver.play_league(class)).transpose()?;
    driver.take_up_due_runs(&store)?;
    tracing::info!("listening on {bound}");
    remark(format!("This link logs you in as {operator}, once:"));
    let link = format!("{url}/login?code={}\n", link.unwrap_or_default());
    // A service is of use even if nobody reads its output.
    let _ = Destination::stdout().write(&link);

    let served = connections::serve(listener, router(service), &stop);
    stop.stop();
    // A second signal ends the process at once.
    drop(signals);
    driver.wait_until_idle();
    served.map_err(|cause| Failure::failed(format!("cannot serve: {cause}")))
}

fn router(service: Arc<Service>) -> Router {
    let (api, document) = routes::api();
    let guarded = api
        .merge(pages::router())
        .fallback(responses::not_found)
        .layer(from_fn_with_state(service.clone(), access::authenticate));
    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(routes::readiness))
        .merge(document)
        .merge(access::router())
        .merge(guarded)
        .layer(from_fn_with_state(service.clone(), responses::finish))
        .with_state(service)
}

impl Service {
    /// Knows the operator's bots, and opens no path that a name points to.
    fn resolver(&self) -> Result<PlayerResolver, PlayerError> {
        (self.bots.as_ref()).map_or(Ok(PlayerResolver::default()), PlayerResolver::with_bots)
    }
}

fn local_url(bound: SocketAddr) -> String {
    match bound.ip().is_unspecified() {
        true => format!("http://localhost:{}", bound.port()),
        false => format!("http://{bound}"),
    }
}

/// Each run and each client takes files, and the usual 1,024 would soon be gone.
fn raise_file_limit() {
    const WANTED: u64 = 16_384;
    let limit = getrlimit(Resource::Nofile);
    let most = limit.maximum.unwrap_or(WANTED).min(WANTED);
    let current = limit.current.map(|current| current.max(most));
    let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}

/// No change under these locks can be left half made.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
