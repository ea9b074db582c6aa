//! What a caller may reach of the live league.

use super::Caller;
use crate::class::Class;
use crate::error::{ApiError, Result};
use cake_game::wording::quoted;
use cake_plan::players::PlayerResolver;

impl Caller {
    pub fn class(&self) -> Result<&Class> {
        let class = self.service.class.as_deref();
        class.ok_or_else(|| ApiError::not_found("this service has no league"))
    }

    /// The caller's own place in the league's list of people.
    pub fn place(&self) -> Option<usize> {
        self.service.place_of(&self.person)
    }

    /// The players whom the caller may meet on the Play page. An entrant meets only the built-ins.
    pub fn opponents(&self) -> Result<PlayerResolver> {
        match self.place() {
            Some(_) => Ok(PlayerResolver::default()),
            None => Ok(self.service.resolver()?),
        }
    }

    /// The place of the entrant whom `entry` names, which may be `me`. Only an administrator learns
    /// whether there is such a person.
    pub fn find_entrant(&self, entry: &str) -> Result<usize> {
        let people = self.class()?.live.people();
        if self.is_administrator() {
            let place = people.iter().position(|person| person.entry == entry);
            return place.ok_or_else(|| {
                ApiError::not_found(format!("the league has no entry {}", quoted(entry)))
            });
        }
        match self.place() {
            Some(own) if entry == "me" || entry == people[own].entry => Ok(own),
            _ => Err(ApiError::forbidden(
                "only that entrant or an administrator may do this",
            )),
        }
    }
}
