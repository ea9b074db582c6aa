//! Strategies' names as label values, of which there must be a bounded number.

use cake_proto::Player;
use cake_runner::bots::public_name;
use std::collections::HashSet;

/// Enough for a class. Pairs grow with its square.
const MAX_BOTS: usize = 40;

/// Remembers the first bots that it meets; the rest are all `other`.
#[derive(Debug, Default)]
pub struct StrategyLabels {
    bots: HashSet<String>,
}

impl StrategyLabels {
    pub fn of<'a>(&mut self, player: &'a Player) -> &'a str {
        self.of_name(player.name(), player.is_bot())
    }

    /// A built-in's label is its family: its name without parameters.
    pub fn of_name<'a>(&mut self, name: &'a str, is_bot: bool) -> &'a str {
        if !is_bot {
            return name.split_once(':').map_or(name, |(family, _)| family);
        }
        let name = public_name(name);
        if !self.bots.contains(name) {
            if self.bots.len() == MAX_BOTS {
                return "other";
            }
            self.bots.insert(name.to_owned());
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bots_past_the_cap_are_other_and_built_ins_never_are() {
        let mut labels = StrategyLabels::default();
        for bot in 0..40 {
            let name = format!("bot:{bot}");
            assert_eq!(labels.of_name(&name, true), name);
        }
        assert_eq!(labels.of_name("late", true), "other");
        assert_eq!(labels.of_name("bot:7", true), "bot:7");
        assert_eq!(labels.of_name("greedy", false), "greedy");
        assert_eq!(labels.of_name("noisy:0.1:lookahead:3", false), "noisy");
    }
}
