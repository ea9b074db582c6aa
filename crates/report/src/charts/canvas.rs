//! The shapes that charts are made of.

use super::axis::Axis;
use super::style::{Pen, file_style};
use super::text::{SMALL, clipped, text_width};
use crate::wrapping::wrap;
use cake_plan::text::escape::printable;
use maud::{Markup, PreEscaped, html};

/// A chart of this width stays legible when scaled to a phone.
pub const WIDTH: f64 = 460.0;

pub type Point = (f64, f64);

pub struct Chart {
    pub(super) width: f64,
    pub height: f64,
    body: PreEscaped<String>,
}

fn short(number: f64) -> String {
    format!("{number:.1}")
}

impl Chart {
    pub fn new(width: f64) -> Self {
        Chart {
            width,
            height: 0.0,
            body: Markup::default(),
        }
    }

    /// Gives the chart as an element of a page, which has the styles.
    pub fn element(&self, class: Option<&str>, title: &str) -> Markup {
        let (width, height) = (self.width.ceil(), self.height.ceil());
        let size = (width > WIDTH).then(|| format!("max-width:{width}px"));
        html! {
            svg class=[class] style=[size] viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(printable(title)) { (self.body) }
        }
    }

    /// Gives a file that stands alone. It has the title and the caption as metadata, and draws them
    /// above the chart if `shows_words` is set.
    pub fn document(&self, title: &str, caption: &str, shows_words: bool) -> String {
        const MARGIN: f64 = 14.0;
        let mut head = Chart::new(self.width);
        let words = [(title, "heading", 9.5), (caption, "small muted", 6.6)];
        for (text, class, advance) in words.into_iter().filter(|_| shows_words) {
            for line in wrap(&printable(text), (self.width / advance) as usize) {
                head.height += 16.0;
                head.text((0.0, head.height - 4.0), class, &line);
            }
        }
        let top = if shows_words { head.height + 10.0 } else { 0.0 };
        let [width, height] =
            [self.width, top + self.height].map(|size| (size + 2.0 * MARGIN).ceil());
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
                title { (printable(title)) }
                desc { (printable(caption)) }
                style { (file_style()) }
                rect.paper width=(width) height=(height) {}
                g transform={ "translate(" (MARGIN) " " (MARGIN) ")" } {
                    (head.body)
                    g transform={ "translate(0 " (top) ")" } { (self.body) }
                }
            }
        };
        svg.into_string() + "\n"
    }

    fn add(&mut self, markup: Markup) {
        self.body.0 += &markup.0;
    }

    pub fn text(&mut self, (x, y): Point, class: &str, text: &str) {
        self.add(html! { text x=(short(x)) y=(short(y)) class=(class) { (printable(text)) } });
    }

    /// Text that reads upwards.
    pub(super) fn upright_text(&mut self, (x, y): Point, class: &str, text: &str) {
        let transform = format!("translate({x:.1} {y:.1}) rotate(-90)");
        self.add(html! { text transform=(transform) class=(class) { (printable(text)) } });
    }

    /// `outline` is SVG's path data.
    pub fn shape(&mut self, class: &str, outline: &str) {
        if !outline.is_empty() {
            self.add(html! { path d=(outline) class=(class) {} });
        }
    }

    pub(super) fn path(&mut self, class: &str, points: impl IntoIterator<Item = Point>) {
        let step = |(index, (x, y)): (usize, Point)| {
            format!("{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' })
        };
        self.shape(
            class,
            &points.into_iter().enumerate().map(step).collect::<String>(),
        );
    }

    pub(super) fn rectangle(
        &mut self,
        (x, y): Point,
        (width, height): Point,
        class: &str,
        opacity: f64,
    ) {
        let opacity = (opacity < 1.0).then(|| format!("{opacity:.2}"));
        self.add(html! {
            rect x=(short(x)) y=(short(y)) width=(short(width)) height=(short(height)) class=(class) fill-opacity=[opacity] {}
        });
    }

    pub(super) fn marker(&mut self, (x, y): Point, pen: Pen) {
        self.shape(
            &pen.marker_class(),
            &format!("M{x:.1} {y:.1}{}", pen.outline()),
        );
    }

    /// Goes below what is there. A series without a name is left out.
    pub(super) fn legend<'a>(&mut self, series: impl IntoIterator<Item = (&'a str, Pen)>) {
        let mut x = self.width;
        for (name, pen) in series.into_iter().filter(|(name, _)| !name.is_empty()) {
            let name = clipped(name, self.width - 60.0);
            let width = text_width(&name) + 48.0;
            if x + width > self.width {
                x = 0.0;
                self.height += 19.0;
            }
            let y = self.height - 9.0;
            self.path(&pen.curve_class(), [(x, y), (x + 30.0, y)]);
            self.marker((x + 15.0, y), pen);
            self.text((x + 35.0, y + 4.0), "", &name);
            x += width;
        }
    }

    /// Draws an axis's grid lines, and below them its labels and title. The chart ends there.
    pub(super) fn horizontal_axis(
        &mut self,
        axis: &Axis,
        across: [f64; 2],
        [top, bottom]: [f64; 2],
    ) {
        let mut free_from = 0.0;
        for (value, label) in axis.ticks() {
            let (x, half) = (axis.place(value, across), SMALL * text_width(&label) / 2.0);
            self.path("grid", [(x, top), (x, bottom)]);
            if x - half >= free_from && x + half <= self.width {
                self.text((x, bottom + 16.0), "small muted middle", &label);
                free_from = x + half + 4.0;
            }
        }
        let half = text_width(&axis.title) / 2.0;
        let middle = across[0].midpoint(across[1]).min(self.width - half);
        self.text((middle, bottom + 34.0), "muted middle", &axis.title);
        self.height = bottom + 41.0;
    }
}
