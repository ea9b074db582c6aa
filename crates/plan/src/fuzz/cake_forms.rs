//! Known cakes are written in the forms that people use. Each file is read exactly, or refused.

use super::config;
use crate::input::{Choice, InputError, Layout, Limits, ReadOptions, read_cakes, samples};
use cake_game::limits::MAX_VALUE;
use cake_game::{CakeKind, Shape, Values};
use proptest::prelude::*;
use proptest::sample::select;
use std::ops::Range;

type Cakes = Vec<Vec<i64>>;
type Cells = Vec<Vec<String>>;

const NAMES: [&str; 5] = ["plum", "crème", "Käse", "fig", "lime"];

#[derive(Clone, Copy, Debug)]
enum File {
    Text(&'static str),
    /// Every cell is in quotes, and lines end as on Windows.
    Quoted,
    /// Each number is written as `3.0`.
    Floats,
    /// This is Excel's "CSV UTF-8" in Germany.
    MarkedUtf8,
    /// This is Excel's "Unicode text".
    Utf16,
    Windows1252,
    Xlsx,
    Ods,
}

/// What stands beside and above a cake a row. None of it can be taken for slices.
#[derive(Clone, Copy, Debug)]
enum Dress {
    Bare,
    Header,
    NamesBefore,
    HeadedNamesBefore,
    HeadedNamesAfter,
    Pandas,
    RCsv,
}

/// What makes a table ambiguous.
#[derive(Clone, Copy, Debug)]
enum Trap {
    TotalRow,
    TotalColumn,
    CountColumn,
    NumberColumn,
    NumberedHeader,
    TitleWithYear,
    Columns,
    Long,
    Counted,
    CasesThenCounted,
}

fn files() -> impl Strategy<Value = File> {
    use File::*;
    prop_oneof![
        select(&[",", ", ", ";", "\t", " ", "|"][..]).prop_map(Text),
        select(&[Quoted, Floats, MarkedUtf8, Utf16, Windows1252, Xlsx, Ods][..]),
    ]
}

fn dresses() -> impl Strategy<Value = Dress> {
    use Dress::*;
    select(
        &[
            Bare,
            Header,
            NamesBefore,
            HeadedNamesBefore,
            HeadedNamesAfter,
            Pandas,
            RCsv,
        ][..],
    )
}

fn traps() -> impl Strategy<Value = Trap> {
    use Trap::*;
    select(
        &[
            TotalRow,
            TotalColumn,
            CountColumn,
            NumberColumn,
            NumberedHeader,
            TitleWithYear,
            Columns,
            Long,
            Counted,
            CasesThenCounted,
        ][..],
    )
}

/// The cakes have one size, or else each has its own.
fn cakes(values: Range<i64>) -> impl Strategy<Value = Cakes> {
    let cakes = prop::collection::vec(prop::collection::vec(values, 3..8), 2..=NAMES.len());
    (cakes, any::<bool>()).prop_map(|(mut cakes, is_ragged)| {
        let size = cakes.iter().map(Vec::len).min().unwrap();
        for cake in cakes.iter_mut().filter(|_| !is_ragged) {
            cake.truncate(size);
        }
        cakes
    })
}

fn texts(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// Gives each row the same length, as R does.
fn padded(cakes: &Cakes) -> Cells {
    let width = cakes.iter().map(Vec::len).max().unwrap();
    let mut cells = Vec::from_iter(cakes.iter().map(texts));
    cells
        .iter_mut()
        .for_each(|row| row.resize(width, "NA".into()));
    cells
}

fn dressed(cakes: &Cakes, dress: Dress) -> Cells {
    let bare = Vec::from_iter(cakes.iter().map(texts));
    let width = padded(cakes)[0].len();
    let series = |stem: &str, first| texts((first..first + width).map(|at| format!("{stem}{at}")));
    let before = |labels: Vec<String>, rows: Cells| {
        let joined = labels.into_iter().zip(rows);
        Vec::from_iter(joined.map(|(label, row)| [vec![label], row].concat()))
    };
    let below = |header: Vec<String>| [vec![header], padded(cakes)].concat();
    let headed_names = texts(["Name"].iter().chain(&NAMES));
    let index = |first| [texts([""]), texts(first..first + cakes.len())].concat();
    match dress {
        Dress::Bare => bare,
        Dress::Header => [vec![texts(('a'..).take(width))], bare].concat(),
        Dress::NamesBefore => before(texts(NAMES), bare),
        Dress::HeadedNamesBefore => before(headed_names, below(series("s", 1))),
        Dress::HeadedNamesAfter => {
            let joined = below(series("s", 1)).into_iter().zip(headed_names);
            joined
                .map(|(row, name)| [row, vec![name]].concat())
                .collect()
        }
        Dress::Pandas => before(index(0), below(series("", 0))),
        Dress::RCsv => before(index(1), below(series("V", 1))),
    }
}

fn trapped(cakes: &Cakes, trap: Trap) -> Cells {
    let width = padded(cakes)[0].len();
    let column = |at: usize| cakes.iter().filter_map(move |cake| cake.get(at));
    let each = |row: &dyn Fn(i64, &[i64]) -> Vec<i64>| {
        Vec::from_iter(
            (1..)
                .zip(cakes)
                .map(|(number, cake)| texts(row(number, cake))),
        )
    };
    let bare = dressed(cakes, Dress::Bare);
    let count_then = |cake: &Vec<i64>| [texts([cake.len()]), texts(cake)];
    let counted = Vec::from_iter(cakes.iter().flat_map(count_then));
    match trap {
        Trap::TotalRow => [
            bare,
            vec![texts((0..width).map(|at| column(at).sum::<i64>()))],
        ]
        .concat(),
        Trap::TotalColumn => each(&|_, cake| [cake, &[cake.iter().sum()]].concat()),
        Trap::CountColumn => each(&|_, cake| [&[cake.len() as i64], cake].concat()),
        Trap::NumberColumn => each(&|number, cake| [&[number], cake].concat()),
        Trap::NumberedHeader => [vec![texts(0..width)], bare].concat(),
        Trap::TitleWithYear => [
            vec![texts(["Cakes", "2024"])],
            dressed(cakes, Dress::NamesBefore),
        ]
        .concat(),
        Trap::Columns => {
            let across = padded(cakes);
            let rows = (0..width).map(|at| texts(across.iter().map(|cake| &cake[at])));
            [texts(&NAMES[..cakes.len()])]
                .into_iter()
                .chain(rows)
                .collect()
        }
        Trap::Long => (1..)
            .zip(cakes)
            .flat_map(|(number, cake)| {
                (1..)
                    .zip(cake)
                    .map(move |(at, &value)| texts([number, at, value]))
            })
            .collect(),
        Trap::Counted => counted,
        Trap::CasesThenCounted => [vec![texts([cakes.len()])], counted].concat(),
    }
}

fn saved(cells: &Cells, file: File) -> (Vec<u8>, ReadOptions) {
    let text = |separator: &str, line_end: &str, spell: fn(&String) -> String| {
        let line =
            |row: &Vec<String>| Vec::from_iter(row.iter().map(spell)).join(separator) + line_end;
        String::from_iter(cells.iter().map(line))
    };
    let mut options = ReadOptions::default();
    let bytes = match file {
        File::Text(separator) => text(separator, "\n", String::clone).into(),
        File::Quoted => text(",", "\r\n", |cell| format!("\"{cell}\"")).into(),
        File::Floats => text(",", "\n", |cell| match cell.parse::<i64>() {
            Ok(value @ (..0 | 8..)) => format!("{value}.0"),
            _ => cell.clone(),
        })
        .into(),
        File::MarkedUtf8 => format!("\u{feff}{}", text(";", "\r\n", String::clone)).into(),
        File::Utf16 => {
            let text = format!("\u{feff}{}", text("\t", "\r\n", String::clone));
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        File::Windows1252 => {
            options.encoding = Some("windows-1252".parse().unwrap());
            text(";", "\r\n", String::clone)
                .chars()
                .map(|c| c as u8)
                .collect()
        }
        File::Xlsx => samples::xlsx(cells),
        File::Ods => samples::ods(cells),
    };
    (bytes, options)
}

fn read(bytes: &[u8], options: ReadOptions) -> Result<Cakes, InputError> {
    read_cakes(bytes, options, Limits::RUN).map(|reading| reading.list.cakes)
}

/// Whether some answers to the reader's questions give these cakes.
fn can_be_answered(bytes: &[u8], given: ReadOptions, cakes: &Cakes) -> bool {
    match read(bytes, given) {
        Ok(found) => found == *cakes,
        Err(InputError::Ambiguous { choices, .. }) => choices.iter().any(|choice| match choice {
            Choice::Options { options, .. } => can_be_answered(bytes, options.or(given), cakes),
            Choice::Edit(_) => true,
        }),
        Err(_) => false,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, ..config() })]

    /// Such large values fit no second reading by chance.
    #[test]
    fn plain_forms_are_always_read(
        cakes in cakes(-MAX_VALUE..MAX_VALUE),
        dress in dresses(),
        file in files(),
        has_title: bool,
    ) {
        let title = if has_title { vec![texts(["These are the best of all the cakes that we baked"]), vec![]] } else { vec![] };
        let (bytes, options) = saved(&[title, dressed(&cakes, dress)].concat(), file);
        prop_assert_eq!(read(&bytes, options).map_err(|error| error.to_string()), Ok(cakes));
    }

    #[test]
    fn plain_forms_of_small_values_are_never_misread(cakes in cakes(0..6), dress in dresses(), file in files()) {
        let (bytes, options) = saved(&dressed(&cakes, dress), file);
        prop_assert!(can_be_answered(&bytes, options, &cakes), "{:?}", read(&bytes, options));
    }

    #[test]
    fn ambiguous_forms_are_refused_with_an_answer_that_reads_them(
        cakes in cakes(-20..100),
        trap in traps(),
        file in files(),
    ) {
        let (bytes, options) = saved(&trapped(&cakes, trap), file);
        let found = read(&bytes, options);
        prop_assert!(matches!(found, Err(InputError::Ambiguous { .. })), "{found:?}");
        prop_assert!(can_be_answered(&bytes, options, &cakes), "{found:?}");
    }

    #[test]
    fn counted_cakes_come_back_wherever_their_lines_break(
        cakes in cakes(-20..100),
        gaps in prop::collection::vec(select(&[" ", "\n", "  ", " \n\n", "\t"][..]), 41),
        is_closed: bool,
    ) {
        let counted = cakes.iter().flat_map(|cake| [&[cake.len() as i64], &cake[..]].concat());
        let values = counted.chain(is_closed.then_some(0));
        let text: String = values.zip(gaps).map(|(value, gap)| format!("{value}{gap}")).collect();
        let options = ReadOptions { layout: Some(Layout::Counted), ..ReadOptions::default() };
        prop_assert!(can_be_answered(text.as_bytes(), options, &cakes), "{text:?}");
    }

    #[test]
    fn a_slip_in_a_number_is_refused(
        cakes in cakes(-20..100),
        dress in dresses(),
        file in files(),
        column in 1..3_usize,
        slip in select(&["1x", "$1", "1%", "1.5", "1/2", "#REF!"][..]),
    ) {
        let mut cells = dressed(&cakes, dress);
        cells.last_mut().unwrap()[column] = slip.to_owned();
        let (bytes, options) = saved(&cells, file);
        prop_assert!(read(&bytes, options).is_err());
    }
}

/// `docs/cake-files.md` has the figures that this prints.
#[test]
fn random_plain_files_are_seldom_questioned() {
    const FILES: u64 = 1000;
    // Each case has the number of cakes, their slices, the largest value, and the most questions.
    for (count, slices, high, most) in [
        (20, 32, 100, 0),
        (20, 4, 3, 0),
        (5, 8, 9, 0),
        (3, 5, 100, 0),
        (3, 5, 9, 15),
        (2, 3, 100, 3),
        (2, 3, 9, 80),
        (1, 8, 100, 10),
    ] {
        let kind = CakeKind::new(Shape::Ring, slices, Values::Uniform { low: 1, high }).unwrap();
        let is_questioned = |&seed: &u64| {
            let cakes = Vec::from_iter((0..count).map(|game| kind.cake(seed, game)));
            let file = File::Text(if seed % 2 == 0 { "," } else { " " });
            let (bytes, options) = saved(&dressed(&cakes, Dress::Bare), file);
            read(&bytes, options)
                .inspect(|found| assert_eq!(*found, cakes))
                .is_err()
        };
        let questioned = (0..FILES).filter(is_questioned).count();
        println!("{count} cakes of {slices} slices, 1..{high}: {questioned} of {FILES}");
        assert!(questioned <= most);
    }
}
