//! Making, listing and changing runs.

use super::{FormatQuery, in_format};
use crate::advice::{self, Notice};
use crate::api::{Accepted, IDEMPOTENCY_KEY, LONGEST_PAGE, PREFIX, Problem, RunPage, Submission};
use crate::commands::dry_run::{DryRun, size_of};
use crate::commands::manage::{Change, cancel_and_wait, nothing_to_cancel};
use crate::commands::resume::going_on;
use crate::service::caller::{Caller, Result};
use crate::service::limits::JsonBody;
use crate::service::submission::{self, Resolved};
use axum::Json;
use axum::extract::{Path, Query};
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use cake_experiment::estimate::Estimate;
use cake_experiment::record::{RunSummary, Status};
use cake_experiment::report::{self, Format, RunList, StatusJson};
use cake_experiment::store::{Request, RunKey, Store};
use cake_experiment::{Demand, Run, RunOptions, reuse};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::{IntoParams, ToSchema};

const DEFAULT_PAGE: usize = 50;
const LONGEST_KEY: usize = 255;

#[derive(Clone, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListQuery {
    /// Words that each run's id, label, owner, status or date must hold, in any case.
    #[serde(default)]
    pub search: String,
    /// The `next` of the page before.
    pub after: Option<i64>,
    /// The default is 50.
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<usize>,
}

impl ListQuery {
    pub fn page(
        &self,
        store: &Store,
        with_private: bool,
    ) -> Result<(Vec<RunSummary>, Option<i64>)> {
        let limit = self.limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=LONGEST_PAGE).contains(&limit) {
            return Err(
                Problem::invalid(format!("a page has 1 to {LONGEST_PAGE} runs")).at("limit"),
            );
        }
        let search = self.search.to_lowercase();
        let is_wanted = |run: &RunSummary| {
            let label = run.label.as_deref().unwrap_or("");
            let fields = [&run.id, label, &run.owner, run.status.name(), &run.created];
            let text = fields.join(" ").to_lowercase();
            (with_private || !run.is_private)
                && search.split_whitespace().all(|word| text.contains(word))
        };
        Ok(store.page_of_runs(self.after, limit, is_wanted)?)
    }
}

#[derive(Serialize, ToSchema)]
pub struct AcceptedRun {
    #[serde(flatten)]
    status: StatusJson,
    #[serde(flatten)]
    accepted: Accepted,
}

impl AcceptedRun {
    fn new(store: &Store, run: &RunKey, notices: Vec<Notice>) -> Result<Self> {
        let status = store.status(run)?;
        let accepted = Accepted {
            page: format!("/runs/{}", run.id),
            is_duel: status.outline().duel().is_some(),
            notices,
            skipped: status.outline().skipped.clone(),
        };
        let status = StatusJson::from(&status);
        Ok(AcceptedRun { status, accepted })
    }
}

/// List runs, newest first
#[utoipa::path(get, path = "/runs", operation_id = "list_runs", params(ListQuery), responses((status = OK, description = "A page of runs", body = RunPage)))]
pub async fn list(caller: Caller, Query(query): Query<ListQuery>) -> Result<Json<RunPage>> {
    let (runs, next) = caller
        .query(move |caller, store| query.page(store, caller.is_administrator()))
        .await?;
    let list = RunList::new(&runs);
    Ok(Json(RunPage { list, next }))
}

/// Start a grid, a duel, a search or a tuning
#[utoipa::path(
    post,
    path = "/runs",
    params(("Idempotency-Key" = Option<String>, Header, nullable = false, description = "The same request with the same key gives the run that it made before")),
    request_body = Submission,
    responses((status = CREATED, description = "The run is stored, and will be played", body = AcceptedRun))
)]
pub async fn submit(
    caller: Caller,
    headers: HeaderMap,
    JsonBody(submission): JsonBody<Submission>,
) -> Result<Response> {
    let key = headers.get(IDEMPOTENCY_KEY).filter(|key| !key.is_empty());
    if key.is_some_and(|key| key.len() > LONGEST_KEY) {
        return Err(Problem::invalid(format!(
            "an Idempotency-Key has at most {LONGEST_KEY} bytes"
        )));
    }
    let mut request = Request::default();
    request.key = key.map(|key| key.as_bytes().escape_ascii().to_string());
    let mut body = serde_json::json!(submission);
    body.sort_all_objects();
    request.body_hash = format!("{:x}", Sha256::digest(body.to_string()));
    let accept = move |caller: &Caller, store: &Store| {
        let (run, notices) = accept(caller, store, submission, request)?;
        Ok((
            format!("{PREFIX}/runs/{}", run.id),
            AcceptedRun::new(store, &run, notices)?,
        ))
    };
    let (location, run) = caller.work(accept).await?;
    Ok((StatusCode::CREATED, [(LOCATION, location)], Json(run)).into_response())
}

fn accept(
    caller: &Caller,
    store: &Store,
    submission: Submission,
    request: Request,
) -> Result<(RunKey, Vec<Notice>)> {
    let (driver, owner) = (&caller.service.driver, &caller.person.name);
    let most_runs = caller.limits().map(|limits| limits.max_runs);
    if let Some(run) = made_before(store, &request)? {
        return Ok((run, Vec::new()));
    }
    // Before the bots are built too, so that the refusal is quick.
    driver.admission().check_count(owner, most_runs)?;
    let resolved = submission::resolve(caller, store, &submission)?;
    if resolved.has_bots() && caller.limits().is_some() {
        sample(caller, &resolved)?;
    }
    let Resolved {
        plan,
        resolver,
        mut notices,
        is_private,
    } = resolved;
    let mut options = RunOptions::default();
    options.is_private = is_private;
    if let Some(earlier) = &submission.reuse {
        let found = reuse::find(store, &caller.find(store, earlier)?.id, &plan)?;
        notices.extend(advice::store::of_reuse(&found));
        options.reuse = Some(found);
    }
    let (admission, size) = (driver.admission(), size_of(&plan));
    if let Some(run) = made_before(store, &request)? {
        return Ok((run, Vec::new()));
    }
    admission.check_count(owner, most_runs)?;
    (options.label, options.request) = (submission.label, Some(request));
    let run = admission.start(owner, 0, move |store| {
        Ok(Run::create(store, plan, &resolver, options)?)
    })?;
    tracing::info!("run {} of {owner}: {size}", run.id);
    notices.push(Notice::info(format!("run {}: {size}", run.id)));
    Ok((run, notices))
}

fn made_before(store: &Store, request: &Request) -> Result<Option<RunKey>> {
    let earlier = request.key.as_deref().map(|key| store.find_request(key));
    match earlier.transpose()?.flatten() {
        Some((run, earlier)) if earlier != *request => Err(Problem::invalid(format!(
            "this Idempotency-Key has made run {}, from another request",
            run.id
        ))),
        found => Ok(found.map(|(run, _)| run)),
    }
}

/// Only a sample tells what bots cost.
fn sample(caller: &Caller, resolved: &Resolved) -> Result<Estimate> {
    let estimate = Estimate::of(&resolved.plan, &resolved.resolver)?;
    if resolved.has_bots() {
        caller.check_cpu(DryRun::new(&resolved.plan, &estimate, 1).cpu_seconds)?;
    }
    Ok(estimate)
}

/// Check a run and estimate its time, as `--dry-run`
#[utoipa::path(
    post,
    path = "/estimates",
    params(FormatQuery),
    request_body = Submission,
    responses((status = OK, description = "Nothing was stored", content((DryRun = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown"))))
)]
pub async fn estimate(
    caller: Caller,
    Query(query): Query<FormatQuery>,
    JsonBody(submission): JsonBody<Submission>,
) -> Result<Response> {
    let format = Format::from(query.format);
    let render = move |caller: &Caller, store: &Store| {
        let resolved = submission::resolve(caller, store, &submission)?;
        let (plan, estimate) = (&resolved.plan, sample(caller, &resolved)?);
        let workers = caller.service.driver.executor.overview().workers;
        let threads: usize = workers.iter().map(|worker| worker.threads).sum();
        Ok(DryRun::new(plan, &estimate, threads.max(1)).render(plan, format))
    };
    Ok(in_format(format, caller.render(render).await?))
}

/// Show a run's progress and workers
#[utoipa::path(
    get,
    path = "/runs/{id}",
    params(("id" = String, Path, example = "last"), FormatQuery),
    responses((status = OK, description = "What `status` prints", content((StatusJson = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown"))))
)]
pub async fn status(
    caller: Caller,
    Path(id): Path<String>,
    Query(query): Query<FormatQuery>,
) -> Result<Response> {
    let format = Format::from(query.format);
    let status = move |caller: &Caller, store: &Store| {
        Ok(report::status(
            store.status(&caller.find(store, &id)?)?,
            format,
        ))
    };
    Ok(in_format(format, caller.query(status).await?))
}

/// Stop a run of yours, keeping what it has recorded
#[utoipa::path(post, path = "/runs/{id}/cancel", params(("id" = String, Path, example = "last")), responses((status = OK, description = "It is cancelled", body = Change)))]
pub async fn cancel(caller: Caller, Path(id): Path<String>) -> Result<Json<Change>> {
    let cancel = move |caller: &Caller, store: &Store| {
        let run = caller.find_to_manage(store, &id)?;
        match cancel_and_wait(store, &run)? {
            Status::Cancelled => Ok(Json(Change::new(&run, "cancelled"))),
            status => Err(Problem::new(
                StatusCode::CONFLICT,
                nothing_to_cancel(&run, status),
            )),
        }
    };
    caller.query(cancel).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ResumeQuery {
    /// Another engine to go on with, until the service is restarted.
    engine: Option<String>,
}

/// Go on with a run of yours
#[utoipa::path(post, path = "/runs/{id}/resume", params(("id" = String, Path, example = "last"), ResumeQuery), responses((status = OK, description = "It is running, or complete", body = AcceptedRun)))]
pub async fn resume(
    caller: Caller,
    Path(id): Path<String>,
    Query(query): Query<ResumeQuery>,
) -> Result<Json<AcceptedRun>> {
    let engine = query.engine.as_deref().map(str::parse).transpose();
    let engine = engine.map_err(|error| Problem::invalid(error).at("engine"))?;
    let resume = move |caller: &Caller, store: &Store| {
        let run = caller.find_to_manage(store, &id)?;
        let summary = store.summary(&run)?;
        if let Some(engine) = engine {
            // The plain engine may take a hundred times as long.
            let mut plan = store.plan(&run)?;
            plan.engine = engine;
            caller.check_cpu(Demand::of(&plan).cpu_seconds)?;
        }
        let most_runs = caller.limits().map(|limits| limits.max_runs);
        (caller.service.driver.admission()).resume(store, &run, engine, most_runs)?;
        let notices = (summary.status != Status::Complete).then(|| going_on(&summary));
        Ok(Json(AcceptedRun::new(
            store,
            &run,
            notices.into_iter().collect(),
        )?))
    };
    caller.work(resume).await
}

/// Remove a run of yours that is not running
#[utoipa::path(delete, path = "/runs/{id}", params(("id" = String, Path)), responses((status = OK, description = "It is gone", body = Change)))]
pub async fn delete(caller: Caller, Path(id): Path<String>) -> Result<Json<Change>> {
    let delete = move |caller: &Caller, store: &Store| {
        let run = caller.find_to_manage(store, &id)?;
        store.delete(&run)?;
        Ok(Json(Change::new(&run, "deleted")))
    };
    caller.work(delete).await
}
