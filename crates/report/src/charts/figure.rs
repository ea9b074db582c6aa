//! A chart with its words.

use super::Chart;
use cake_plan::text::escape::printable;
use maud::{Markup, Render, html};

/// A chart of more strategies or settings than this shows the first, and says so.
pub const MOST_ROWS: usize = 60;

pub struct Figure {
    /// It also names the chart's file.
    pub title: String,
    pub caption: String,
    pub chart: Chart,
    /// Takes the place of `chart` where there is room.
    pub roomy: Option<Chart>,
}

impl Figure {
    pub fn new(title: impl Into<String>, caption: impl Into<String>, chart: Chart) -> Self {
        Figure {
            title: title.into(),
            caption: caption.into(),
            chart,
            roomy: None,
        }
    }

    pub fn out_of(mut self, rows: usize) -> Self {
        if rows > MOST_ROWS {
            self.caption += &format!(" The first {MOST_ROWS} of {rows}.");
        }
        self
    }
}

impl Render for Figure {
    fn render(&self) -> Markup {
        html! {
            figure.wide[self.roomy.is_some()] {
                figcaption { b { (printable(&self.title)) } " " span { (printable(&self.caption)) } }
                @if let Some(roomy) = &self.roomy { (roomy.element(Some("roomy"), &self.title)) }
                (self.chart.element(self.roomy.as_ref().map(|_| "compact"), &self.title))
            }
        }
    }
}
