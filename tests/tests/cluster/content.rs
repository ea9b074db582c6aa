//! A module reaches each worker once, whatever happens on its way.

use crate::support::*;
use cake_tests::{Broker, Endpoint, PATIENCE, Process, Proxy, Signal, wait_until};
use std::thread::sleep;
use std::time::Duration;

const MIB: usize = 1 << 20;
/// Longer than it takes to count a job as lost.
const LONG_WAIT: Duration = Duration::from_secs(8);

fn cache_metric(endpoint: &Endpoint, name: &str) -> f64 {
    endpoint.scrape().sum(&format!("cake_cache_{name}"), &[])
}

#[track_caller]
fn assert_as_local(run: &Process, module: &str) {
    let report = run.finish(PATIENCE).json();
    assert_eq!(report["digest"], local_digest(&games_of(module)));
}

#[test]
fn a_module_crosses_the_broker_once_for_each_worker() {
    let url = Broker::shared_vhost().url();
    let proxy = Proxy::to(&url);
    let (cluster, away) = (Cluster::new(proxy.url().into()), Cluster::new(url));
    let endpoints = [(); 2].map(|()| Endpoint::free());
    let _workers = endpoints.each_ref().map(|it| away.worker_with(&it.flag()));
    let module = cluster.write_module("large", 2 * MIB);
    for _ in 0..2 {
        assert_as_local(&cluster.on_broker(&games_of(&module)), &module);
        let faults = ["resent", "refused", "failures"].map(|key| cluster.count(key));
        assert_eq!(faults, [0; 3]);
    }
    let fetches = endpoints.map(|endpoint| cache_metric(&endpoint, "fetches_total"));
    assert!(fetches.contains(&1.0) && fetches.iter().all(|&count| count <= 1.0));
    assert!(proxy.traffic() < 6 * MIB as u64, "{}", proxy.traffic());
}

#[test]
fn a_full_cache_drops_what_was_used_longest_ago_but_not_what_a_job_needs() {
    let (cluster, endpoint) = (Cluster::new(Broker::shared_vhost().url()), Endpoint::free());
    let _worker = cluster.worker_with(&[&endpoint.flag()[..], &["--cache-mib=1"]].concat());
    let fetches_after = |name: &str, bytes| {
        let module = cluster.write_module(name, bytes);
        cluster
            .on_broker(&games_of(&module))
            .finish(PATIENCE)
            .success();
        cache_metric(&endpoint, "fetches_total")
    };
    let counts = ["a", "b", "a", "c", "a", "b"].map(|name| fetches_after(name, 400_000));
    assert_eq!(counts, [1.0, 2.0, 2.0, 3.0, 3.0, 4.0]);
    assert_eq!(cache_metric(&endpoint, "evictions_total"), 2.0);
    assert!(fetches_after("over", 2 * MIB) >= 5.0);
    endpoint.wait_for_sum("cake_cache_bytes", &[], |bytes| bytes == 0.0);
}

/// A run whose only worker has a part of its module, and gets no more until `coordinators` is released.
struct HalfFetched {
    /// Goes by way of `coordinators`.
    cluster: Cluster,
    run: Process,
    module: String,
    worker: Process,
    endpoint: Endpoint,
    coordinators: Proxy,
    workers: Proxy,
    _away: Cluster,
}

impl HalfFetched {
    fn on(url: &str) -> HalfFetched {
        let [coordinators, workers] = [(); 2].map(|()| Proxy::to(url));
        let [cluster, away] = [&coordinators, &workers].map(|it| Cluster::new(it.url().into()));
        let (module, endpoint) = (cluster.write_module("large", 2 * MIB), Endpoint::free());
        let worker = away.worker_with(&endpoint.flag());
        coordinators.hold_at(MIB as u64);
        let run = cluster.on_broker(&games_of(&module));
        wait_until("half is sent", PATIENCE, || {
            coordinators.traffic() > MIB as u64
        });
        HalfFetched {
            cluster,
            run,
            module,
            worker,
            endpoint,
            coordinators,
            workers,
            _away: away,
        }
    }

    #[track_caller]
    fn assert_it_ends_well(&self) {
        self.coordinators.release();
        assert_as_local(&self.run, &self.module);
        assert_eq!(cache_metric(&self.endpoint, "fetches_total"), 1.0);
        assert_eq!(self.cluster.count("failures"), 0);
    }
}

#[test]
fn a_fetch_outlasts_a_drop_of_either_connection() {
    for is_workers in [true, false] {
        let half = HalfFetched::on(&Broker::shared_vhost().url());
        [&half.coordinators, &half.workers][usize::from(is_workers)].cut();
        half.assert_it_ends_well();
    }
}

#[test]
fn a_fetch_from_a_frozen_coordinator_holds_up_no_other_run_and_loses_no_job() {
    let url = Broker::shared_vhost().url();
    let (half, other) = (HalfFetched::on(&url), Cluster::new(url));
    half.run.signal(Signal::STOP);
    assert_as_local(&other.on_broker(&games_of("dp")), "dp");
    assert_as_local(&other.on_broker(&games_of(&half.module)), &half.module);
    half.run.signal(Signal::CONT);
    half.assert_it_ends_well();
    assert_eq!(half.cluster.count("resent"), 0);
}

#[test]
fn a_fetch_outlasts_its_coordinator() {
    for signal in [Signal::KILL, Signal::INT] {
        let mut half = HalfFetched::on(&Broker::shared_vhost().url());
        half.run.signal(signal);
        half.run.wait(PATIENCE);
        half.coordinators.cut();
        half.coordinators.release();
        half.run = half.cluster.on_broker(&["resume", "last"]);
        half.assert_it_ends_well();
    }
}

#[test]
fn a_fetch_outlasts_an_alarm() {
    let broker = Broker::start();
    let half = HalfFetched::on(&broker.url());
    broker.set_memory_alarm(true);
    half.coordinators.release();
    half.worker.wait_for_log("low on memory");
    sleep(LONG_WAIT);
    broker.set_memory_alarm(false);
    half.assert_it_ends_well();
    assert_eq!(half.cluster.count("resent"), 0);
}
