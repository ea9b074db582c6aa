//! A small cake in mid-game, to show the rules.

use super::canvas::{Chart, Point, WIDTH};
use cake_game::Shape;
use std::f64::consts::TAU;

const CAKE: [i64; 8] = [3, 1, 4, 1, 5, 9, 2, 6];
const SEATS: [(&str, &str); 2] = [("first-area", "first"), ("second-area", "second")];

/// Where a slice is drawn.
struct Place {
    outline: String,
    value: Point,
    note: Point,
}

pub fn example_cake(shape: Shape) -> Chart {
    let mut chart = Chart::new(WIDTH);
    let (taken, legal, place): (_, _, fn(usize) -> Place) = match shape {
        Shape::Ring => ([5, 4], [3, 6], on_ring),
        Shape::Row => ([7, 0], [1, 6], on_row),
    };
    chart.height = if shape == Shape::Ring { 250.0 } else { 76.0 };
    for (slice, value) in CAKE.iter().enumerate() {
        let Place {
            outline,
            value: (x, y),
            note,
        } = place(slice);
        let seat = taken
            .iter()
            .position(|&one| one == slice)
            .map(|seat| SEATS[seat]);
        chart.shape(
            &format!("slice {}", seat.map_or("well", |(class, _)| class)),
            &outline,
        );
        chart.text((x, y + 7.0), "big middle", &value.to_string());
        if let Some((_, name)) = seat {
            chart.text(note, "middle", name);
        }
    }
    for slice in legal {
        chart.shape("outlined", &place(slice).outline);
    }
    chart
}

fn on_ring(slice: usize) -> Place {
    const RADIUS: f64 = 108.0;
    let centre = (WIDTH / 2.0, RADIUS + 6.0);
    let at = |turn: f64, radius: f64| {
        let (sin, cos) = (TAU * (slice as f64 + turn) / CAKE.len() as f64).sin_cos();
        (centre.0 + radius * sin, centre.1 - radius * cos)
    };
    let [from, to] = [0.0, 1.0]
        .map(|turn| at(turn, RADIUS))
        .map(|(x, y)| format!("{x:.1} {y:.1}"));
    Place {
        outline: format!(
            "M{} {}L{from}A{RADIUS} {RADIUS} 0 0 1 {to}z",
            centre.0, centre.1
        ),
        value: at(0.5, 0.7 * RADIUS),
        note: at(0.5, RADIUS + 24.0),
    }
}

fn on_row(slice: usize) -> Place {
    const SIDE: f64 = 48.0;
    let left = WIDTH / 2.0 + SIDE * (slice as f64 - CAKE.len() as f64 / 2.0);
    Place {
        outline: format!("M{left} 4h{SIDE}v{SIDE}h-{SIDE}z"),
        value: (left + SIDE / 2.0, 4.0 + SIDE / 2.0),
        note: (left + SIDE / 2.0, SIDE + 21.0),
    }
}
