//! Whole numbers as people and spreadsheets write them: `12.0`, `1e6`, `−3`, `1_000`.

/// Why some text is not a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotWhole {
    Text,
    Fraction,
    /// `1.000` or `1,234`: a decimal mark to some, a mark of thousands to others.
    Ambiguous,
    /// More than 30 digits.
    Huge,
}

/// What a lone point or comma before three digits means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marks {
    /// The point is decimal, and the comma marks thousands.
    English,
    Unknown,
}

const GROUP_MARKS: [char; 9] = [
    ',', '.', '_', '\'', '’', ' ', '\u{a0}', '\u{202f}', '\u{2009}',
];
const MOST_DIGITS: usize = 30;

/// Reads the digits exactly: nothing is rounded on the way.
pub fn whole(text: &str, marks: Marks) -> Result<i128, NotWhole> {
    if let Ok(plain) = text.parse::<i64>() {
        return Ok(plain.into());
    }
    let (sign, unsigned) = match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    let (mantissa, exponent, marks) = match unsigned.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (
            mantissa,
            exponent.parse::<i32>().map_err(|_| NotWhole::Text)?,
            Marks::English,
        ),
        None => (unsigned, 0, marks),
    };
    let (integer, fraction) = split_fraction(mantissa, marks)?;
    let digits: String = integer
        .chars()
        .chain(fraction.chars())
        .filter(char::is_ascii_digit)
        .collect();
    if digits.is_empty() {
        return Err(NotWhole::Text);
    }
    Ok(sign * scaled(&digits, i64::from(exponent) - fraction.len() as i64)?)
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The mark between the groups, if `text` is digits in groups of three.
fn group_mark(text: &str) -> Option<char> {
    let mark = text.chars().find(|c| GROUP_MARKS.contains(c))?;
    let mut groups = text.split(mark);
    let head = groups.next()?;
    let head_fits = (1..=3).contains(&head.len()) && all_digits(head) && !head.starts_with('0');
    (head_fits && groups.all(|group| group.len() == 3 && all_digits(group))).then_some(mark)
}

fn split_fraction(text: &str, marks: Marks) -> Result<(&str, &str), NotWhole> {
    if let Some(mark) = group_mark(text) {
        return match (mark, text.matches(mark).count(), marks) {
            // Spaces also stand between slices.
            (' ', ..) | ('.' | ',', 1, Marks::Unknown) => Err(NotWhole::Ambiguous),
            ('.', 1, Marks::English) => text.split_once('.').ok_or(NotWhole::Text),
            _ => Ok((text, "")),
        };
    }
    let (integer, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, ""));
    let decimal_mark = text[integer.len()..].chars().next();
    let is_grouped =
        group_mark(integer).is_some_and(|mark| mark != ' ' && Some(mark) != decimal_mark);
    // `3,` and `,3` are a number beside a separator.
    let is_stray_comma = decimal_mark == Some(',') && (integer.is_empty() || fraction.is_empty());
    if (all_digits(integer) || is_grouped) && all_digits(fraction) && !is_stray_comma {
        Ok((integer, fraction))
    } else {
        Err(NotWhole::Text)
    }
}

/// `digits` times ten to the `exponent`.
fn scaled(digits: &str, exponent: i64) -> Result<i128, NotWhole> {
    let digits = digits.trim_start_matches('0');
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    let zeros = exponent + (digits.len() - significant.len()) as i64;
    let zeros = usize::try_from(zeros).map_err(|_| NotWhole::Fraction)?;
    if significant.len() + zeros > MOST_DIGITS {
        return Err(NotWhole::Huge);
    }
    Ok(significant.parse::<i128>().map_err(|_| NotWhole::Text)? * 10_i128.pow(zeros as u32))
}

#[cfg(test)]
mod tests {
    use super::{NotWhole::*, *};

    #[test]
    fn spellings_of_whole_numbers() {
        for (text, expected) in [
            ("+12", Ok(12)),
            ("−12", Ok(-12)),
            ("12.0", Ok(12)),
            ("12.", Ok(12)),
            ("12,00", Ok(12)),
            ("-0.000", Ok(0)),
            ("1.200000000000000000e+01", Ok(12)),
            ("1,20E+01", Ok(12)),
            ("1.000e3", Ok(1000)),
            ("1'234", Ok(1234)),
            ("1\u{202f}234", Ok(1234)),
            ("1.234.567", Ok(1_234_567)),
            ("1,234.00", Ok(1234)),
            ("1.234,00", Ok(1234)),
            ("1.000", Err(Ambiguous)),
            ("1,234", Err(Ambiguous)),
            ("1 234", Err(Ambiguous)),
            ("1.5", Err(Fraction)),
            ("12.00000000000000000001", Err(Fraction)),
            ("1e-3", Err(Fraction)),
            ("1e999", Err(Huge)),
            ("1,2,3", Err(Text)),
            ("3,", Err(Text)),
            ("-", Err(Text)),
            ("e5", Err(Text)),
            ("NaN", Err(Text)),
        ] {
            assert_eq!(whole(text, Marks::Unknown), expected, "{text}");
        }
        assert_eq!(whole("1,234", Marks::English), Ok(1234));
        assert_eq!(whole("12.000", Marks::English), Ok(12));
    }
}
