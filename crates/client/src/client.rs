//! Requests to a service, which are sent again while it restarts.

use crate::api::{IDEMPOTENCY_KEY, PREFIX, Problem, base_url};
use crate::args::output::name_of;
use crate::failure::{Failure, Result};
use cake_experiment::report::Format;
use cake_runner::identity::random_word;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use ureq::http::header::{AUTHORIZATION, RETRY_AFTER};
use ureq::http::{self, HeaderValue, Method};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

/// Until the service has answered once, a wrong address is likelier than a restart.
const FIRST_PATIENCE: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(120);
pub const PAUSE: Duration = Duration::from_millis(250);
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// Building a class's bots takes minutes.
const LONGEST_WORK: Duration = Duration::from_secs(1800);
/// A stream of events has something to say at least every 15 s.
const LONGEST_SILENCE: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Client {
    pub url: String,
    authorization: HeaderValue,
    agent: Agent,
    has_answered: Arc<AtomicBool>,
}

pub struct Request {
    method: Method,
    /// With the query.
    path: String,
    body: Arc<[u8]>,
    key: Option<String>,
    is_stream: bool,
}

/// Why a request has no answer.
pub enum Error {
    Refused(Box<Problem>),
    Unreachable(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(problem) => (*problem).into(),
            Error::Unreachable(cause) => Failure::unavailable(cause),
        }
    }
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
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
            key: None,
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
        self.query("format", Some(name_of(format)))
    }

    pub fn body(self, body: Arc<[u8]>) -> Self {
        Request { body, ..self }
    }

    pub fn json(self, body: &impl Serialize) -> Self {
        self.body(serde_json::json!(body).to_string().into_bytes().into())
    }

    /// So that it takes effect once, however often it is sent.
    pub fn once(self) -> Self {
        let key = Some(format!("{:016x}{:016x}", random_word(), random_word()));
        Request { key, ..self }
    }

    pub fn of_events(self) -> Self {
        Request {
            is_stream: true,
            ..self
        }
    }
}

impl Client {
    pub fn new(url: &str) -> Result<Self> {
        let url = base_url(url).map_err(|cause| Failure::at_flag("server", cause))?;
        let given = crate::embedded::caller().and_then(|caller| caller.token.clone());
        let token = given
            .or(std::env::var("CAKE_TOKEN").ok())
            .unwrap_or_default();
        let header = HeaderValue::from_str(&format!("Bearer {}", token.trim())).ok();
        let authorization = header.filter(|_| !token.trim().is_empty()).ok_or_else(|| {
            Failure::bad_input("put your token for the service in CAKE_TOKEN; its operator makes one with `coordinator token add NAME`")
        })?;
        #[allow(
            deprecated,
            reason = "lapin has ring too, and aws-lc would add minutes to the build"
        )]
        let ciphers = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(ciphers);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_age(Duration::from_secs(5))
            .timeout_connect(Some(CONNECT_TIME));
        Ok(Client {
            url,
            authorization,
            agent: config.build().into(),
            has_answered: Arc::default(),
        })
    }

    pub fn text(&self, request: &Request) -> Result<String, Error> {
        self.persist(request, |body| std::io::read_to_string(body.into_reader()))
    }

    pub fn json<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        self.parse(&self.text(request)?)
    }

    pub fn parse<T: DeserializeOwned>(&self, json: &str) -> Result<T> {
        serde_json::from_str(json).map_err(|cause| {
            Failure::unavailable(format!(
                "{} does not answer as a Cake Arena service: {cause}",
                self.url
            ))
        })
    }

    /// For a body that is read as it comes.
    pub fn send(&self, request: &Request) -> Result<impl Read + use<>, Error> {
        self.persist(request, |body| Ok(body.into_reader()))
    }

    fn persist<T>(
        &self,
        request: &Request,
        read: impl Fn(Body) -> std::io::Result<T>,
    ) -> Result<T, Error> {
        let mut first_failure = None;
        loop {
            let (error, pause) = match self.attempt(request) {
                Ok(body) => match read(body) {
                    Ok(value) => return Ok(value),
                    Err(cause) => (self.unreachable(cause), PAUSE),
                },
                Err((error, Some(pause))) => (error, pause),
                Err((error, None)) => return Err(error),
            };
            let has_answered = self.has_answered.load(Ordering::Relaxed);
            let patience = if has_answered {
                PATIENCE
            } else {
                FIRST_PATIENCE
            };
            let is_first = first_failure.is_none();
            if first_failure.get_or_insert_with(Instant::now).elapsed() + pause > patience {
                return Err(error);
            } else if is_first && has_answered {
                tracing::warn!("{}; trying again", Failure::from(error));
            }
            std::thread::sleep(pause);
        }
    }

    fn unreachable(&self, cause: impl Display) -> Error {
        Error::Unreachable(format!("cannot reach the service {}: {cause}", self.url))
    }

    /// An error comes with the pause after which it may be gone.
    fn attempt(&self, request: &Request) -> Result<Body, (Error, Option<Duration>)> {
        let mut head = http::Request::builder()
            .method(&request.method)
            .uri(format!("{}{PREFIX}{}", self.url, request.path))
            .header(AUTHORIZATION, &self.authorization);
        if let Some(key) = &request.key {
            head = head.header(IDEMPOTENCY_KEY, key);
        }
        let built = head
            .body(&request.body[..])
            .map_err(|cause| (self.unreachable(cause), None))?;
        let silence = if request.is_stream {
            LONGEST_SILENCE
        } else {
            LONGEST_WORK
        };
        let built = self
            .agent
            .configure_request(built)
            .timeout_per_read(Some(silence));
        let response = (self.agent.run(built.build()))
            .map_err(|cause| (self.unreachable(cause), Some(PAUSE)))?;
        let (head, mut body) = response.into_parts();
        // A proxy answers so for a service that is away.
        let is_away = matches!(head.status.as_u16(), 502..=504);
        self.has_answered.fetch_or(!is_away, Ordering::Relaxed);
        if head.status.is_success() {
            return Ok(body);
        }
        let seconds = head
            .headers
            .get(RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse::<u32>().ok());
        let pause = seconds.map(|seconds| Duration::from_secs(seconds.into()));
        let problem = body
            .read_to_vec()
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok());
        let error = problem.map_or_else(
            || self.unreachable(format!("the answer is {}", head.status)),
            Error::Refused,
        );
        Err((error, pause.or(is_away.then_some(PAUSE))))
    }
}
