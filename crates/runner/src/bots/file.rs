//! The bots file: TOML that declares bots and their limits.

use super::limits::{self, PROCESS_DEFAULTS, WASM_DEFAULTS};
use cake_game::Spec;
use cake_game::wording::{nearest, quoted};
use cake_proto::BotLimits;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use std::ops::Range;
use toml::Spanned;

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
    /// Never empty.
    pub command: Vec<String>,
    /// `None` means the files that the command names.
    pub files: Option<Vec<String>>,
    pub deterministic: bool,
    pub sandbox: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    bots: BTreeMap<Spanned<String>, BotTable>,
    #[serde(default)]
    limits: LimitsTable,
    /// For every program that does not say otherwise.
    sandbox: Field<bool>,
}

/// `flatten` would save repeating the limits, but loses lines and unknown keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BotTable {
    command: Field<Vec<String>>,
    wasm: Field<String>,
    files: Field<Vec<String>>,
    deterministic: Field<bool>,
    sandbox: Field<bool>,
    move_cpu_seconds: Field<f64>,
    move_wall_seconds: Field<f64>,
    move_fuel: Field<f64>,
    startup_seconds: Field<f64>,
    memory_mib: Field<f64>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "[limits]")]
struct LimitsTable {
    move_cpu_seconds: Field<f64>,
    move_wall_seconds: Field<f64>,
    move_fuel: Field<f64>,
    startup_seconds: Field<f64>,
    memory_mib: Field<f64>,
}

type Field<T> = Option<Spanned<Value<T>>>;

/// A value of the wrong type is refused later, with advice for its key.
#[derive(Deserialize)]
#[serde(untagged)]
enum Value<T> {
    Typed(T),
    Other(IgnoredAny),
}

/// Where in the text, and what.
type Mistake = (Range<usize>, String);

/// The bots by name. An error names its line.
pub fn parse(text: &str) -> Result<BTreeMap<String, Declaration>, String> {
    let text = &crate::text::mend_toml(text);
    toml::from_str(text)
        .map_err(|error| (error.span().unwrap_or_default(), reword(error.message())))
        .and_then(Document::declarations)
        .map_err(|(span, message)| {
            let before = text.bytes().take(span.start);
            let line = before.filter(|&byte| byte == b'\n').count() + 1;
            match text.lines().nth(line - 1) {
                Some(fence) if fence.starts_with("```") => {
                    format!(
                        "line {line}: this is a Markdown code fence; remove it, and the closing one"
                    )
                }
                _ => format!("line {line}: {message}"),
            }
        })
}

/// Turns serde's words into advice. As a [`Value`] takes any type, only a table can be of the wrong one.
fn reword(message: &str) -> String {
    let unknown = message.strip_prefix("unknown field `");
    if let Some((typed, expected)) = unknown.and_then(|rest| rest.rsplit_once("`, expected ")) {
        let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
        let advice = match nearest(typed, known.iter().copied()) {
            None if typed == "sandbox" => {
                "it belongs to a bot, or above the first heading for all bots".to_owned()
            }
            Some(key) => format!("did you mean `{key}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        return format!("unknown key {}; {advice}", quoted(typed));
    }
    match message.rsplit_once(", expected ") {
        Some((_, "[limits]")) => "limits stand under a heading [limits]",
        Some((_, table)) if table == "a map" || table.starts_with("struct ") => {
            "each bot stands under a heading of its own, such as [bots.mine]"
        }
        _ => message,
    }
    .to_owned()
}

impl Document {
    fn declarations(self) -> Result<BTreeMap<String, Declaration>, Mistake> {
        let defaults = [
            self.limits.apply(PROCESS_DEFAULTS)?,
            self.limits.apply(WASM_DEFAULTS)?,
        ];
        let sandbox = flag("sandbox", self.sandbox)?.unwrap_or(false);
        let declare = |(name, table): (Spanned<String>, BotTable)| {
            check_name(name.get_ref()).map_err(|message| (name.span(), message))?;
            let declaration = table.declaration(&name, defaults, sandbox)?;
            Ok((name.into_inner(), declaration))
        };
        self.bots.into_iter().map(declare).collect()
    }
}

impl BotTable {
    fn declaration(
        self,
        name: &Spanned<String>,
        [process, wasm]: [BotLimits; 2],
        sandbox_by_default: bool,
    ) -> Result<Declaration, Mistake> {
        let deterministic = flag("deterministic", self.deterministic)?.unwrap_or(false);
        let sandbox = flag("sandbox", self.sandbox)?.unwrap_or(sandbox_by_default);
        let (source, defaults) = match (self.command, self.wasm, self.files) {
            (Some(command), None, files) => {
                let advice = r#"`command` must be a list of words, such as ["python3", "mine.py"]; no shell reads it"#;
                let command = words(command, advice)?;
                let advice = r#"`files` must be a list of paths, such as ["mine.py", "lib/"]"#;
                let files = files.map(|files| words(files, advice)).transpose()?;
                let program = Program {
                    command,
                    files,
                    deterministic,
                    sandbox,
                };
                (Source::Process(program), process)
            }
            (None, Some(path), None) => {
                let advice = r#"`wasm` must be a path, such as "mine.wasm""#;
                (Source::Wasm(typed(path, advice)?), wasm)
            }
            (None, Some(_), Some(files)) => {
                let advice = "a WebAssembly bot is identified by its module alone; remove `files`";
                return Err((files.span(), advice.to_owned()));
            }
            _ => {
                let advice = format!("bot `{name}` needs exactly one of `command` and `wasm`");
                return Err((name.span(), advice));
            }
        };
        let own = LimitsTable {
            move_cpu_seconds: self.move_cpu_seconds,
            move_wall_seconds: self.move_wall_seconds,
            move_fuel: self.move_fuel,
            startup_seconds: self.startup_seconds,
            memory_mib: self.memory_mib,
        };
        let limits = own.apply(defaults)?;
        Ok(Declaration { source, limits })
    }
}

impl LimitsTable {
    fn apply(&self, mut limits: BotLimits) -> Result<BotLimits, Mistake> {
        for (limit, field) in [
            (limits::MOVE_CPU, &self.move_cpu_seconds),
            (limits::MOVE_WALL, &self.move_wall_seconds),
            (limits::MOVE_FUEL, &self.move_fuel),
            (limits::STARTUP, &self.startup_seconds),
            (limits::MEMORY, &self.memory_mib),
        ] {
            let Some(value) = field else { continue };
            match value.get_ref() {
                Value::Typed(number) => limit.set(&mut limits, *number),
                Value::Other(_) => Err(limit.out_of_range()),
            }
            .map_err(|advice| (value.span(), advice))?;
        }
        Ok(limits)
    }
}

fn typed<T>(value: Spanned<Value<T>>, advice: &str) -> Result<T, Mistake> {
    let span = value.span();
    match value.into_inner() {
        Value::Typed(value) => Ok(value),
        Value::Other(_) => Err((span, advice.to_owned())),
    }
}

fn flag(key: &str, field: Field<bool>) -> Result<Option<bool>, Mistake> {
    let advice = format!("`{key}` must be true or false, without quotes");
    field.map(|value| typed(value, &advice)).transpose()
}

fn words(value: Spanned<Value<Vec<String>>>, advice: &str) -> Result<Vec<String>, Mistake> {
    match value.get_ref() {
        Value::Typed(words) if words.is_empty() => Err((value.span(), advice.to_owned())),
        _ => typed(value, advice),
    }
}

/// A list of strategies must be able to tell this name from everything else that it takes.
fn check_name(name: &str) -> Result<(), String> {
    let is_allowed = |c: char| !c.is_control() && !",:/".contains(c);
    if name.parse::<Spec>().is_ok() || name.eq_ignore_ascii_case("human") {
        Err(format!(
            "`{name}` is the name of a built-in player; call the bot `my-{name}`, say"
        ))
    } else if !(1..=MAX_NAME_CHARS).contains(&name.chars().count())
        || !name.chars().all(is_allowed)
        || name.starts_with('@')
        || name.trim() != name
    {
        Err(format!(
            "a bot's name has 1 to {MAX_NAME_CHARS} characters, no `,`, `:` or `/`, no space at either end and no leading `@`"
        ))
    } else {
        Ok(())
    }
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
    fn a_bot_overrides_the_files_choice_of_the_sandbox() {
        let is_sandboxed = |file: &str, bot: &str| {
            let bots = parse(&format!("{file}\n[bots.a]\ncommand = ['x']\n{bot}")).unwrap();
            matches!(
                bots["a"].source,
                Source::Process(Program { sandbox: true, .. })
            )
        };
        let (on, off) = ("sandbox = true", "sandbox = false");
        assert_eq!(
            [("", ""), ("", on), (on, ""), (on, off)].map(|(file, bot)| is_sandboxed(file, bot)),
            [false, true, true, false]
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
                "line 2: unknown key `x`; the keys here are move_cpu_seconds, move_wall",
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
                "line 3: duplicate key",
            ),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.starts_with(expected), "{text:?} gave {error:?}");
        }
    }
}
