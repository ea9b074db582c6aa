//! Which batches the coordinator plays again, and whether they came out the same.

use super::Dispatch;
use crate::store::{DueAudit, Ending, Entry};
use cake_proto::{Job, Outcome, Player, Reply, Tally};
use std::collections::{BTreeMap, HashSet};

/// One batch in this many is audited, unless an audit is still going on.
const SHARE: u64 = 100;

#[derive(Default)]
pub struct Audits {
    known_workers: HashSet<String>,
    batches_since_last: u64,
    next_id: u64,
    next_to_play: u64,
    open: BTreeMap<u64, DueAudit>,
}

impl Audits {
    pub fn is_due(&mut self, worker: &str) -> bool {
        self.batches_since_last += 1;
        let is_first =
            !self.known_workers.contains(worker) && self.known_workers.insert(worker.to_owned());
        is_first || (self.batches_since_last >= SHARE && self.open.is_empty())
    }

    pub fn add(&mut self, audit: DueAudit) {
        self.batches_since_last = 0;
        self.open.insert(self.next_id, audit);
        self.next_id += 1;
    }

    pub fn are_done(&self) -> bool {
        self.open.is_empty()
    }
}

impl Dispatch {
    pub fn restore_audit(&mut self, audit: DueAudit) {
        self.audits.add(audit);
    }

    /// A job for the coordinator itself to play to its end. The reply goes to [`Self::on_audit`].
    pub fn next_audit(&mut self) -> Option<Job> {
        let (&id, audit) = self.audits.open.range(self.audits.next_to_play..).next()?;
        self.audits.next_to_play = id + 1;
        let job = self.jobs.job(id, audit.cell, audit.games.clone());
        Some(Job {
            engine: cake_game::Engine::Auto.to_string(),
            cost_games: 0,
            ..job
        })
    }

    pub fn on_audit(&mut self, reply: Reply) {
        let Some(audit) = self.audits.open.remove(&reply.ticket.batch) else {
            return;
        };
        let batch = self.describe(audit.cell, &audit.games);
        let played = match reply.outcome {
            Outcome::Played(played) => played,
            Outcome::Failed(cause) => {
                return self.give_up(Ending::Failed(format!(
                    "the audit of {batch} failed: {cause}"
                )));
            }
            _ => {
                return self.give_up(Ending::Failed(format!(
                    "the audit of {batch} failed: a bot's files have changed here"
                )));
            }
        };
        let has_process = self
            .jobs
            .plan()
            .cell(audit.cell)
            .players
            .iter()
            .any(|player| matches!(player, Player::Process { .. }));
        let agree = |ours: &Tally, theirs: &Tally| {
            // Whether a process runs out of time or memory depends on the machine.
            let is_comparable = !has_process
                || [ours, theirs]
                    .iter()
                    .all(|tally| tally.finished_games() == tally.games);
            !is_comparable || without_remarks(ours) == without_remarks(theirs)
        };
        if played
            .sides
            .iter()
            .zip(&audit.tallies)
            .all(|(ours, theirs)| agree(&ours.tally, theirs))
        {
            self.counters.audited += 1;
            self.entries.push(Entry::Audited {
                cell: audit.cell,
                start: audit.games.start,
            });
        } else {
            let worker = audit.worker;
            let doubt = if has_process {
                ", or a bot declared deterministic is not"
            } else {
                ""
            };
            let cause = format!(
                "audit: worker {worker} gave a wrong result for {batch}{doubt}. All its results were discarded; stop that worker before you resume"
            );
            self.give_up(Ending::Distrusted { worker, cause });
        }
    }
}

/// The wording of a forfeit may differ between versions.
fn without_remarks(tally: &Tally) -> Tally {
    let mut tally = tally.clone();
    tally
        .forfeits
        .iter_mut()
        .for_each(|forfeits| forfeits.first = None);
    tally
}
