//! How many requests one person may make. `docs/service.md` states each limit.

use super::gate::Person;
use crate::error::{ApiError, Result};
use cake_store::Role;
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// The most requests that a member may have in progress, streams of events included.
const MOST_IN_PROGRESS: usize = 64;
/// The most costly requests that anyone may have in progress. Further ones wait.
const MOST_COSTLY: usize = 4;

pub struct Allowances {
    requests_a_minute: NonZeroU32,
    /// Only people with a token get an account, so the map stays small.
    accounts_by_name: Mutex<HashMap<String, Account>>,
}

struct Account {
    rate: DefaultDirectRateLimiter,
    in_progress: Arc<Semaphore>,
    costly: Arc<Semaphore>,
}

/// A request counts as in progress until its allowance is dropped.
pub struct Allowance {
    _in_progress: Option<OwnedSemaphorePermit>,
    costly: Arc<Semaphore>,
}

/// The right to do one costly thing, which lasts until it is dropped.
pub struct Turn {
    _permit: Option<OwnedSemaphorePermit>,
}

impl Allowances {
    pub fn new(requests_a_minute: u32) -> Self {
        Allowances {
            requests_a_minute: NonZeroU32::new(requests_a_minute).unwrap_or(NonZeroU32::MIN),
            accounts_by_name: Mutex::default(),
        }
    }

    pub fn admit(&self, person: &Person) -> Result<Allowance> {
        let rate = self.requests_a_minute;
        let new_account = || Account {
            rate: RateLimiter::direct(Quota::per_minute(rate)),
            in_progress: Arc::new(Semaphore::new(MOST_IN_PROGRESS)),
            costly: Arc::new(Semaphore::new(MOST_COSTLY)),
        };
        let mut accounts = self.accounts_by_name.lock();
        let account = accounts
            .entry(person.name.clone())
            .or_insert_with(new_account);
        let in_progress = match person.role {
            Role::Administrator => None,
            _ => Some(account.begin_request(rate)?),
        };
        Ok(Allowance {
            _in_progress: in_progress,
            costly: account.costly.clone(),
        })
    }
}

impl Account {
    fn begin_request(&self, rate: NonZeroU32) -> Result<OwnedSemaphorePermit> {
        if let Err(not_until) = self.rate.check() {
            let detail = format!("you are past the limit of {rate} requests a minute");
            let wait = not_until.wait_time_from(self.rate.clock().now());
            return Err(ApiError::too_many_requests(detail, wait));
        }
        self.in_progress.clone().try_acquire_owned().map_err(|_| {
            let detail = format!("you are past the limit of {MOST_IN_PROGRESS} requests at once");
            ApiError::too_many_requests(detail, Duration::ZERO)
        })
    }
}

impl Allowance {
    pub async fn wait_for_turn(&self) -> Turn {
        // Only a closed semaphore gives no permit, and nothing closes this one.
        let permit = self.costly.clone().acquire_owned().await.ok();
        Turn { _permit: permit }
    }
}
