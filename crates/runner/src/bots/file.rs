//! The bots file: TOML that declares bots and their limits.

use super::limits::{self, PROCESS_DEFAULTS, WASM_DEFAULTS};
use crate::toml_file::{self, Lines, Problem, TomlError, TomlFile};
use cake_game::Spec;
use cake_game::wording::quoted;
use cake_proto::BotLimits;
use serde::Deserialize;
use std::collections::BTreeMap;

pub const MAX_BYTES: u64 = 1 << 20;
const MAX_NAME_CHARS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub source: Source,
    pub limits: BotLimits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Process(Program),
    /// The module's path.
    Wasm(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// The command is never empty.
    pub command: Vec<String>,
    /// The files that it needs besides those that the command names. With `None`, the source files
    /// around those are searched for.
    pub files: Option<Vec<String>>,
    pub deterministic: bool,
    pub sandbox: bool,
}

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    bots: BTreeMap<String, BotTable>,
    #[serde(default)]
    limits: LimitsTable,
    /// This holds for every program that does not say otherwise.
    sandbox: Option<bool>,
}

/// The limits are repeated here, as `serde(flatten)` would hide their keys from the reader.
#[derive(Deserialize)]
struct BotTable {
    command: Option<Vec<String>>,
    wasm: Option<String>,
    files: Option<Vec<String>>,
    #[serde(default)]
    deterministic: bool,
    sandbox: Option<bool>,
    move_cpu_seconds: Option<f64>,
    move_wall_seconds: Option<f64>,
    move_fuel: Option<f64>,
    startup_seconds: Option<f64>,
    memory_mib: Option<f64>,
}

#[derive(Default, Deserialize)]
struct LimitsTable {
    move_cpu_seconds: Option<f64>,
    move_wall_seconds: Option<f64>,
    move_fuel: Option<f64>,
    startup_seconds: Option<f64>,
    memory_mib: Option<f64>,
}

/// What a bot has unless its own table says otherwise.
struct Defaults {
    process_limits: BotLimits,
    wasm_limits: BotLimits,
    sandbox: bool,
}

/// A table of the file, at whose lines mistakes are reported.
struct Place<'a> {
    table: String,
    lines: &'a Lines,
}

const COMMAND_ADVICE: &str =
    r#"`command` must be a list of words, such as ["python3", "mine.py"]; no shell reads it"#;
const FILES_ADVICE: &str = r#"`files` must be a list of paths, such as ["mine.py", "lib/"]"#;

/// The bots by name.
pub fn parse(text: &str) -> Result<BTreeMap<String, Declaration>, TomlError> {
    let TomlFile::<Document> { value, lines } = toml_file::parse(text).map_err(with_advice)?;
    let place = |table: String| Place {
        table,
        lines: &lines,
    };
    let limits_place = place("limits".to_owned());
    let defaults = Defaults {
        process_limits: value.limits.apply(PROCESS_DEFAULTS, &limits_place)?,
        wasm_limits: value.limits.apply(WASM_DEFAULTS, &limits_place)?,
        sandbox: value.sandbox.unwrap_or(true),
    };
    let mut declared = BTreeMap::new();
    for (name, table) in value.bots {
        let place = place(format!("bots.{name}"));
        check_name(&name, &place)?;
        let declaration = table.declaration(&name, &defaults, &place)?;
        declared.insert(name, declaration);
    }
    Ok(declared)
}

/// Says how to write the key at fault, where that helps more than the reader's own words.
fn with_advice(error: TomlError) -> TomlError {
    let advice = match &error.problem {
        Problem::UnknownKey { typed, .. } if typed == "sandbox" => Some(
            "unknown key `sandbox`; it belongs to a bot, or above the first heading for all bots"
                .to_owned(),
        ),
        Problem::NotATable { key } if key == "limits" => {
            Some("limits stand under a heading [limits]".to_owned())
        }
        Problem::NotATable { .. } => {
            Some("each bot stands under a heading of its own, such as [bots.mine]".to_owned())
        }
        Problem::WrongType { .. } => error.key.rsplit('.').next().and_then(how_to_write),
        _ => None,
    };
    TomlError {
        problem: advice.map_or(error.problem, Problem::Invalid),
        ..error
    }
}

fn how_to_write(key: &str) -> Option<String> {
    Some(match key {
        "command" => COMMAND_ADVICE.to_owned(),
        "files" => FILES_ADVICE.to_owned(),
        "wasm" => r#"`wasm` must be a path, such as "mine.wasm""#.to_owned(),
        "deterministic" | "sandbox" => format!("`{key}` must be true or false, without quotes"),
        _ => {
            let limit = limits::ALL.iter().find(|limit| limit.key == key)?;
            limit.out_of_range().to_string()
        }
    })
}

impl Place<'_> {
    fn refuse_heading(&self, advice: impl ToString) -> TomlError {
        self.refuse(self.table.clone(), advice)
    }

    fn refuse_key(&self, key: &str, advice: impl ToString) -> TomlError {
        self.refuse(format!("{}.{key}", self.table), advice)
    }

    fn refuse(&self, key: String, advice: impl ToString) -> TomlError {
        TomlError {
            line: self.lines.of_key(&key).unwrap_or(1),
            key,
            problem: Problem::Invalid(advice.to_string()),
        }
    }
}

impl BotTable {
    fn declaration(
        self,
        name: &str,
        defaults: &Defaults,
        place: &Place,
    ) -> Result<Declaration, TomlError> {
        let (source, default_limits) = match (self.command, self.wasm) {
            (Some(command), None) => {
                if command.is_empty() {
                    return Err(place.refuse_key("command", COMMAND_ADVICE));
                }
                if self.files.as_ref().is_some_and(Vec::is_empty) {
                    return Err(place.refuse_key("files", FILES_ADVICE));
                }
                let program = Program {
                    command,
                    files: self.files,
                    deterministic: self.deterministic,
                    sandbox: self.sandbox.unwrap_or(defaults.sandbox),
                };
                (Source::Process(program), defaults.process_limits)
            }
            (None, Some(_)) if self.files.is_some() => {
                let advice = "a WebAssembly bot is identified by its module alone; remove `files`";
                return Err(place.refuse_key("files", advice));
            }
            (None, Some(path)) => (Source::Wasm(path), defaults.wasm_limits),
            _ => {
                let advice = format!("bot `{name}` needs exactly one of `command` and `wasm`");
                return Err(place.refuse_heading(advice));
            }
        };
        let own = LimitsTable {
            move_cpu_seconds: self.move_cpu_seconds,
            move_wall_seconds: self.move_wall_seconds,
            move_fuel: self.move_fuel,
            startup_seconds: self.startup_seconds,
            memory_mib: self.memory_mib,
        };
        let limits = own.apply(default_limits, place)?;
        Ok(Declaration { source, limits })
    }
}

impl LimitsTable {
    fn apply(&self, mut limits: BotLimits, place: &Place) -> Result<BotLimits, TomlError> {
        for (limit, value) in [
            (limits::MOVE_CPU, self.move_cpu_seconds),
            (limits::MOVE_WALL, self.move_wall_seconds),
            (limits::MOVE_FUEL, self.move_fuel),
            (limits::STARTUP, self.startup_seconds),
            (limits::MEMORY, self.memory_mib),
        ] {
            if let Some(value) = value {
                let set = limit.set(&mut limits, value);
                set.map_err(|error| place.refuse_key(limit.key, error))?;
            }
        }
        Ok(limits)
    }
}

/// A list of strategies must be able to tell this name from everything else that it takes.
fn check_name(name: &str, place: &Place) -> Result<(), TomlError> {
    if name.parse::<Spec>().is_ok() || name.eq_ignore_ascii_case("human") {
        return Err(place.refuse_heading(format!(
            "{} is the name of a built-in player; call the bot `my-{name}`, say",
            quoted(name)
        )));
    }
    let is_allowed = |c: char| !c.is_control() && !",:/".contains(c);
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count())
        || !name.chars().all(is_allowed)
        || name.starts_with('@')
        || name.trim() != name
    {
        return Err(place.refuse_heading(format!(
            "a bot's name has 1 to {MAX_NAME_CHARS} characters, no `,`, `:` or `/`, no space at either end and no leading `@`"
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "[limits]\nmove_cpu_seconds = 0.25\nmove_fuel = 1_000\n\
        [bots.a]\ncommand = [\"python3\", \"a.py\"]\nmove_cpu_seconds = 2\n[bots.b]\nwasm = \"b.wasm\"\n";

    #[test]
    fn a_bot_overrides_the_files_limits_which_override_the_defaults() {
        let bots = parse(FILE).unwrap();
        assert_eq!(
            bots["a"].limits,
            BotLimits {
                move_cpu_millis: 2_000,
                move_fuel: 1_000,
                ..PROCESS_DEFAULTS
            }
        );
        assert_eq!(
            bots["b"].limits,
            BotLimits {
                move_cpu_millis: 250,
                move_fuel: 1_000,
                ..WASM_DEFAULTS
            }
        );
    }

    #[test]
    fn the_sandbox_is_the_default_and_a_bot_overrides_the_files_choice() {
        let is_sandboxed = |file: &str, bot: &str| {
            let bots = parse(&format!("{file}\n[bots.a]\ncommand = ['x']\n{bot}")).unwrap();
            matches!(
                bots["a"].source,
                Source::Process(Program { sandbox: true, .. })
            )
        };
        let on = "sandbox = true";
        let off = "sandbox = false";
        assert_eq!(
            [("", ""), ("", off), (off, ""), (off, on)].map(|(file, bot)| is_sandboxed(file, bot)),
            [true, false, false, true]
        );
    }

    #[test]
    fn no_break_spaces_are_spaces_except_in_a_path() {
        assert_eq!(
            parse(&FILE.replace(' ', "\u{a0}")),
            Ok(parse(FILE).unwrap())
        );
        let bots = parse("[bots.b]\nwasm = 'my\u{a0}bot.wasm'").unwrap();
        assert_eq!(bots["b"].source, Source::Wasm("my\u{a0}bot.wasm".into()));
    }

    #[test]
    fn a_mistake_gets_its_line_and_a_fix() {
        for (text, expected) in [
            (
                "[bots.a]\ncomand = ['x']",
                "line 2: unknown key `comand`; did you mean `command`?",
            ),
            (
                "[bot.a]\ncommand = ['x']",
                "line 1: unknown key `bot`; did you mean `bots`?",
            ),
            (
                "[bots.a]\ncommand = 'python3 a.py'",
                "line 2: `command` must be a list",
            ),
            (
                "[bots.a]\ncommand = ['x', 3]",
                "line 2: `command` must be a list",
            ),
            (
                "[bots.a]\nwasm = 'x'\nfiles = ['x']",
                "line 3: a WebAssembly bot is identified",
            ),
            ("[bots.a]\nwasm = ['x']", "line 2: `wasm` must be a path"),
            (
                "[bots.a]\ncommand = ['x']\nfiles = 'x'",
                "line 3: `files` must be a list",
            ),
            (
                "[bots.a]\nwasm = 'x'\ndeterministic = 'yes'",
                "line 3: `deterministic` must be true",
            ),
            (
                "[bots.a]\nwasm = 'x'\nmove_fuel = 1979-05-27",
                "line 3: `move_fuel` must be a number",
            ),
            (
                "[limits]\nx = 1",
                "line 2: unknown key `x`; the keys are move_cpu_seconds, move_wall",
            ),
            ("sandbox = 'true'", "line 1: `sandbox` must be true"),
            (
                "[limits]\nsandbox = true",
                "line 2: unknown key `sandbox`; it belongs to a bot",
            ),
            ("\nlimits = 3", "line 2: limits stand under a heading"),
            ("\n[[limits]]", "line 2: limits stand under a heading"),
            (
                "\n[[bots]]\ncommand = ['x']",
                "line 2: each bot stands under a heading",
            ),
            (
                "\n[[bots.a]]\ncommand = ['x']",
                "line 2: each bot stands under a heading",
            ),
            ("[bots]\na = 'x'", "line 2: each bot stands under a heading"),
            (
                "```toml\n[bots.a]\n```",
                "line 1: this is a Markdown code fence",
            ),
            ("[bots.a]\ncommand = []", "line 2: `command` must be a list"),
            (
                "[bots.a]\ncommand = ['x']\nwasm = 'x'",
                "line 1: bot `a` needs exactly one",
            ),
            (
                "[bots]\ncommand = ['x']",
                "line 2: each bot stands under a heading",
            ),
            (
                "\n[bots.greedy]\ncommand = ['x']",
                "line 2: `greedy` is the name of a built-in",
            ),
            ("[bots.'a,b']\ncommand = ['x']", "line 1: a bot's name"),
            (
                "[limits]\nmove_cpu_seconds = 0",
                "line 2: `move_cpu_seconds` must be a number above 0",
            ),
            (
                "[limits]\nmemory_mib = '1G'",
                "line 2: `memory_mib` must be a number",
            ),
            (
                "[limits]\nstartup_seconds = inf",
                "line 2: `startup_seconds` must be a number",
            ),
            (
                "[bots.a]\ncommand = ['x']\n[bots.a]",
                "line 3: `[bots.a]` is not TOML: duplicate key",
            ),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{text:?} gave {error:?}");
        }
    }
}
