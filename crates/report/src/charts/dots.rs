//! Named rows, each with a dot and an interval for every series.

use super::axis::Axis;
use super::canvas::{Chart, WIDTH};
use super::style::Pen;
use super::text::{Labels, SMALL, widest};
use cake_plan::stats::Estimate;

pub struct Row {
    pub name: String,
    /// One for each series.
    pub dots: Vec<Option<(Estimate, Pen)>>,
}

pub struct Dots {
    axis: Axis,
    rows: Vec<Row>,
    /// Values marked by a dashed line.
    rules: Vec<f64>,
}

/// Between the series of a row.
const LINE: f64 = 13.5;
const NAME_ROOM: f64 = 210.0;

impl Dots {
    /// `scale` makes an axis that holds the given values. `None` if there is no dot.
    pub fn new(
        rows: Vec<Row>,
        rules: &[f64],
        scale: impl FnOnce(Vec<f64>) -> Axis,
    ) -> Option<Self> {
        let dots = rows.iter().flat_map(|row| row.dots.iter().flatten());
        let ends: Vec<f64> = dots.flat_map(|(dot, _)| dot.interval()).collect();
        ends.first()?;
        Some(Dots {
            axis: scale([&ends, rules].concat()),
            rows,
            rules: rules.to_vec(),
        })
    }

    pub fn draw(&self, legend: &[(&str, Pen)]) -> Chart {
        let mut chart = Chart::new(WIDTH);
        chart.legend(legend.iter().copied());
        let dots = self.rows.iter().flat_map(|row| row.dots.iter().flatten());
        let figures = SMALL * widest(dots.map(|(dot, _)| self.axis.show(dot.value)));
        let names = Labels::new(
            &self.rows.iter().map(|row| &row.name).collect::<Vec<_>>(),
            NAME_ROOM,
        );
        let across = [names.width + 18.0, WIDTH - figures - 16.0];
        let lines = self
            .rows
            .iter()
            .map(|row| row.dots.len())
            .max()
            .unwrap_or(1);
        let height = LINE * lines as f64 + if self.rows.len() > 8 { 6.0 } else { 18.0 };
        let top = chart.height + 4.0;
        let bottom = top + height * self.rows.len() as f64;
        for index in (0..self.rows.len()).step_by(2) {
            chart.rectangle(
                (0.0, top + height * index as f64),
                (WIDTH, height),
                "well",
                1.0,
            );
        }
        chart.horizontal_axis(&self.axis, across, [top, bottom]);
        for x in self.rules.iter().map(|&rule| self.axis.place(rule, across)) {
            chart.path("rule", [(x, top), (x, bottom)]);
        }
        for (index, (row, name)) in self.rows.iter().zip(&names.texts).enumerate() {
            let middle = top + height * (index as f64 + 0.5);
            chart.text(
                (across[0] - 12.0, middle + 4.0),
                &format!("end {}", names.class),
                name,
            );
            self.draw_row(&mut chart, row, middle, across);
        }
        chart
    }

    fn draw_row(&self, chart: &mut Chart, row: &Row, middle: f64, across: [f64; 2]) {
        for (series, dot) in row.dots.iter().enumerate() {
            let Some((dot, pen)) = *dot else { continue };
            let y = middle + LINE * (series as f64 - (row.dots.len() - 1) as f64 / 2.0);
            let at = |value| (self.axis.place(value, across), y);
            chart.text(
                (WIDTH - 4.0, y + 4.0),
                "small muted end",
                &self.axis.show(dot.value),
            );
            if dot.low < dot.high {
                chart.path(&pen.class("stroke"), dot.interval().map(at));
            }
            if self.axis.holds(dot.value) {
                chart.marker(at(dot.value), pen);
            }
        }
    }
}
