//! Histograms of margins, one above the other on a shared axis.

use super::axis::Axis;
use super::canvas::{Chart, WIDTH};
use super::text::{SMALL, clipped, text_width};
use cake_proto::MarginHistogram;
use std::cmp::Ordering;

pub struct Histogram<'a> {
    pub name: &'a str,
    pub note: String,
    pub margins: &'a MarginHistogram,
}

const ROW: f64 = 50.0;
const TALLEST: f64 = 28.0;
const ACROSS: [f64; 2] = [22.0, WIDTH - 22.0];

pub fn histograms(axis: &Axis, rows: &[Histogram]) -> Chart {
    let mut chart = Chart::new(WIDTH);
    let x = |margin: f64| axis.place(margin, ACROSS);
    let bottom = ROW * rows.len() as f64;
    chart.horizontal_axis(axis, ACROSS, [bottom, bottom + 4.0]);
    for (index, row) in rows.iter().enumerate() {
        let base = ROW * (index + 1) as f64;
        let width = row.margins.bin_width() as f64;
        let most = row
            .margins
            .bins()
            .map(|(_, count)| count)
            .max()
            .unwrap_or(1) as f64;
        // Bins begin at multiples of their width, so none has wins of both players.
        let mut bars = [String::new(), String::new(), String::new()];
        for (from, count) in row.margins.bins().filter(|&(_, count)| count > 0) {
            let winner = match from.cmp(&0) {
                Ordering::Less => 1,
                Ordering::Equal if width == 1.0 => 2,
                _ => 0,
            };
            let (left, right) = (x(from as f64 - 0.5), x(from as f64 + width - 0.5));
            let (across, up) = (
                (right - left - 0.4).max(1.0),
                (TALLEST * count as f64 / most).max(1.0),
            );
            bars[winner] += &format!("M{left:.1} {base}v-{up:.1}h{across:.1}V{base}z");
        }
        chart.path("grid", [(0.0, base), (WIDTH, base)]);
        for (class, outline) in ["first-area", "second-area", "muted"].iter().zip(&bars) {
            chart.shape(class, outline);
        }
        chart.path("rule", [(x(0.0), base - TALLEST), (x(0.0), base)]);
        let room = WIDTH - SMALL * text_width(&row.note) - 12.0;
        chart.text((0.0, base - TALLEST - 5.0), "", &clipped(row.name, room));
        chart.text((WIDTH, base - TALLEST - 5.0), "small muted end", &row.note);
    }
    chart
}
