//! Decides what is sent where, and which results count.
//!
//! A state machine without sockets, threads or a clock: the driver tells it what happened and when,
//! and takes from it jobs to send and entries to store. Every game of a cell is at all times
//! recorded, unsent, in one flight, or in one attempt that waits to be sent again.

mod attempt;
mod audit;
mod coverage;
mod crews;
mod losses;
mod pace;
mod ranges;
mod replies;
mod sending;
mod shortage;
#[cfg(test)]
mod tests;

pub use sending::Order;

use crate::plan::{Jobs, Plan};
use crate::record::Counters;
use crate::store::{Ending, Entry, RecordedBatch};
use attempt::{Attempt, Flight};
use audit::Audits;
use coverage::Coverage;
use crews::Crews;
use pace::Pace;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

pub struct Dispatch {
    jobs: Jobs,
    /// A duel has only its first cell here, and each of its batches plays the mirror too.
    cells: Vec<Coverage>,
    paces: Vec<Pace>,
    unfinished_cells: usize,
    /// Games recorded, and games that the cells end at, both without the mirror.
    done: u64,
    planned: u64,
    crews: Crews,
    /// The versions of workers that we cannot work with, each with its protocol.
    strangers: BTreeSet<(String, u16)>,
    /// The ids given to batches so far.
    batches: Range<u64>,
    flights: BTreeMap<u64, Flight>,
    retries: VecDeque<Attempt>,
    is_auditing: bool,
    audits: Audits,
    entries: Vec<Entry>,
    counters: Counters,
    failure: Option<Ending>,
}

pub struct Start {
    /// Random, so that a worker's list of batches cannot confuse two runs.
    pub first_batch: u64,
    /// Whether results come from other processes.
    pub is_auditing: bool,
    pub counters: Counters,
}

impl Dispatch {
    pub fn new(jobs: Jobs, start: Start) -> Self {
        let plan = jobs.plan();
        let sides = sides_of(plan);
        let cells: Vec<Coverage> = plan
            .cells()
            .take(plan.cell_count() / sides)
            .map(|cell| Coverage::new(cell.games))
            .collect();
        Dispatch {
            paces: (0..cells.len())
                .map(|cell| Pace::guessed(jobs.estimated_nanos(cell) * sides as f64))
                .collect(),
            unfinished_cells: cells.iter().filter(|cell| !cell.is_complete()).count(),
            done: 0,
            planned: cells.iter().map(|cell| cell.end).sum(),
            cells,
            jobs,
            crews: Crews::default(),
            strangers: BTreeSet::new(),
            batches: start.first_batch..start.first_batch,
            flights: BTreeMap::new(),
            retries: VecDeque::new(),
            is_auditing: start.is_auditing,
            audits: Audits::default(),
            entries: Vec::new(),
            counters: start.counters,
            failure: None,
        }
    }

    /// Takes a batch that an earlier driver recorded.
    pub fn restore(&mut self, batch: &RecordedBatch) {
        if self
            .cells
            .get(batch.cell)
            .is_some_and(|cell| cell.missing(batch.games.clone()) == [batch.games.clone()])
        {
            self.count(batch);
        }
    }

    /// What has to be stored before the replies so far are acknowledged.
    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.failure
            .clone()
            .or((self.unfinished_cells == 0 && self.audits.are_done()).then_some(Ending::Complete))
    }

    /// Games recorded, and games planned.
    pub fn progress(&self) -> (u64, u64) {
        (
            self.done * self.sides() as u64,
            self.planned * self.sides() as u64,
        )
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    pub fn in_flight(&self) -> usize {
        self.flights.len()
    }

    pub fn workers(&self) -> usize {
        self.crews.workers()
    }

    fn sides(&self) -> usize {
        sides_of(self.jobs.plan())
    }

    fn count(&mut self, batch: &RecordedBatch) {
        let sides = self.sides();
        let coverage = &mut self.cells[batch.cell];
        let (done_before, end_before) = (coverage.recorded.count(), coverage.end);
        if coverage.record(batch, &self.jobs.plan().stop) {
            self.entries.push(Entry::Stopped {
                cells: batch.cell..batch.cell + sides,
                games: coverage.end,
            });
        }
        self.done = self.done - done_before + coverage.recorded.count();
        self.planned -= end_before - coverage.end;
        self.unfinished_cells -= usize::from(coverage.is_complete());
    }

    fn give_up(&mut self, ending: Ending) {
        self.failure.get_or_insert(ending);
    }

    fn describe(&self, cell: usize, games: &Range<u64>) -> String {
        let planned = self.jobs.plan().cell(cell);
        let [first, second] = planned.players.map(cake_proto::Player::name);
        format!(
            "the batch of games {} to {} of cell {cell} ({first} against {second})",
            games.start,
            games.end - 1
        )
    }
}

/// The cells that one batch plays: in a duel, a cell and its mirror.
fn sides_of(plan: &Plan) -> usize {
    if plan.duel().is_some() { 2 } else { 1 }
}
