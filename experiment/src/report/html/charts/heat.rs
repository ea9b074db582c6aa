//! A table of shares, coloured by their distance from a half.

use super::{Chart, Point, WIDTH, text_width, widest};
use crate::report::units::{points, points_interval};
use crate::stats::Estimate;

pub struct Tile {
    pub share: Estimate,
    pub tip: String,
}

pub struct Heat<'a> {
    pub columns: Vec<String>,
    pub rows: Vec<String>,
    /// What the columns are, and what the rows are.
    pub headings: [&'a str; 2],
    /// What 0 means, and what 1 means.
    pub ends: [&'a str; 2],
    /// Given a column and a row.
    pub tile: &'a dyn Fn(usize, usize) -> Option<Tile>,
}

const NARROWEST_TILE: f64 = 38.0;
/// A tile this wide has room for the interval.
const ROOMY_TILE: f64 = 64.0;

impl Heat<'_> {
    pub fn draw(&self) -> Chart {
        let left = widest(&self.rows).max(text_width(self.headings[1])) + 10.0;
        let (count, names) = (self.columns.len() as f64, widest(&self.columns));
        let is_turned = names > (WIDTH - left) / count - 4.0;
        let (overhang, top) = if is_turned {
            (0.6 * names, 30.0 + 0.8 * names)
        } else {
            (0.0, 42.0)
        };
        let width = ((WIDTH - left - overhang) / count)
            .floor()
            .max(NARROWEST_TILE);
        let height = if width >= ROOMY_TILE && self.rows.len() <= 12 {
            52.0
        } else {
            24.0
        };
        let mut chart = Chart::new(WIDTH.max(left + width * count + overhang));
        chart.text(
            (left + width * count / 2.0, 13.0),
            "muted middle",
            self.headings[0],
        );
        chart.text((left - 8.0, top - 8.0), "muted end", self.headings[1]);
        for (column, name) in self.columns.iter().enumerate() {
            let at = (left + width * (column as f64 + 0.5), top - 8.0);
            if is_turned {
                chart.turned_text(at, 55.0, "", name)
            } else {
                chart.text(at, "middle", name)
            }
        }
        for (row, name) in self.rows.iter().enumerate() {
            let y = top + height * row as f64;
            chart.text((left - 8.0, y + height / 2.0 + 3.0), "end", name);
            for column in 0..self.columns.len() {
                let corner = (left + width * column as f64, y);
                if let Some(tile) = (self.tile)(column, row) {
                    chart.with_tip(&tile.tip, |chart| {
                        draw_tile(chart, tile.share, corner, (width - 2.0, height - 2.0))
                    });
                }
            }
        }
        chart.height = top + height * self.rows.len() as f64 + 42.0;
        self.draw_key(&mut chart, left, (width * count - 2.0).min(WIDTH - left));
        chart
    }

    fn draw_key(&self, chart: &mut Chart, left: f64, width: f64) {
        let y = chart.height - 32.0;
        for step in 0..=10 {
            let corner = (left + width * f64::from(step) / 11.0, y);
            shade(chart, f64::from(step) / 10.0, corner, (width / 11.0, 9.0));
        }
        chart.text((left, y + 23.0), "small muted", self.ends[0]);
        chart.text((left + width, y + 23.0), "small muted end", self.ends[1]);
    }
}

fn shade(chart: &mut Chart, share: f64, corner: Point, size: Point) {
    chart.rectangle(corner, size, "well", 1.0);
    chart.rectangle(
        corner,
        size,
        if share > 0.5 { "high" } else { "low" },
        2.0 * (share - 0.5).abs(),
    );
}

fn draw_tile(chart: &mut Chart, share: Estimate, corner: Point, size: Point) {
    shade(chart, share.value, corner, size);
    let (x, y) = (corner.0 + size.0 / 2.0, corner.1 + size.1 / 2.0);
    if size.1 > 40.0 {
        chart.text((x, y), "big middle", &points(share.value));
        chart.text((x, y + 16.0), "small middle", &points_interval(share));
    } else {
        chart.text((x, y + 4.0), "small middle", &points(share.value));
    }
}
