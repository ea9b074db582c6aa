//! Kinds of cake, in a few words.

use cake_game::Values;
use cake_plan::plan::{CakeSource, Setting};
use cake_plan::rules::RuleFields;
use cake_plan::text::units::counted;

/// What slices are worth, in words.
pub fn worth(values: &Values) -> String {
    match values {
        Values::Uniform { low, high } => format!("worth {low} to {high}"),
        Values::Normal { mean, sd } => format!("worth about {mean} ± {sd}"),
        Values::Exponential { mean } => format!("worth {mean} on average"),
        Values::Permutation => "with shuffled values".to_owned(),
    }
}

pub fn describe(setting: &Setting) -> String {
    describe_with_count(setting, None)
}

/// `count` tells how many cakes a user gave, where they were not loaded.
pub fn describe_with_count(setting: &Setting, count: Option<u64>) -> String {
    let cakes = match &setting.cakes {
        CakeSource::Generated { slices, values } => {
            format!(
                "{} of {} {}",
                setting.rules.shape,
                counted(*slices as u64, "slice"),
                worth(values)
            )
        }
        CakeSource::Listed(list) => {
            let source = match &*list.file {
                "" => String::new(),
                "-" => " from standard input".to_owned(),
                file => format!(" from {file}"),
            };
            format!(
                "{}, {}{source}",
                setting.rules.shape,
                counted(count.unwrap_or(list.cakes.len() as u64), "cake")
            )
        }
    };
    cakes + &RuleFields::of(setting.rules).clause()
}
