//! Charts with two axes: curves with their intervals, and named points.

use super::axis::Axis;
use super::canvas::{Chart, Point, WIDTH};
use super::style::Pen;
use super::text::{SMALL, clipped, text_width, widest};
use cake_plan::stats::Estimate;

pub struct Plane {
    pub x: Axis,
    pub y: Axis,
}

pub struct Curve {
    pub name: String,
    pub pen: Pen,
    pub points: Vec<(f64, Estimate)>,
}

pub struct Spot<'a> {
    pub name: &'a str,
    pub x: Estimate,
    pub y: Estimate,
    pub is_on_front: bool,
}

const HEIGHT: f64 = 250.0;
/// More markers than this on a curve would hide it.
const MOST_MARKERS: usize = 16;
const NAME_ROOM: f64 = 170.0;

/// A plane's place on its chart.
struct Frame<'a> {
    plane: &'a Plane,
    across: [f64; 2],
    up: [f64; 2],
}

/// The left, top, right and bottom of something drawn.
type Bounds = [f64; 4];

impl Spot<'_> {
    pub fn pen(&self) -> Pen {
        if self.is_on_front {
            Pen::PLAIN
        } else {
            Pen::HOLLOW
        }
    }
}

impl Plane {
    pub fn curves(&self, curves: &[Curve]) -> Chart {
        let mut chart = Chart::new(WIDTH);
        chart.legend(curves.iter().map(|curve| (curve.name.as_str(), curve.pen)));
        let frame = self.frame(&mut chart);
        for Curve { pen, points, .. } in curves {
            let points: Vec<_> = points
                .iter()
                .filter(|(_, y)| self.y.holds(y.value))
                .collect();
            let highs = points.iter().map(|(x, y)| frame.at(*x, y.high));
            let lows = points.iter().rev().map(|(x, y)| frame.at(*x, y.low));
            chart.path(&pen.class("band"), highs.chain(lows));
            chart.path(
                &pen.curve_class(),
                points.iter().map(|(x, y)| frame.at(*x, y.value)),
            );
            for (x, y) in points
                .iter()
                .step_by(points.len().div_ceil(MOST_MARKERS).max(1))
            {
                chart.marker(frame.at(*x, y.value), *pen);
            }
        }
        chart
    }

    /// Marks each point of the curves, and does not join them.
    pub fn markers(&self, curves: &[Curve]) -> Chart {
        let mut chart = Chart::new(WIDTH);
        chart.legend(curves.iter().map(|curve| (curve.name.as_str(), curve.pen)));
        let frame = self.frame(&mut chart);
        for Curve { pen, points, .. } in curves {
            for (x, y) in points {
                chart.marker(frame.at(*x, y.value), *pen);
            }
        }
        chart
    }

    /// A line that ends in a marker, between a lower and an upper bound that are named.
    pub fn walk(&self, points: &[Point], bounds: [(f64, &str); 2]) -> Chart {
        let mut chart = Chart::new(WIDTH);
        let frame = self.frame(&mut chart);
        for ((value, name), offset) in bounds.into_iter().zip([-6.0, 15.0]) {
            let y = self.y.place(value, frame.up);
            chart.path("rule", frame.across.map(|x| (x, y)));
            chart.text((frame.across[0] + 6.0, y + offset), "small", name);
        }
        chart.path(
            &Pen::PLAIN.curve_class(),
            points.iter().map(|&(x, y)| frame.at(x, y)),
        );
        if let Some(&(x, y)) = points.last() {
            chart.marker(frame.at(x, y), Pen::PLAIN);
        }
        chart
    }

    /// Steps join the spots on the front. `None` if some name has no room beside its spot.
    pub fn front(&self, spots: &[Spot]) -> Option<Chart> {
        let mut chart = Chart::new(WIDTH);
        let frame = self.frame(&mut chart);
        let at = |spot: &Spot| frame.at(spot.x.value, spot.y.value);
        let mut front: Vec<Point> = spots
            .iter()
            .filter(|spot| spot.is_on_front)
            .map(at)
            .collect();
        front.sort_by(|a, b| b.1.total_cmp(&a.1));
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
        let mut taken: Vec<Bounds> = Vec::new();
        for spot in spots {
            let (x, y) = at(spot);
            let [(left, bottom), (right, top)] = [
                frame.at(spot.x.low, spot.y.low),
                frame.at(spot.x.high, spot.y.high),
            ];
            for bar in [[(left, y), (right, y)], [(x, top), (x, bottom)]] {
                chart.path(&spot.pen().class("stroke"), bar);
            }
            taken.extend([
                [left, y - 1.0, right, y + 1.0],
                [x - 1.0, top, x + 1.0, bottom],
                [x - 5.0, y - 5.0, x + 5.0, y + 5.0],
            ]);
        }
        for spot in spots {
            chart.marker(at(spot), spot.pen());
            frame.name(
                &mut chart,
                &clipped(spot.name, NAME_ROOM),
                at(spot),
                &mut taken,
            )?;
        }
        Some(chart)
    }

    /// Draws the axes below what is there.
    fn frame(&self, chart: &mut Chart) -> Frame<'_> {
        let labels = SMALL * widest(self.y.ticks().map(|(_, label)| label));
        let (left, top) = (labels + 28.0, chart.height + 12.0);
        let (right, bottom) = (chart.width - 24.0, top + HEIGHT);
        let frame = Frame {
            plane: self,
            across: [left, right],
            up: [bottom, top],
        };
        for (value, label) in self.y.ticks() {
            let y = self.y.place(value, frame.up);
            chart.path("grid", [(left, y), (right, y)]);
            chart.text((left - 7.0, y + 2.0), "small muted end", &label);
        }
        chart.upright_text((13.0, top.midpoint(bottom)), "muted middle", &self.y.title);
        chart.horizontal_axis(&self.x, frame.across, [top, bottom]);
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

    /// Writes a name at the first free corner of its spot, if there is one.
    fn name(
        &self,
        chart: &mut Chart,
        name: &str,
        (x, y): Point,
        taken: &mut Vec<Bounds>,
    ) -> Option<()> {
        let width = text_width(name);
        let corner = |left: f64, top: f64| [left, top, left + width, top + 16.0];
        let mut places = [y - 19.0, y + 3.0]
            .into_iter()
            .flat_map(|top| [corner(x + 6.0, top), corner(x - 6.0 - width, top)]);
        let overlap =
            |a: &Bounds, b: &Bounds| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
        let is_inside = |place: &Bounds| {
            place[0] >= self.across[0]
                && place[2] <= chart.width
                && place[1] >= 0.0
                && place[3] <= self.up[0]
        };
        let place = places
            .find(|place| is_inside(place) && !taken.iter().any(|other| overlap(place, other)))?;
        let (edge, class) = if place[0] > x {
            (place[0], "")
        } else {
            (place[2], "end")
        };
        chart.text((edge, place[3] - 4.0), class, name);
        taken.push(place);
        Some(())
    }
}
