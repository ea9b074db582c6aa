//! A cake in mid-game, with some slices pointed out.

use crate::Situation;
use cake_game::Shape;
use maud::{Markup, html};
use std::f64::consts::TAU;

/// A ring with more characters in its values than this is drawn as a strip, as a row is.
const RING_CHARACTERS: usize = 72;
const MOST_SLICES_DRAWN: usize = 300;
const CENTRE: (f64, f64) = (190.0, 170.0);
const RADIUS: f64 = 128.0;

/// A slice that is outlined: its index, its class in the style sheet, and a word for it.
pub type Pointer = (usize, &'static str, &'static str);

pub fn draw(situation: &Situation, shape: Shape, pointers: &[Pointer]) -> Markup {
    let cake = &situation.cake;
    let mut areas = vec![None; cake.len()];
    for (&slice, area) in (situation.moves.iter()).zip(["first-area", "second-area"].iter().cycle())
    {
        areas.get_mut(slice).map(|slice| slice.replace(*area));
    }
    let widest = cake.iter().map(|value| value.to_string().len()).max();
    let characters = cake.len() * widest.unwrap_or(0).max(3);
    if cake.len() > MOST_SLICES_DRAWN {
        html! { p.source { "This cake is too large to draw; the command holds it." } }
    } else if shape == Shape::Ring && cake.len() > 2 && characters <= RING_CHARACTERS {
        ring(cake, &areas, pointers)
    } else {
        strip(cake, &areas, pointers)
    }
}

fn ring(cake: &[i64], areas: &[Option<&str>], pointers: &[Pointer]) -> Markup {
    let at = |slice: usize, turn: f64, radius: f64| {
        let (sin, cos) = (TAU * (slice as f64 + turn) / cake.len() as f64).sin_cos();
        (CENTRE.0 + radius * sin, CENTRE.1 - radius * cos)
    };
    let outline = |slice| {
        let [from, to] = [0.0, 1.0].map(|turn| at(slice, turn, RADIUS));
        let [from, to] = [from, to].map(|(x, y)| format!("{x:.1} {y:.1}"));
        format!(
            "M{} {}L{from}A{RADIUS} {RADIUS} 0 0 1 {to}z",
            CENTRE.0, CENTRE.1
        )
    };
    let text = |slice, radius, class: &str, text: &str| {
        let (x, y) = at(slice, 0.5, radius);
        html! { text.middle.(class) x=(format!("{x:.1}")) y=(format!("{y:.1}")) dy="0.35em" { (text) } }
    };
    let size = if cake.len() <= 14 { "big" } else { "heading" };
    html! {
        svg viewBox={ "0 0 " (2.0 * CENTRE.0) " " (2.0 * CENTRE.1) } role="img" aria-label="The cake at this move" {
            @for (slice, (value, area)) in cake.iter().zip(areas).enumerate() {
                path.slice.(area.unwrap_or("well")).taken[area.is_some()] d=(outline(slice)) {}
                (text(slice, 0.76 * RADIUS, if area.is_some() { "muted" } else { size }, &value.to_string()))
                @if pointers.iter().all(|pointer| pointer.0 != slice) {
                    (text(slice, RADIUS + 12.0, "muted", &slice.to_string()))
                }
            }
            @for &(slice, class, word) in pointers {
                path class=(class) d=(outline(slice)) {}
                (text(slice, RADIUS + 22.0, "heading", format!("{slice} {word}").trim()))
            }
        }
    }
}

fn strip(cake: &[i64], areas: &[Option<&str>], pointers: &[Pointer]) -> Markup {
    html! {
        div.strip {
            @for (slice, (value, area)) in cake.iter().zip(areas).enumerate() {
                @let pointer = pointers.iter().find(|pointer| pointer.0 == slice);
                div class=[area.or(pointer.map(|pointer| pointer.1))] {
                    (value) small { (slice) @if let Some((.., word)) = pointer { " " (word) } }
                }
            }
        }
    }
}
