//! The order of a class, by mark.

mod round_robin;

pub use round_robin::RoundRobin;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standings {
    /// The best comes first.
    pub rows: Vec<Standing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = LeagueStanding))]
pub struct Standing {
    /// Places count from 1, and equal marks share a place.
    pub place: usize,
    /// The entry's alias.
    pub name: String,
    pub mark: f64,
    /// The CPU time that the bot's own process took for a game against the baselines.
    pub cpu_seconds_per_game: Option<f64>,
    /// Its share of the points in the round robin, if one was played.
    pub score: Option<f64>,
}

impl Standings {
    /// Each entry is an alias, its mark and its CPU time for a game. One without a mark is left out.
    pub fn by_mark<'a>(entries: impl Iterator<Item = (&'a str, Option<f64>, Option<f64>)>) -> Self {
        let row = |(alias, mark, cpu_seconds_per_game): (&str, Option<f64>, _)| {
            Some(Standing {
                place: 1,
                name: alias.to_owned(),
                mark: mark?,
                cpu_seconds_per_game,
                score: None,
            })
        };
        let mut rows = Vec::from_iter(entries.filter_map(row));
        // Equals are sorted by alias, as the order of their real names would give those away.
        rows.sort_by(|a, b| b.mark.total_cmp(&a.mark).then_with(|| a.name.cmp(&b.name)));
        for index in 1..rows.len() {
            let above = &rows[index - 1];
            rows[index].place = match above.mark == rows[index].mark {
                true => above.place,
                false => index + 1,
            };
        }
        Standings { rows }
    }

    /// Adds the scores of a round robin. They change no place.
    pub fn with_scores(mut self, round_robin: &RoundRobin) -> Self {
        for row in &mut self.rows {
            row.score = round_robin.scores.get(&row.name).copied();
        }
        self
    }
}
