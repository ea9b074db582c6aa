//! How much room text takes.

use cake_plan::text::escape::printable;
use unicode_width::UnicodeWidthChar;

/// The size of the class `small`, relative to other text.
pub const SMALL: f64 = 11.0 / 13.0;

/// The font is the reader's, so these are the widths of a wide one, DejaVu Sans.
fn character_width(character: char) -> f64 {
    match character {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' => 4.2,
        'f' | 'r' | 't' | '-' | '(' | ')' => 5.3,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 13.0,
        'a'..='z' | '0'..='9' => 8.3,
        _ => [0.0, 10.9, 16.5][character.width().unwrap_or(0).min(2)],
    }
}

pub fn text_width(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

pub fn widest(texts: impl IntoIterator<Item: AsRef<str>>) -> f64 {
    texts
        .into_iter()
        .map(|text| text_width(text.as_ref()))
        .fold(0.0, f64::max)
}

/// A long name keeps both ends, since names of a family differ at the last.
pub fn clipped(name: &str, room: f64) -> String {
    let name = printable(name);
    if text_width(&name) <= room {
        return name;
    }
    let half = (room - character_width('…')) / 2.0;
    let within = || {
        let mut used = 0.0;
        move |character: &char| {
            used += character_width(*character);
            used <= half
        }
    };
    let end: Vec<char> = name.chars().rev().take_while(within()).collect();
    name.chars()
        .take_while(within())
        .chain(['…'])
        .chain(end.into_iter().rev())
        .collect()
}

/// Names that fit in `room`, in small type if that helps.
pub struct Labels {
    pub texts: Vec<String>,
    pub class: &'static str,
    pub width: f64,
}

impl Labels {
    pub fn new(names: &[impl AsRef<str>], room: f64) -> Self {
        let is_small = names.len() > 12 || widest(names) > 0.75 * room;
        let (class, scale) = if is_small {
            ("small", SMALL)
        } else {
            ("", 1.0)
        };
        let texts: Vec<String> = names
            .iter()
            .map(|name| clipped(name.as_ref(), room / scale))
            .collect();
        Labels {
            width: widest(&texts) * scale,
            texts,
            class,
        }
    }
}
