//! Named rows, each with a dot and an interval for every series.

use super::{Axis, Chart, WIDTH, text_width, widest};
use crate::stats::Estimate;

pub struct Row {
    pub name: String,
    /// One for each series.
    pub dots: Vec<Option<Estimate>>,
}

pub struct Dots {
    pub axis: Axis,
    /// The names of the series; none if there is only one.
    pub series: Vec<String>,
    pub rows: Vec<Row>,
    /// Values marked by a dashed line.
    pub rules: Vec<f64>,
}

/// Between the series of a row.
const LINE: f64 = 12.0;

impl Dots {
    pub fn draw(&self) -> Chart {
        let mut chart = Chart::new(WIDTH);
        chart.legend(&self.series);
        let figures = self.rows.iter().flat_map(|row| row.dots.iter().flatten());
        let figure_width = figures
            .map(|dot| text_width(&self.axis.show(dot.value)))
            .fold(0.0, f64::max);
        let names = widest(self.rows.iter().map(|row| &row.name)).min(WIDTH / 2.0);
        let range = [names + 16.0, WIDTH - figure_width - 14.0];
        let height =
            LINE * self.series.len().max(1) as f64 + if self.rows.len() > 8 { 8.0 } else { 20.0 };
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
        let mut free_from = f64::MIN;
        for (value, label) in self.axis.ticks() {
            let (x, half) = (self.axis.place(value, range), text_width(&label) / 2.0);
            chart.path("grid", [(x, top), (x, bottom)]);
            if x - half > free_from {
                chart.text((x, bottom + 15.0), "small muted middle", &label);
                free_from = x + half;
            }
        }
        for x in self.rules.iter().map(|&rule| self.axis.place(rule, range)) {
            chart.path("rule", [(x, top), (x, bottom)]);
        }
        for (index, row) in self.rows.iter().enumerate() {
            self.draw_row(&mut chart, row, top + height * (index as f64 + 0.5), range);
        }
        chart.text(
            (range[0].midpoint(range[1]), bottom + 33.0),
            "muted middle",
            &self.axis.title,
        );
        chart.height = bottom + 40.0;
        chart
    }

    fn draw_row(&self, chart: &mut Chart, row: &Row, middle: f64, range: [f64; 2]) {
        chart.text((range[0] - 10.0, middle + 4.0), "end", &row.name);
        for (series, dot) in row.dots.iter().enumerate() {
            let Some(dot) = dot else { continue };
            let y = middle + LINE * (series as f64 - (row.dots.len() - 1) as f64 / 2.0);
            let at = |value| (self.axis.place(value, range), y);
            chart.text(
                (WIDTH - 4.0, y + 4.0),
                "small muted end",
                &self.axis.show(dot.value),
            );
            if dot.low < dot.high {
                chart.path(&format!("stroke s{series}"), dot.interval().map(at));
            }
            if self.axis.holds(dot.value) {
                chart.marker(at(dot.value), series, "mark");
            }
        }
    }
}
