//! Which charts go with which section.

mod duel;
mod figure;
mod margins;
mod paper;
mod setting;
mod sweep;

pub use figure::Figure;

use crate::analysis::{Analysis, SettingResult};
use crate::document::Topic;

/// Settings get charts of their own as long as they stay within both of these.
const MOST_SETTINGS: usize = 100;
const MOST_CELLS: usize = 20_000;

pub fn detailed_settings<'a>(analysis: &'a Analysis) -> &'a [SettingResult<'a>] {
    let fitting = (MOST_CELLS / analysis.run.plan.pairs.len().max(1)).min(MOST_SETTINGS);
    &analysis.settings[..fitting.min(analysis.settings.len())]
}

/// For a section about one setting, or about the whole run.
pub fn of(analysis: &Analysis, result: Option<&SettingResult>, topic: Topic) -> Vec<Figure> {
    type Draw = fn(&Analysis, &SettingResult) -> Option<Figure>;
    let Some(result) = result else {
        return match topic {
            Topic::Sweep => sweep::scores(analysis),
            Topic::Growth => sweep::growth(analysis),
            _ => Vec::new(),
        };
    };
    let charts: &[Draw] = match topic {
        Topic::WinRates => &[setting::heat_map, setting::seats],
        Topic::Ranking => &[setting::tradeoff, setting::ratings],
        Topic::Time => &[setting::time],
        Topic::Memory => &[setting::memory, setting::positions],
        Topic::Regret => &[setting::regret, setting::optimal_moves],
        Topic::Margins => return margins::figures(analysis, result),
        Topic::Paper => return paper::figures(analysis),
        Topic::Duel => return analysis.duel.iter().flat_map(duel::figures).collect(),
        _ => &[],
    };
    charts
        .iter()
        .filter_map(|draw| draw(analysis, result))
        .collect()
}
