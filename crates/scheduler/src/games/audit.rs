//! Which batches are played again, and whether they came out the same.
//!
//! The coordinator plays every audit in the end, unless another worker has confirmed the result
//! first. So a job that asks a worker for that may be lost, and nothing has to notice.

use super::abilities::can_play;
use super::{Batch, Games};
use crate::work::{Abilities, Work};
use cake_proto::records::Reason;
use cake_proto::{Findings, Job, Outcome, Played, Player, Reply, Side, Tally};
use cake_store::{DueAudit, Ending, ResultChange};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// One batch in this many is audited, unless an audit is still going on.
const SHARE: u64 = 100;
/// A worker's first batches are audited until one passes, but no more than this many: a bot that
/// always runs out of time here would have every batch played twice.
const FIRST_AUDITS: u32 = 3;
/// The coordinator takes on this many at a time. Workers are asked to confirm the others.
const OWN_AUDITS: usize = 4;

#[derive(Default)]
pub struct Audits {
    is_on: bool,
    workers: HashMap<String, FirstAudits>,
    batches_since_last: u64,
    next_id: u64,
    next_to_play: u64,
    open: BTreeMap<u64, DueAudit>,
    /// The audits that the coordinator's threads have, open or not.
    playing: usize,
    /// Open audits that no worker has been asked to confirm yet, and that one should.
    unasked: BTreeSet<u64>,
    /// The audits that a worker has been asked to confirm, by their cell and first game.
    asked: HashMap<(usize, u64), u64>,
    /// Second results that differ from the first. The coordinator finds out which is wrong.
    disputes: HashMap<u64, DueAudit>,
}

/// How far a worker is with the audits of its first batches.
#[derive(Default)]
struct FirstAudits {
    /// The audits in which nothing could be compared.
    skipped: u32,
    /// Whether its next batch is spared. It is not at first, nor after a skipped audit.
    is_settled: bool,
}

impl Audits {
    pub fn new(is_on: bool) -> Self {
        Audits {
            is_on,
            ..Audits::default()
        }
    }

    pub fn is_due(&mut self, worker: &str, players: [&Player; 2], played: &Played) -> bool {
        if !self.is_on
            || !is_comparable(players, played)
            || !players.iter().all(|player| player.is_reproducible())
        {
            return false;
        }
        self.batches_since_last += 1;
        let first = self.workers.entry(worker.to_owned()).or_default();
        let was_settled = std::mem::replace(&mut first.is_settled, true);
        !was_settled || (self.batches_since_last >= SHARE && self.open.is_empty())
    }

    pub fn add(&mut self, audit: DueAudit) {
        self.batches_since_last = 0;
        if self.open.len() >= OWN_AUDITS {
            self.unasked.insert(self.next_id);
        }
        self.open.insert(self.next_id, audit);
        self.next_id += 1;
    }

    /// Whether a worker was asked to play the batch that begins here again.
    pub fn has_asked(&self, cell: usize, start: u64) -> bool {
        self.asked.contains_key(&(cell, start))
    }

    pub fn are_done(&self) -> bool {
        self.open.is_empty()
    }
}

impl Games {
    pub fn restore_audit(&mut self, audit: DueAudit) {
        self.audits.add(audit);
    }

    /// A job for the coordinator itself to play to its end. The reply goes to [`Self::on_audit`].
    pub fn next_audit(&mut self) -> Option<Job> {
        let next = self.audits.open.range(self.audits.next_to_play..).next();
        let (&id, audit) = next.filter(|_| self.audits.playing < OWN_AUDITS)?;
        self.audits.next_to_play = id + 1;
        self.audits.playing += 1;
        self.audits.unasked.remove(&id);
        let job = self.jobs.job(id, audit.cell, audit.games.clone());
        Some(Job {
            engine: cake_game::Engine::Auto.to_string(),
            cost_games: 0,
            ..job
        })
    }

    /// A recorded batch for these workers to play again. The result goes to [`Self::confirm`].
    pub(super) fn next_to_confirm(&mut self, abilities: &Abilities) -> Option<Batch> {
        let audits = &mut self.audits;
        let plan = self.jobs.plan();
        let suits = |id: &&u64| {
            let cell = audits.open[id].cell;
            can_play(abilities, plan, &self.foreign, cell) && !self.foreign.await_start(plan, cell)
        };
        // The coordinator works from the oldest.
        let id = *audits.unasked.iter().rfind(suits)?;
        let cell = audits.open[&id].cell;
        let games = audits.open[&id].games.clone();
        audits.unasked.remove(&id);
        audits.asked.insert((cell, games.start), id);
        Some(Batch { cell, games })
    }

    /// Returns whether this second result ends the audit of the first.
    pub(super) fn confirm(&mut self, second: DueAudit) -> bool {
        let audits = &mut self.audits;
        let cell = second.cell;
        let start = second.games.start;
        let is_independent = |id: &u64| {
            let first = audits.open.get(id);
            first.is_some_and(|first| first.games == second.games && first.worker != second.worker)
        };
        let Some(id) = audits.asked.remove(&(cell, start)).filter(is_independent) else {
            return false;
        };
        if !agrees(&audits.open[&id].played, &second.played) {
            audits.disputes.insert(id, second);
            return false;
        }
        audits.open.remove(&id);
        self.changes.push(ResultChange::Audited { cell, start });
        true
    }

    /// Returns whether the audit passed.
    pub fn on_audit(&mut self, reply: Reply) -> bool {
        self.audits.playing = self.audits.playing.saturating_sub(1);
        let second = self.audits.disputes.remove(&reply.ticket.batch);
        let Some(audit) = self.audits.open.remove(&reply.ticket.batch) else {
            return false;
        };
        let cell = audit.cell;
        let start = audit.games.start;
        let batch = self.describe(&Batch {
            cell,
            games: audit.games.clone(),
        });
        let players = self.jobs.plan().cell(cell).players;
        let ours = match reply.outcome {
            Outcome::Played(played) => played,
            // This machine may lack what the bot needs to start.
            _ if players.iter().any(|player| player.is_bot()) => return self.skip(audit),
            Outcome::Failed(cause) => {
                return self.give_up(Ending::Failed(format!(
                    "the audit of {batch} failed: {cause}"
                )));
            }
            _ => {
                return self.give_up(Ending::Failed(format!(
                    "the audit of {batch} was not played"
                )));
            }
        };
        let is_wrong = |theirs: &&DueAudit| {
            !agrees(&theirs.played, &ours)
                && is_comparable(players, &ours)
                && is_comparable(players, &theirs.played)
        };
        let Some(wrong) = std::iter::once(&audit).chain(&second).find(is_wrong) else {
            if !agrees(&audit.played, &ours) {
                return self.skip(audit);
            }
            self.changes.push(ResultChange::Audited { cell, start });
            return true;
        };
        let worker = wrong.worker.clone();
        let doubt = if has_process(players) {
            ", or a bot declared deterministic is not"
        } else {
            ""
        };
        let cause = format!(
            "audit: worker {worker} gave a wrong result for {batch}{doubt}. All its results were discarded; stop that worker before you resume"
        );
        self.give_up(Ending::Distrusted { worker, cause })
    }

    fn skip(&mut self, audit: DueAudit) -> bool {
        let first = self.audits.workers.entry(audit.worker).or_default();
        first.skipped += 1;
        first.is_settled = first.skipped >= FIRST_AUDITS;
        let cell = audit.cell;
        let start = audit.games.start;
        self.changes
            .push(ResultChange::AuditSkipped { cell, start });
        false
    }

    fn give_up(&mut self, ending: Ending) -> bool {
        self.failure.get_or_insert(ending);
        false
    }
}

/// Whether two results of one batch are the same, but for their times and their wording. A result
/// from a migrated store may have no margins and no worst regrets, which are then not compared.
fn agrees(recorded: &Played, again: &Played) -> bool {
    let side_agrees = |(recorded, again): (&Side, &Side)| {
        tally_without_remarks(&recorded.tally) == tally_without_remarks(&again.tally)
            && findings_without_remarks(&recorded.findings)
                == findings_without_remarks(&again.findings)
            && (recorded.worst_regrets.games == 0 || recorded.worst_regrets == again.worst_regrets)
    };
    recorded.sides.len() == again.sides.len()
        && recorded.sides.iter().zip(&again.sides).all(side_agrees)
        && (recorded.paired.cakes == 0 || recorded.paired == again.paired)
}

fn has_process(players: [&Player; 2]) -> bool {
    players.into_iter().any(Player::is_process)
}

/// Whether a process crashes, or runs out of time or memory, depends on the machine.
fn is_comparable(players: [&Player; 2], played: &Played) -> bool {
    let forfeits = played.sides.iter().flat_map(|side| &side.tally.forfeits);
    let mut reasons = forfeits.flat_map(|seat| seat.by_reason.keys());
    !has_process(players) || reasons.all(|reason| Reason::is_wrong_answer(reason))
}

/// The wording of a forfeit may differ between machines.
fn tally_without_remarks(tally: &Tally) -> Tally {
    let mut tally = tally.clone();
    for forfeits in &mut tally.forfeits {
        forfeits.first = None;
    }
    tally
}

fn findings_without_remarks(findings: &Findings) -> Findings {
    let mut findings = findings.clone();
    for forfeit in findings
        .cakes
        .iter_mut()
        .flat_map(|found| &mut found.forfeit)
    {
        forfeit.detail.clear();
        forfeit.stderr_tail.clear();
    }
    findings
}
