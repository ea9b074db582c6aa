//! What a bot's output means.

use cake_game::wording::quoted;

/// More than this on stdout, where one number is due, is a flood.
pub const MAX_STDOUT: usize = 16 << 10;

#[derive(Debug, PartialEq, Eq)]
pub enum Output<'a> {
    /// No whole line yet.
    Nothing,
    Line(&'a [u8]),
    /// More followed the first line.
    TooMuch,
}

/// Blank lines, spaces, CRLF and a byte order mark are ignored.
pub fn classify(output: &[u8]) -> Output<'_> {
    let output = output
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(output)
        .trim_ascii_start();
    match output.iter().position(|&byte| byte == b'\n') {
        None => Output::Nothing,
        Some(end) if output[end..].trim_ascii().is_empty() => {
            Output::Line(output[..end].trim_ascii_end())
        }
        Some(_) => Output::TooMuch,
    }
}

pub fn number(line: &[u8]) -> Option<i64> {
    str::from_utf8(line).ok()?.parse().ok()
}

/// For a message.
pub fn beginning_of(output: &[u8]) -> String {
    quoted(&String::from_utf8_lossy(output.trim_ascii()))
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
