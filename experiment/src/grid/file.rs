//! Grid files: TOML whose keys are the flags' names.

use super::layer::{KEYS, Key, Layer, Origin};
use crate::grid::{GridError, Result};
use crate::input::text;
use cake_game::wording::quoted;
use std::path::Path;
use std::rc::Rc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const LIMIT_MIB: u64 = 1;

pub fn paper() -> Result<Layer> {
    parse(include_str!("paper.toml"), "the paper's grid")
}

pub fn read(path: &Path) -> Result<Layer> {
    if !text::is_stdin(path) && path.extension().is_none() && !path.exists() {
        let name = quoted(&path.to_string_lossy());
        return Err(GridError::new(format!(
            "--grid: {name} is neither a file nor the built-in grid, `paper`"
        )));
    }
    let mut layer = parse(
        &text::read(path, "grid file", LIMIT_MIB)?,
        &text::name_of(path),
    )?;
    if let (Some(cakes), Some(folder)) = (&mut layer.cakes, path.parent())
        && !text::is_stdin(&cakes.value)
    {
        cakes.value = folder.join(&cakes.value);
    }
    Ok(layer)
}

pub fn parse(text: &str, file: &str) -> Result<Layer> {
    let text = &cake_runner::text::mend_toml(text);
    let source = Source {
        file: file.into(),
        line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
    };
    let table = DeTable::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let line = text.lines().nth(source.line(at) - 1).unwrap_or_default();
        source.origin(at).blame(format!(
            "{} is not TOML: {}",
            quoted(line.trim()),
            error.message().trim().replace('\n', "; ")
        ))
    })?;
    let mut entries: Vec<_> = table.get_ref().iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    if entries.is_empty() {
        return Err(GridError::new(format!(
            "{file} sets nothing; a grid has lines such as slices = [31, 32]"
        )));
    }
    let mut layer = Layer::default();
    let mut seen = Vec::new();
    for (name, value) in entries {
        let origin = source.origin(name.span().start);
        let key =
            key_named(name.get_ref(), value.get_ref()).map_err(|message| origin.blame(message))?;
        if seen.contains(&key) {
            return Err(origin.blame(format!("`{}` is set twice; remove one", key.name())));
        }
        seen.push(key);
        for item in items(key, value).map_err(|message| origin.blame(message))? {
            let origin = source.origin(item.span().start);
            layer.set(
                key,
                &as_typed(key, item.get_ref()).map_err(|message| origin.blame(message))?,
                &origin,
            )?;
        }
    }
    layer.checked()
}

struct Source {
    file: Rc<str>,
    line_ends: Vec<usize>,
}

impl Source {
    fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    fn origin(&self, offset: usize) -> Origin {
        Origin::Line(self.file.clone(), self.line(offset))
    }
}

fn key_named(name: &str, value: &DeValue) -> Result<Key, String> {
    let plain: String = name
        .chars()
        .take(50)
        .collect::<String>()
        .to_lowercase()
        .replace('_', "-");
    if let Some((key, _)) = KEYS.iter().find(|(_, known)| *known == plain) {
        return Ok(*key);
    }
    if value.is_table() {
        return Err(format!(
            "a grid has no sections; remove the heading {}, and keep its keys",
            quoted(name)
        ));
    }
    let likeness = |known: &str| strsim::jaro_winkler(known, &plain);
    let names = KEYS.map(|(_, name)| name);
    let nearest = match plain.as_str() {
        "size" | "sizes" => Some("slices"),
        "distribution" | "distributions" => Some("values"),
        "players" => Some("strategies"),
        _ => names
            .into_iter()
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
            .filter(|name| likeness(name) > 0.75),
    };
    Err(match nearest {
        Some(nearest) => format!("unknown key {}; did you mean `{nearest}`?", quoted(name)),
        None => format!(
            "unknown key {}; the keys are {}",
            quoted(name),
            names.join(", ")
        ),
    })
}

fn items<'a, 'i>(
    key: Key,
    value: &'a Spanned<DeValue<'i>>,
) -> Result<&'a [Spanned<DeValue<'i>>], String> {
    match value.get_ref() {
        DeValue::Array(items) if items.is_empty() => Err(format!(
            "`{}` is empty; give it a value, or leave it out",
            key.name()
        )),
        DeValue::Array(items) if items.len() > 1 && !key.takes_list() => {
            Err(format!("`{}` takes one value, not a list", key.name()))
        }
        DeValue::Array(items) => Ok(items),
        _ => Ok(std::slice::from_ref(value)),
    }
}

/// The value as it would be typed after the flag.
fn as_typed(key: Key, value: &DeValue) -> Result<String, String> {
    match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(digits) => Ok(i128::from_str_radix(digits.as_str(), digits.radix())
            .map_or_else(|_| digits.to_string(), |number| number.to_string())),
        DeValue::Float(digits) => Ok(digits.as_str().to_owned()),
        DeValue::Boolean(switch) => Ok(switch.to_string()),
        other => Err(format!(
            "`{}` cannot hold this {}; write a number, or a name in quotes",
            key.name(),
            other.type_str()
        )),
    }
}
