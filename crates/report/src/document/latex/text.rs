//! Turns any text into ASCII that LaTeX sets as that text, with no package and any engine.

use cake_plan::text::escape::printable;
use unicode_normalization::UnicodeNormalization;

/// Replaces each character that LaTeX's own fonts lack with its nearest spelling in Latin letters.
pub fn settable(text: &str) -> String {
    let mut settable = String::new();
    for character in printable(text).nfc() {
        if character.is_ascii() || command_for(character).is_some() {
            settable.push(character);
        } else {
            settable += deunicode::deunicode_char(character).unwrap_or("?");
        }
    }
    // The spelling of a character may be a line break.
    settable.replace(char::is_control, " ")
}

/// Escapes text that is [`settable`].
pub fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let next = characters.peek().copied().unwrap_or(' ');
        if character == '-' && matches!(previous, ' ' | '(') && next.is_ascii_digit() {
            escaped += "$-$";
        } else if let Some(command) = command_for(character) {
            escaped += &command;
        } else {
            escaped.push(character);
        }
        // TeX would join two of these into a dash or a quotation mark.
        if matches!(character, '-' | '–' | '\'' | ',') && (next == character || next == '–') {
            escaped += "{}";
        }
        previous = character;
    }
    escaped
}

/// Estimates the width of text in tenths of a point, in Computer Modern of 8 points. It errs upwards.
pub fn width(text: &str) -> usize {
    let of_character = |character: char| match character {
        ' ' | '.' | ',' | ':' | ';' | '-' | '\'' | 'i' | 'j' | 'l' | 'f' => 29,
        '(' | ')' | 'r' | 's' | 't' | 'I' => 34,
        '0'..='9' | 'a' | 'c' | 'e' | 'g' | 'o' | 'z' | '/' | '\\' => 43,
        'm' | '%' => 71,
        'M' | 'W' | '…' | '—' | '∞' | '→' | 'Æ' | 'Œ' => 88,
        'w' => 62,
        'a'..='z' => 48,
        _ => 68,
    };
    text.chars().map(of_character).sum()
}

fn command_for(character: char) -> Option<String> {
    let command = match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => return Some(format!("\\{character}")),
        // At the start of a row, these would be read as a part of the line break before it.
        '[' | ']' | '*' => return Some(format!("{{{character}}}")),
        '\\' => r"\textbackslash{}",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '`' => r"\textasciigrave{}",
        '"' => r"\texttt{\char34}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        'µ' | 'μ' => r"$\mu$",
        '²' => r"\textsuperscript{2}",
        '³' => r"\textsuperscript{3}",
        'ᵏ' => r"\textsuperscript{k}",
        '×' => r"$\times$",
        '±' => r"$\pm$",
        '−' => "$-$",
        '·' => r"$\cdot$",
        '≤' => r"$\leq$",
        '≥' => r"$\geq$",
        '≈' => r"$\approx$",
        '∞' => r"$\infty$",
        '→' => r"$\rightarrow$",
        '½' => r"$\frac{1}{2}$",
        '–' => "--",
        '—' => "---",
        '…' => r"\dots{}",
        '§' => r"\S{}",
        'ß' => r"\ss{}",
        'æ' => r"\ae{}",
        'Æ' => r"\AE{}",
        'œ' => r"\oe{}",
        'Œ' => r"\OE{}",
        'ø' => r"\o{}",
        'Ø' => r"\O{}",
        'ł' => r"\l{}",
        'Ł' => r"\L{}",
        _ => return accented(character),
    };
    Some(command.to_owned())
}

/// Gives the command for a Latin letter with one accent.
fn accented(character: char) -> Option<String> {
    let [letter, accent] = Vec::from_iter([character].into_iter().nfd())[..] else {
        return None;
    };
    let command = match accent {
        '\u{300}' => '`',
        '\u{301}' => '\'',
        '\u{302}' => '^',
        '\u{303}' => '~',
        '\u{304}' => '=',
        '\u{306}' => 'u',
        '\u{307}' => '.',
        '\u{308}' => '"',
        '\u{30a}' => 'r',
        '\u{30b}' => 'H',
        '\u{30c}' => 'v',
        '\u{327}' => 'c',
        _ => return None,
    };
    letter
        .is_ascii_alphabetic()
        .then(|| format!("\\{command}{{{letter}}}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn latex(text: &str) -> String {
        escaped(&settable(text))
    }

    #[test]
    fn commands_and_ligatures_stay_text() {
        assert_eq!(
            latex(r"\input{a_b} 5% & $1 #2"),
            r"\textbackslash{}input\{a\_b\} 5\% \& \$1 \#2"
        );
        assert_eq!(latex("[a]* --b ''"), "{[}a{]}{*} -{}-b '{}'");
        assert_eq!(latex("^^M"), r"\textasciicircum{}\textasciicircum{}M");
    }

    #[test]
    fn signs_and_names_are_set_or_spelt() {
        assert_eq!(latex("-2 ± 1 µs, bot-2"), r"$-$2 $\pm$ 1 $\mu$s, bot-2");
        assert_eq!(latex("Zoe\u{308} Łódź"), r#"Zo\"{e} \L{}\'{o}d\'{z}"#);
        assert_eq!(latex("Иван 蛋糕").trim(), "Ivan Dan Gao");
        // The wide forms of ASCII are spelt as ASCII, which must then be escaped too.
        assert_eq!(latex("％＼"), r"\%\textbackslash{}");
    }

    #[test]
    fn every_character_becomes_printable_ascii() {
        let text = String::from_iter('\0'..='\u{3100}');
        let is_printable = |byte: u8| (b' '..=b'~').contains(&byte);
        assert!(latex(&text).bytes().all(is_printable));
    }
}
