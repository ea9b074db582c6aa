//! A client of Prometheus's query API.

use cake_tests::{PATIENCE, http_get, wait_for};
use serde_json::Value;

pub struct Prometheus {
    pub addr: String,
}

impl Prometheus {
    #[track_caller]
    pub fn api(&self, path: &str, query: &[(&str, &str)]) -> Value {
        let (status, body) = wait_for("Prometheus to answer", PATIENCE, || {
            Some(http_get(&self.addr, &format!("/api/v1/{path}"), query))
                .filter(|(status, _)| ![0, 503].contains(status))
        });
        assert_eq!(status, 200, "{query:?}: {body}");
        serde_json::from_str::<Value>(&body).unwrap()["data"].take()
    }

    /// Each series' labels and value, now.
    #[track_caller]
    pub fn query(&self, expr: &str) -> Vec<(Value, f64)> {
        let data = self.api("query", &[("query", expr)]);
        let series = data["result"].as_array().unwrap().iter();
        series
            .map(|series| (series["metric"].clone(), number(&series["value"])))
            .collect()
    }

    /// Waits until `expr` has a result, and gives its first value.
    #[track_caller]
    pub fn wait_for(&self, expr: &str) -> f64 {
        wait_for(expr, PATIENCE, || {
            self.query(expr).first().map(|&(_, value)| value)
        })
    }
}

/// Of a sample, which is a time and a value.
pub fn number(sample: &Value) -> f64 {
    sample[1].as_str().unwrap().parse().unwrap()
}
