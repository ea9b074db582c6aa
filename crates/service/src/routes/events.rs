//! A run's progress, as server-sent events.

use crate::caller::Caller;
use crate::error::Result;
use crate::views::progress;
use axum::extract::Path;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use cake_client::api::RunProgress;
use cake_scheduler::supervisor::RunWatch;
use cake_store::RunKey;
use cake_store::record::Status;
use std::time::{Duration, Instant};
use tokio::time::{sleep, timeout};

/// The store is read this often for a run that the service is not playing itself.
const POLL: Duration = Duration::from_secs(1);
/// A stream outlives its token, or the sharing of its run, by no more than twice this.
const TOKEN_CHECK: Duration = Duration::from_secs(10);

struct Watcher {
    caller: Caller,
    run: RunKey,
    /// This is set while the service plays the run.
    watch: Option<RunWatch>,
    last_status: Option<Status>,
    token_checked_at: Instant,
}

/// Follow a run
///
/// Each event is named `progress`, and has a `RunProgress` as its data. The stream ends after the
/// first whose status is not `running`. If it ends before, the service is restarting: ask again.
#[utoipa::path(get, path = "/runs/{id}/events", params(("id" = String, Path, example = "last")), responses((status = OK, description = "About two events a second", content_type = "text/event-stream")))]
pub async fn events(caller: Caller, Path(id): Path<String>) -> Result<Response> {
    let run = caller.query(move |caller, store| caller.find(store, &id));
    let watcher = Watcher {
        run: run.await?,
        caller,
        watch: None,
        last_status: None,
        token_checked_at: Instant::now(),
    };
    let events = futures_lite::stream::unfold(watcher, async |mut watcher| {
        let progress = watcher.next().await?;
        watcher.last_status = Some(progress.status);
        let event = Event::default().event("progress").json_data(progress);
        Some((event, watcher))
    });
    let events = Sse::new(events).keep_alive(KeepAlive::new());
    // Without this header, nginx would hold the events back.
    Ok(([("x-accel-buffering", "no")], events).into_response())
}

impl Watcher {
    /// `None` ends the stream. After an error the client asks again, and is then told what is wrong.
    async fn next(&mut self) -> Option<RunProgress> {
        match self.last_status {
            None => {}
            Some(Status::Running) => self.wait_for_news().await,
            Some(_) => return None,
        }
        let service = &self.caller.service;
        if self.token_checked_at.elapsed() > TOKEN_CHECK {
            service.identify(&self.caller.proof).await.ok()?;
            let id = self.run.id.clone();
            let find = self
                .caller
                .query(move |caller, store| caller.find(store, &id));
            find.await.ok()?;
            self.token_checked_at = Instant::now();
        }
        self.watch = service.supervisor.watch(&self.run.id);
        if let Some(watch) = &mut self.watch {
            return Some(progress::of_playing(&watch.latest()));
        }
        let run = self.run.clone();
        let summary = self.caller.query(move |_, store| Ok(store.summary(&run)?));
        let summary = summary.await.ok()?;
        // A run that the service has put down in order to stop has not ended.
        (!service.supervisor.is_stopping()).then(|| progress::of_stored(&summary))
    }

    async fn wait_for_news(&mut self) {
        match &mut self.watch {
            // The wait also ends without news, so that the token is checked in time.
            Some(watch) => timeout(TOKEN_CHECK, watch.changed()).await.unwrap_or(()),
            None => sleep(POLL).await,
        }
    }
}
