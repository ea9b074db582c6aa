//! The API. Each route is declared once, for the router and for the OpenAPI document.

mod cluster;
mod events;
mod league;
mod play;
mod results;
mod runs;
mod tokens;
mod uploads;

pub use cluster::Cluster;
pub use league::teacher::People;
pub use runs::ListQuery;

use super::Service;
use super::caller::{Result, blocking};
use super::responses::{HTML, PROBLEM};
use crate::api::{PREFIX, Problem, RunProgress};
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use cake_experiment::report::Format;
use league::{entrants, teacher};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::sync::Arc;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{IntoParams, OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

const JSON: &str = "application/json";
const CSV: &str = "text/csv; charset=utf-8";

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Cake Arena",
        description = "Plays strategies of the cake game against each other. A route's `id` is a run's, or `last` for your latest."
    ),
    components(schemas(Problem, RunProgress, TextFormat, ReportFormat, results::GamesFormat)),
    security(("token" = []))
)]
struct Document;

/// The routes that need a token, and the one of the document that describes them.
pub fn api() -> (Router<Arc<Service>>, Router<Arc<Service>>) {
    let routes = OpenApiRouter::new()
        .routes(routes!(runs::list, runs::submit))
        .routes(routes!(runs::status, runs::delete))
        .routes(routes!(runs::cancel))
        .routes(routes!(runs::resume))
        .routes(routes!(runs::estimate))
        .routes(routes!(events::events))
        .routes(routes!(results::report))
        .routes(routes!(results::figures))
        .routes(routes!(results::replay))
        .routes(routes!(results::export))
        .routes(routes!(uploads::list, uploads::add))
        .routes(routes!(tokens::list, tokens::add))
        .routes(routes!(tokens::revoke))
        .routes(routes!(cluster::cluster))
        .routes(routes!(play::play))
        .routes(routes!(entrants::league))
        .routes(routes!(entrants::entrant))
        .routes(routes!(entrants::hand_in))
        .routes(routes!(entrants::source))
        .routes(routes!(entrants::feedback))
        .routes(routes!(teacher::people))
        .routes(routes!(teacher::extend))
        .routes(routes!(teacher::new_link))
        .routes(routes!(teacher::begin_final))
        .routes(routes!(teacher::close))
        .routes(routes!(teacher::marks))
        .routes(routes!(teacher::sources));
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .nest(PREFIX, routes)
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    (document.components.get_or_insert_default()).add_security_scheme("token", bearer);
    let problem = ResponseBuilder::new()
        .description("Why the request was refused, or failed")
        .content(
            PROBLEM,
            Content::new(Some(Ref::from_schema_name("Problem"))),
        )
        .build();
    for path in document.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post, &mut path.delete]
            .into_iter()
            .flatten()
        {
            for statuses in ["4XX", "5XX"] {
                (operation.responses.responses).insert(statuses.into(), problem.clone().into());
            }
        }
    }
    let mut document = json!(document);
    mend_flattened_options(&mut document["components"]["schemas"]);
    let document = Bytes::from(document.to_string());
    let document = get(([(CONTENT_TYPE, JSON)], document));
    (
        router,
        Router::new().route(&format!("{PREFIX}/openapi.json"), document),
    )
}

/// utoipa writes a flattened `Option` as its keys or `null`. It is its keys, or none of them.
fn mend_flattened_options(schemas: &mut Value) {
    let schemas = schemas
        .as_object_mut()
        .into_iter()
        .flat_map(Map::values_mut);
    let parts = schemas.filter_map(|schema| schema.get_mut("allOf")?.as_array_mut());
    for part in parts.flatten() {
        if part["oneOf"][1] == json!({"type": "null"}) {
            *part = json!({"anyOf": [part["oneOf"][0], {"type": "object"}]});
        }
    }
}

pub async fn readiness(State(service): State<Arc<Service>>) -> Result<&'static str> {
    blocking(move || {
        let latest = |store: &cake_experiment::store::Store| store.page_of_runs(None, 0, |_| true);
        match service.driver.executor.outage().is_none() && service.stores.with("", latest).is_ok()
        {
            true => Ok("ready\n"),
            false => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "not ready")),
        }
    })
    .await
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum TextFormat {
    #[default]
    Json,
    Table,
    Csv,
    Markdown,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ReportFormat {
    #[default]
    Json,
    Table,
    Csv,
    Markdown,
    Html,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FormatQuery {
    /// As the command's `--format`. The default is `json`.
    #[serde(default)]
    format: TextFormat,
}

impl From<TextFormat> for Format {
    fn from(format: TextFormat) -> Self {
        match format {
            TextFormat::Json => Format::Json,
            TextFormat::Table => Format::Table,
            TextFormat::Csv => Format::Csv,
            TextFormat::Markdown => Format::Markdown,
        }
    }
}

impl From<ReportFormat> for Format {
    fn from(format: ReportFormat) -> Self {
        match format {
            ReportFormat::Json => Format::Json,
            ReportFormat::Table => Format::Table,
            ReportFormat::Csv => Format::Csv,
            ReportFormat::Markdown => Format::Markdown,
            ReportFormat::Html => Format::Html,
        }
    }
}

fn in_format(format: Format, body: impl Into<Body>) -> Response {
    let kind = match format {
        Format::Json => JSON,
        Format::Csv => CSV,
        Format::Markdown => "text/markdown; charset=utf-8",
        Format::Html => HTML,
        _ => "text/plain; charset=utf-8",
    };
    ([(CONTENT_TYPE, kind)], body.into()).into_response()
}
