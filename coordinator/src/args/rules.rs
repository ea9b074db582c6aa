//! The flags that give the rules of single games.

use cake_game::{Goal, HeadStart, Rules, Shape, Turns};

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct RuleArgs {
    /// most (the larger sum wins) or least (the smaller)
    #[arg(long, value_name = "GOAL", default_value = "most")]
    goal: Goal,

    /// Who takes each slice, as a pattern that repeats, such as ABBA; A is the first player
    #[arg(long, value_name = "PATTERN", default_value = "AB")]
    turns: Turns,

    /// Points in the second player's favour, or fair, with which perfect play draws
    #[arg(
        long,
        value_name = "N|fair",
        default_value = "0",
        allow_negative_numbers = true
    )]
    head_start: HeadStart,
}

impl RuleArgs {
    pub fn with_shape(self, shape: Shape) -> Rules {
        Rules {
            shape,
            goal: self.goal,
            turns: self.turns,
            head_start: self.head_start,
        }
    }
}
