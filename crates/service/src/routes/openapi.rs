//! The parts of the OpenAPI document that belong to no single route.

use super::formats::{GamesFormat, ReportFormat, TextFormat};
use crate::bodies::PROBLEM;
use cake_client::api::{Problem, RunProgress};
use serde_json::{Map, Value, json};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Cake Arena",
        description = "Plays strategies of the cake game against each other. A route's `id` is a run's, or `last` for your latest."
    ),
    components(schemas(Problem, RunProgress, TextFormat, ReportFormat, GamesFormat)),
    security(("token" = []))
)]
struct Heading;

/// The document before any route is added to it.
pub fn begin() -> openapi::OpenApi {
    Heading::openapi()
}

/// Adds what all routes have in common, and writes the document as JSON.
pub fn finish(mut document: openapi::OpenApi) -> String {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", bearer);
    add_problems(&mut document);
    let mut document = json!(document);
    mend_flattened_options(&mut document["components"]["schemas"]);
    document.to_string()
}

fn add_problems(document: &mut openapi::OpenApi) {
    let content = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new()
        .description("Why the request was refused, or failed")
        .content(PROBLEM, content)
        .build();
    let paths = document.paths.paths.values_mut();
    let operations = paths.flat_map(|path| [&mut path.get, &mut path.post, &mut path.delete]);
    for operation in operations.flatten() {
        let responses = &mut operation.responses.responses;
        for statuses in ["4XX", "5XX"] {
            responses.insert(statuses.into(), problem.clone().into());
        }
    }
}

/// utoipa writes a flattened `Option` as its keys or `null`. In truth it has its keys, or none of them.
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
