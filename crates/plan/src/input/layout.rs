//! The layouts that a user can name for a file of cakes.

use cake_game::wording::{nearest, quoted};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// How a table holds its cakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    Rows,
    /// A count and then that many values, over any lines, repeated, perhaps with a closing 0.
    Counted,
    Columns,
}

const LAYOUTS: [(Layout, &str); 3] = [
    (Layout::Rows, "rows"),
    (Layout::Counted, "counted"),
    (Layout::Columns, "columns"),
];

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(LAYOUTS[*self as usize].1)
    }
}

impl FromStr for Layout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_named = |(_, name): &(_, &str)| name.eq_ignore_ascii_case(text.trim());
        let found = LAYOUTS.into_iter().find(is_named);
        found.map(|(layout, _)| layout).ok_or_else(|| {
            let hint = match nearest(text, LAYOUTS.map(|(_, name)| name)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "it is rows, counted or columns".to_owned(),
            };
            format!("unknown layout {}; {hint}", quoted(text))
        })
    }
}
