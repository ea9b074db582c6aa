//! The bots that people have lately played against, kept built from move to move.

use super::caller::{Caller, Result};
use super::{lock, submission};
use crate::api::SubmittedBot;
use cake_experiment::store::Store;
use cake_game::Spec;
use cake_proto::Player;
use cake_runner::bots::BotRegistry;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

const MOST_KEPT: usize = 16;

/// The person, the name, and the upload.
type Key = (String, String, Option<String>);
type Opponent = (Player, Arc<BotRegistry>);

#[derive(Default)]
pub struct Opponents(Mutex<VecDeque<(Key, Opponent)>>);

impl Opponents {
    /// `name` is that of a built-in or of one of the service's bots, unless there is an upload.
    pub fn find(
        &self,
        caller: &Caller,
        store: &Store,
        name: &str,
        upload: Option<&str>,
    ) -> Result<Opponent> {
        let key = (
            caller.person.name.clone(),
            name.to_owned(),
            upload.map(str::to_owned),
        );
        if let Some((_, opponent)) = lock(&self.0).iter().find(|(known, _)| *known == key) {
            return Ok(opponent.clone());
        }
        let (mut resolver, mut name) = (caller.service.resolver()?, name.to_owned());
        if upload.is_some() {
            let submitted = SubmittedBot {
                upload: key.2.clone(),
                ..SubmittedBot::default()
            };
            let bot = submission::uploaded_bot(store, &submitted)?;
            name.clone_from(&bot.name);
            resolver.give(bot)?;
        }
        let opponent = (resolver.player(&name)?, resolver.registry());
        if name.parse::<Spec>().is_err() {
            let mut kept = lock(&self.0);
            kept.truncate(MOST_KEPT - 1);
            kept.push_front((key, opponent.clone()));
        }
        Ok(opponent)
    }
}
