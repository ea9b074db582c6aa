//! Charts as SVG. They hold geometry and class names only; the page's style sheet colours them.

mod axis;
mod dots;
mod heat;
mod plane;

pub use axis::Axis;
pub use dots::{Dots, Row};
pub use heat::{Heat, Tile};
pub use plane::{Curve, Plane, Spot};

use super::escape;
use crate::report::table::pieces;
use unicode_width::UnicodeWidthStr;

/// Narrow enough to stay legible when scaled to a phone.
const WIDTH: f64 = 460.0;
/// The style sheet has this many colours, and there are as many shapes.
pub const MOST_SERIES: usize = 6;
const LONGEST_NAME: usize = 24;

/// Outlines around the origin.
const SHAPES: [&str; MOST_SERIES] = [
    "m-4.2 0a4.2 4.2 0 1 0 8.4 0a4.2 4.2 0 1 0-8.4 0",
    "m-3.7-3.7h7.4v7.4h-7.4z",
    "m0-5l5 8.5h-10z",
    "m0-5.3l5.3 5.3l-5.3 5.3l-5.3-5.3z",
    "m0 5l5-8.5h-10z",
    "m-1.6-5h3.2v3.4h3.4v3.2h-3.4v3.4h-3.2v-3.4h-3.4v-3.2h3.4z",
];

type Point = (f64, f64);

pub struct Chart {
    width: f64,
    height: f64,
    body: String,
}

impl Chart {
    fn new(width: f64) -> Self {
        Chart {
            width,
            height: 0.0,
            body: String::new(),
        }
    }

    /// Too wide to be scaled down, so it scrolls instead.
    pub fn is_wide(&self) -> bool {
        self.width > WIDTH
    }

    pub fn finish(&self, title: &str) -> String {
        let Chart {
            width,
            height,
            body,
        } = self;
        let size = if self.is_wide() {
            format!(" style=\"width:{width:.0}px\"")
        } else {
            String::new()
        };
        format!(
            "<svg viewBox=\"0 0 {width:.0} {height:.0}\"{size} role=\"img\" aria-label=\"{}\">{body}</svg>",
            escape(title)
        )
    }

    fn text(&mut self, (x, y): Point, class: &str, text: &str) {
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" class=\"{class}\">{}</text>",
            escape(text)
        );
    }

    /// Text that rises from its start at an angle in degrees.
    fn turned_text(&mut self, (x, y): Point, angle: f64, class: &str, text: &str) {
        self.body += &format!("<g transform=\"translate({x:.1} {y:.1}) rotate(-{angle})\">");
        self.text((0.0, 0.0), class, text);
        self.body += "</g>";
    }

    fn path(&mut self, class: &str, points: impl IntoIterator<Item = Point>) {
        let steps: Vec<String> = points
            .into_iter()
            .map(|(x, y)| format!("{x:.1} {y:.1}"))
            .collect();
        if !steps.is_empty() {
            self.body += &format!("<path d=\"M{}\" class=\"{class}\"/>", steps.join("L"));
        }
    }

    fn rectangle(&mut self, (x, y): Point, (width, height): Point, class: &str, opacity: f64) {
        let opacity = if opacity < 1.0 {
            format!(" fill-opacity=\"{opacity:.2}\"")
        } else {
            String::new()
        };
        self.body += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" class=\"{class}\"{opacity}/>"
        );
    }

    fn marker(&mut self, (x, y): Point, series: usize, class: &str) {
        let outline = SHAPES[series % MOST_SERIES];
        self.body += &format!("<path d=\"M{x:.1} {y:.1}{outline}\" class=\"{class} s{series}\"/>");
    }

    /// Whatever is drawn within shows the tip when pointed at.
    fn with_tip(&mut self, tip: &str, draw: impl FnOnce(&mut Self)) {
        self.body += &format!("<g><title>{}</title>", escape(tip));
        draw(self);
        self.body += "</g>";
    }

    /// Goes below what is there. One series needs none.
    fn legend(&mut self, names: &[String]) {
        let mut x = self.width;
        for (series, name) in names
            .iter()
            .enumerate()
            .filter(|(_, name)| !name.is_empty())
        {
            let width = text_width(name) + 30.0;
            if x + width > self.width {
                x = 0.0;
                self.height += 19.0;
            }
            self.marker((x + 7.0, self.height - 9.0), series, "mark");
            self.text((x + 17.0, self.height - 5.0), "", name);
            x += width;
        }
    }
}

/// An estimate, since the font is the reader's.
fn text_width(text: &str) -> f64 {
    let broad = text
        .chars()
        .filter(|c| c.is_uppercase() || "mw%…✓".contains(*c))
        .count();
    7.2 * text.width() as f64 + 3.5 * broad as f64
}

fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts
        .into_iter()
        .map(|text| text_width(text))
        .fold(0.0, f64::max)
}

/// A long name keeps both ends, since names of a family differ at the last.
pub fn clipped(name: &str) -> String {
    if name.width() <= LONGEST_NAME {
        return name.to_owned();
    }
    let backwards: String = name.chars().rev().collect();
    let end: String = pieces(&backwards, LONGEST_NAME / 2)[0]
        .chars()
        .rev()
        .collect();
    format!("{}…{end}", pieces(name, LONGEST_NAME / 2 - 1)[0])
}
