//! Job in, reply out: the same code behind local threads and behind the broker.

use crate::bots::{Arena, BotError, BotRegistry};
use crate::identity::{Identity, VERSION};
use crate::matchup::{Matchup, MatchupResult};
use crate::{builtin, measure};
use cake_proto::{DetailedReply, Job, Outcome, Played, Player, Reply, ResourceSample};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Whatever a pool's thread plays jobs with.
pub trait Play {
    /// Once `should_stop` says so, the reply holds the games played so far, at least one.
    fn play(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Reply;

    /// Like [`Play::play`], with details. Once `is_abandoned` is set nobody wants the reply: a bot's
    /// game under way is dropped, and the outcome may be [`Outcome::Returned`].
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
    is_in_cluster: bool,
    resident: measure::Resident,
}

impl Play for Runner {
    fn play(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Reply {
        let (began, cpu_before) = (Instant::now(), measure::thread_cpu_nanos());
        let mut sample = blank_sample(&self.identity);
        let outcome = match self.play_sides(job, should_stop, &mut sample) {
            Ok(played) => Outcome::Played(played),
            Err(BotError::Missing(why)) if self.is_in_cluster => {
                tracing::info!("giving the batch back: {why}");
                Outcome::Returned
            }
            Err(cause) => Outcome::Failed(cause.to_string()),
        };
        sample.cpu_nanos += measure::thread_cpu_nanos().saturating_sub(cpu_before);
        sample.wall_nanos = began.elapsed().as_nanos() as u64;
        sample.resident_bytes = self.resident.peak_bytes();
        Reply {
            ticket: job.ticket.clone(),
            sample,
            outcome,
        }
    }

    fn rest(&mut self) {
        self.arena.rest();
    }
}

impl Runner {
    pub fn new(identity: Identity, registry: Arc<BotRegistry>) -> Self {
        Runner {
            identity,
            arena: Arena::new(registry),
            is_in_cluster: false,
            resident: measure::Resident::default(),
        }
    }

    /// In a cluster, a job whose bot is not to be had here is for another worker, and no failure.
    pub fn in_cluster(self) -> Self {
        Runner {
            is_in_cluster: true,
            ..self
        }
    }

    /// Takes the process bots of the following jobs from this registry.
    pub fn use_bots(&mut self, registry: Arc<BotRegistry>) {
        self.arena.use_bots(registry);
    }

    fn play_sides(
        &mut self,
        job: &Job,
        should_stop: &dyn Fn() -> bool,
        sample: &mut ResourceSample,
    ) -> Result<Played, BotError> {
        let [first, second] = &job.players;
        let mut games = job.ticket.games.clone();
        if games.is_empty() {
            return Err(BotError::Unplayable("the batch has no games".to_owned()));
        }
        loop {
            let forward =
                self.play_side(job, [first, second], games.clone(), should_stop, sample)?;
            if !job.mirrored {
                return Ok(Played {
                    sides: vec![forward.side],
                    pentanomial: [0; 5],
                });
            }
            // The mirror must cover the same cakes. It is not cut short for time, as playing
            // again would give a bot that timed out a second chance; only for want of room.
            games.end = games.start + forward.side.tally.games;
            let back = self.play_side(job, [second, first], games.clone(), &|| false, sample)?;
            if back.side.tally.games == forward.side.tally.games {
                let mut pentanomial = [0; 5];
                for (as_first, against) in forward.half_points.iter().zip(&back.half_points) {
                    pentanomial[usize::from(as_first + 2 - against)] += 1;
                }
                return Ok(Played {
                    sides: vec![forward.side, back.side],
                    pentanomial,
                });
            }
            games.end = games.start + back.side.tally.games;
        }
    }

    /// Adds to `sample` what bots' processes took.
    fn play_side(
        &mut self,
        job: &Job,
        players: [&Player; 2],
        games: Range<u64>,
        should_stop: &dyn Fn() -> bool,
        sample: &mut ResourceSample,
    ) -> Result<MatchupResult, BotError> {
        let matchup = Matchup {
            job,
            players,
            games,
            should_stop,
        };
        let result = if players.iter().any(|player| player.is_bot()) {
            self.arena.play(&matchup)?
        } else {
            builtin::play(&matchup).map_err(BotError::Unplayable)?
        };
        sample.cpu_nanos += result.child_cpu_nanos;
        sample.warm_up_nanos += result.warm_up_nanos;
        Ok(result)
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
