//! A run's progress, as server-sent events.

use crate::api::RunProgress;
use crate::service::caller::{Caller, Result};
use axum::extract::Path;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use cake_experiment::record::Status;
use cake_experiment::store::RunKey;
use std::time::{Duration, Instant};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

/// For a run that another process drives.
const POLL: Duration = Duration::from_secs(1);
/// A stream outlives its token by no more than twice this.
const TOKEN_CHECK: Duration = Duration::from_secs(10);

struct Watcher {
    caller: Caller,
    run: RunKey,
    /// While the service plays the run.
    updates: Option<watch::Receiver<RunProgress>>,
    told: Option<Status>,
    checked: Instant,
}

/// Follow a run
///
/// Each event is named `progress`, and has a `RunProgress` as its data. The stream ends after the
/// first whose status is not `running`. If it ends before, the service is restarting: ask again.
#[utoipa::path(get, path = "/runs/{id}/events", params(("id" = String, Path, example = "last")), responses((status = OK, description = "About two events a second", content_type = "text/event-stream")))]
pub async fn events(caller: Caller, Path(id): Path<String>) -> Result<Response> {
    let watcher = Watcher {
        run: caller
            .query(move |caller, store| caller.find(store, &id))
            .await?,
        caller,
        updates: None,
        told: None,
        checked: Instant::now(),
    };
    let events = futures_lite::stream::unfold(watcher, async |mut watcher| {
        let progress = watcher.next().await?;
        watcher.told = Some(progress.status);
        Some((
            Event::default().event("progress").json_data(progress),
            watcher,
        ))
    });
    let events = Sse::new(events).keep_alive(KeepAlive::new());
    // Or nginx would hold the events back.
    Ok(([("x-accel-buffering", "no")], events).into_response())
}

impl Watcher {
    async fn next(&mut self) -> Option<RunProgress> {
        match (self.told, &mut self.updates) {
            (Some(Status::Running), Some(updates)) => {
                drop(timeout(TOKEN_CHECK, updates.changed()).await)
            }
            (Some(Status::Running), None) => sleep(POLL).await,
            (Some(_), _) => return None,
            (None, _) => {}
        }
        let service = &self.caller.service;
        if self.checked.elapsed() > TOKEN_CHECK {
            service.person(&self.caller.secret).await.ok()?;
            self.checked = Instant::now();
        }
        self.updates = service.driver.watch(&self.run.id);
        if let Some(updates) = &mut self.updates {
            return Some(updates.borrow_and_update().clone());
        }
        let run = self.run.clone();
        let run = self
            .caller
            .query(move |_, store| Ok(store.summary(&run)?))
            .await
            .ok()?;
        // A run that the service has put down in order to stop has not ended.
        (!service.driver.is_stopping()).then(|| RunProgress::of(&run))
    }
}
