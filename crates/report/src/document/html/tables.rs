//! Tables that never scroll sideways. One that is too wide for a phone is written twice, split
//! into panels of two widths, and the style sheet shows the version that fits.

use crate::document::table::Table;
use crate::wrapping::pieces;
use maud::{Markup, Render, html};
use unicode_width::UnicodeWidthStr;

/// The characters that fit across a phone, with one between columns.
const NARROW: usize = 41;
/// The widths, in characters, for which `page.css` has a rule, and the gap between columns there.
const WIDE: [usize; 4] = [55, 70, 90, 108];
const WIDE_GAP: usize = 3;
/// Longer words may be broken.
const LONGEST_WORD: usize = 14;
/// A table of two columns has room for a whole seed or digest.
const LONGEST_WORD_OF_TWO: usize = 22;
/// A figure may go on two lines at these, and nowhere else.
const JOINTS: [&str; 2] = [" to ", " / "];

impl Render for Table {
    fn render(&self) -> Markup {
        table(self)
    }
}

pub fn table(table: &Table) -> Markup {
    let longest = if table.columns.len() > 2 {
        LONGEST_WORD
    } else {
        LONGEST_WORD_OF_TWO
    };
    let widths = least_widths(table, longest);
    let panels = |panels: &[Vec<usize>]| html! { @for columns in panels { (panel(table, columns, longest)) } };
    let narrow = table.panels(&widths, 1, NARROW);
    if narrow.len() == 1 {
        return html! { div.table { (panels(&narrow)) } };
    }
    let wide = table.panels(&widths, WIDE_GAP, WIDE[WIDE.len() - 1]);
    let span = |columns: &Vec<usize>| {
        columns
            .iter()
            .map(|&column| widths[column] + WIDE_GAP)
            .sum::<usize>()
    };
    let needed = wide.iter().map(span).max().unwrap_or(0) - WIDE_GAP;
    let size = WIDE
        .iter()
        .position(|&room| needed <= room)
        .unwrap_or(WIDE.len() - 1);
    html! {
        div class={ "table size-" (size) } { div.roomy { (panels(&wide)) } div.compact { (panels(&narrow)) } }
    }
}

/// How narrow each column gets when all that may wrap does.
fn least_widths(table: &Table, longest: usize) -> Vec<usize> {
    let of_text = |text: &str| {
        text.split(' ')
            .map(str::width)
            .max()
            .unwrap_or(0)
            .min(longest)
    };
    let of_figure = |text: &str| {
        parts(text)
            .iter()
            .map(|part| part.width())
            .max()
            .unwrap_or(0)
    };
    let width = |index: usize| {
        let column = &table.columns[index];
        let cells = table.rows.iter().map(|row| &row[index]);
        let cells = cells.map(|cell| {
            if column.is_number {
                of_figure(cell)
            } else {
                of_text(cell)
            }
        });
        cells.fold(of_text(&column.heading), usize::max)
    };
    (0..table.columns.len()).map(width).collect()
}

/// The unbreakable parts of a figure.
fn parts(figure: &str) -> Vec<&str> {
    match JOINTS.iter().find_map(|joint| figure.find(joint)) {
        Some(at) => vec![&figure[..at], &figure[at + 1..]],
        None => vec![figure],
    }
}

fn panel(table: &Table, columns: &[usize], longest: usize) -> Markup {
    html! {
        table {
            thead { tr {
                @for &index in columns {
                    @let column = &table.columns[index];
                    th.text[!column.is_number] scope="col" { (breakable(&column.heading, longest)) }
                }
            } }
            tbody { @for row in &table.rows { tr {
                @for &index in columns {
                    @match parts(&row[index])[..] {
                        _ if !table.columns[index].is_number => td.text { (breakable(&row[index], longest)) },
                        [from, to] => td.range { span { (from) } " " span { (to) } },
                        _ => td { (row[index]) },
                    }
                }
            } } }
        }
    }
}

/// Lets long words break: after a colon, as in the names of strategies, or else anywhere.
fn breakable(text: &str, longest: usize) -> Markup {
    html! {
        @for word in text.split_inclusive(' ') {
            @if word.trim_end().width() <= longest { (word) } @else {
                @for piece in word.split_inclusive(':').flat_map(|part| pieces(part, longest)) { (piece) wbr; }
            }
        }
    }
}
