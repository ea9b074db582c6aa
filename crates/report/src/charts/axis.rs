//! Scales, and their ticks.

use cake_plan::text::units::percent;

#[derive(Clone)]
pub struct Axis {
    pub(super) title: String,
    show: fn(f64) -> String,
    /// The base of the logarithm.
    base: Option<f64>,
    low: f64,
    high: f64,
    ticks: Vec<f64>,
}

impl Axis {
    /// Runs from a round number below the values to one above them.
    pub fn linear(
        title: &str,
        show: fn(f64) -> String,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let (low, high) = extent(values).unwrap_or((0.0, 1.0));
        let span = if high > low {
            high - low
        } else {
            low.abs().max(1.0)
        };
        let power = 10f64.powf((span / 5.0).log10().floor());
        let step = power
            * [1.0, 2.0, 5.0]
                .into_iter()
                .find(|times| span / (power * times) <= 5.0)
                .unwrap_or(10.0);
        let first = (low / step + 1e-9).floor();
        let count = ((high / step - 1e-9).ceil() - first).max(1.0);
        let ticks = (0..=count as u32)
            .map(|tick| (first + f64::from(tick)) * step)
            .collect();
        Axis {
            title: title.to_owned(),
            show,
            base: None,
            low: first * step,
            high: (first + count) * step,
            ticks,
        }
    }

    /// Ends where the values do.
    pub fn tight(title: &str, show: fn(f64) -> String, values: Vec<f64>) -> Self {
        let mut axis = Axis::linear(title, show, values.iter().copied());
        if let Some((low, high)) = extent(values).filter(|(low, high)| low < high) {
            axis.ticks.retain(|tick| (low..=high).contains(tick));
            (axis.low, axis.high) = (low, high);
        }
        axis
    }

    /// Runs from 0% to 100%.
    pub fn shares(title: &str) -> Self {
        Axis::linear(title, percent, [0.0, 1.0])
    }

    /// Ticks fall on powers of `base`. Values of zero have no place on it.
    pub fn log(
        title: &str,
        show: fn(f64) -> String,
        base: f64,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let logs = values
            .into_iter()
            .filter(|&value| value > 0.0)
            .map(|value| value.log(base));
        let (low, high) = extent(logs).unwrap_or((0.0, 1.0));
        let low = (low + 1e-9).floor();
        let high = (high - 1e-9).ceil().max(low + 1.0);
        let stride = ((high - low) / 5.0).ceil() as usize;
        let ticks = (low as i32..=high as i32)
            .step_by(stride)
            .map(|power| base.powi(power))
            .collect();
        Axis {
            title: title.to_owned(),
            show,
            base: Some(base),
            low,
            high,
            ticks,
        }
    }

    /// Where a value falls between two coordinates.
    pub(super) fn place(&self, value: f64, [from, to]: [f64; 2]) -> f64 {
        let value = self.base.map_or(value, |base| value.log(base));
        from + (to - from) * ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    pub(super) fn holds(&self, value: f64) -> bool {
        self.base.is_none() || value > 0.0
    }

    pub(super) fn show(&self, value: f64) -> String {
        (self.show)(value)
    }

    /// Each tick's value and its label, which needs no zeros after the point.
    pub(super) fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        self.ticks.iter().map(|&tick| {
            let label = self.show(tick);
            let (number, unit) = label.split_at(label.find([' ', '%']).unwrap_or(label.len()));
            let number = if number.contains('.') {
                number.trim_end_matches('0').trim_end_matches('.')
            } else {
                number
            };
            (tick, format!("{number}{unit}"))
        })
    }
}

fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values
        .into_iter()
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
