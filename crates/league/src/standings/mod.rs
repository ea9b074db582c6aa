//! The order of a class, fitted afresh from its meetings.

mod round_robin;

pub use round_robin::Meeting;

use crate::assessment::{Score, Status};
use crate::cake_sets::Stage;
use crate::error::Result;
use crate::league::League;
use crate::marking::MarkedEntry;
use crate::runs::Context;
use crate::submission::Submission;
use cake_plan::stats::ranking::Ranking;
use cake_scheduler::Progress;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standings {
    /// The best comes first.
    pub rows: Vec<Standing>,
    /// The aliases of entries that have no game, sorted.
    pub unplaced: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = LeagueStanding))]
pub struct Standing {
    /// Places count from 1, and equal scores share a place. A baseline is a landmark, and has none.
    pub place: Option<usize>,
    /// An entry's alias, or a baseline's name.
    pub name: String,
    /// The mean over its opponents and both seats.
    pub score: Score,
    /// The rating in Elo points, about a mean of zero.
    pub rating: f64,
    pub games: u64,
}

impl League {
    /// Plays what the store lacks of the final's round robin, and fits the standings. `entries` has
    /// one for each submission of `class`, in the same order.
    pub fn play_standings(
        &self,
        class: &[Submission],
        entries: &[MarkedEntry],
        context: Context,
        on_progress: impl FnMut(&Progress),
    ) -> Result<Standings> {
        let all = || class.iter().zip(entries);
        let playing: Vec<&Submission> = all()
            .filter(|(_, entry)| entry.assessment.status == Status::Ok)
            .map(|(submission, _)| submission)
            .collect();
        let ids = playing.iter().map(|submission| submission.id());
        let mut stored = self.stored_meetings(ids, Stage::Final, context.store)?;
        for (submission, entry) in all() {
            stored.retain(|meeting| !meeting.is_outdated_by(submission.id(), entry.assessment));
        }
        let new = self.play_meetings(&playing, &[], &stored, Stage::Final, context, on_progress)?;
        let aliased =
            Vec::from_iter(all().map(|(submission, entry)| (entry.alias, submission.id())));
        Ok(self.standings(&aliased, stored.iter().chain(&new)))
    }

    /// `entries` are each an alias and a [`Submission::id`]. Meetings with
    /// anyone else are left out, as are repeats, and the order of neither list matters.
    pub fn standings<'a>(
        &self,
        entries: &[(&str, &str)],
        meetings: impl IntoIterator<Item = &'a Meeting>,
    ) -> Standings {
        let baselines = Vec::from_iter(self.rules.baselines.iter().map(ToString::to_string));
        let landmarks = baselines.iter().map(|name| (&**name, &**name, false));
        let members = entries.iter().map(|&(alias, id)| (alias, id, true));
        let members = Vec::from_iter(members.chain(landmarks));
        let ids = BTreeSet::from_iter(members.iter().map(|&(_, id, _)| id));
        let numbers: BTreeMap<&str, usize> = ids.into_iter().zip(0..).collect();
        let mut cells = BTreeMap::new();
        for Meeting { players, tally, .. } in meetings {
            if let [Some(&first), Some(&second)] = players.each_ref().map(|id| numbers.get(&**id)) {
                cells.entry([first, second]).or_insert(tally);
            }
        }
        let mut games = vec![0; numbers.len()];
        for (pair, tally) in &cells {
            pair.iter().for_each(|&player| games[player] += tally.games);
        }
        let fitted = Ranking::new(cells).standings;
        let fitted = BTreeMap::from_iter(fitted.into_iter().map(|one| (one.player, one)));
        let mut standings = Standings::default();
        for (name, id, is_entry) in members {
            match fitted.get(&numbers[id]) {
                Some(fit) => standings.rows.push(Standing {
                    place: is_entry.then_some(1),
                    name: name.to_owned(),
                    score: Score::of(fit.score),
                    rating: fit.rating.value,
                    games: games[fit.player],
                }),
                None => standings.unplaced.extend(is_entry.then(|| name.to_owned())),
            }
        }
        standings.sort();
        standings
    }
}

impl Standings {
    /// Equals are sorted by alias, as the order of their real names would give those away.
    fn sort(&mut self) {
        self.unplaced.sort();
        (self.rows)
            .sort_by(|a, b| (b.score.value.total_cmp(&a.score.value)).then(a.name.cmp(&b.name)));
        let mut above = None;
        let entries = self.rows.iter_mut().filter(|row| row.place.is_some());
        for (row, place) in entries.zip(1..) {
            let tie = above.filter(|&(score, _)| score == row.score.value);
            row.place = Some(above.insert(tie.unwrap_or((row.score.value, place))).1);
        }
    }
}
