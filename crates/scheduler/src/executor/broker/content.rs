//! A run's modules and entries, and the workers that wait for pieces of them.

use crate::scheduler::RunId;
use cake_plan::plan::Plan;
use cake_proto::codec::AnyMessage;
use cake_proto::{ContentId, ContentKind, Job, JobByHash, Piece, PieceRequest, Player};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::sync::Notify;

/// Beyond this many, a request is dropped, and its worker asks again.
const MOST_REQUESTS: usize = 4096;

/// It shares its bytes with the plan.
pub struct Content(BTreeMap<ContentId, Arc<[u8]>>);

impl Content {
    pub fn of(plan: &Plan) -> Content {
        let items = plan.players.iter().filter_map(|player| {
            let (kind, bytes) = match player {
                Player::Wasm { module, .. } => (ContentKind::Module, module),
                _ => (ContentKind::Entry, &plan.entry(player)?.bytes),
            };
            Some((ContentId::new(kind, player.bot_hash()?), bytes.clone()))
        });
        Content(items.collect())
    }

    /// The job for a worker that fetches what it lacks.
    pub fn leave_out_of(&self, job: Job) -> AnyMessage {
        let is_entry = |hash: &str| {
            self.0
                .contains_key(&ContentId::new(ContentKind::Entry, hash))
        };
        let by_hash = JobByHash::new(job, is_entry);
        if by_hash.needs().is_empty() {
            AnyMessage::Job(Box::new(by_hash.job))
        } else {
            AnyMessage::JobByHash(Box::new(by_hash))
        }
    }

    pub fn answer(&self, request: PieceRequest) -> Piece {
        let whole = self.0.get(&request.content);
        request.answer(whole.map(|bytes| &bytes[..]))
    }
}

/// First come, first served. A piece is cut only when it can be sent, so waiting costs no memory.
#[derive(Default)]
pub struct Requests {
    waiting: Mutex<VecDeque<(RunId, PieceRequest)>>,
    added: Notify,
}

impl Requests {
    /// A worker that asks again while it waits its turn gets one answer.
    pub fn add(&self, run: RunId, request: PieceRequest) {
        let (mut waiting, request) = (self.waiting(), (run, request));
        if waiting.len() < MOST_REQUESTS && !waiting.contains(&request) {
            waiting.push_back(request);
            self.added.notify_one();
        }
    }

    /// Safe to drop half-way.
    pub async fn next(&self) -> (RunId, PieceRequest) {
        loop {
            if let Some(request) = self.waiting().pop_front() {
                return request;
            }
            self.added.notified().await;
        }
    }

    fn waiting(&self) -> MutexGuard<'_, VecDeque<(RunId, PieceRequest)>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
