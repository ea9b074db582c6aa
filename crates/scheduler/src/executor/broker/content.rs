//! A run's modules and entries, and the workers that wait for pieces of them.

use crate::delivery::RunId;
use cake_plan::plan::Plan;
use cake_proto::{ContentId, Piece, PieceRequest};
use cake_runner::bots::entry::Content;
use parking_lot::Mutex;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use tokio::sync::Notify;

/// Beyond this many, a request is dropped, and its worker asks again.
const MOST_REQUESTS: usize = 4096;

/// The bytes that workers may fetch from one run. They are shared with its plan.
pub struct RunContent(BTreeMap<ContentId, Arc<[u8]>>);

impl RunContent {
    pub fn of(plan: &Plan) -> RunContent {
        // A worker plays a command only from its own bots file.
        let is_fetched = |item: &&Content| !matches!(item, Content::Command(_));
        let items = plan.content.values().filter(is_fetched);
        RunContent(
            items
                .map(|item| (item.id(), item.bytes().clone()))
                .collect(),
        )
    }

    pub fn answer(&self, request: PieceRequest) -> Piece {
        let whole = self.0.get(&request.content);
        request.answer(whole.map(|bytes| &bytes[..]))
    }
}

/// The requests that wait for an answer, in the order in which they came. A piece is cut only when
/// it can be sent, so waiting costs no memory.
#[derive(Default)]
pub struct PieceRequests {
    waiting: Mutex<VecDeque<(RunId, PieceRequest)>>,
    added: Notify,
}

impl PieceRequests {
    /// A worker that asks again while it waits its turn gets one answer.
    pub fn add(&self, run: RunId, request: PieceRequest) {
        let request = (run, request);
        let mut waiting = self.waiting.lock();
        if waiting.len() < MOST_REQUESTS && !waiting.contains(&request) {
            waiting.push_back(request);
            self.added.notify_one();
        }
    }

    /// The future is safe to drop half-way.
    pub async fn next(&self) -> (RunId, PieceRequest) {
        loop {
            if let Some(request) = self.waiting.lock().pop_front() {
                return request;
            }
            self.added.notified().await;
        }
    }
}
