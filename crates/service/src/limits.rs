//! How much one person may ask for. `docs/service.md` states each limit.

use super::access::Person;
use super::caller::{Caller, Result};
use super::lock;
use crate::api::Problem;
use crate::commands::serve::MemberLimits;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use cake_experiment::Demand;
use cake_experiment::report::units::{duration, size};
use cake_experiment::store::{Role, UploadQuota};
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MOST_BODY_BYTES: usize = 1 << 20;
pub const UPLOADS: UploadQuota = UploadQuota {
    files: 2000,
    bytes: 256 << 20,
};
/// A body has this long, and as long again for each MiB of its limit.
const BODY_TIME: Duration = Duration::from_secs(10);
/// Of a member, streams of events included.
const MOST_IN_PROGRESS: usize = 64;
/// Of anyone. Further costly requests wait.
const MOST_COSTLY: usize = 4;

pub type Turn = Option<OwnedSemaphorePermit>;

/// By name. Only people with a token get here, so the map stays small.
pub struct Allowances {
    limits: MemberLimits,
    people: Mutex<HashMap<String, Account>>,
}

struct Account {
    rate: DefaultDirectRateLimiter,
    in_progress: Arc<Semaphore>,
    costly: Arc<Semaphore>,
}

/// One request's part of an account.
pub struct Allowance {
    _in_progress: Option<OwnedSemaphorePermit>,
    costly: Arc<Semaphore>,
}

pub struct TooMany {
    detail: String,
    wait: Duration,
}

impl IntoResponse for TooMany {
    fn into_response(self) -> Response {
        let seconds = (self.wait.as_secs() + 1).to_string();
        let problem = Problem::new(StatusCode::TOO_MANY_REQUESTS, self.detail);
        ([(RETRY_AFTER, seconds)], problem).into_response()
    }
}

impl Allowances {
    pub fn new(limits: MemberLimits) -> Self {
        let people = Mutex::default();
        Allowances { limits, people }
    }

    pub fn admit(&self, person: &Person) -> Result<Allowance, TooMany> {
        let rate = NonZeroU32::new(self.limits.max_requests).unwrap_or(NonZeroU32::MIN);
        let mut people = lock(&self.people);
        let account = people
            .entry(person.name.clone())
            .or_insert_with(|| Account {
                rate: RateLimiter::direct(Quota::per_minute(rate)),
                in_progress: Arc::new(Semaphore::new(MOST_IN_PROGRESS)),
                costly: Arc::new(Semaphore::new(MOST_COSTLY)),
            });
        let mut in_progress = None;
        if person.role != Role::Administrator {
            account.rate.check().map_err(|until| TooMany {
                detail: format!("you are past the limit of {rate} requests a minute"),
                wait: until.wait_time_from(account.rate.clock().now()),
            })?;
            let permit = account.in_progress.clone().try_acquire_owned();
            in_progress = Some(permit.map_err(|_| TooMany {
                detail: format!("you are past the limit of {MOST_IN_PROGRESS} requests at once"),
                wait: Duration::ZERO,
            })?);
        }
        Ok(Allowance {
            _in_progress: in_progress,
            costly: account.costly.clone(),
        })
    }
}

impl Allowance {
    pub async fn turn(&self) -> Turn {
        self.costly.clone().acquire_owned().await.ok()
    }
}

impl Caller {
    /// `None` for an administrator.
    pub fn limits(&self) -> Option<MemberLimits> {
        Some(self.service.limits).filter(|_| !self.is_administrator())
    }

    /// For playing a plan's games one by one.
    pub fn check_games(&self, demand: &Demand) -> Result<()> {
        self.limits().map_or(Ok(()), |limits| {
            let limit = f64::from(limits.max_memory_mib) * f64::from(1 << 20);
            check("its memory", demand.memory_bytes, limit, size)
        })?;
        self.check_game_time(demand.game_seconds)
    }

    pub fn check_game_time(&self, seconds: f64) -> Result<()> {
        self.limits().map_or(Ok(()), |limits| {
            let limit = limits.max_game_seconds.into();
            check("the CPU time of one game", seconds, limit, duration)
        })
    }

    pub fn check_cpu(&self, seconds: f64) -> Result<()> {
        self.limits().map_or(Ok(()), |limits| {
            let limit = f64::from(limits.max_cpu_hours) * 3600.0;
            check("its CPU time", seconds, limit, duration)
        })
    }
}

fn check(what: &str, estimate: f64, limit: f64, show: fn(f64) -> String) -> Result<()> {
    if estimate <= limit {
        return Ok(());
    }
    Err(Problem::forbidden(format!(
        "{what} is estimated at {}, which is past a member's limit of {}; ask for less, or ask an administrator",
        show(estimate),
        show(limit)
    )))
}

/// A whole body, unless it is too large or too slow.
pub async fn receive(body: Body, most: usize) -> Result<Bytes> {
    let too_large = || {
        let detail = format!("the body is past the limit of {}", size(most as f64));
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    };
    let stated = body.size_hint();
    if stated.lower() > most as u64 {
        return Err(too_large());
    }
    let time = BODY_TIME * (1 + (most >> 20) as u32);
    match tokio::time::timeout(time, axum::body::to_bytes(body, most)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(_)) if stated.upper().is_none() => Err(too_large()),
        Ok(Err(cause)) => Err(Problem::new(StatusCode::BAD_REQUEST, cause)),
        Err(_) => Err(Problem::new(
            StatusCode::REQUEST_TIMEOUT,
            format!("the body did not arrive within {} s", time.as_secs()),
        )),
    }
}

/// As [`receive`], for an upload.
pub async fn receive_file(body: Body, most: usize) -> Result<Bytes> {
    let bytes = Some(receive(body, most).await?).filter(|bytes| !bytes.is_empty());
    bytes.ok_or_else(|| Problem::invalid("the file is empty"))
}

/// A JSON object within the limits, whatever type the request gives it.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let bytes = receive(request.into_body(), MOST_BODY_BYTES).await?;
        // By way of a map, or serde would take a list for a struct.
        let object: serde_json::Map<_, _> = serde_json::from_slice(&bytes).map_err(|cause| {
            let detail = format!("the body is no JSON object: {cause}");
            Problem::new(StatusCode::BAD_REQUEST, detail)
        })?;
        (T::deserialize(object).map(JsonBody)).map_err(Problem::invalid)
    }
}
