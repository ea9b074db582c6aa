//! The files under `deploy/`, checked by their makers' tools.

use crate::dashboards::{DASHBOARDS, dashboard};
use cake_tests::{Output, Sandbox, repo_root, tool};
use serde_json::Value;
use std::path::Path;
use std::process::Command;

#[test]
fn promtool_accepts_the_configuration_and_the_alerts_pass_their_cases() {
    let folder = repo_root().join("deploy/prometheus");
    for args in [
        ["check", "config", "prometheus.yml"],
        ["test", "rules", "alerts.test.yml"],
    ] {
        Output::of(Command::new("promtool").args(args).current_dir(&folder)).success();
    }
}

fn python(script: &str, argument: &Path) -> Output {
    Output::of(
        Command::new(tool("venv/bin/python"))
            .arg(repo_root().join(script))
            .arg(argument),
    )
}

#[test]
fn the_dashboards_are_what_their_source_gives_and_the_sdk_reads_them_back() {
    let sandbox = Sandbox::new();
    python("deploy/grafana/dashboards.py", sandbox.path()).success();
    for file in DASHBOARDS {
        let built: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        assert!(
            built == dashboard(file),
            "{file} is stale: run deploy/grafana/dashboards.py"
        );
        let read = python(
            "tests/scripts/dashboard_round_trip.py",
            &sandbox.path().join(file),
        );
        assert_eq!(read.json(), built);
    }
}
