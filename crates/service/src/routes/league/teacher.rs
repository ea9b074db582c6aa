//! The class, extensions, the final and the downloads, for administrators.

use super::download;
use crate::bodies::{CSV, JsonBody};
use crate::caller::Caller;
use crate::error::{ApiError, Result, invalid_at};
use crate::views::People;
use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::Response;
use cake_client::api::EntrantLink;
use cake_league::live::{EntrantView, LeagueView, Live, LiveError};
use cake_store::Store;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Extension {
    /// The deadline is written as in the rules. Without one, the league's deadline holds again.
    #[schema(example = "2030-01-31 17:00")]
    deadline: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Closing {
    /// Whether to close although some hand-ins have no mark, or the standings lack some games.
    unmarked: Option<bool>,
}

/// List the league's people (administrators)
#[utoipa::path(get, path = "/league/people", responses((status = OK, description = "As they are now", body = People)))]
pub async fn people(caller: Caller) -> Result<Json<People>> {
    caller.require_administrator()?;
    caller
        .query(|caller, _| Ok(Json(People::of(&caller.class()?.live))))
        .await
}

/// Give one entrant another deadline (administrators)
#[utoipa::path(post, path = "/league/people/{entry}/extension", params(("entry" = String, Path, example = "ada")), request_body = Extension, responses((status = OK, description = "It holds for earlier uploads too", body = EntrantView)))]
pub async fn extend(
    caller: Caller,
    Path(entry): Path<String>,
    JsonBody(extension): JsonBody<Extension>,
) -> Result<Json<EntrantView>> {
    caller.require_administrator()?;
    let entrant = caller.find_entrant(&entry)?;
    let deadline = extension.deadline.as_deref().map(str::parse).transpose();
    let deadline = deadline.map_err(invalid_at("deadline"))?;
    let extend = move |caller: &Caller, _: &_| {
        let live = &caller.class()?.live;
        live.extend(entrant, deadline)?;
        Ok(Json(live.entrant(entrant, true)))
    };
    caller.query(extend).await
}

/// Replace an entrant's link (administrators)
#[utoipa::path(post, path = "/league/people/{entry}/link", params(("entry" = String, Path, example = "ada")), responses((status = OK, description = "It is shown this once, and the old one no longer works", body = EntrantLink)))]
pub async fn new_link(caller: Caller, Path(entry): Path<String>) -> Result<Json<EntrantLink>> {
    caller.require_administrator()?;
    let entrant = caller.find_entrant(&entry)?;
    let replace = move |caller: &Caller, store: &Store| {
        let class = caller.class()?;
        class.revoke_link(store, entrant)?;
        class.add_link(store, entrant)?.ok_or_else(|| {
            let detail = "another request has just replaced this link";
            ApiError::new(StatusCode::CONFLICT, detail)
        })
    };
    Ok(Json(caller.query(replace).await?))
}

/// Play the final now, as the deadline does (administrators)
#[utoipa::path(post, path = "/league/final", responses((status = OK, description = "It has begun", body = LeagueView)))]
pub async fn begin_final(caller: Caller) -> Result<Json<LeagueView>> {
    decide(caller, Live::begin_final).await
}

/// Close the marking for good, and publish the secret (administrators)
#[utoipa::path(post, path = "/league/close", params(Closing), responses((status = OK, description = "Each entrant can see their mark", body = LeagueView)))]
pub async fn close(caller: Caller, Query(closing): Query<Closing>) -> Result<Json<LeagueView>> {
    decide(caller, move |live| {
        live.close(closing.unmarked == Some(true))
    })
    .await
}

async fn decide(
    caller: Caller,
    change: impl FnOnce(&Live) -> Result<(), LiveError> + Send + 'static,
) -> Result<Json<LeagueView>> {
    caller.require_administrator()?;
    let decide = move |caller: &Caller, _: &_| {
        let live = &caller.class()?.live;
        change(live)?;
        Ok(Json(live.view(true)))
    };
    caller.query(decide).await
}

/// Download the final's marks (administrators)
#[utoipa::path(get, path = "/league/marks", responses((status = OK, description = "A row for every person", body = String, content_type = "text/csv")))]
pub async fn marks(caller: Caller) -> Result<Response> {
    caller.require_administrator()?;
    let marks = caller.render(|caller, _| Ok(caller.class()?.live.marks_csv()?));
    Ok(download(CSV, "marks.csv", marks.await?))
}

/// Download every upload (administrators)
#[utoipa::path(get, path = "/league/sources", responses((status = OK, description = "A zip", body = String, content_type = "application/zip")))]
pub async fn sources(caller: Caller) -> Result<Response> {
    caller.require_administrator()?;
    caller.class()?;
    let zip = caller.stream(|caller, _, out| Ok(caller.class()?.live.write_sources(out)?));
    Ok(download("application/zip", "sources.zip", zip))
}
