//! Cancelling and sharing a run, and the answer to these or to a deletion.

use crate::error::{Result, RunsError};
use cake_plan::text::escape::json_line;
use cake_report::{Format, SCHEMA};
use cake_store::record::Status;
use cake_store::{RunKey, Store};
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

const TIME_TO_STOP: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

/// What has become of a run that was cancelled, deleted, shared or made private.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Change {
    schema: u32,
    run: String,
    status: ChangedStatus,
}

#[derive(Debug, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum ChangedStatus {
    Cancelled,
    Deleted,
    Shared,
    Private,
}

impl Change {
    fn new(run: &RunKey, status: ChangedStatus) -> Self {
        Change {
            schema: SCHEMA,
            run: run.id.clone(),
            status,
        }
    }

    pub fn deleted(run: &RunKey) -> Self {
        Self::new(run, ChangedStatus::Deleted)
    }

    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json_line(self),
            _ => format!("run {} is {}\n", self.run, self.status),
        }
    }
}

/// Cancels a run, and waits a few seconds for the process that plays it to let go of it.
pub fn cancel(store: &Store, run: &RunKey) -> Result<Change> {
    store.cancel(run)?;
    let began = Instant::now();
    while store.is_driven(&run.id) && began.elapsed() < TIME_TO_STOP {
        std::thread::sleep(POLL);
    }
    match store.summary(run)?.status {
        Status::Cancelled => Ok(Change::new(run, ChangedStatus::Cancelled)),
        status => Err(RunsError::NothingToCancel {
            run: run.id.clone(),
            status,
        }),
    }
}

/// Lets every member of the store's service see a run, or makes the run private.
pub fn share(store: &Store, run: &RunKey, is_shared: bool) -> Result<Change> {
    if is_shared && store.summary(run)?.league.is_some() {
        return Err(RunsError::bad_input(format!(
            "run {} cannot be shared, as it has a league's secret cakes and hand-ins",
            run.id
        )));
    }
    store.set_shared(run, is_shared)?;
    let status = if is_shared {
        ChangedStatus::Shared
    } else {
        ChangedStatus::Private
    };
    Ok(Change::new(run, status))
}
