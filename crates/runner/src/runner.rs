//! Job in, reply out: the same code behind local threads and behind the broker.

use crate::bots::{Arena, BotError, BotRegistry, StartError};
use crate::error::JobError;
use crate::identity::{Identity, VERSION};
use crate::interrupt::Interrupt;
use crate::matchup::{Matchup, PlayedSide};
use crate::{builtin, measure, search};
use cake_proto::{Job, JobKind, Outcome, Played, Player, Reply, ResourceSample};
use std::sync::Arc;
use std::time::Instant;

/// Whatever a pool's thread plays jobs with.
pub trait Play {
    /// A job that is stopped is answered with the games played so far. One that is abandoned has
    /// the outcome [`Outcome::Returned`].
    fn play(&mut self, job: &Job, interrupt: &Interrupt) -> Reply;

    /// It is called when there has been no job for a while.
    fn rest(&mut self) {}
}

/// Plays jobs on one thread, and keeps their bots ready for the next job.
pub struct Runner {
    identity: Identity,
    arena: Arena,
    is_in_cluster: bool,
    peak_memory: measure::PeakMemory,
}

impl Play for Runner {
    fn play(&mut self, job: &Job, interrupt: &Interrupt) -> Reply {
        let began = Instant::now();
        let cpu_before = measure::thread_cpu_nanos();
        let mut sample = blank_sample(&self.identity);
        let whole = Matchup {
            interrupt: interrupt.clone(),
            ..Matchup::of(job)
        };
        self.arena.is_last_resort = !self.is_in_cluster || job.is_last_resort;
        let done = match job.kind {
            JobKind::Start => self.start_bots(job),
            _ => self.play_job(whole, &mut sample).map(Outcome::Played),
        };
        let outcome = match done {
            _ if interrupt.abandon.is_set() => Outcome::Returned,
            Ok(outcome) => outcome,
            Err(BotError::Missing(why)) if self.is_in_cluster => {
                tracing::info!("giving the batch back: {why}");
                Outcome::Returned
            }
            Err(BotError::Machine(cause)) => Outcome::Postponed(cause),
            // Only the bot's own words tell of a package, so they must not make a run wait for ever.
            Err(lack @ BotError::MissingPackage(_)) if !self.arena.is_last_resort => {
                Outcome::Postponed(lack.to_string())
            }
            Err(cause) => Outcome::Failed(cause.to_string()),
        };
        sample.cpu_nanos += measure::thread_cpu_nanos().saturating_sub(cpu_before);
        sample.wall_nanos = began.elapsed().as_nanos() as u64;
        sample.resident_bytes = self.peak_memory.bytes();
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
            peak_memory: measure::PeakMemory::default(),
        }
    }

    /// In a cluster, a job whose bot is missing here or does not start is returned for another worker.
    pub fn in_cluster(mut self) -> Self {
        self.is_in_cluster = true;
        self
    }

    /// Takes the bots of the following jobs from this registry.
    pub fn use_bots(&mut self, registry: Arc<BotRegistry>) {
        self.arena.use_bots(registry);
    }

    fn start_bots(&self, job: &Job) -> Result<Outcome, BotError> {
        for (seat, player) in (0..).zip(&job.players) {
            let Err(error) = self.arena.try_start(player) else {
                continue;
            };
            let cause = error.to_string();
            let missing_package = match error {
                StartError::Machine(_) => return Err(BotError::Machine(cause)),
                StartError::MissingPackage(package) => Some(package),
                StartError::Bot(_) => None,
            };
            return Ok(Outcome::DoesNotStart {
                seat,
                cause,
                missing_package,
            });
        }
        Ok(Outcome::Played(Played::default()))
    }

    fn play_job(
        &mut self,
        whole: Matchup,
        sample: &mut ResourceSample,
    ) -> Result<Played, BotError> {
        if whole.games.is_empty() {
            return Err(JobError::NoGames.into());
        }
        if whole.job.is_mirrored() {
            return self.play_mirrored(whole, sample);
        }
        let played = self.play_side(&whole, sample)?;
        Ok(match whole.job.kind {
            JobKind::GamesOfSeat(seat) => of_seat(played, seat),
            _ => Played {
                sides: vec![played.side],
                ..Played::default()
            },
        })
    }

    fn play_mirrored(
        &mut self,
        mut matchup: Matchup,
        sample: &mut ResourceSample,
    ) -> Result<Played, BotError> {
        let [first, second] = matchup.players;
        let start = matchup.games.start;
        loop {
            let forward = self.play_side(&matchup, sample)?;
            // The mirror must cover the same cakes, so it cannot be stopped: playing both sides
            // again would give a bot that timed out a second chance. That happens only if the
            // mirror's recorded moves fill the reply first.
            let mirror = Matchup {
                job: matchup.job,
                players: [second, first],
                games: start..start + forward.side.tally.games,
                interrupt: Interrupt::only_by(&matchup.interrupt.abandon),
            };
            let back = self.play_side(&mirror, sample)?;
            if back.side.tally.games == forward.side.tally.games {
                return Ok(pair_up(forward, back));
            }
            matchup.games.end = start + back.side.tally.games;
        }
    }

    /// Adds the time of bots' processes to `sample`.
    fn play_side(
        &mut self,
        matchup: &Matchup,
        sample: &mut ResourceSample,
    ) -> Result<PlayedSide, BotError> {
        if matchup.interrupt.abandon.is_set() {
            return Err(BotError::abandoned());
        }
        let played = if let JobKind::Chains(chains) = &matchup.job.kind {
            search::play(chains, matchup, &mut self.arena)?
        } else if matchup.players.into_iter().any(Player::is_bot) {
            self.arena.play(matchup)?
        } else {
            builtin::play(matchup)?
        };
        sample.cpu_nanos += played.child_cpu_nanos;
        sample.warm_up_nanos += played.warm_up_nanos;
        Ok(played)
    }
}

/// Scores each cake for one seat, as if it had been played twice.
fn of_seat(only: PlayedSide, seat: u8) -> Played {
    let mut played = Played::default();
    for (&firsts, margin) in only.half_points.iter().zip(only.margins) {
        let (half_points, margin) = match seat {
            0 => (firsts, margin),
            _ => (2 - firsts, -margin),
        };
        played.pentanomial[usize::from(2 * half_points)] += 1;
        played.paired.add_cake(2 * margin);
    }
    played.sides = vec![only.side];
    played
}

/// Joins the two sides of a mirrored job, cake by cake.
fn pair_up(forward: PlayedSide, back: PlayedSide) -> Played {
    let mut played = Played::default();
    for (own, opponents) in forward.half_points.iter().zip(&back.half_points) {
        played.pentanomial[usize::from(own + 2 - opponents)] += 1;
    }
    for (own, opponents) in forward.margins.iter().zip(&back.margins) {
        played.paired.add_cake(own - opponents);
    }
    played.sides = vec![forward.side, back.side];
    played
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
        machine: identity.machine.clone(),
        threads: identity.threads as u32,
        ..ResourceSample::default()
    }
}
