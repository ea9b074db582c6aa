//! Draws a cake in mid-game as SVG. `document/html/drawing.js` draws the cakes that move.

use crate::charts::{Chart, Point, WIDTH, text_width};
use crate::transcripts::seat_name;
use cake_game::{Position, Shape, Turns};
use maud::{Markup, html};
use std::f64::consts::TAU;

/// A ring with more characters in its values than this is drawn as a strip, as a row is.
const RING_CHARACTERS: usize = 72;
const MOST_SLICES_DRAWN: usize = 300;
/// With more slices than this, the values are set in smaller type.
const MOST_BIG_SLICES: usize = 14;
/// The type of the class `big` is this many times as large as other text.
const BIG: f64 = 1.6;
const SEAT_AREAS: [&str; 2] = ["first-area", "second-area"];

/// A slice that is outlined and named.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub slice: usize,
    /// The class of its outline in the page's style sheet.
    pub class: &'static str,
    /// The word or sign that follows its index.
    pub word: &'static str,
}

/// Draws a position's cake, with the index of each slice.
pub fn draw(position: &Position, pointers: &[Pointer]) -> Markup {
    let (cake, rules) = (position.cake(), position.rules());
    if cake.len() > MOST_SLICES_DRAWN {
        return html! { p.source { "This cake is too large to draw; the command holds it." } };
    }
    let layout = Layout::new(cake, rules.shape, 380.0, 128.0);
    let mut chart = layout.draw(position.moves(), rules.turns, "taken");
    for slice in 0..cake.len() {
        let place = layout.place(slice);
        match pointers.iter().find(|pointer| pointer.slice == slice) {
            Some(pointer) => {
                let note = format!("{slice} {}", pointer.word);
                chart.shape(pointer.class, &place.outline);
                chart.text(place.note, "heading middle", note.trim());
            }
            None => chart.text(place.note, "muted middle", &slice.to_string()),
        }
    }
    chart.element(None, "The cake at this move")
}

/// Draws a small cake after two moves, to show the rules.
pub(crate) fn example(shape: Shape, turns: Turns) -> Chart {
    let (moves, legal) = match shape {
        Shape::Ring => ([5, 4], [3, 6]),
        Shape::Row => ([7, 0], [1, 6]),
    };
    let layout = Layout::new(&[3, 1, 4, 1, 5, 9, 2, 6], shape, WIDTH, 100.0);
    let mut chart = layout.draw(&moves, turns, "");
    for (slice, seat) in moves.into_iter().zip(turns.seats()) {
        chart.text(layout.place(slice).note, "middle", seat_name(seat));
    }
    for slice in legal {
        chart.shape("outlined", &layout.place(slice).outline);
    }
    chart
}

/// Says where the slices of one cake go.
struct Layout {
    values: Vec<String>,
    width: f64,
    form: Form,
}

enum Form {
    Ring {
        radius: f64,
    },
    /// The slices stand in lines of `across`, and each is `side` wide.
    Strip {
        across: usize,
        side: f64,
    },
}

/// Where one slice is drawn.
struct Place {
    /// The slice's edge, as SVG's path data.
    outline: String,
    /// The middle of its value.
    value: Point,
    /// The baseline of the text beside it.
    note: Point,
}

impl Layout {
    /// The room around a ring, for the notes.
    const RING_MARGIN: f64 = 30.0;
    const STRIP_MARGIN: f64 = 4.0;
    const SLICE_HEIGHT: f64 = 40.0;
    /// The height of a line of slices together with their notes.
    const LINE_HEIGHT: f64 = 64.0;
    const NARROWEST_SLICE: f64 = 46.0;

    fn new(cake: &[i64], shape: Shape, width: f64, radius: f64) -> Self {
        let values = Vec::from_iter(cake.iter().map(i64::to_string));
        let longest = values.iter().max_by_key(|value| value.len());
        let longest = longest.map_or("", String::as_str);
        let characters = cake.len() * longest.len().max(3);
        let form = if shape == Shape::Ring && cake.len() > 2 && characters <= RING_CHARACTERS {
            Form::Ring { radius }
        } else {
            let scale = if cake.len() <= MOST_BIG_SLICES {
                BIG
            } else {
                1.15
            };
            let side = (scale * text_width(longest) + 8.0).max(Self::NARROWEST_SLICE);
            let fitting = ((width - 2.0 * Self::STRIP_MARGIN) / side) as usize;
            let across = fitting.min(cake.len()).max(1);
            Form::Strip { across, side }
        };
        Layout {
            values,
            width,
            form,
        }
    }

    /// Draws the slices and their values. Those that were taken also get the class `taken_class`.
    fn draw(&self, moves: &[usize], turns: Turns, taken_class: &str) -> Chart {
        let count = self.values.len();
        let mut chart = Chart::new(self.width);
        chart.height = match self.form {
            Form::Ring { radius } => 2.0 * (radius + Self::RING_MARGIN),
            Form::Strip { across, .. } => Self::LINE_HEIGHT * count.div_ceil(across) as f64,
        };
        let (size, half_height) = if count <= MOST_BIG_SLICES {
            ("big", 7.0)
        } else {
            ("heading", 4.5)
        };
        for (slice, value) in self.values.iter().enumerate() {
            let place = self.place(slice);
            let (x, y) = place.value;
            let turn = moves.iter().position(|&taken| taken == slice);
            let (area, fading) = turn.map_or(("well", ""), |turn| {
                (SEAT_AREAS[turns.seat(turn).index()], taken_class)
            });
            chart.shape(format!("slice {area} {fading}").trim(), &place.outline);
            chart.text(
                (x, y + half_height),
                format!("{size} middle {fading}").trim(),
                value,
            );
        }
        chart
    }

    fn place(&self, slice: usize) -> Place {
        match self.form {
            Form::Ring { radius } => self.on_ring(slice, radius),
            Form::Strip { across, side } => self.on_strip(slice, across, side),
        }
    }

    fn on_ring(&self, slice: usize, radius: f64) -> Place {
        let centre_x = self.width / 2.0;
        let centre_y = radius + Self::RING_MARGIN;
        let at = |turn: f64, radius: f64| {
            let (sin, cos) = (TAU * (slice as f64 + turn) / self.values.len() as f64).sin_cos();
            (centre_x + radius * sin, centre_y - radius * cos)
        };
        let [from, to] = [0.0, 1.0]
            .map(|turn| at(turn, radius))
            .map(|(x, y)| format!("{x:.1} {y:.1}"));
        // A note is wider than it is tall, so it stands further out at the sides.
        let (note_x, _) = at(0.5, radius + 26.0);
        let (_, note_y) = at(0.5, radius + 16.0);
        Place {
            outline: format!("M{centre_x} {centre_y}L{from}A{radius} {radius} 0 0 1 {to}z"),
            value: at(0.5, 0.74 * radius),
            note: (note_x, note_y + 4.5),
        }
    }

    fn on_strip(&self, slice: usize, across: usize, side: f64) -> Place {
        let left = self.width / 2.0 + side * ((slice % across) as f64 - across as f64 / 2.0);
        let top = Self::STRIP_MARGIN + Self::LINE_HEIGHT * (slice / across) as f64;
        let height = Self::SLICE_HEIGHT;
        Place {
            outline: format!("M{left:.1} {top}h{side:.1}v{height}h-{side:.1}z"),
            value: (left + side / 2.0, top + height / 2.0),
            note: (left + side / 2.0, top + height + 15.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slice_is_drawn_once_in_the_colour_of_who_took_it() {
        let pointer = Pointer {
            slice: 2,
            class: "played",
            word: "no",
        };
        for (shape, slices) in [(Shape::Ring, 5), (Shape::Ring, 200), (Shape::Row, 5)] {
            let cake = vec![7; slices];
            let referee = cake_game::Referee::after(&cake, shape, &[0, 1, slices - 1]);
            let svg = draw(&referee.position(), &[pointer]).into_string();
            let counts = ["first-area", "second-area", "well", "played", ">2 no<"]
                .map(|part| svg.matches(part).count());
            assert_eq!(counts, [2, 1, slices - 3, 1, 1], "{svg}");
        }
    }

    #[test]
    fn a_strip_stays_within_its_picture() {
        for cake in [vec![1; 300], vec![i64::MIN; 3], vec![-1000; 15], vec![5]] {
            let layout = Layout::new(&cake, Shape::Row, 380.0, 128.0);
            let height = layout.draw(&[], Turns::ALTERNATE, "").height;
            for (slice, value) in layout.values.iter().enumerate() {
                let (x, y) = layout.place(slice).note;
                let half = text_width(value) / 2.0;
                assert!(x > half && x + half < 380.0 && y < height);
            }
        }
    }
}
