//! Splits source code just well enough to tell code from comments and strings.

use cake_proto::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Mark(char),
    /// A line begins. Only Python has these.
    Line {
        is_indented: bool,
    },
}

pub fn tokens(code: &str, language: Language) -> impl Iterator<Item = Token<'_>> {
    let is_python = language == Language::Python;
    let first = is_python.then_some(Token::Line { is_indented: false });
    let mut rest = code;
    let next = move || {
        loop {
            let c = rest.chars().next()?;
            let after = &rest[c.len_utf8()..];
            let line_end = || &rest[rest.find('\n').unwrap_or(rest.len())..];
            let token;
            (token, rest) = match c {
                '\n' if is_python => {
                    let is_indented = after.starts_with([' ', '\t']);
                    (Some(Token::Line { is_indented }), after)
                }
                '#' if is_python => (None, line_end()),
                '/' if !is_python && after.starts_with('/') => (None, line_end()),
                '/' if !is_python && after.starts_with('*') => {
                    (None, after[1..].split_once("*/").unwrap_or_default().1)
                }
                '\'' if language == Language::Rust && is_lifetime(after) => (None, after),
                '"' | '\'' => string(rest, language),
                '`' if language == Language::JavaScript => string(rest, language),
                _ if c.is_whitespace() => (None, after),
                _ if is_in_word(c) => {
                    let end = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
                    (Some(Token::Word(&rest[..end])), &rest[end..])
                }
                _ => (Some(Token::Mark(c)), after),
            };
            if token.is_some() {
                return token;
            }
        }
    };
    first.into_iter().chain(std::iter::from_fn(next))
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Whether the quote before `code` begins no character.
fn is_lifetime(code: &str) -> bool {
    !code.starts_with('\\') && code.chars().nth(1) != Some('\'')
}

/// A stray quote, as in a regular expression, spoils no more than its line.
fn string(code: &str, language: Language) -> (Option<Token<'_>>, &str) {
    let is_triple = matches!(language, Language::Python | Language::Java)
        && (code.starts_with("\"\"\"") || code.starts_with("'''"));
    let (quote, body) = code.split_at(if is_triple { 3 } else { 1 });
    let mut chars = body.char_indices();
    while let Some((at, c)) = chars.next() {
        let rest = match c {
            '\\' => {
                chars.next();
                None
            }
            '\n' if !is_triple && quote != "`" => Some(&body[at..]),
            _ => body[at..].strip_prefix(quote),
        };
        if let Some(rest) = rest {
            return (Some(Token::Text(&body[..at])), rest);
        }
    }
    (Some(Token::Text(body)), "")
}
