//! The state of the workers.

use crate::caller::Caller;
use crate::error::Result;
use crate::views::Cluster;
use axum::Json;

/// Show the workers, what they have played, and what waits
#[utoipa::path(get, path = "/cluster", responses((status = OK, description = "As it is now", body = Cluster)))]
pub async fn cluster(caller: Caller) -> Result<Json<Cluster>> {
    caller
        .query(|caller, store| Ok(Json(Cluster::of(caller, store))))
        .await
}
