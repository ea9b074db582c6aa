//! How far a run is: a bar on a terminal, an occasional line elsewhere.

use cake_game::wording::grouped;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const RATE_WINDOW: Duration = Duration::from_secs(10);
const FIRST_LINE: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub struct Progress {
    bar: Option<ProgressBar>,
    began: Instant,
    next_line: Duration,
    /// Recent counts of games done, oldest first.
    recent: VecDeque<(Duration, u64)>,
}

impl Progress {
    pub fn new(done: u64, may_draw: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = Some(ProgressBar::no_length().with_style(style))
            .filter(|bar| may_draw && !bar.is_hidden());
        Progress {
            bar,
            began: Instant::now(),
            next_line: FIRST_LINE,
            recent: [(Duration::ZERO, done)].into(),
        }
    }

    pub fn show(&mut self, (done, planned): (u64, u64)) {
        let now = self.began.elapsed();
        let (then, done_then) = self.recent[0];
        let rate = done.saturating_sub(done_then) as f64 / (now - then).as_secs_f64().max(1e-3);
        self.recent.retain(|(when, _)| now - *when < RATE_WINDOW);
        self.recent.push_back((now, done));
        let words = describe(done, planned, rate);
        if let Some(bar) = &self.bar {
            bar.update(|state| {
                state.set_len(planned);
                state.set_pos(done);
            });
            bar.set_message(words);
        } else if now >= self.next_line {
            self.next_line = now + now.min(LONGEST_SILENCE);
            tracing::info!("{words}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn describe(done: u64, planned: u64, rate: f64) -> String {
    let so_far = format!(
        "{:.0}%, {} games",
        (100.0 * done as f64 / planned.max(1) as f64).floor(),
        grouped(done)
    );
    let Ok(left) = Duration::try_from_secs_f64((planned - done) as f64 / rate) else {
        return so_far;
    };
    let rate = if rate < 10.0 {
        format!("{rate:.1}")
    } else {
        grouped(rate as u64)
    };
    format!("{so_far}, {rate}/s, {:#} left", HumanDuration(left))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_stalled_run_has_no_time_left() {
        assert_eq!(super::describe(500, 2000, 0.0), "25%, 500 games");
        assert_eq!(
            super::describe(500, 200_500, 10_000.0),
            "0%, 500 games, 10,000/s, 20s left"
        );
    }
}
