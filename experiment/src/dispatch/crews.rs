//! The workers that are there, grouped into crews by the queue that they share.

use cake_game::Engine;
use cake_proto::{PRESENCE_PERIOD, Player, Presence};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

/// A worker that has missed two announcements is taken to be gone.
pub const SILENCE: Duration = PRESENCE_PERIOD.saturating_mul(5).checked_div(2).unwrap();
/// Batches so short that a round trip outlasts them are sent ahead, up to this much work a thread.
const WORK_AHEAD: Duration = Duration::from_millis(50);
const MOST_AHEAD_A_THREAD: usize = 128;
const MOST_AHEAD: usize = 2048;

#[derive(Default)]
pub struct Crews {
    pub by_queue: BTreeMap<String, Crew>,
    workers: HashMap<String, Member>,
}

struct Member {
    queue: String,
    threads: usize,
    heard: Duration,
}

#[derive(Default)]
pub struct Crew {
    engines: Vec<String>,
    bots: BTreeSet<String>,
    pub threads: usize,
    pub flights: usize,
    /// The expected time of the batches in flight.
    pub work: Duration,
    /// Batches below this have left the queue, which is first in, first out.
    pub delivered: u64,
    /// When a worker last had a thread with nothing to do, which means that the queue was empty.
    pub idle_at: Duration,
    /// Cells that it can play, and that may have games to send.
    pub open: BTreeSet<usize>,
    next_turn: usize,
}

impl Crews {
    pub fn workers(&self) -> usize {
        self.workers.len()
    }

    pub fn threads(&self) -> usize {
        self.manned().map(|crew| crew.threads).sum()
    }

    pub fn manned(&self) -> impl Iterator<Item = &Crew> {
        self.by_queue.values().filter(|crew| crew.threads > 0)
    }

    /// Returns the worker's crew if nobody has been of it before.
    pub fn hear(&mut self, presence: &Presence, now: Duration) -> Option<&mut Crew> {
        if let Some(member) = self.workers.remove(&presence.worker) {
            release(&mut self.by_queue, &member);
        }
        if presence.leaving {
            return None;
        }
        let threads = presence.threads.clamp(1, 1024) as usize;
        self.workers.insert(
            presence.worker.clone(),
            Member {
                queue: presence.queue.clone(),
                threads,
                heard: now,
            },
        );
        let is_new = !self.by_queue.contains_key(&presence.queue);
        let crew = self
            .by_queue
            .entry(presence.queue.clone())
            .or_insert_with(|| Crew {
                engines: presence.engines.clone(),
                bots: presence.bots.iter().cloned().collect(),
                ..Crew::default()
            });
        crew.threads += threads;
        if presence.held.len() < threads {
            crew.idle_at = now;
        }
        is_new.then_some(crew)
    }

    pub fn forget_silent(&mut self, now: Duration) {
        self.forget(|member| now.saturating_sub(member.heard) > SILENCE);
    }

    pub fn forget_queue(&mut self, queue: &str) {
        self.forget(|member| member.queue == queue);
    }

    fn forget(&mut self, is_gone: impl Fn(&Member) -> bool) {
        for (_, member) in self.workers.extract_if(|_, member| is_gone(member)) {
            release(&mut self.by_queue, &member);
        }
    }
}

fn release(crews: &mut BTreeMap<String, Crew>, member: &Member) {
    if let Some(crew) = crews.get_mut(&member.queue) {
        crew.threads -= member.threads;
    }
}

impl Crew {
    pub fn has_engine(&self, engine: Engine) -> bool {
        engine == Engine::Auto || self.engines.contains(&engine.to_string())
    }

    pub fn has_player(&self, player: &Player) -> bool {
        !matches!(player, Player::Process { hash, .. } if !self.bots.contains(hash))
    }

    pub fn can_play(&self, players: [&Player; 2], engine: Engine) -> bool {
        self.has_engine(engine) && players.iter().all(|player| self.has_player(player))
    }

    /// The window: a batch to play and one to follow for every thread. It is no larger because
    /// another run's batch waits behind all of it.
    pub fn has_room(&self) -> bool {
        let may_run_ahead = self.work < WORK_AHEAD * self.threads as u32
            && self.flights < MOST_AHEAD.min(self.threads * MOST_AHEAD_A_THREAD);
        self.threads > 0 && (self.flights <= 2 * self.threads || may_run_ahead)
    }

    /// Cells take turns, so that an unfinished run has something to say about each.
    pub fn next_cell(&mut self) -> Option<usize> {
        let cell = *self
            .open
            .range(self.next_turn..)
            .next()
            .or(self.open.first())?;
        self.next_turn = cell + 1;
        Some(cell)
    }
}
