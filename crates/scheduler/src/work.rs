//! What delivery needs to know of a run's work, whatever its kind.

use cake_proto::Offer;
use std::time::Duration;

/// What some workers can do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Abilities {
    /// The executor's own threads, which were checked against the run before it began.
    All,
    /// A group of workers, which all make this offer.
    Only(Offer),
    /// The executor's own threads, which stand in for workers with these offers. They play a batch
    /// only if a worker has its bots, and every such worker has suspended one of them.
    Fallback(Vec<Offer>),
}

impl Abilities {
    /// The executor's own threads make no offer.
    pub fn offer(&self) -> Option<&Offer> {
        match self {
            Abilities::Only(offer) => Some(offer),
            _ => None,
        }
    }
}

/// What a job is expected to take.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub time: Duration,
    /// It is known to take less than a round trip to the broker.
    pub is_quick: bool,
}

/// A run's work, which delivery takes in batches. It knows nothing of workers but their abilities.
pub trait Work {
    type Batch;
    type Job;

    /// A batch that is not out yet, sized for `threads` threads in all.
    fn cut(&mut self, abilities: &Abilities, threads: usize) -> Option<Self::Batch>;

    /// A batch that only a group with an idle thread is sent. In a busy one, a job goes to the
    /// worker that has just answered, which must not be the one to check that answer.
    fn cut_for_idle(&mut self, abilities: &Abilities) -> Option<Self::Batch>;

    fn suits(&self, batch: &Self::Batch, abilities: &Abilities) -> bool;

    /// The parts of a batch that still lack a result.
    fn remainder(&self, batch: &Self::Batch) -> Vec<Self::Batch>;

    /// Takes back the remainder of a batch that was answered, to be cut anew.
    fn release(&mut self, batch: &Self::Batch);

    /// `id` differs each time a batch is sent. With `alone`, nothing may be played beside it.
    fn job(&self, batch: &Self::Batch, id: u64, alone: bool) -> (Self::Job, Cost);

    /// The hashes of the batch's bots that run as processes, if the executor's threads could play them.
    fn programs(&self, batch: &Self::Batch) -> Vec<String>;

    /// Drops what it keeps for abilities other than these.
    fn retain_abilities(&mut self, current: &[Abilities]);

    /// Names the batch in a message to the user.
    fn describe(&self, batch: &Self::Batch) -> String;
}
