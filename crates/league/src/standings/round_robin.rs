//! The games between entries, and with the baselines, from which the standings are fitted.

use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use crate::error::Result;
use crate::league::League;
use crate::runs::{Context, GameSource, Lineup, Meter};
use crate::submission::Submission;
use crate::toolchains;
use cake_proto::{Player, Tally};
use cake_scheduler::Progress;
use cake_store::Store;
use cake_store::record::RunRecord;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A run holds the pairs between two blocks of this many players. That bounds its size, and what
/// is played again if the class changes while a round robin is interrupted.
const BLOCK: usize = 50;

/// The games of one ordered pair on the standings' cakes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meeting {
    /// First seat, then second: each a [`Submission::id`] or a baseline's name.
    pub players: [String; 2],
    /// The toolchain with which each seat played.
    toolchains: [Option<String>; 2],
    /// This has only the scores: no stderr, and nothing of a cake.
    pub(crate) tally: Tally,
}

impl Meeting {
    /// Whether the submission of this id played here otherwise than it did for its assessment.
    pub(crate) fn is_outdated_by(&self, id: &str, assessment: &Assessment) -> bool {
        let mut seats = self.players.iter().zip(&self.toolchains);
        seats.any(|(player, toolchain)| {
            let is_same =
                assessment.status == Status::Ok && toolchain.as_deref() == assessment.toolchain();
            player == id && !is_same
        })
    }

    pub(crate) fn is_among(&self, ids: &HashSet<String>) -> bool {
        self.players.iter().all(|id| ids.contains(id))
    }
}

/// A player of the round robin.
struct Member<'a> {
    id: String,
    player: Player,
    /// A baseline has no submission.
    submission: Option<&'a Submission>,
}

impl League {
    /// The meetings that the store has, under these rules, among the baselines and the submissions
    /// of these ids. The oldest comes first, and they may be of several toolchains.
    pub fn stored_meetings<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a str>,
        stage: Stage,
        store: &Store,
    ) -> Result<Vec<Meeting>> {
        self.meetings_from(GameSource::Current, ids, stage, store)
    }

    pub(crate) fn meetings_from<'a>(
        &self,
        source: GameSource,
        ids: impl IntoIterator<Item = &'a str>,
        stage: Stage,
        store: &Store,
    ) -> Result<Vec<Meeting>> {
        let ids = self.with_baselines(ids);
        let mut meetings = Vec::new();
        for run in self.complete_runs(&self.cake_sets(stage).standings, store)? {
            let record = store.record(&run)?;
            if source.includes(&record.plan) {
                let of_run = self.meetings_of(&record).into_iter();
                meetings.extend(of_run.filter(|meeting| meeting.is_among(&ids)));
            }
        }
        Ok(meetings)
    }

    pub(crate) fn with_baselines<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a str>,
    ) -> HashSet<String> {
        let baselines = self.rules.baselines.iter().map(ToString::to_string);
        ids.into_iter()
            .map(str::to_owned)
            .chain(baselines)
            .collect()
    }

    /// Plays the meetings that `known` lacks, from both seats, and returns those: of each newcomer
    /// with the other newcomers, with `others` and with the baselines; and among the baselines.
    /// Give only submissions whose assessment is [`Status::Ok`].
    pub fn play_meetings(
        &self,
        newcomers: &[&Submission],
        others: &[&Submission],
        known: &[Meeting],
        stage: Stage,
        context: Context,
        on_progress: impl FnMut(&Progress),
    ) -> Result<Vec<Meeting>> {
        let set = &self.cake_sets(stage).standings;
        let cakes = set.list.cakes.len() as u64;
        let members = self.members(&[newcomers, others].concat(), stage);
        let new: HashSet<&str> = newcomers.iter().map(|one| one.id()).collect();
        let known: HashSet<[&String; 2]> = known.iter().map(|one| one.players.each_ref()).collect();
        let is_wanted = |pair: &[usize; 2]| {
            let two = pair.map(|member| &members[member]);
            let is_asked = two.iter().any(|one| new.contains(one.id.as_str()))
                || two.iter().all(|one| one.submission.is_none());
            cakes > 0 && pair[0] != pair[1] && is_asked && !known.contains(&two.map(|one| &one.id))
        };
        let mut blocks = BTreeMap::<_, Vec<_>>::new();
        let pairs = (0..members.len()).flat_map(|a| (0..members.len()).map(move |b| [a, b]));
        for [a, b] in pairs.filter(is_wanted) {
            let block = (a.max(b) / BLOCK, a.min(b) / BLOCK);
            blocks.entry(block).or_default().push([a, b]);
        }
        let mut meter = Meter {
            done: 0,
            planned: cakes * blocks.values().map(Vec::len).sum::<usize>() as u64,
            on_progress,
        };
        let mut meetings = Vec::new();
        for pairs in blocks.into_values() {
            let present = Vec::from_iter(BTreeSet::from_iter(pairs.concat()));
            let place = |member| present.partition_point(|&earlier| earlier < member);
            let present = || present.iter().map(|&member| &members[member]);
            let lineup = Lineup {
                set,
                players: present().map(|one| one.player.clone()).collect(),
                content: Vec::from_iter(present().filter_map(|one| one.submission?.content().ok())),
                pairs: pairs.iter().map(|pair| pair.map(place)).collect(),
            };
            let run = self.play(&lineup, context, |progress| meter.tell(progress))?;
            meter.done += cakes * pairs.len() as u64;
            meetings.extend(self.meetings_of(&context.store.record(&run)?));
        }
        Ok(meetings)
    }

    /// The baselines, and then each id once and in order, so that the same class gives the same runs.
    fn members<'a>(&self, submissions: &[&'a Submission], stage: Stage) -> Vec<Member<'a>> {
        let baselines = self.rules.baselines.iter().map(|baseline| Member {
            id: baseline.to_string(),
            player: Player::builtin(baseline.to_string()),
            submission: None,
        });
        let by_id = BTreeMap::from_iter(submissions.iter().map(|&one| (one.id(), one)));
        let entries = by_id.into_values().filter_map(|submission| {
            Some(Member {
                id: submission.id().to_owned(),
                player: self.player(submission, stage).ok()?,
                submission: Some(submission),
            })
        });
        baselines.chain(entries).collect()
    }

    fn meetings_of(&self, run: &RunRecord) -> Vec<Meeting> {
        let id = |player: &Player| match player.bot_hash() {
            Some(hash) => self.submission_id(hash),
            None => player.to_string(),
        };
        let ids = Vec::from_iter(run.plan.players.iter().map(id));
        let toolchains = Vec::from_iter(run.plan.players.iter().map(toolchains::recorded));
        // The run has one setting, so it has one cell for each pair.
        let cells = run.plan.pairs.iter().zip(&run.cells);
        let meetings = cells.map(|(pair, cell)| Meeting {
            players: pair.map(|player| ids[player].clone()),
            toolchains: pair.map(|player| toolchains[player].clone()),
            tally: Tally {
                games: cell.tally.games,
                wins: cell.tally.wins,
                draws: cell.tally.draws,
                losses: cell.tally.losses,
                fold_games: cell.tally.fold_games,
                fold_half_points: cell.tally.fold_half_points,
                ..Tally::default()
            },
        });
        meetings.collect()
    }
}
