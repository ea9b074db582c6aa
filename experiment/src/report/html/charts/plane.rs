//! Charts with two axes: curves with their intervals, and named points.

use super::{Axis, Chart, Point, WIDTH, text_width};
use crate::stats::Estimate;

pub struct Plane {
    pub x: Axis,
    pub y: Axis,
}

pub struct Curve {
    pub name: String,
    pub points: Vec<(f64, Estimate)>,
}

pub struct Spot {
    pub name: String,
    pub x: f64,
    pub y: Estimate,
    pub is_on_front: bool,
}

const HEIGHT: f64 = 250.0;
/// More names than this need a larger chart.
const MOST_IN_SMALL: usize = 10;
/// More markers than this on a curve would hide it.
const MOST_MARKERS: usize = 16;

/// A plane's place on its chart.
struct Frame<'a> {
    plane: &'a Plane,
    across: [f64; 2],
    up: [f64; 2],
}

/// The left, top, right and bottom of something drawn.
type Bounds = [f64; 4];

impl Plane {
    pub fn curves(&self, curves: &[Curve]) -> Chart {
        let mut chart = Chart::new(WIDTH);
        chart.legend(
            &curves
                .iter()
                .map(|curve| curve.name.clone())
                .collect::<Vec<_>>(),
        );
        let frame = self.frame(&mut chart, HEIGHT);
        for (series, curve) in curves.iter().enumerate() {
            let points: Vec<_> = curve
                .points
                .iter()
                .filter(|(_, y)| self.y.holds(y.value))
                .collect();
            let highs = points.iter().map(|(x, y)| frame.at(*x, y.high));
            let lows = points.iter().rev().map(|(x, y)| frame.at(*x, y.low));
            chart.path(&format!("band s{series}"), highs.chain(lows));
            chart.path(
                &format!("stroke s{series}"),
                points.iter().map(|(x, y)| frame.at(*x, y.value)),
            );
            for (x, y) in points
                .iter()
                .step_by(points.len().div_ceil(MOST_MARKERS).max(1))
            {
                let tip = format!(
                    "{} at {}: {}",
                    curve.name,
                    self.x.show(*x),
                    self.y.show(y.value)
                );
                chart.with_tip(tip.trim_start(), |chart| {
                    chart.marker(frame.at(*x, y.value), series, "mark")
                });
            }
        }
        chart
    }

    /// The spots on the front are filled, and joined by the steps of the best that a cost buys.
    pub fn front(&self, spots: &[Spot]) -> Chart {
        let scale = if spots.len() > MOST_IN_SMALL {
            2.0
        } else {
            1.0
        };
        let mut chart = Chart::new(scale * WIDTH);
        let frame = self.frame(&mut chart, scale * HEIGHT);
        let at = |spot: &Spot| frame.at(spot.x, spot.y.value);
        let mut front: Vec<Point> = spots
            .iter()
            .filter(|spot| spot.is_on_front)
            .map(at)
            .collect();
        front.sort_by(|a, b| a.0.total_cmp(&b.0));
        let next_xs = front
            .iter()
            .skip(1)
            .map(|next| next.0)
            .chain([frame.across[1]]);
        chart.path(
            "rule",
            front
                .iter()
                .zip(next_xs)
                .flat_map(|(&(x, y), next)| [(x, y), (next, y)]),
        );
        let mut taken: Vec<Bounds> = spots
            .iter()
            .map(at)
            .map(|(x, y)| [x - 5.0, y - 5.0, x + 5.0, y + 5.0])
            .collect();
        for spot in spots {
            frame.name(&mut chart, &spot.name, at(spot), &mut taken);
        }
        for spot in spots {
            let (series, class) = if spot.is_on_front {
                (0, "mark")
            } else {
                (1, "hollow")
            };
            let tip = format!(
                "{}: {} at {}",
                spot.name,
                self.y.show(spot.y.value),
                self.x.show(spot.x)
            );
            chart.with_tip(&tip, |chart| {
                chart.path(
                    &format!("stroke s{series}"),
                    spot.y.interval().map(|y| frame.at(spot.x, y)),
                );
                chart.marker(at(spot), series, class);
            });
        }
        chart
    }

    /// Draws the axes below what is there.
    fn frame(&self, chart: &mut Chart, height: f64) -> Frame<'_> {
        let labels = self
            .y
            .ticks()
            .map(|(_, label)| text_width(&label))
            .fold(0.0, f64::max);
        let (left, top) = (labels + 24.0, chart.height + 12.0);
        let (right, bottom) = (chart.width - 22.0, top + height);
        let frame = Frame {
            plane: self,
            across: [left, right],
            up: [bottom, top],
        };
        for (value, label) in self.y.ticks() {
            let y = self.y.place(value, frame.up);
            chart.path("grid", [(left, y), (right, y)]);
            chart.text((left - 7.0, y + 4.0), "small muted end", &label);
        }
        for (value, label) in self.x.ticks() {
            let x = self.x.place(value, frame.across);
            chart.path("grid", [(x, top), (x, bottom)]);
            chart.text((x, bottom + 17.0), "small muted middle", &label);
        }
        chart.text(
            (left.midpoint(right), bottom + 35.0),
            "muted middle",
            &self.x.title,
        );
        chart.turned_text(
            (12.0, top.midpoint(bottom)),
            90.0,
            "muted middle",
            &self.y.title,
        );
        chart.height = bottom + 42.0;
        frame
    }
}

impl Frame<'_> {
    fn at(&self, x: f64, y: f64) -> Point {
        (
            self.plane.x.place(x, self.across),
            self.plane.y.place(y, self.up),
        )
    }

    /// Puts a name in the nearest free place. If there is none, the spot's tip must do.
    fn name(&self, chart: &mut Chart, name: &str, (x, y): Point, taken: &mut Vec<Bounds>) {
        let width = text_width(name);
        let rises = [
            -9.0, 9.0, 0.0, -22.0, 22.0, -36.0, 36.0, -50.0, 50.0, -64.0, 64.0,
        ];
        let places = rises.into_iter().flat_map(|rise| {
            [x + 8.0, x - 8.0 - width]
                .map(|left| [left, y + rise - 6.5, left + width, y + rise + 6.5])
        });
        let overlap =
            |a: &Bounds, b: &Bounds| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
        let is_inside = |place: &Bounds| {
            place[0] >= self.across[0]
                && place[2] <= chart.width
                && place[1] >= 0.0
                && place[3] <= self.up[0]
        };
        let Some(place) = places
            .filter(is_inside)
            .find(|place| !taken.iter().any(|other| overlap(place, other)))
        else {
            return;
        };
        let (edge, class) = if place[0] > x {
            (place[0], "halo")
        } else {
            (place[2], "halo end")
        };
        let middle = place[1].midpoint(place[3]);
        if (middle - y).abs() > 10.0 {
            chart.path("rule", [(x, y), (edge, middle)]);
        }
        chart.text((edge, middle + 4.0), class, name);
        taken.push(place);
    }
}
