//! A stand-in for the Prometheus Operator: it configures a real Prometheus.

use super::cluster::Cluster;
use super::{each, named, selects, text};
use cake_tests::Process;
use serde_json::{Map, Value, json};

pub fn start_prometheus(cluster: &Cluster, addr: &str) -> Process {
    let rules = &cluster.list("prometheusrules")[0]["spec"];
    cluster.folder.write("rules.yml", rules.to_string());
    let scrapes = Vec::from_iter(cluster.list("podmonitors").iter().map(scrape_config));
    let config = json!({"rule_files": ["rules.yml"], "scrape_configs": scrapes});
    cluster.folder.write("prometheus.yml", config.to_string());
    let mut prometheus = cluster.folder.command("prometheus");
    prometheus.args(["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]);
    Process::spawn(prometheus.args(["--web.listen-address", addr]))
}

/// Debian's Prometheus cannot ask an API server, so it is told of the pods in files.
pub fn list_targets(cluster: &Cluster) {
    let pods = cluster.list("pods");
    for monitor in cluster.list("podmonitors") {
        let selector = &monitor["spec"]["selector"]["matchLabels"];
        let port = text(&monitor["spec"]["podMetricsEndpoints"][0]["port"]);
        let target = |pod: &Value| {
            let port = &named(&pod["spec"]["containers"][0]["ports"], port)["containerPort"];
            Some(format!("{}:{port}", pod["status"]["podIP"].as_str()?))
        };
        let selected = pods.iter().filter(|pod| selects(selector, pod));
        let targets = json!([{"targets": Vec::from_iter(selected.filter_map(target))}]);
        let next = cluster.folder.write("next", targets.to_string());
        std::fs::rename(next, cluster.folder.path().join(targets_file(&monitor))).unwrap();
    }
}

fn targets_file(monitor: &Value) -> String {
    format!("{}.json", text(&monitor["metadata"]["name"]))
}

fn scrape_config(monitor: &Value) -> Value {
    let mut config = json!({
        "job_name": monitor["metadata"]["name"],
        "file_sd_configs": [{"files": [targets_file(monitor)], "refresh_interval": "1s"}],
    });
    let endpoint = monitor["spec"]["podMetricsEndpoints"][0].as_object();
    for (key, value) in endpoint.unwrap() {
        match key.as_str() {
            "interval" => config["scrape_interval"] = value.clone(),
            "path" => config["metrics_path"] = value.clone(),
            "metricRelabelings" => {
                config["metric_relabel_configs"] = each(value).map(rule).collect()
            }
            "relabelings" => config["relabel_configs"] = each(value).map(rule).collect(),
            "port" => {}
            _ => panic!("an unknown key of an endpoint: {key}"),
        }
    }
    config
}

/// In Prometheus's spelling, which refuses any other key.
fn rule(relabeling: &Value) -> Value {
    let keys = relabeling.as_object().unwrap().iter();
    let keys = keys.map(|(key, value)| (key.replace("Label", "_label"), value.clone()));
    Map::from_iter(keys).into()
}
