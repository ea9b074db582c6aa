//! Errors, as RFC 9457 has them.

use crate::failure::{Exit, Failure};
use axum::http::StatusCode;
use cake_experiment::Error;
use cake_experiment::grid::GridError;
use cake_experiment::league::live::LiveError;
use cake_experiment::players::PlayerError;
use cake_experiment::store::StoreError;
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the status tells the kind.
    r#type: Box<str>,
    pub title: Box<str>,
    pub status: u16,
    pub detail: String,
    /// The key of the request that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Box<str>>,
    /// The strategy or bot that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<Box<str>>,
    /// What a command line appends to `detail`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Box<str>>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Display) -> Self {
        Problem {
            r#type: "about:blank".into(),
            title: status.canonical_reason().unwrap_or_default().into(),
            status: status.as_u16(),
            detail: detail.to_string(),
            key: None,
            player: None,
            advice: None,
        }
    }

    pub fn invalid(detail: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }

    pub fn forbidden(detail: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, detail)
    }

    pub fn at(self, key: &str) -> Self {
        let key = Some(key.into());
        Problem { key, ..self }
    }

    /// With what the command line would add to the error's own words.
    fn advised(status: StatusCode, error: impl Display + Into<Failure>) -> Self {
        let mut problem = Self::new(status, &error);
        let message = error.into().message;
        let advice = message.strip_prefix(&problem.detail);
        problem.advice = advice.filter(|advice| !advice.is_empty()).map(Box::from);
        problem
    }

    pub fn exit(&self) -> Exit {
        match self.status {
            401 | 408 | 500.. => Exit::Unavailable,
            _ => Exit::BadInput,
        }
    }

    pub fn advised_detail(&self) -> String {
        format!("{}{}", self.detail, self.advice.as_deref().unwrap_or(""))
    }
}

/// As the command would have failed here.
impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        match (&problem.key, &problem.player) {
            (Some(key), None) => Failure::at_flag(key, problem.advised_detail()),
            _ => Failure::new(problem.exit(), problem.advised_detail()),
        }
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        match failure.exit {
            Exit::BadInput => Problem::invalid(failure),
            _ => Problem::new(StatusCode::INTERNAL_SERVER_ERROR, failure),
        }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::NoSuchRun { run, owner, .. } => {
                let path = "this service".into();
                let error = StoreError::NoSuchRun { run, owner, path };
                Problem::advised(StatusCode::NOT_FOUND, error)
            }
            StoreError::Locked { .. } => Problem::advised(StatusCode::CONFLICT, error),
            StoreError::OtherKind { .. } => {
                Problem::advised(StatusCode::UNPROCESSABLE_ENTITY, error)
            }
            StoreError::Stopped => {
                Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the service is stopping")
            }
            _ => Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }
}

impl From<LiveError> for Problem {
    fn from(error: LiveError) -> Self {
        let status = match error {
            LiveError::Store(error) => return error.into(),
            LiveError::Archive(_) => StatusCode::INTERNAL_SERVER_ERROR,
            LiveError::TooOften { .. } => StatusCode::TOO_MANY_REQUESTS,
            LiveError::TooMuch => StatusCode::PAYLOAD_TOO_LARGE,
            _ => StatusCode::CONFLICT,
        };
        Problem::new(status, error)
    }
}

impl From<PlayerError> for Problem {
    fn from(error: PlayerError) -> Self {
        let player = error.name().map(Box::from);
        let problem = match error {
            // No flag helps here.
            PlayerError::NoSandbox(_) => Problem::invalid(error),
            _ => Problem::advised(StatusCode::UNPROCESSABLE_ENTITY, error),
        };
        Problem { player, ..problem }
    }
}

impl From<GridError> for Problem {
    fn from(error: GridError) -> Self {
        let key = error.key().map(Box::from);
        let problem = match error {
            GridError::Player { error, .. } => error.into(),
            _ => Problem::invalid(error),
        };
        Problem { key, ..problem }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Grid(error) => error.into(),
            Error::Player(error) => error.into(),
            Error::Store(error) => error.into(),
            Error::Threads(_) => Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error),
            _ => Problem::advised(StatusCode::UNPROCESSABLE_ENTITY, error),
        }
    }
}
