//! Job in, reply out: the same code behind local threads and behind the broker.

use crate::abandon::AbandonFlag;
use crate::bots::{Arena, BotError, BotRegistry};
use crate::identity::{Identity, VERSION};
use crate::matchup::{Matchup, PlayedSide};
use crate::{builtin, measure, search};
use cake_proto::{DetailedReply, Details, Job, Outcome, Played, Player, Reply, ResourceSample};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Whatever a pool's thread plays jobs with.
pub trait Play {
    /// Once `should_stop` says so, the reply holds the games played so far, at least one.
    fn play(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Reply;

    /// Like [`Play::play`], with details. Once `is_abandoned` is set nobody wants the reply: the
    /// game under way may be dropped, with the outcome [`Outcome::Returned`].
    fn play_until_abandoned(
        &mut self,
        job: &Job,
        should_stop: &dyn Fn() -> bool,
        is_abandoned: &Arc<AtomicBool>,
    ) -> DetailedReply {
        self.play(job, &|| {
            is_abandoned.load(Ordering::Relaxed) || should_stop()
        })
        .into()
    }

    /// Called when there has been no job for a while.
    fn rest(&mut self) {}
}

/// Belongs to one thread.
pub struct Runner {
    identity: Identity,
    arena: Arena,
    peak_memory: measure::PeakMemory,
}

/// A job under way.
struct Batch<'a> {
    job: &'a Job,
    abandon: AbandonFlag,
    sample: ResourceSample,
}

impl Play for Runner {
    fn play(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Reply {
        self.play_job(job, should_stop, AbandonFlag::default())
            .reply
    }

    fn play_until_abandoned(
        &mut self,
        job: &Job,
        should_stop: &dyn Fn() -> bool,
        is_abandoned: &Arc<AtomicBool>,
    ) -> DetailedReply {
        self.play_job(job, should_stop, AbandonFlag::new(is_abandoned))
    }

    fn rest(&mut self) {
        self.arena.rest();
    }
}

impl Runner {
    pub fn new(identity: Identity, registry: Arc<BotRegistry>) -> Self {
        let mut arena = Arena::new(registry);
        arena.is_last_resort = true;
        Runner {
            identity,
            arena,
            peak_memory: measure::PeakMemory::default(),
        }
    }

    /// In a cluster, a job whose bot is missing here or does not start is returned for another worker.
    pub fn in_cluster(mut self) -> Self {
        self.arena.is_last_resort = false;
        self
    }

    /// Takes the process bots of the following jobs from this registry.
    pub fn use_bots(&mut self, registry: Arc<BotRegistry>) {
        self.arena.use_bots(registry);
    }

    fn play_job(
        &mut self,
        job: &Job,
        should_stop: &dyn Fn() -> bool,
        abandon: AbandonFlag,
    ) -> DetailedReply {
        let (began, cpu_before) = (Instant::now(), measure::thread_cpu_nanos());
        let mut batch = Batch {
            job,
            abandon,
            sample: blank_sample(&self.identity),
        };
        let (outcome, details) = match self.play_sides(&mut batch, should_stop) {
            _ if batch.abandon.is_set() => (Outcome::Returned, Vec::new()),
            Ok((played, mut details)) => {
                if details.iter().all(|side| *side == Details::default()) && !job.regret {
                    details.clear();
                }
                (Outcome::Played(played), details)
            }
            Err(BotError::Missing(why)) if !self.arena.is_last_resort => {
                tracing::info!("giving the batch back: {why}");
                (Outcome::Returned, Vec::new())
            }
            Err(cause) => (Outcome::Failed(cause.to_string()), Vec::new()),
        };
        let mut sample = batch.sample;
        sample.cpu_nanos += measure::thread_cpu_nanos().saturating_sub(cpu_before);
        sample.wall_nanos = began.elapsed().as_nanos() as u64;
        sample.resident_bytes = self.peak_memory.bytes();
        let reply = Reply {
            ticket: job.ticket.clone(),
            sample,
            outcome,
        };
        DetailedReply { reply, details }
    }

    fn play_sides(
        &mut self,
        batch: &mut Batch,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<(Played, Vec<Details>), BotError> {
        let job = batch.job;
        let [first, second] = &job.players;
        let mut games = job.ticket.games.clone();
        if games.is_empty() {
            return Err(BotError::Unplayable("the batch has no games".to_owned()));
        }
        loop {
            let mut forward = self.play_side(batch, [first, second], games.clone(), should_stop)?;
            if !job.mirrored {
                let played = Played {
                    sides: vec![forward.result.side],
                    pentanomial: [0; 5],
                };
                return Ok((played, vec![forward.details]));
            }
            // The mirror must cover the same cakes, so it ignores `should_stop`: playing both sides
            // again would give a bot that timed out a second chance. That happens only if the
            // mirror's recorded moves fill the reply first.
            games.end = games.start + forward.result.side.tally.games;
            let back = self.play_side(batch, [second, first], games.clone(), &|| false)?;
            if back.margins.len() == forward.margins.len() {
                let mut pentanomial = [0; 5];
                let points = forward.result.half_points.iter();
                for (as_first, against) in points.zip(&back.result.half_points) {
                    pentanomial[usize::from(as_first + 2 - against)] += 1;
                }
                for (as_first, against) in forward.margins.iter().zip(&back.margins) {
                    forward.details.paired.add_cake(as_first - against);
                }
                let played = Played {
                    sides: vec![forward.result.side, back.result.side],
                    pentanomial,
                };
                return Ok((played, vec![forward.details, back.details]));
            }
            games.end = games.start + back.result.side.tally.games;
        }
    }

    /// Adds the time of bots' processes to the batch's sample.
    fn play_side(
        &mut self,
        batch: &mut Batch,
        players: [&Player; 2],
        games: Range<u64>,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<PlayedSide, BotError> {
        let abandon = &batch.abandon;
        if abandon.is_set() {
            return Err(BotError::abandoned());
        }
        let matchup = Matchup {
            job: batch.job,
            players,
            games,
            should_stop: &|| abandon.is_set() || should_stop(),
        };
        let played = if let Some(search) = search::of(batch.job)? {
            search::play(search, &matchup, &mut self.arena, abandon)?
        } else if players.iter().any(|player| player.is_bot()) {
            self.arena.play_until_abandoned(&matchup, abandon)?
        } else {
            builtin::play_until_abandoned(&matchup, abandon).map_err(BotError::Unplayable)?
        };
        batch.sample.cpu_nanos += played.result.child_cpu_nanos;
        batch.sample.warm_up_nanos += played.result.warm_up_nanos;
        Ok(played)
    }
}

/// A reply that took no time.
pub fn reply(identity: &Identity, job: &Job, outcome: Outcome) -> Reply {
    Reply {
        ticket: job.ticket.clone(),
        sample: blank_sample(identity),
        outcome,
    }
}

fn blank_sample(identity: &Identity) -> ResourceSample {
    ResourceSample {
        worker: identity.id.clone(),
        host: identity.host.clone(),
        version: VERSION.to_owned(),
        threads: identity.threads as u32,
        ..ResourceSample::default()
    }
}
