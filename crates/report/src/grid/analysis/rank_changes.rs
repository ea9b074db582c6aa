//! Whether other rules change the ranking.

use super::{Analysis, SettingResult};
use cake_game::Rules;
use cake_plan::plan::Setting;
use cake_plan::stats::ranking::{Ranking, Standing};
use serde::Serialize;
use std::collections::HashMap;

/// How a setting's ranking differs from that of the same cakes under the run's base rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum RankChange {
    /// Every strategy has the same rank.
    Same,
    /// Ranks differ, but only within sampling error or by a tie.
    Unclear,
    /// Two strategies have changed places, and their order is clear under both rules.
    Changed,
}

impl<'a> Analysis<'a> {
    /// A setting with the rules that the others are compared with. These are the standard rules if
    /// the run has them, and else its first.
    pub fn base_setting(&self) -> Option<&'a Setting> {
        let mut settings = self.run.plan.settings.iter();
        let standard = settings.find(|setting| setting.rules.is_standard());
        standard.or(self.run.plan.settings.first())
    }

    /// Gives an item for each setting. It is `None` under the base rules, or if nobody is ranked.
    pub fn rank_changes(&self) -> Vec<Option<RankChange>> {
        let Some(base) = self.base_setting().filter(|_| self.varies.any_rule()) else {
            return vec![None; self.settings.len()];
        };
        let is_base = |result: &&SettingResult| {
            let rules = result.setting.rules;
            rules
                == Rules {
                    shape: rules.shape,
                    ..base.rules
                }
        };
        let cakes = |setting: &Setting| {
            let values = setting.values().map(ToString::to_string);
            (setting.rules.shape, setting.slices(), values)
        };
        let bases = self.settings.iter().filter(is_base);
        let bases: HashMap<_, _> = bases
            .map(|result| (cakes(result.setting), result))
            .collect();
        let change = |result: &SettingResult| {
            let base = bases
                .get(&cakes(result.setting))
                .filter(|_| !is_base(&result))?;
            compare(&base.ranking, &result.ranking)
        };
        self.settings.iter().map(change).collect()
    }
}

fn compare(before: &Ranking, after: &Ranking) -> Option<RankChange> {
    let new_place = |old: &Standing| {
        after
            .standings
            .iter()
            .position(|new| new.player == old.player)
    };
    let new_places: Vec<usize> = before
        .standings
        .iter()
        .map(new_place)
        .collect::<Option<_>>()?;
    let places = || new_places.iter().copied().enumerate();
    let keeps_its_rank =
        |(old, new): (usize, usize)| before.standings[old].rank == after.standings[new].rank;
    let is_overtaken = |(old, new): (usize, usize)| {
        let mut risers =
            places().filter(|&(other_old, other_new)| other_old > old && other_new < new);
        risers.any(|(other_old, other_new)| {
            before.is_clearly_above(old, other_old) && after.is_clearly_above(other_new, new)
        })
    };
    if new_places.len() < 2 {
        None
    } else if places().all(keeps_its_rank) {
        Some(RankChange::Same)
    } else if places().any(is_overtaken) {
        Some(RankChange::Changed)
    } else {
        Some(RankChange::Unclear)
    }
}
