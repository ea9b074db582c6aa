//! The one style sheet and the one script that all pages share.

use cake_report::embedding;

/// The reports' script comes first, because the others use its functions.
const SCRIPTS: [&str; 6] = [
    embedding::SCRIPT,
    include_str!("assets/common.js"),
    include_str!("assets/run.js"),
    include_str!("assets/new-run.js"),
    include_str!("assets/play.js"),
    include_str!("assets/league.js"),
];

pub fn script() -> String {
    SCRIPTS.join("\n")
}

pub fn style() -> String {
    embedding::style()
        + cake_league::STYLE
        + include_str!("assets/pages.css")
        + include_str!("assets/play.css")
        + include_str!("assets/league.css")
}
