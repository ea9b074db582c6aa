//! The API. Each route is declared once, for the router and for the OpenAPI document.

mod backup;
mod cluster;
mod events;
mod formats;
mod league;
mod openapi;
mod play;
mod results;
mod runs;
mod tokens;
mod uploads;

use crate::bodies::JSON;
use crate::state::Service;
use axum::Router;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use cake_client::api::PREFIX;
use league::{entrants, teacher};
use std::sync::Arc;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub struct Api {
    /// Each of these routes needs a token.
    pub routes: Router<Arc<Service>>,
    /// Anyone may read the document that describes them.
    pub document: Router<Arc<Service>>,
}

pub fn api() -> Api {
    let (routes, document) = OpenApiRouter::with_openapi(openapi::begin())
        .nest(PREFIX, all_routes())
        .split_for_parts();
    let document = Bytes::from(openapi::finish(document));
    let send_document = get(([(CONTENT_TYPE, JSON)], document));
    Api {
        routes,
        document: Router::new().route(&format!("{PREFIX}/openapi.json"), send_document),
    }
}

fn all_routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new()
        .routes(routes!(runs::list, runs::submit))
        .routes(routes!(runs::status, runs::delete))
        .routes(routes!(runs::cancel))
        .routes(routes!(runs::resume))
        .routes(routes!(runs::share))
        .routes(routes!(runs::unshare))
        .routes(routes!(runs::estimate))
        .routes(routes!(events::events))
        .routes(routes!(results::report))
        .routes(routes!(results::figures))
        .routes(routes!(results::replay))
        .routes(routes!(results::export))
        .routes(routes!(backup::backup))
        .routes(routes!(uploads::list, uploads::add))
        .routes(routes!(tokens::list, tokens::add))
        .routes(routes!(tokens::revoke))
        .routes(routes!(cluster::cluster))
        .routes(routes!(play::play))
        .routes(routes!(entrants::league))
        .routes(routes!(entrants::assignment))
        .routes(routes!(entrants::kit))
        .routes(routes!(entrants::entrant))
        .routes(routes!(entrants::hand_in))
        .routes(routes!(entrants::source))
        .routes(routes!(entrants::feedback))
        .routes(routes!(entrants::mark))
        .routes(routes!(teacher::people))
        .routes(routes!(teacher::extend))
        .routes(routes!(teacher::adjust))
        .routes(routes!(teacher::mark_one_again))
        .routes(routes!(teacher::new_link))
        .routes(routes!(teacher::begin_final))
        .routes(routes!(teacher::mark_again))
        .routes(routes!(teacher::release))
        .routes(routes!(teacher::close))
        .routes(routes!(teacher::marks))
        .routes(routes!(teacher::sources))
}
