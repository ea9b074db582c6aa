//! A heat map of shares. The wider its tiles, the more of each figure they show.

use super::canvas::{Chart, Point, WIDTH};
use super::text::{Labels, text_width};
use cake_plan::stats::Estimate;
use cake_plan::text::units::{points, points_interval};

pub struct Heat<'a> {
    pub columns: Vec<String>,
    pub rows: Vec<String>,
    /// What the columns are, and what the rows are.
    pub headings: [&'a str; 2],
    /// What 0 means, and what 1 means.
    pub ends: [&'a str; 2],
    pub shading: Shading,
    /// Given a column and a row.
    pub share: &'a dyn Fn(usize, usize) -> Option<Estimate>,
}

#[derive(Clone, Copy)]
pub enum Shading {
    /// The first player's colour above a half, and the second's below.
    Seats,
    Grey,
}

/// The least widths of a tile with room for the interval, for a decimal, and for whole percent.
const WITH_INTERVAL: f64 = 68.0;
const WITH_DECIMAL: f64 = 38.0;
const WITH_FIGURE: f64 = 21.0;
/// The width of a page on a desktop.
const ROOMY_WIDTH: f64 = 1010.0;
const NAME_ROOM: f64 = 190.0;
/// The least distance between upright names.
const NAME_PITCH: f64 = 13.5;

impl Heat<'_> {
    /// A chart that fits a phone, and a wider one if that shows more.
    pub fn draw(&self) -> (Chart, Option<Chart>) {
        let rows = Labels::new(&self.rows, NAME_ROOM);
        let left = rows.width.max(text_width(self.headings[1])) + 10.0;
        let tile = |width: f64| (width - left) / self.columns.len() as f64;
        let roomy = (tile(WIDTH) < WITH_DECIMAL).then(|| tile(ROOMY_WIDTH).min(WITH_DECIMAL + 8.0));
        (
            self.with_tiles(tile(WIDTH), &rows, left),
            roomy.map(|width| self.with_tiles(width, &rows, left)),
        )
    }

    fn with_tiles(&self, width: f64, rows: &Labels, left: f64) -> Chart {
        let across = width * self.columns.len() as f64;
        let mut chart = Chart::new((left + across).round());
        let height = match width {
            WITH_INTERVAL.. if self.rows.len() <= 12 => 52.0,
            WITH_DECIMAL.. => 24.0,
            _ => 17.0,
        };
        chart.text(
            (left + across / 2.0, 13.0),
            "muted middle",
            self.headings[0],
        );
        let top = self.draw_column_names(&mut chart, left, width);
        chart.text((left - 8.0, top - 8.0), "muted end", self.headings[1]);
        let gap = if width < WITH_DECIMAL { 1.0 } else { 2.0 };
        for (row, name) in rows.texts.iter().enumerate() {
            let y = top + height * row as f64;
            chart.text(
                (left - 8.0, y + height / 2.0 + 3.0),
                &format!("end {}", rows.class),
                name,
            );
            for column in 0..self.columns.len() {
                if let Some(share) = (self.share)(column, row) {
                    let (corner, size) = (
                        (left + width * column as f64, y),
                        (width - gap, height - gap),
                    );
                    self.shade(&mut chart, share.value, corner, size);
                    write_figure(
                        &mut chart,
                        share,
                        (corner.0 + size.0 / 2.0, y + size.1 / 2.0),
                        (width, height),
                    );
                }
            }
        }
        chart.height = top + height * self.rows.len() as f64 + 42.0;
        self.draw_key(&mut chart, left, (across - gap).min(WIDTH - left));
        chart
    }

    /// Upright if they do not fit flat, and then only as many as have room. Returns where tiles begin.
    fn draw_column_names(&self, chart: &mut Chart, left: f64, width: f64) -> f64 {
        let names = Labels::new(&self.columns, NAME_ROOM);
        let is_flat = names.width <= width - 4.0;
        let top = if is_flat { 44.0 } else { 32.0 + names.width };
        let pitch = if names.class.is_empty() {
            NAME_PITCH + 3.0
        } else {
            NAME_PITCH
        };
        let stride = if is_flat {
            1
        } else {
            (pitch / width).ceil() as usize
        };
        for (column, name) in names.texts.iter().enumerate().step_by(stride) {
            let x = left + width * (column as f64 + 0.5);
            if is_flat {
                chart.text((x, top - 8.0), &format!("middle {}", names.class), name);
            } else if x + pitch / 2.0 <= chart.width + 1.0 {
                chart.upright_text((x + 3.0, top - 6.0), names.class, name);
            }
        }
        top
    }

    fn draw_key(&self, chart: &mut Chart, left: f64, width: f64) {
        let y = chart.height - 32.0;
        for step in 0..=10 {
            let corner = (left + width * f64::from(step) / 11.0, y);
            self.shade(chart, f64::from(step) / 10.0, corner, (width / 11.0, 9.0));
        }
        chart.text((left, y + 23.0), "small muted", self.ends[0]);
        chart.text((left + width, y + 23.0), "small muted end", self.ends[1]);
    }

    fn shade(&self, chart: &mut Chart, share: f64, corner: Point, size: Point) {
        let (class, strength) = match self.shading {
            Shading::Seats if share > 0.5 => ("first-area", 2.0 * share - 1.0),
            Shading::Seats => ("second-area", 1.0 - 2.0 * share),
            Shading::Grey => ("muted", 0.55 * share),
        };
        chart.rectangle(corner, size, "well", 1.0);
        chart.rectangle(corner, size, class, strength);
    }
}

fn write_figure(chart: &mut Chart, share: Estimate, (x, y): Point, tile: Point) {
    match tile {
        (_, 40.0..) => {
            chart.text((x, y - 1.0), "big middle", &points(share.value));
            chart.text((x, y + 17.0), "small middle", &points_interval(share));
        }
        (WITH_DECIMAL.., _) => chart.text((x, y + 4.0), "small middle", &points(share.value)),
        (WITH_FIGURE.., _) => chart.text(
            (x, y + 3.5),
            "tiny middle",
            &format!("{:.0}", 100.0 * share.value),
        ),
        _ => {}
    }
}
