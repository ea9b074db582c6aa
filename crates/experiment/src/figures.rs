//! The charts of a run's report, each as a file of its own.

use crate::error::{Result, RunsError};
use cake_game::wording::quoted;
use cake_report::ChartFile;
use cake_store::{RunKey, Store};

/// Which charts are wanted, and how. The default is all of them, with their captions.
#[derive(Clone, Debug)]
pub struct FigureChoice {
    /// The name of the only chart that is wanted, with or without `.svg`.
    pub name: Option<String>,
    /// Whether each picture shows its title and its caption.
    pub captions: bool,
}

impl Default for FigureChoice {
    fn default() -> Self {
        FigureChoice {
            name: None,
            captions: true,
        }
    }
}

impl FigureChoice {
    /// A name that no chart has is refused, with the names that there are.
    pub fn draw(&self, store: &Store, run: &RunKey) -> Result<Vec<ChartFile>> {
        let charts = cake_report::figures(store, run, self.captions)?;
        let Some(name) = &self.name else {
            return Ok(charts);
        };
        if let Some(chart) = charts.iter().find(|chart| stem(&chart.name) == stem(name)) {
            return Ok(vec![chart.clone()]);
        }
        let names = Vec::from_iter(charts.iter().map(|chart| stem(&chart.name)));
        let choice = match names.is_empty() {
            true => "it has no charts at all".to_owned(),
            false => format!("it has these:\n  {}", names.join("\n  ")),
        };
        let message = format!("run {} has no chart {}; {choice}", run.id, quoted(name));
        Err(RunsError::at_key("figure", message))
    }
}

fn stem(name: &str) -> &str {
    name.strip_suffix(".svg").unwrap_or(name)
}
