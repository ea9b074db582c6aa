//! One request to a service, in a form that can be sent again.

use cake_experiment::runs::{Result, RunsError};
use cake_report::Format;
use cake_runner::identity::random_word;
use http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use std::fmt::Display;
use std::sync::Arc;

pub struct Request {
    pub method: Method,
    /// The path below the API's prefix, with the query.
    pub path: String,
    pub body: Arc<[u8]>,
    pub idempotency_key: Option<String>,
    pub is_stream: bool,
}

impl Request {
    fn new(method: Method, path: &[&str]) -> Self {
        Request {
            method,
            path: path
                .iter()
                .flat_map(|part| ["/".to_owned(), escaped(part)])
                .collect(),
            body: Arc::default(),
            idempotency_key: None,
            is_stream: false,
        }
    }

    pub fn get(path: &[&str]) -> Self {
        Self::new(Method::GET, path)
    }

    pub fn post(path: &[&str]) -> Self {
        Self::new(Method::POST, path)
    }

    pub fn delete(path: &[&str]) -> Self {
        Self::new(Method::DELETE, path)
    }

    pub fn query(mut self, key: &str, value: Option<impl Display>) -> Self {
        if let Some(value) = value {
            let mark = if self.path.contains('?') { '&' } else { '?' };
            self.path += &format!("{mark}{key}={}", escaped(&value.to_string()));
        }
        self
    }

    pub fn format(self, format: Format) -> Self {
        self.query("format", Some(format.name()))
    }

    pub fn body(self, body: Arc<[u8]>) -> Self {
        Request { body, ..self }
    }

    pub fn json(self, body: &impl Serialize) -> Result<Self> {
        let json = serde_json::to_vec(body).map_err(RunsError::bad_input)?;
        Ok(self.body(json.into()))
    }

    /// Makes the request take effect once, however often it is sent.
    pub fn once(self) -> Self {
        let idempotency_key = Some(format!("{:016x}{:016x}", random_word(), random_word()));
        Request {
            idempotency_key,
            ..self
        }
    }

    /// Marks the answer as a stream of events, which is never silent for long.
    pub fn of_events(self) -> Self {
        Request {
            is_stream: true,
            ..self
        }
    }
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}
