//! The charts' colours and marks. Each colour has one meaning throughout a page.

/// Each colour's name in the style sheets, and its value on a light and on a dark page.
const PALETTE: [(&str, &str, &str); 15] = [
    ("page", "#f5f3ee", "#14161a"),
    ("card", "#ffffff", "#1d2026"),
    ("well", "#f3f2ef", "#292d35"),
    ("line", "#e0ddd5", "#373c46"),
    ("ink", "#1d2026", "#e9eaec"),
    ("muted", "#5c626d", "#a5abb6"),
    // The seats, in an orange and a blue that the colour-blind can tell apart: for marks, and for areas.
    ("first", "#d56a00", "#f5963c"),
    ("second", "#0072b2", "#56b4e9"),
    ("first-area", "#f2a03d", "#a65200"),
    ("second-area", "#67abdf", "#1b66a8"),
    // Strategies.
    ("s0", "#00875f", "#2fc79c"),
    ("s1", "#c2479a", "#ee95cf"),
    ("s2", "#5b34b0", "#ab93f2"),
    ("s3", "#7d8000", "#d5d845"),
    ("s4", "#8f1622", "#f56c75"),
];
const CHART_STYLE: &str = include_str!("charts.css");

/// There are this many colours for strategies, and as many shapes and kinds of line.
pub const MOST_SERIES: usize = 5;
/// Outlines around the origin.
const SHAPES: [&str; MOST_SERIES] = [
    "m-4.2 0a4.2 4.2 0 1 0 8.4 0a4.2 4.2 0 1 0-8.4 0",
    "m-3.7-3.7h7.4v7.4h-7.4z",
    "m0-5l5 8.5h-10z",
    "m0-5.3l5.3 5.3l-5.3 5.3l-5.3-5.3z",
    "m0 5l5-8.5h-10z",
];

/// The palette as variables, and the charts' rules.
pub fn page_style() -> String {
    let variables =
        PALETTE.map(|(name, light, dark)| format!("  --{name}: light-dark({light}, {dark});\n"));
    format!(
        ":root {{\n  color-scheme: light dark;\n{}}}\n{CHART_STYLE}",
        variables.concat()
    )
}

/// The charts' rules with light colours filled in, as many programs that read SVG know no variables.
pub(super) fn file_style() -> String {
    PALETTE
        .iter()
        .fold(CHART_STYLE.to_owned(), |style, (name, light, _)| {
            style.replace(&format!("var(--{name})"), light)
        })
}

/// How a series is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    colour: &'static str,
    shape: usize,
    dashes: usize,
    is_hollow: bool,
}

impl Pen {
    pub const PLAIN: Pen = Pen {
        colour: "ink",
        shape: 0,
        dashes: 0,
        is_hollow: false,
    };
    pub const HOLLOW: Pen = Pen {
        is_hollow: true,
        ..Pen::PLAIN
    };

    pub fn seat(seat: usize) -> Pen {
        Pen {
            colour: ["first", "second"][seat],
            shape: seat,
            ..Pen::PLAIN
        }
    }

    /// Where there are too few colours for each strategy to keep its own, none has one.
    pub fn strategy(player: usize, players: usize) -> Pen {
        let shape = player % MOST_SERIES;
        if players <= MOST_SERIES {
            Pen {
                colour: ["s0", "s1", "s2", "s3", "s4"][shape],
                shape,
                ..Pen::PLAIN
            }
        } else {
            Pen {
                shape,
                dashes: shape,
                ..Pen::PLAIN
            }
        }
    }

    /// The second seat has hollow markers.
    pub fn in_seat(self, seat: usize) -> Pen {
        Pen {
            is_hollow: seat == 1,
            ..self
        }
    }

    pub(super) fn outline(self) -> &'static str {
        SHAPES[self.shape]
    }

    pub(super) fn class(self, kind: &str) -> String {
        format!("{kind} {}", self.colour)
    }

    pub(super) fn marker_class(self) -> String {
        self.class(if self.is_hollow { "hollow" } else { "mark" })
    }

    pub(super) fn curve_class(self) -> String {
        self.class(&format!("stroke dashes-{}", self.dashes))
    }
}
