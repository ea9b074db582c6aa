//! How far a run is: a bar on a terminal, and an occasional line elsewhere.

use cake_experiment::runs::Update;
use indicatif::{ProgressBar, ProgressStyle};
use std::time::{Duration, Instant};

const FIRST_LINE: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub struct ProgressDisplay {
    bar: Option<ProgressBar>,
    began: Instant,
    /// How long after `began` the next line is logged, where there is no bar.
    next_line: Duration,
}

impl ProgressDisplay {
    pub fn new(may_draw: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style);
        ProgressDisplay {
            bar: (may_draw && !bar.is_hidden()).then_some(bar),
            began: Instant::now(),
            next_line: FIRST_LINE,
        }
    }

    pub fn show(&mut self, update: &Update) {
        let now = self.began.elapsed();
        if let Some(bar) = &self.bar {
            bar.update(|state| {
                state.set_len(update.planned);
                state.set_pos(update.done);
            });
            bar.set_message(update.text.clone());
        } else if now >= self.next_line {
            self.next_line = now + now.min(LONGEST_SILENCE);
            tracing::info!("{}", update.text);
        }
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
