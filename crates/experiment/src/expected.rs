//! Holds a printed command to the bots and the cakes of the run that printed it.

use crate::error::{Result, RunsError};
use cake_plan::plan::{Plan, bots_hash};

/// The hashes that a plan must have, as far as the user gave any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExpectedHashes {
    pub bots: Option<String>,
    pub cakes: Option<String>,
}

impl ExpectedHashes {
    pub fn check(&self, plan: &Plan) -> Result<()> {
        const ADVICE: &str = "Leave this option out to play them as they are. To play what a run \
            has stored, use `coordinator verify RUN`, or `--like RUN` for a grid or a duel";
        if self.bots.is_some() && self.bots != bots_hash(&plan.players) {
            let cause = "a bot has changed, or its name stands for another one here";
            let message = format!("these are other bots than the run had: {cause}. {ADVICE}");
            return Err(RunsError::at_key("bots-hash", message));
        }
        if self.cakes.is_some() && self.cakes != plan.cakes_hash() {
            let message =
                format!("these are other cakes than the run had, or in another order. {ADVICE}");
            return Err(RunsError::at_key("cakes-hash", message));
        }
        Ok(())
    }
}
