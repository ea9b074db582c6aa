//! The forms in which a client may ask for an answer. Each route's type lists those that it has.

use crate::bodies::{CSV, HTML, JSON};
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use cake_report::Format;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TextFormat {
    #[default]
    Json,
    Table,
    Csv,
    Markdown,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReportFormat {
    #[default]
    Json,
    Table,
    Csv,
    Markdown,
    Html,
    Latex,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum GamesFormat {
    #[default]
    Csv,
    Json,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatQuery {
    /// The form of the answer, as with the command's `--format`. The default is `json`.
    #[serde(default)]
    pub format: TextFormat,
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
            ReportFormat::Latex => Format::Latex,
        }
    }
}

pub fn in_format(format: Format, body: impl Into<Body>) -> Response {
    let content_type = match format {
        Format::Json => JSON,
        Format::Csv => CSV,
        Format::Markdown => "text/markdown; charset=utf-8",
        Format::Html => HTML,
        Format::Latex => "text/x-tex; charset=utf-8",
        Format::Table => "text/plain; charset=utf-8",
    };
    ([(CONTENT_TYPE, content_type)], body.into()).into_response()
}
