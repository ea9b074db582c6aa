//! Commands that a reader can paste into a shell.

use super::analysis::{Analysis, distinct};
use super::duel::model_name;
use super::table::{WIDTH, pieces};
use cake_game::Engine;
use cake_plan::plan::{Cell, EloModel, Plan, Setting, StopRule};
use cake_plan::text::escape::{printable, shell_word};
use cake_proto::Player;
use cake_runner::bots::entry::{display_name, id_of};
use cake_runner::bots::params;
use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use unicode_width::UnicodeWidthStr;

/// Groups of unquoted words. A flag and its value are one group, which stays on one line if it can.
pub struct Command(Vec<Vec<String>>);

impl Command {
    pub fn new(words: &[&str]) -> Self {
        let words = ["coordinator"].iter().chain(words);
        Command(words.map(|&word| vec![word.to_owned()]).collect())
    }

    pub fn flag(&mut self, name: &str, value: impl ToString) {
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
    pub fn list(&mut self, name: &str, items: impl IntoIterator<Item: AsRef<str>>) {
        let mut lists: Vec<String> = Vec::new();
        for item in items {
            let item = item.as_ref();
            let fits = |list: &str| {
                format!(
                    "    --{name} {} \\",
                    shell_words([format!("{list},{item}")])
                )
                .width()
                    <= WIDTH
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

    /// Plays the run's games again: by flags where they can spell it, and else from the store.
    pub fn reproduce(analysis: &Analysis) -> Self {
        let (plan, run) = (&analysis.run.plan, &analysis.run.summary);
        let bots_file = run.bots_file.as_deref().filter(|_| analysis.has_bots());
        Self::of_plan(plan, bots_file).unwrap_or_else(|| {
            let mut command = Command::new(&[plan.command_name()]);
            command.flag("like", &run.id);
            if let Some(store) = &analysis.store {
                command.flag("db", store.display());
            }
            command
        })
    }

    /// `None` if flags cannot spell the plan.
    pub fn of_plan(plan: &Plan, bots_file: Option<&str>) -> Option<Self> {
        if !can_be_spelt(plan, bots_file) {
            return None;
        } else if let Some(search) = &plan.search {
            return super::search::command(plan, search, bots_file);
        }
        let spelt: HashMap<&str, String> = (plan.players.iter())
            .filter_map(|player| Some((player.name(), spelling(plan, player, bots_file)?)))
            .collect();
        let [first, second] = [0, 1].map(|seat| {
            let names = plan.names_in_seat(seat).into_iter();
            names.map(|name| spelt[name].as_str()).collect::<Vec<_>>()
        });
        let mut command = Command::new(&["submit"]);
        if plan.duel().is_some() {
            command = Command::new(&["duel", first[0], second[0]]);
        } else if first == second {
            command.list("strategies", first);
        } else {
            command.list("first", first);
            command.list("second", second);
        }
        command.add_settings(plan);
        // A duel may have taken only the first cakes of its file.
        if plan.own_cakes().is_none() || plan.duel().is_some() {
            command.flag("games", plan.games);
        }
        command.flag("seed", plan.seed);
        command.add_stop_rule(plan.stop);
        if plan.regret {
            command.0.push(vec!["--regret".to_owned()]);
        }
        if plan.engine == Engine::Plain {
            command.flag("engine", plan.engine);
        }
        if let Some(games) = plan.cost_games {
            command.flag("cost-games", games);
        }
        if let Some(file) = bots_file {
            command.flag("bots", file);
        }
        Some(command)
    }

    pub fn needs_store(&self) -> bool {
        self.0.iter().any(|group| group[0] == "--like")
    }

    pub fn add_settings(&mut self, plan: &Plan) {
        let settings = || plan.settings.iter();
        let shapes = distinct(settings().map(|setting| setting.shape.to_string()));
        self.flag("shape", shapes.join(","));
        if let Some(list) = plan.own_cakes() {
            self.flag("cakes", &list.file);
        }
        if let Some(layout) = plan.cakes_layout {
            self.flag("layout", layout);
        }
        let sizes = settings().filter_map(Setting::slices);
        self.list("slices", distinct(sizes.map(|size| size.to_string())));
        for values in distinct(
            settings()
                .filter_map(Setting::values)
                .map(ToString::to_string),
        ) {
            self.flag("values", values);
        }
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
                let flag = if duel.model == EloModel::Margin {
                    "by"
                } else {
                    "model"
                };
                self.flag(flag, model_name(duel.model));
            }
        }
    }

    /// Indented, and continued with backslashes so that it fits a terminal.
    pub fn wrapped(&self) -> String {
        const ROOM: usize = WIDTH - " \\".len();
        let mut text = String::new();
        let mut line = " ".to_owned();
        for group in &self.0 {
            let whole = shell_words(group);
            if line.width() + 1 + whole.width() > ROOM {
                text += &std::mem::replace(&mut line, "   ".to_owned());
                text += " \\\n";
            }
            for word in group {
                line.push(' ');
                // A shell joins the pieces of a word across a continuation that is not indented.
                let room = ROOM.saturating_sub(line.width());
                let is_short = shell_words([word]).width() <= room;
                let parts = if is_short {
                    vec![word.as_str()]
                } else {
                    pieces(word, 12)
                };
                for part in parts.into_iter().map(|part| shell_words([part])) {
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

/// Whether flags can name all that the run played, in words that come back from a terminal unchanged.
fn can_be_spelt(plan: &Plan, bots_file: Option<&str>) -> bool {
    let survives =
        |text: &str| printable(text) == text && !text.contains(char::REPLACEMENT_CHARACTER);
    let is_file = |name: &str| {
        let is_stream = name.starts_with("/dev/") || name.starts_with("/proc/");
        survives(name) && !is_stream && !["", "stdin"].contains(&name)
    };
    // Commas part a list of names, and a duel's names stand where a flag could.
    let is_name = |name: &str| is_file(name) && !name.contains(',') && !name.starts_with('-');
    !plan.needs_store
        && plan.function().is_none()
        && bots_file.is_none_or(survives)
        && plan.own_cakes().is_none_or(|list| is_file(&list.file))
        && (plan.players.iter())
            .all(|player| spelling(plan, player, bots_file).is_some_and(|name| is_name(&name)))
}

/// What gives this player under this name. `None` if its id depends on what else was named.
pub fn spelling(plan: &Plan, player: &Player, bots: Option<&str>) -> Option<String> {
    let Some(entry) = plan.entry(player) else {
        return Some(player.name().to_owned());
    };
    let (path, params) = (Path::new(&entry.path), params::split(player.name()).1);
    if bots.is_some_and(|folder| path.parent() == Some(Path::new(folder))) {
        return Some(player.name().to_owned());
    }
    (id_of(&display_name(path)) == entry.id).then(|| format!("{}{params}", entry.path))
}

fn shell_words(words: impl IntoIterator<Item: AsRef<str>>) -> String {
    let words = words
        .into_iter()
        .map(|word| shell_word(&printable(word.as_ref())));
    words.collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&shell_words(self.0.iter().flatten()))
    }
}
