//! Files of cakes, and bots.

use crate::api::{MOST_UPLOAD_BYTES, Problem};
use crate::service::caller::{Caller, Result};
use crate::service::{limits, submission};
use axum::Json;
use axum::body::Body;
use axum::extract::Query;
use axum::http::StatusCode;
use cake_experiment::report::SCHEMA;
use cake_experiment::store::Upload;
use cake_runner::bots::entry::id_of;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

const LONGEST_NAME: usize = 255;

#[derive(Serialize, ToSchema)]
pub struct UploadedFile {
    schema: u32,
    #[serde(flatten)]
    upload: Upload,
    /// Its name as a strategy, if its own is that of a bot's file.
    bot: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct UploadList {
    schema: u32,
    /// Newest first.
    uploads: Vec<UploadedFile>,
}

impl From<Upload> for UploadedFile {
    fn from(upload: Upload) -> Self {
        UploadedFile {
            schema: SCHEMA,
            bot: submission::bot_title(&upload).map(|title| id_of(&title)),
            upload,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct NameQuery {
    /// The file's name, whose ending tells a bot's language.
    #[param(example = "mine.py")]
    name: String,
}

impl NameQuery {
    pub fn checked(self) -> Result<String> {
        match self.name.len() {
            1..=LONGEST_NAME => Ok(self.name),
            _ => Err(
                Problem::invalid(format!("a file's name has 1 to {LONGEST_NAME} bytes")).at("name"),
            ),
        }
    }
}

/// Upload a file of cakes, or a bot as a source file, a zip or a module
#[utoipa::path(
    post,
    path = "/uploads",
    operation_id = "add_upload",
    params(NameQuery),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = CREATED, description = "Only you can use it. It is read when a run names it", body = UploadedFile))
)]
pub async fn add(
    caller: Caller,
    Query(query): Query<NameQuery>,
    body: Body,
) -> Result<(StatusCode, Json<UploadedFile>)> {
    let name = query.checked()?;
    let _turn = caller.turn().await;
    let bytes = limits::receive_file(body, MOST_UPLOAD_BYTES).await?;
    let upload =
        caller.query(move |_, store| Ok(store.add_upload(&name, &bytes, limits::UPLOADS)?));
    Ok((StatusCode::CREATED, Json(upload.await?.into())))
}

/// List your uploads
#[utoipa::path(get, path = "/uploads", operation_id = "list_uploads", responses((status = OK, description = "Those that are still kept", body = UploadList)))]
pub async fn list(caller: Caller) -> Result<Json<UploadList>> {
    let uploads = caller.query(|_, store| Ok(store.uploads()?)).await?;
    Ok(Json(UploadList {
        schema: SCHEMA,
        uploads: uploads.into_iter().map(Into::into).collect(),
    }))
}
