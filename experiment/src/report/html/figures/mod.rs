//! Which charts go with which section.

mod duel;
mod paper;
mod setting;
mod sweep;

use super::charts::{Chart, clipped};
use crate::report::analysis::{Analysis, SettingResult};
use crate::report::document::Topic;
use crate::stats::Estimate;

/// A chart of more strategies or settings than this shows the first, and says so.
const MOST_ROWS: usize = 60;

pub struct Figure {
    pub title: String,
    pub caption: String,
    pub chart: Chart,
}

/// For a section about one setting, or about the whole run.
pub fn of(analysis: &Analysis, result: Option<&SettingResult>, topic: Topic) -> Vec<Figure> {
    let figures = match (result, topic) {
        (Some(result), Topic::WinRates) => vec![
            setting::heat_map(analysis, result),
            setting::seats(analysis, result),
        ],
        (Some(result), Topic::Ranking) => vec![
            setting::tradeoff(analysis, result),
            setting::ratings(analysis, result),
        ],
        (Some(result), Topic::Time) => vec![setting::time(analysis, result)],
        (Some(result), Topic::Memory) => vec![
            setting::memory(analysis, result),
            setting::positions(analysis, result),
        ],
        (Some(result), Topic::Regret) => vec![
            setting::regret(analysis, result),
            setting::optimal_moves(analysis, result),
        ],
        (Some(_), Topic::Paper) => return paper::figures(analysis),
        (Some(_), Topic::Duel) => return analysis.duel.iter().flat_map(duel::figures).collect(),
        (None, Topic::Sweep) => return sweep::scores(analysis),
        (None, Topic::Growth) => return sweep::growth(analysis),
        _ => Vec::new(),
    };
    figures.into_iter().flatten().collect()
}

impl Figure {
    fn new(title: impl Into<String>, caption: impl Into<String>, chart: Chart) -> Self {
        Figure {
            title: title.into(),
            caption: caption.into(),
            chart,
        }
    }

    fn out_of(mut self, rows: usize) -> Self {
        if rows > MOST_ROWS {
            self.caption += &format!(" The first {MOST_ROWS} of {rows}.");
        }
        self
    }
}

fn name(analysis: &Analysis, player: usize) -> String {
    clipped(analysis.name(player))
}

/// A figure that has no interval.
fn exact(value: f64) -> Estimate {
    Estimate {
        value,
        low: value,
        high: value,
    }
}
