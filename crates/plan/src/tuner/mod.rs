//! Chooses a tuning's candidates, stage by stage. They are a pure function of the plan and the
//! results so far, so the scheduler, a resumed run and a report all arrive at the same ones.

mod bracket;
mod cma;
mod probe;

pub use probe::CANNOT_TUNE;

use crate::plan::{Objective, Stage, StageKind, Tuning};
use crate::stats::paired::{Mean, Paired};
use bracket::Point;
use cake_game::search::stage_seed;
use cake_proto::Forfeits;
use cma::{Cma, POPULATION};

/// Each stage has so many candidates, and cakes as a multiple of a generation's. The last two leave an error of
/// about 0.3 points, at the default of 500.
const SELECTION: (usize, u64) = (POPULATION, 4);
const SCAN: (usize, u64) = (17, 2);
const REFINEMENTS: [(usize, u64); 3] = [(7, 4), (5, 8), (5, 32)];
const FINAL_CAKES: u64 = 64;

/// A setting, and how it did.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub stage: usize,
    /// The place in each range, from 0 to 1.
    place: Vec<f64>,
    pub values: Vec<f64>,
    /// The results against each opponent.
    results: Vec<Paired>,
}

pub struct Tuner {
    tuning: Tuning,
    /// The candidates of every stage that has begun.
    candidates: Vec<Candidate>,
    /// The number of stages that are finished.
    finished: usize,
    /// One search looks for the strongest setting. With targets, a second looks for the weakest.
    searches: Vec<Cma>,
    /// The first search's centre after each generation.
    centres: Vec<Vec<f64>>,
    /// Targets are looked for between these two settings.
    line: [Vec<f64>; 2],
    /// The places of the last stage's candidates along the line.
    places: Vec<f64>,
    /// The places of the scan's lowest and highest score.
    extremes: [f64; 2],
    /// What the candidates forfeited in the probe, and what their opponents did.
    forfeits: [Forfeits; 2],
    fault: Option<String>,
}

/// With several ranges, targets lie on the line from the weakest setting to the strongest, which
/// must be found first. The final stage has a candidate for each target, and then those two.
pub fn stages(ranges: usize, targets: usize, generations: usize, games: u64) -> Vec<Stage> {
    let stage = |kind, (candidates, times): (usize, u64)| Stage {
        kind,
        candidates,
        cakes: games * times,
    };
    let evolving =
        |searches| vec![stage(StageKind::Generation, (searches * POPULATION, 1)); generations];
    let mut stages = vec![probe::stage(ranges, games)];
    if targets == 0 {
        stages.extend(evolving(1));
        stages.push(stage(StageKind::Selection, SELECTION));
        stages.push(stage(StageKind::Final, (1, FINAL_CAKES)));
        return stages;
    }
    if ranges > 1 {
        stages.extend(evolving(2));
    }
    stages.push(stage(StageKind::Scan, SCAN));
    let refinement = |(each, times)| stage(StageKind::Refinement, (each * targets, times));
    stages.extend(REFINEMENTS.map(refinement));
    stages.push(stage(StageKind::Final, (targets + 2, FINAL_CAKES)));
    stages
}

impl Candidate {
    pub fn score(&self) -> Mean {
        Mean::average(self.results.iter().map(Paired::score))
    }

    pub fn margin(&self) -> Mean {
        Mean::average((self.results.iter()).map(|result| result.margin().unwrap_or_default()))
    }

    pub fn results(&self) -> &[Paired] {
        &self.results
    }
}

impl Tuner {
    pub fn new(tuning: &Tuning, run_seed: u64) -> Tuner {
        let ranges = tuning.ranges.len();
        let search = |number| Cma::new(ranges, stage_seed(run_seed, u64::MAX, number));
        let mut tuner = Tuner {
            tuning: tuning.clone(),
            candidates: Vec::new(),
            finished: 0,
            searches: (0..=u64::from(!tuning.targets.is_empty()))
                .map(search)
                .collect(),
            centres: Vec::new(),
            line: [vec![0.0; ranges], vec![1.0; ranges]],
            places: Vec::new(),
            extremes: [0.0, 1.0],
            forfeits: Default::default(),
            fault: None,
        };
        tuner.begin_stage(&[]);
        tuner
    }

    /// The values of each candidate of the stage under way. There are none once all are finished.
    pub fn current_values(&self) -> Vec<Vec<f64>> {
        let candidates = self.current().iter();
        candidates
            .map(|candidate| candidate.values.clone())
            .collect()
    }

    /// The candidates of the search's finished stages, in order.
    pub fn finished(&self) -> &[Candidate] {
        let probed = self.tuning.probe().map_or(0, |stage| stage.candidates);
        let finished = self.candidates.len() - self.current().len();
        self.candidates.get(probed..finished).unwrap_or_default()
    }

    /// Why the search has not begun, if the probe shows that it would find nothing.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// Takes the forfeits of a batch, by side and by seat. Call this before [`Tuner::record`].
    pub fn note_forfeits(&mut self, cell: usize, sides: &[[Forfeits; 2]]) {
        for (cell, seats) in (cell..).zip(sides).filter(|_| self.finished == 0) {
            let seat = self.tuning.seat_in(cell);
            self.forfeits[0].merge(&seats[seat.index()]);
            self.forfeits[1].merge(&seats[seat.other().index()]);
        }
    }

    /// Takes some cakes of a cell. Returns whether they finish their stage.
    pub fn record(&mut self, cell: usize, result: &Paired) -> bool {
        let Some(candidate) = self.candidates.get_mut(self.tuning.candidate_of(cell)) else {
            return false;
        };
        candidate.results[self.tuning.opponent_in(cell)].add(result);
        let Some(stage) = self.tuning.stages.get(self.finished).copied() else {
            return false;
        };
        let mut results = self.current().iter().flat_map(|one| &one.results);
        if self.fault.is_some() || results.any(|result| result.cakes() < stage.cakes) {
            return false;
        }
        let last = self.current().to_vec();
        if stage.kind == StageKind::Generation {
            self.evolve(&last);
        }
        if stage.kind == StageKind::Probe {
            self.fault = probe::fault(&self.tuning, &last, &self.forfeits);
        }
        self.finished += 1;
        if self.fault.is_none() {
            self.begin_stage(&last);
        }
        true
    }

    /// Orders the candidates' indexes by the objective. The other figure breaks ties, as whole
    /// regions have the same score against a strong opponent.
    pub fn best_first(&self, candidates: &[Candidate]) -> Vec<usize> {
        let key = |at: usize| {
            let [score, margin] = [candidates[at].score(), candidates[at].margin()];
            match self.tuning.by {
                Objective::Score => [score.value, margin.value],
                Objective::Margin => [margin.value, score.value],
            }
        };
        let mut order = Vec::from_iter(0..candidates.len());
        order.sort_by(|&a, &b| {
            let (a, b) = (key(a), key(b));
            b[0].total_cmp(&a[0]).then(b[1].total_cmp(&a[1]))
        });
        order
    }

    fn current(&self) -> &[Candidate] {
        let first = (self.candidates).partition_point(|one| one.stage < self.finished);
        &self.candidates[first..]
    }

    fn evolve(&mut self, generation: &[Candidate]) {
        for (search, population) in generation.chunks(POPULATION).enumerate() {
            let mut order = self.best_first(population);
            if search == 1 {
                order.reverse();
            }
            self.searches[search].update(&order);
        }
        self.centres.push(self.searches[0].centre());
        if let [strongest, weakest] = &self.searches[..] {
            self.line = [weakest.centre(), strongest.centre()];
        }
    }

    /// `last` are the candidates of the stage before.
    fn begin_stage(&mut self, last: &[Candidate]) {
        let Some(stage) = self.tuning.stages.get(self.finished).copied() else {
            return;
        };
        let places: Vec<Vec<f64>> = match stage.kind {
            StageKind::Probe => probe::places(self.tuning.ranges.len()),
            StageKind::Generation => self.searches.iter().flat_map(Cma::candidates).collect(),
            StageKind::Selection => self.finalists(),
            StageKind::Final if self.tuning.targets.is_empty() => {
                let best = self.best_first(last).into_iter();
                best.map(|at| last[at].place.clone()).collect()
            }
            _ => {
                self.places = self.along_the_line(stage, last);
                self.places.iter().map(|&at| self.on_line(at)).collect()
            }
        };
        for place in places.into_iter().cycle().take(stage.candidates) {
            self.candidates.push(Candidate {
                stage: self.finished,
                values: self.values_at(&place),
                place,
                results: vec![Paired::default(); self.tuning.opponents],
            });
        }
    }

    /// The search's last centre; the mean of its later centres, in which noise cancels; and the best
    /// of each generation, the latest first.
    fn finalists(&self) -> Vec<Vec<f64>> {
        let later = &self.centres[self.centres.len() * 2 / 3..];
        let sum = |range: usize| later.iter().map(|centre| centre[range]).sum::<f64>();
        let mean = (0..self.tuning.ranges.len()).map(|range| sum(range) / later.len() as f64);
        let best =
            |generation: &[Candidate]| generation[self.best_first(generation)[0]].place.clone();
        let mut finalists = vec![self.searches[0].centre(), mean.collect()];
        finalists.extend(self.finished().chunks(POPULATION).rev().map(best));
        let mut seen = Vec::new();
        finalists.retain(|place| {
            seen.push(self.values_at(place));
            !seen[..seen.len() - 1].contains(&seen[seen.len() - 1])
        });
        finalists
    }

    fn along_the_line(&mut self, stage: Stage, last: &[Candidate]) -> Vec<f64> {
        if stage.kind == StageKind::Scan {
            return bracket::spaced([0.0, 1.0], stage.candidates);
        }
        let before = self.tuning.stages[self.finished - 1];
        let targets = &self.tuning.targets;
        let scores = last.iter().map(|one| one.score().value);
        let points: Vec<Point> = self.places.iter().copied().zip(scores).collect();
        let is_after_scan = before.kind == StageKind::Scan;
        if is_after_scan {
            self.extremes = [0.0, 1.0].map(|end| bracket::nearest(&points, end)[0]);
        }
        // Three standard errors, as a cake's score has a deviation of about a third.
        let noise = 1.0 / libm::sqrt(before.cakes as f64 * self.tuning.opponents as f64);
        // The scan had every setting, and whole numbers such as depths need not rise in strength.
        let is_coarse = matches!(&self.tuning.ranges[..], [range] if range.steps() < SCAN.0 as f64);
        let each = match stage.kind {
            StageKind::Final => 1,
            _ => stage.candidates / targets.len(),
        };
        let mut places = Vec::new();
        for (number, &target) in targets.iter().enumerate() {
            let own = points.chunks(points.len() / targets.len()).nth(number);
            let points = own.filter(|_| !is_after_scan).unwrap_or(&points);
            places.extend(match stage.kind {
                _ if is_coarse => {
                    let mut nearest = bracket::nearest(points, target);
                    nearest.dedup_by_key(|&mut at| self.values_at(&self.on_line(at)));
                    nearest.into_iter().cycle().take(each).collect()
                }
                StageKind::Final => vec![self.settled(points, target)],
                _ => bracket::spaced(bracket::narrowed(points, target, noise), each),
            });
        }
        places.extend(
            self.extremes
                .iter()
                .filter(|_| stage.kind == StageKind::Final),
        );
        places
    }

    /// Between neighbouring whole numbers there is nothing to interpolate.
    fn settled(&self, points: &[Point], target: f64) -> f64 {
        let between = bracket::interpolated(points, target);
        let setting = |at: f64| self.values_at(&self.on_line(at));
        match points
            .iter()
            .any(|point| setting(point.0) == setting(between))
        {
            true => bracket::nearest(points, target)[0],
            false => between,
        }
    }

    fn on_line(&self, at: f64) -> Vec<f64> {
        let ends = self.line[0].iter().zip(&self.line[1]);
        ends.map(|(from, to)| from + (to - from) * at).collect()
    }

    fn values_at(&self, place: &[f64]) -> Vec<f64> {
        let ranges = self.tuning.ranges.iter().zip(place);
        ranges.map(|(range, &at)| range.at(at)).collect()
    }
}
