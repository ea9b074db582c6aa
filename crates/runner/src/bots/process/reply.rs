//! What a bot's output means.

use cake_game::wording::quoted;
use serde_json::Value;
use std::hint::select_unpredictable;
use std::io::BufRead;
use std::time::Duration;

const ABOUT_PROMPTS: &str =
    "a prompt, such as that of input(\"...\"), goes to stdout and spoils the answer";

/// How a bot is spoken to, as its greeting says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// One turn to a line.
    Single,
    /// The turns of many games to a line.
    Batch,
    /// The binary requests of a launcher, which calls a `choose` function.
    Choose { interleaves: bool },
}

impl Protocol {
    /// The most games that it may be given at once.
    pub fn most_games(self) -> usize {
        match self {
            Protocol::Single | Protocol::Choose { interleaves: false } => 1,
            Protocol::Batch => 256,
            Protocol::Choose { interleaves: true } => 1_024,
        }
    }

    pub fn asks_forced_moves(self) -> bool {
        !matches!(self, Protocol::Choose { .. })
    }
}

/// A line of the batch protocol.
pub enum BatchReply {
    /// Each should be an index.
    Answers(Vec<Value>),
    /// Why it has none.
    Error(String),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Output<'a> {
    /// No whole line yet.
    Nothing,
    Line(&'a [u8]),
    /// More followed the first line.
    TooMuch,
}

/// The first whole line, and what follows it. Blank lines, spaces, CRLF and a byte order mark are ignored.
pub fn first_line(output: &[u8]) -> Option<(&[u8], &[u8])> {
    let output = output
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(output)
        .trim_ascii_start();
    let mut rest = output;
    let length = rest.skip_until(b'\n').ok()?;
    let line = output[..length].strip_suffix(b"\n")?;
    Some((line.trim_ascii_end(), rest.trim_ascii_start()))
}

pub fn classify(output: &[u8]) -> Output<'_> {
    match first_line(output) {
        None => Output::Nothing,
        Some((line, [])) => Output::Line(line),
        Some(_) => Output::TooMuch,
    }
}

pub fn greeting(line: &[u8]) -> Option<Protocol> {
    match &line.to_ascii_lowercase()[..] {
        b"ready" => Some(Protocol::Single),
        b"ready batch" => Some(Protocol::Batch),
        b"ready choose" => Some(Protocol::Choose { interleaves: false }),
        b"ready choose interleaved" => Some(Protocol::Choose { interleaves: true }),
        _ => None,
    }
}

/// Reads a plain list such as `[3,17]` or `[3, 17]`, which has a number for each of `indexes`.
/// Returns whether the line is one. [`batch`] reads every line, but takes many times as long.
pub fn plain_indexes(line: &[u8], indexes: &mut [usize]) -> bool {
    let [b'[', list @ .., b']'] = line else {
        return false;
    };
    // No branch depends on a byte, as the processor cannot foresee how long a number is.
    let mut is_plain = true;
    let mut count = 0;
    let mut digits = 0;
    let mut number = 0_usize;
    for &byte in list {
        let Some(index) = indexes.get_mut(count) else {
            return false;
        };
        let digit = usize::from(byte.wrapping_sub(b'0'));
        let is_digit = digit < 10;
        let is_comma = byte == b',';
        let fits_a_number = is_digit & (digits < 9) & ((digits == 0) | (number > 0));
        is_plain &= fits_a_number | (is_comma & (digits > 0)) | ((byte == b' ') & (digits == 0));
        *index = number;
        count += usize::from(is_comma);
        digits = select_unpredictable(is_digit, digits + 1, 0);
        number = select_unpredictable(is_digit, number.wrapping_mul(10).wrapping_add(digit), 0);
    }
    match indexes.get_mut(count..) {
        Some([last]) => *last = number,
        _ => return false,
    }
    is_plain && digits > 0
}

pub fn batch(line: &[u8], turns: usize) -> Option<BatchReply> {
    match serde_json::from_slice::<Vec<Value>>(line) {
        Ok(answers) => (answers.len() == turns).then_some(BatchReply::Answers(answers)),
        Err(_) => serde_json::from_slice(line).ok().map(BatchReply::Error),
    }
}

pub fn number(line: &[u8]) -> Option<i64> {
    str::from_utf8(line).ok()?.parse().ok()
}

/// The beginning of a bot's output, in a form that is fit for a message.
pub fn beginning_of(output: &[u8]) -> String {
    quoted(&String::from_utf8_lossy(output.trim_ascii()))
}

/// Only the first line is shown where it can be, as how much more has come depends on timing.
pub fn describe_nonsense(output: &[u8], due: &str) -> String {
    let line = first_line(output).map(|(line, _)| line);
    let line = line.filter(|line| number(line).is_none()).unwrap_or(output);
    let text = String::from_utf8_lossy(line);
    let before_number = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let advice = if text.parse::<f64>().is_ok() {
        "an index is a whole number, with no decimal point".to_owned()
    } else if text.contains('\x1b') {
        "print it as plain text, without colours".to_owned()
    } else if before_number.len() < text.len()
        && before_number.trim_end().ends_with([':', '?', '>'])
    {
        format!("debug text belongs on stderr, not stdout, and {ABOUT_PROMPTS}")
    } else {
        "debug text belongs on stderr, not stdout".to_owned()
    };
    format!(
        "printed {} where {due} was due; {advice}",
        beginning_of(line)
    )
}

pub fn describe_unasked(output: &[u8]) -> String {
    let (text, advice) = match first_line(output) {
        Some((line, _)) => (line, "debug text belongs on stderr, not stdout"),
        None => (output, ABOUT_PROMPTS),
    };
    format!(
        "printed {} before it was asked for a move; {advice}",
        beginning_of(text)
    )
}

pub fn describe_silence(output: &[u8], idle: Duration) -> String {
    if output.trim_ascii().is_empty() {
        format!(
            "sat idle for {idle:?} and printed nothing; it sleeps, waits for input, or forgot to flush stdout"
        )
    } else {
        format!(
            "printed {} with no newline after it, then sat idle for {idle:?}",
            beginning_of(output)
        )
    }
}

/// On one line of bounded length, as the bot chose it.
pub fn describe_error(cause: &str) -> String {
    let letters = cause.chars().take(200);
    letters
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .collect()
}

/// Describes an answer in a batch that is no whole number.
pub fn describe_answer(answer: &Value) -> String {
    let advice = match answer {
        Value::Null => {
            return "answered nothing where one index was due; does every path of `choose` return?"
                .to_owned();
        }
        Value::Number(_) => "an index is a whole number, with no decimal point",
        _ => "it must be one of the numbers in `legal`",
    };
    let text = answer
        .as_str()
        .map_or_else(|| answer.to_string(), str::to_owned);
    let kind = if answer.is_string() { "the text " } else { "" };
    format!(
        "answered {kind}{} where one index was due; {advice}",
        quoted(&text)
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn answer(output: &[u8]) -> Option<i64> {
        match classify(output) {
            Output::Line(line) => number(line),
            _ => None,
        }
    }

    #[test]
    fn only_one_whole_number_on_a_line_is_an_answer() {
        for output in [
            "3",
            "3.0\n",
            "3 4\n",
            "3\n4\n",
            "3\nx",
            "[3]\n",
            "\"3\"\n",
            "0x3\n",
            "\n",
            "99999999999999999999\n",
        ] {
            assert_eq!(answer(output.as_bytes()), None, "{output:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_padded_number_is_read_however_it_is_cut(index: i64, before in "\u{feff}?[ \t\r\n]{0,3}", after in "[ \t\r]{0,3}") {
            let output = format!("{before}{index}{after}\n").into_bytes();
            prop_assert_eq!(answer(&output), Some(index));
            for cut in 0..output.len() {
                prop_assert_eq!(classify(&output[..cut]), Output::Nothing);
            }
        }

        #[test]
        fn a_plain_list_is_read_as_json_reads_it(line in r"\[(( ?[0-9]{1,3}|[-0-9 ,.]{0,12}),){0,3}[0-9 ]{0,3}\]", turns in 1..5usize) {
            let mut indexes = vec![0; turns];
            if plain_indexes(line.as_bytes(), &mut indexes) {
                prop_assert_eq!(serde_json::from_str::<Vec<usize>>(&line).ok(), Some(indexes));
            }
        }

        #[test]
        fn a_list_that_a_launcher_writes_is_plain(answers in prop::collection::vec(0..2_000usize, 1..9)) {
            let spaced = format!("{answers:?}");
            for line in [spaced.replace(' ', ""), spaced] {
                let mut indexes = vec![0; answers.len()];
                prop_assert!(plain_indexes(line.as_bytes(), &mut indexes));
                prop_assert_eq!(&indexes, &answers);
            }
        }

        #[test]
        fn any_other_output_is_never_taken_for_a_move(output in prop::collection::vec(prop_oneof![3 => b'0'..=b'9', 2 => Just(b'\n'), 1 => Just(b' '), 1 => any::<u8>()], 0..8)) {
            let text = String::from_utf8_lossy(&output);
            if let Some(index) = answer(&output) {
                prop_assert_eq!(text.trim().parse(), Ok(index));
                prop_assert!(text.contains('\n'));
            }
            prop_assert!(!beginning_of(&output).contains(char::is_control));
        }
    }
}
