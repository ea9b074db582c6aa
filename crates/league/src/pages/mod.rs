//! The pages that students see. They have no script, and need no network.

mod feedback;
mod standings;

use crate::league::League;
use cake_plan::rules::RuleFields;
use cake_plan::text::escape::printable;
use cake_plan::text::units::listed;
use cake_report::embedding;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// Every page of a league holds this.
pub const GENERATOR: &str = r#"<meta name="generator" content="Cake Arena league">"#;
/// What its pages add to a report's style.
pub const STYLE: &str = include_str!("league.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

impl League {
    fn page(&self, heading: &str, byline: &str, main: Markup) -> String {
        let title = printable(&format!("{}: {heading}", self.rules.title));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    (PreEscaped(GENERATOR))
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (title) }
                    link rel="icon" href="data:,";
                    style { (PreEscaped(embedding::style())) (PreEscaped(STYLE)) }
                }
                body {
                    header { h1 { (title) } p.byline { (printable(byline)) } }
                    main { (main) }
                    footer { p.source {
                        "The cakes are drawn from a secret whose SHA-256 is " code { (self.secret.hash()) }
                        ". Once that secret is published, anyone can play these games again."
                    } }
                }
            }
        };
        page.into_string() + "\n"
    }

    /// Returns words such as `rings of 11 and 12 slices`.
    fn kind_of_cake(&self) -> String {
        let sizes = self.rules.cakes.slices.iter().map(usize::to_string);
        let sizes = listed(sizes);
        let rules = self.rules.cakes.rules();
        format!(
            "{}s of {sizes} slices{}",
            rules.shape,
            RuleFields::of(rules).clause()
        )
    }
}
