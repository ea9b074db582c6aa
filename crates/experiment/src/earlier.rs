//! The stored run that a request's `like` names.

use cake_plan::plan::Plan;
use cake_store::record::RunSummary;
use cake_store::{Store, StoreError};

pub struct EarlierRun {
    pub summary: RunSummary,
    pub plan: Plan,
}

impl EarlierRun {
    pub fn find(store: &Store, name: &str) -> Result<Self, StoreError> {
        let run = store.find(name)?;
        Ok(EarlierRun {
            plan: store.plan(&run)?,
            summary: store.summary(&run)?,
        })
    }

    /// Gives the run in the form that `RunRequest::resolve` takes.
    pub fn for_request(&self) -> cake_plan::request::EarlierPlan<'_> {
        cake_plan::request::EarlierPlan {
            id: &self.summary.id,
            plan: &self.plan,
        }
    }
}
