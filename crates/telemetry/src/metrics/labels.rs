//! Strategies' names as label values, of which there must be a bounded number.

use cake_proto::Player;
use std::collections::HashSet;

/// This is enough for a class. The count of pairs grows with its square.
const MAX_BOTS: usize = 40;

/// Remembers the first bots that it meets; the rest are all `other`.
#[derive(Debug, Default)]
pub struct StrategyLabels {
    bots: HashSet<String>,
}

impl StrategyLabels {
    /// All the bots of private runs share one label.
    pub fn of<'a>(&mut self, player: &'a Player, hides_bot_names: bool) -> &'a str {
        self.of_name(player.public_name(hides_bot_names), player.is_bot())
    }

    /// A bot's `name` comes without its parameters. A built-in strategy's label is its family, which
    /// is its name without arguments.
    pub fn of_name<'a>(&mut self, name: &'a str, is_bot: bool) -> &'a str {
        if !is_bot {
            return name.split_once(':').map_or(name, |(family, _)| family);
        }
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

    #[test]
    fn a_label_tells_neither_parameters_nor_who_is_in_a_private_run() {
        let kind = cake_proto::PlayerKind::Function { hash: "ab".into() };
        let bot = Player::new("mine", kind).with_params(":depth=3".parse().unwrap());
        let mut labels = StrategyLabels::default();
        assert_eq!(labels.of(&bot, false), "mine");
        assert_eq!(labels.of(&bot, true), "(private)");
        assert_eq!(labels.of(&Player::builtin("greedy"), true), "greedy");
    }
}
