//! The bots file: TOML that declares bots and their limits.

use super::limits::{LIMITS, PROCESS_DEFAULTS, WASM_DEFAULTS};
use cake_game::Spec;
use cake_proto::BotLimits;
use std::collections::BTreeMap;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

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
}

type Key<'a> = Spanned<DeString<'a>>;
type Value<'a> = Spanned<DeValue<'a>>;
/// Where in the text, and what.
type Mistake = (Range<usize>, String);

/// The bots by name. An error names its line.
pub fn parse(text: &str) -> Result<BTreeMap<String, Declaration>, String> {
    let text = &crate::text::mend_toml(text);
    DeTable::parse(text)
        .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))
        .and_then(|document| declarations(document.get_ref()))
        .map_err(|(span, message)| {
            let line = text
                .bytes()
                .take(span.start)
                .filter(|&byte| byte == b'\n')
                .count();
            format!("line {}: {message}", line + 1)
        })
}

fn declarations(document: &DeTable) -> Result<BTreeMap<String, Declaration>, Mistake> {
    check_keys(document, &["bots", "limits"])?;
    let mut defaults = [PROCESS_DEFAULTS, WASM_DEFAULTS];
    if let Some(limits) = document.get("limits") {
        let limits = table(limits, "limits stand under a heading [limits]")?;
        check_keys(limits, &LIMITS.map(|limit| limit.key))?;
        for defaults in &mut defaults {
            *defaults = with_limits(*defaults, limits)?;
        }
    }
    let mut bots = BTreeMap::new();
    if let Some(entries) = document.get("bots") {
        let heading = "each bot stands under a heading of its own, such as [bots.mine]";
        for (name, entry) in table(entries, heading)? {
            let entry = table(entry, heading)?;
            check_name(name.get_ref()).map_err(|message| (name.span(), message))?;
            bots.insert(
                name.get_ref().to_string(),
                declaration(name, entry, defaults)?,
            );
        }
    }
    Ok(bots)
}

fn declaration(
    name: &Key,
    entry: &DeTable,
    [process, wasm]: [BotLimits; 2],
) -> Result<Declaration, Mistake> {
    check_keys(
        entry,
        &[
            &["command", "wasm", "files", "deterministic"][..],
            &LIMITS.map(|limit| limit.key),
        ]
        .concat(),
    )?;
    let deterministic = entry.get("deterministic").map_or(Ok(false), |value| {
        value.get_ref().as_bool().ok_or_else(|| {
            mistake(
                value,
                "`deterministic` must be true or false, without quotes",
            )
        })
    })?;
    let (source, limits) = match (entry.get("command"), entry.get("wasm"), entry.get("files")) {
        (Some(command), None, files) => {
            let command = words(
                command,
                r#"`command` must be a list of words, such as ["python3", "mine.py"]; no shell reads it"#,
            )?;
            let files = files
                .map(|files| {
                    words(
                        files,
                        r#"`files` must be a list of paths, such as ["mine.py", "lib/"]"#,
                    )
                })
                .transpose()?;
            (
                Source::Process(Program {
                    command,
                    files,
                    deterministic,
                }),
                process,
            )
        }
        (None, Some(path), None) => {
            let text = path
                .get_ref()
                .as_str()
                .ok_or_else(|| mistake(path, r#"`wasm` must be a path, such as "mine.wasm""#))?;
            (Source::Wasm(text.to_owned()), wasm)
        }
        (None, Some(_), Some(files)) => {
            return Err(mistake(
                files,
                "a WebAssembly bot is identified by its module alone; remove `files`",
            ));
        }
        _ => {
            let message = format!(
                "bot `{}` needs exactly one of `command` and `wasm`",
                name.get_ref()
            );
            return Err((name.span(), message));
        }
    };
    Ok(Declaration {
        source,
        limits: with_limits(limits, entry)?,
    })
}

fn with_limits(mut limits: BotLimits, entry: &DeTable) -> Result<BotLimits, Mistake> {
    for limit in &LIMITS {
        if let Some(value) = entry.get(limit.key) {
            let number = match value.get_ref() {
                DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix())
                    .ok()
                    .map(|whole| whole as f64),
                DeValue::Float(float) => float.as_str().parse().ok(),
                _ => None,
            };
            limit
                .set(&mut limits, number.unwrap_or(f64::NAN))
                .map_err(|message| (value.span(), message))?;
        }
    }
    Ok(limits)
}

/// Whether `--strategies` can tell this name from everything else that it takes.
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

fn check_keys(table: &DeTable, known: &[&str]) -> Result<(), Mistake> {
    let Some(key) = table
        .keys()
        .find(|key| !known.contains(&key.get_ref().as_ref()))
    else {
        return Ok(());
    };
    let typed: String = key.get_ref().chars().take(MAX_NAME_CHARS).collect();
    let likeness = |known: &str| strsim::jaro_winkler(known, &typed.to_lowercase());
    let nearest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let advice = match nearest.filter(|nearest| likeness(nearest) > 0.7) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the keys here are {}", known.join(", ")),
    };
    Err((key.span(), format!("unknown key `{typed}`; {advice}")))
}

fn table<'a, 'i>(value: &'a Value<'i>, expected: &str) -> Result<&'a DeTable<'i>, Mistake> {
    value
        .get_ref()
        .as_table()
        .ok_or_else(|| mistake(value, expected))
}

fn words(value: &Value, expected: &str) -> Result<Vec<String>, Mistake> {
    let word = |item: &Value| item.get_ref().as_str().map(str::to_owned);
    let list = value
        .get_ref()
        .as_array()
        .and_then(|list| list.iter().map(word).collect::<Option<Vec<_>>>());
    list.filter(|list| !list.is_empty())
        .ok_or_else(|| mistake(value, expected))
}

fn mistake(value: &Value, message: &str) -> Mistake {
    (value.span(), message.to_owned())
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
