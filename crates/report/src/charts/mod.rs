//! Charts as SVG. They hold geometry and class names only; `style` colours them.

mod axis;
mod canvas;
mod dots;
mod figure;
mod heat;
mod histograms;
mod plane;
mod style;
mod text;

pub use axis::Axis;
pub use canvas::{Chart, Point, WIDTH};
pub use dots::{Dots, Row};
pub use figure::{Figure, MOST_ROWS};
pub use heat::{Heat, Shading};
pub use histograms::{Histogram, histograms};
pub use plane::{Curve, Plane, Spot};
pub use style::{MOST_SERIES, Pen, page_style};
pub use text::text_width;
