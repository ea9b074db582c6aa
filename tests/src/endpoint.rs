//! A process's metrics endpoint, as a client sees it.

use crate::{Output, PATIENCE, free_port, wait_until};
use std::process::Command;

/// The status and body; the status is 0 if nothing answers.
pub fn http_get(addr: &str, path: &str, query: &[(&str, &str)]) -> (u16, String) {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--noproxy", "*", "--max-time", "60", "--get"]);
    curl.args([
        "--write-out",
        "\n%{http_code}",
        &format!("http://{addr}{path}"),
    ]);
    for (key, value) in query {
        curl.args(["--data-urlencode", &format!("{key}={value}")]);
    }
    let printed = Output::of(curl).stdout;
    let (body, status) = printed.rsplit_once('\n').expect("curl's status line");
    (status.parse().unwrap(), body.to_owned())
}

pub struct Endpoint {
    pub addr: String,
}

impl Endpoint {
    pub fn free() -> Endpoint {
        Endpoint {
            addr: format!("127.0.0.1:{}", free_port()),
        }
    }

    pub fn flag(&self) -> [&str; 2] {
        ["--metrics-addr", &self.addr]
    }

    pub fn status(&self, path: &str) -> u16 {
        http_get(&self.addr, path, &[]).0
    }

    #[track_caller]
    pub fn wait_for_status(&self, path: &str, status: u16) {
        wait_until(&format!("{status} from {path}"), PATIENCE, || {
            self.status(path) == status
        });
    }

    #[track_caller]
    pub fn scrape(&self) -> Scrape {
        let (status, text) = http_get(&self.addr, "/metrics", &[]);
        assert_eq!(status, 200, "{text}");
        Scrape(text)
    }

    #[track_caller]
    pub fn wait_for_sum(&self, name: &str, labels: &[(&str, &str)], holds: impl Fn(f64) -> bool) {
        wait_until(&format!("{name} {labels:?}"), PATIENCE, || {
            holds(self.scrape().sum(name, labels))
        });
    }
}

pub struct Scrape(pub String);

impl Scrape {
    /// The values of the series of this name that have at least these labels.
    pub fn values(&self, name: &str, labels: &[(&str, &str)]) -> Vec<f64> {
        let wanted = |line: &&str| {
            line.strip_prefix(name)
                .is_some_and(|rest| rest.starts_with(['{', ' ']))
                && labels
                    .iter()
                    .all(|(key, value)| line.contains(&format!("{key}=\"{value}\"")))
        };
        let value = |line: &str| line.rsplit(' ').next().unwrap().parse().unwrap();
        self.0.lines().filter(wanted).map(value).collect()
    }

    pub fn sum(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        self.values(name, labels).iter().sum()
    }
}
