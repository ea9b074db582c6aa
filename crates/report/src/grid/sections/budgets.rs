//! Which strategy a game should ship, given its size and the CPU time that it can spare.

use super::add_table;
use crate::document::{Section, Table};
use crate::grid::analysis::{Analysis, SettingResult};
use cake_plan::text::units::{duration, or_none};

pub fn section(analysis: &Analysis) -> Option<Section> {
    let budgets = analysis.budgets();
    budgets.first()?;
    let mut section = Section::new("The strongest within a budget");
    section.text(
        "For each budget of CPU time a game, the strategy of the best score among those that fit. A dash means that none fits. \
         A ? marks an answer that the intervals leave in doubt, or where a stronger strategy was not measured.",
    );
    let table = Table::new().text("setting");
    let table = (budgets.iter()).fold(table, |table, &budget| table.text(duration(budget)));
    let strongest = |result: &SettingResult, budget| {
        or_none(result.strongest_within(budget), |choice| {
            let doubt = if choice.is_clear { "" } else { "?" };
            format!("{}{doubt}", analysis.name(choice.player))
        })
    };
    let rows = analysis.settings.iter().map(|result| {
        let mut row = vec![analysis.label(result.setting)];
        row.extend(budgets.iter().map(|&budget| strongest(result, budget)));
        row
    });
    add_table(&mut section, table, rows);
    Some(section)
}
