//! How cost grows with the size of the cake.

use super::{Estimate, student_t};
use strum::{Display, VariantArray};

/// A line through fewer sizes has no error that could be estimated.
pub const LEAST_SIZES: usize = 3;
/// The largest size must be this many times the smallest, or the line would fit only noise.
pub const LEAST_SPAN: f64 = 2.0;
/// A class is judged on the largest sizes that span this factor, where lower terms count least.
const SPAN_OF_A_CLASS: f64 = 4.0;

/// A class of growth, where n is the number of slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, VariantArray)]
pub enum Class {
    #[strum(to_string = "1")]
    Constant,
    #[strum(to_string = "n")]
    Linear,
    #[strum(to_string = "n log n")]
    Linearithmic,
    #[strum(to_string = "n²")]
    Quadratic,
    #[strum(to_string = "n³")]
    Cubic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trend {
    /// The `k` of the least-squares line `cost = c·sizeᵏ` on log axes. It is `None` if the cost is
    /// zero at every size.
    pub exponent: Option<Estimate>,
    /// The class of growth, if the largest sizes single one out.
    pub class: Option<Class>,
}

impl Class {
    fn cost_at(self, size: f64) -> f64 {
        match self {
            Class::Constant => 1.0,
            Class::Linear => size,
            Class::Linearithmic => size * size.max(2.0).ln(),
            Class::Quadratic => size.powi(2),
            Class::Cubic => size.powi(3),
        }
    }

    /// How far a slope may be from the class's own. A sum of a linear and a quadratic term looks
    /// much like n log n, so that class must fit closely.
    fn leeway(self) -> f64 {
        match self {
            Class::Linearithmic => 0.05,
            _ => 0.25,
        }
    }

    /// How far the slope of the costs is from the class's own on the same sizes.
    fn distance(self, points: &[(f64, f64)]) -> f64 {
        let exact = points.iter().map(|&(size, _)| (size, self.cost_at(size)));
        (slope(&Vec::from_iter(exact)).value - slope(points).value).abs()
    }

    /// The class that is nearest on the largest sizes, if it is near enough. Each half of them must
    /// be near too, as the whole may be a bend from one class to another.
    fn of(points: &[(f64, f64)]) -> Option<Class> {
        let mut ends = (0..points.len()).rev().map(|first| &points[first..]);
        let end = ends.find(|end| end.len() >= LEAST_SIZES && span(end) >= SPAN_OF_A_CLASS)?;
        let classes = Class::VARIANTS.iter().copied();
        let class = classes.min_by(|a, b| a.distance(end).total_cmp(&b.distance(end)))?;
        let middle = end.len() / 2;
        let parts = [(end, 1.0), (&end[..=middle], 2.0), (&end[middle..], 2.0)];
        let is_near = |&(part, times): &(_, f64)| class.distance(part) <= times * class.leeway();
        parts.iter().all(is_near).then_some(class)
    }
}

impl Trend {
    /// Takes each size, from the smallest, with its cost. It is `None` if the sizes are too few.
    pub fn of(points: &[(f64, f64)]) -> Option<Trend> {
        if points.iter().all(|&(_, cost)| cost == 0.0) {
            return are_enough(points).then_some(Trend {
                exponent: None,
                class: Some(Class::Constant),
            });
        }
        let points = Vec::from_iter(points.iter().copied().filter(|&(_, cost)| cost > 0.0));
        are_enough(&points).then(|| Trend {
            exponent: Some(slope(&points)),
            class: Class::of(&points),
        })
    }

    /// Gives this trend of time without its class, if that is below the growth of something that
    /// takes time to use, such as memory. The cakes are then too small for the class to show.
    pub fn not_below(self, other: Option<Trend>) -> Trend {
        let least = other.and_then(|other| other.class);
        Trend {
            class: self.class.filter(|&class| Some(class) >= least),
            ..self
        }
    }
}

fn span(points: &[(f64, f64)]) -> f64 {
    points[points.len() - 1].0 / points[0].0
}

fn are_enough(points: &[(f64, f64)]) -> bool {
    points.len() >= LEAST_SIZES && span(points) >= LEAST_SPAN
}

/// The slope on log axes, with Student's interval if there are more than two points.
fn slope(points: &[(f64, f64)]) -> Estimate {
    let count = points.len() as f64;
    let (first_size, first_cost) = points[0];
    // Measured from the first point, a constant cost has a slope of exactly zero.
    let logs = || {
        let points = points.iter();
        points.map(|(size, cost)| ((size / first_size).ln(), (cost / first_cost).ln()))
    };
    let mean_x = logs().map(|(x, _)| x).sum::<f64>() / count;
    let mean_y = logs().map(|(_, y)| y).sum::<f64>() / count;
    let centred = || logs().map(|(x, y)| (x - mean_x, y - mean_y));
    let spread: f64 = centred().map(|(x, _)| x * x).sum();
    let value = centred().map(|(x, y)| x * y).sum::<f64>() / spread;
    let misfit: f64 = centred().map(|(x, y)| (y - value * x).powi(2)).sum();
    let reach = student_t(points.len() as u64 - 2) * (misfit / (count - 2.0) / spread).sqrt();
    Estimate {
        value,
        low: value - reach,
        high: value + reach,
    }
}
