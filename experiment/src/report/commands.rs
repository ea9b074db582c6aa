//! Commands that a reader can paste into a shell.

use super::analysis::{Analysis, distinct};
use super::duel::model_name;
use super::table::{WIDTH, pieces};
use crate::plan::{CakeSource, Cell, Setting, StopRule};
use crate::report::escape::{printable, shell_word};
use std::fmt;
use unicode_width::UnicodeWidthStr;

/// Groups of unquoted words. A flag and its value are one group, which stays on one line if it can.
pub struct Command(Vec<Vec<String>>);

impl Command {
    pub fn new(words: &[&str]) -> Self {
        let words = ["coordinator"].iter().chain(words);
        Command(words.map(|&word| vec![word.to_owned()]).collect())
    }

    fn flag(&mut self, name: &str, value: impl ToString) {
        let value = value.to_string();
        // A value that begins with a dash would be taken for another flag.
        let is_dashed = value.starts_with('-') && value.len() > 1;
        self.0.push(if is_dashed {
            vec![format!("--{name}={value}")]
        } else {
            vec![format!("--{name}"), value]
        });
    }

    /// Repeats the flag as often as it takes to keep each of its lists within a line.
    fn list(&mut self, name: &str, items: impl IntoIterator<Item: AsRef<str>>) {
        let mut lists: Vec<String> = Vec::new();
        for item in items {
            let item = item.as_ref();
            let fits = |list: &str| {
                format!("    --{name} {} \\", quoted([format!("{list},{item}")])).width() <= WIDTH
            };
            match lists.last_mut() {
                Some(list) if fits(list) => *list += &format!(",{item}"),
                _ => lists.push(item.to_owned()),
            }
        }
        lists.into_iter().for_each(|list| self.flag(name, list));
    }

    /// Shows one game of a cell, move by move.
    pub fn replay(analysis: &Analysis, cell: Cell, game: u64) -> Self {
        let mut command = Command::new(&["replay", &analysis.run.summary.id]);
        command.flag("first", cell.players[0].name());
        command.flag("second", cell.players[1].name());
        command.flag("game", game);
        if let Some(slices) = cell.setting.slices().filter(|_| analysis.varies.slices) {
            command.flag("slices", slices);
        }
        if let Some(values) = cell.setting.values().filter(|_| analysis.varies.values) {
            command.flag("values", values);
        }
        if analysis.varies.shape {
            command.flag("shape", cell.setting.shape);
        }
        command
    }

    /// Plays the run's games again.
    pub fn reproduce(analysis: &Analysis) -> Self {
        let plan = &analysis.run.plan;
        let names = |seat: usize| {
            analysis.seated[seat]
                .iter()
                .map(|&player| analysis.name(player))
        };
        let mut command = match plan.duel() {
            Some(_) => Command::new(
                &["duel"]
                    .into_iter()
                    .chain(plan.pairs[0].map(|player| analysis.name(player)))
                    .collect::<Vec<_>>(),
            ),
            None => Command::new(&["submit"]),
        };
        if plan.duel().is_none() && analysis.seated[0] == analysis.seated[1] {
            command.list("strategies", names(0));
        } else if plan.duel().is_none() {
            command.list("first", names(0));
            command.list("second", names(1));
        }
        command.add_settings(&plan.settings, plan.games);
        command.flag("seed", plan.seed);
        command.add_stop_rule(plan.stop);
        if plan.regret {
            command.0.push(vec!["--regret".to_owned()]);
        }
        if plan.engine.to_string() == "plain" {
            command.flag("engine", plan.engine);
        }
        if let Some(games) = plan.cost_games {
            command.flag("cost-games", games);
        }
        if let Some(file) = analysis
            .run
            .summary
            .bots_file
            .as_ref()
            .filter(|_| analysis.has_bots())
        {
            command.flag("bots", file);
        }
        command
    }

    fn add_settings(&mut self, settings: &[Setting], games: u64) {
        let shapes = distinct(settings.iter().map(|setting| setting.shape.to_string()));
        self.flag("shape", shapes.join(","));
        if let Some(CakeSource::Listed(list)) = settings.first().map(|setting| &setting.cakes) {
            return self.flag("cakes", &list.file);
        }
        let sizes = distinct(
            settings
                .iter()
                .filter_map(Setting::slices)
                .map(|size| size.to_string()),
        );
        self.list("slices", sizes);
        for values in distinct(
            settings
                .iter()
                .filter_map(Setting::values)
                .map(ToString::to_string),
        ) {
            self.flag("values", values);
        }
        self.flag("games", games);
    }

    fn add_stop_rule(&mut self, rule: StopRule) {
        match rule {
            StopRule::AllGames => {}
            StopRule::Precision(points) => self.flag("precision", points),
            StopRule::Duel(duel) => {
                for (name, value) in [
                    ("elo0", duel.elo0),
                    ("elo1", duel.elo1),
                    ("alpha", duel.alpha),
                    ("beta", duel.beta),
                ] {
                    self.flag(name, value);
                }
                self.flag("model", model_name(duel.model));
            }
        }
    }

    /// Indented, and continued with backslashes so that it fits a terminal.
    pub fn wrapped(&self) -> String {
        const ROOM: usize = WIDTH - " \\".len();
        let mut text = String::new();
        let mut line = " ".to_owned();
        for group in &self.0 {
            let whole = quoted(group);
            if line.width() + 1 + whole.width() > ROOM {
                text += &std::mem::replace(&mut line, "   ".to_owned());
                text += " \\\n";
            }
            for word in group {
                line.push(' ');
                // A shell joins the pieces of a word across a continuation that is not indented.
                let room = ROOM.saturating_sub(line.width());
                let is_short = quoted([word]).width() <= room;
                let parts = if is_short {
                    vec![word.as_str()]
                } else {
                    pieces(word, 12)
                };
                for part in parts.into_iter().map(|part| quoted([part])) {
                    if line.width() + part.width() > ROOM {
                        text += &std::mem::take(&mut line);
                        text += "\\\n";
                    }
                    line += &part;
                }
            }
        }
        text + &line + "\n"
    }
}

fn quoted(words: impl IntoIterator<Item: AsRef<str>>) -> String {
    let words = words
        .into_iter()
        .map(|word| shell_word(&printable(word.as_ref())));
    words.collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&quoted(self.0.iter().flatten()))
    }
}
