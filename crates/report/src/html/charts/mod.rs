//! Charts as SVG. They hold geometry and class names only; `style` colours them.

mod axis;
mod cake;
mod canvas;
mod dots;
mod heat;
mod histograms;
mod plane;
mod style;
mod text;

pub use axis::Axis;
pub use cake::example_cake;
pub use canvas::Chart;
pub use dots::{Dots, Row};
pub use heat::{Heat, Shading};
pub use histograms::{Histogram, histograms};
pub use plane::{Curve, Plane, Spot};
pub use style::{MOST_SERIES, Pen, page_style};
