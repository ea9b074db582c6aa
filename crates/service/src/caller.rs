//! The person behind a request, and the work that is done for them.

use super::Service;
use super::access::{Person, Secret};
use super::limits::{Allowance, Turn};
use crate::api::Problem;
use axum::body::{Body, Bytes};
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use cake_experiment::store::{Role, RunKey, Store};
use std::sync::Arc;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// The request counts as in progress for as long as a clone of this lives.
#[derive(Clone)]
pub struct Caller {
    pub service: Arc<Service>,
    pub person: Person,
    pub secret: Secret,
    allowance: Arc<Allowance>,
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, StatusCode> {
        (parts.extensions.get().cloned()).ok_or(StatusCode::UNAUTHORIZED)
    }
}

impl Caller {
    pub fn new(
        service: Arc<Service>,
        person: Person,
        secret: Secret,
        allowance: Allowance,
    ) -> Self {
        Caller {
            service,
            person,
            secret,
            allowance: Arc::new(allowance),
        }
    }

    pub fn is_administrator(&self) -> bool {
        self.person.role == Role::Administrator
    }

    pub fn require_administrator(&self) -> Result<()> {
        match self.is_administrator() {
            true => Ok(()),
            false => Err(Problem::forbidden("only an administrator may do this")),
        }
    }

    pub fn may_manage(&self, owner: &str) -> bool {
        self.is_administrator() || self.person.name == owner
    }

    /// `name` is a run's id, or `last`. Every route finds its run here.
    pub fn find(&self, store: &Store, name: &str) -> Result<RunKey> {
        let run = store.find(name)?;
        if self.is_administrator() || !store.summary(&run)?.is_private {
            return Ok(run);
        }
        Err(Problem::forbidden(
            "that run is a league's, and only an administrator may see it",
        ))
    }

    pub fn find_to_manage(&self, store: &Store, name: &str) -> Result<RunKey> {
        let run = self.find(store, name)?;
        // An administrator can delete a run whose row is damaged.
        if self.is_administrator() || self.may_manage(&store.summary(&run)?.owner) {
            return Ok(run);
        }
        let id = run.id;
        Err(Problem::forbidden(format!(
            "run {id} is not yours; its owner or an administrator may change it"
        )))
    }

    /// For what takes little time and memory.
    pub async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Caller, &Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let caller = self.clone();
        let (service, name) = (self.service.clone(), self.person.name.clone());
        blocking(move || service.stores.with(&name, |store| query(&caller, store))).await
    }

    pub async fn turn(&self) -> Turn {
        self.allowance.turn().await
    }

    /// For what may be costly, of which a person has only a few at once. It goes on if the client leaves.
    pub async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Caller, &Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.turn().await;
        let work = move |caller: &Caller, store: &Store| {
            let _turn = turn;
            work(caller, store)
        };
        self.query(work).await
    }

    /// As [`Self::work`]. The turn lasts until the text is sent, as that may take much memory.
    pub async fn render(
        &self,
        render: impl FnOnce(&Caller, &Store) -> Result<String> + Send + 'static,
    ) -> Result<Body> {
        struct Held(
            String,
            #[expect(dead_code, reason = "it is only dropped")] Turn,
        );
        impl AsRef<[u8]> for Held {
            fn as_ref(&self) -> &[u8] {
                self.0.as_bytes()
            }
        }
        let turn = self.turn().await;
        let held = self.query(move |caller, store| Ok(Held(render(caller, store)?, turn)));
        Ok(Bytes::from_owner(held.await?).into())
    }
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let failed = |_| {
        Problem::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "the service met a fault; its log tells more",
        )
    };
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}
