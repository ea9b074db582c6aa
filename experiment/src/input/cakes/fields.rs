//! Cuts text into rows, and a row into fields. Fields are cut lazily: a row may have ten million.

use crate::input::number::{self, Marks, NotWhole};

/// In order of precedence: a comma may also be a decimal mark, and a space may be part of a name.
pub const SEPARATORS: [char; 5] = [';', '|', '\t', ',', ' '];

const SURVEYED_BYTES: usize = 8192;
const MOST_LINES_IN_CELL: usize = 20;

/// What spreadsheets and data frames write in place of a number.
const MISSING: [&str; 14] = [
    "#n/a", "#ref!", "#div/0!", "#value!", "#name?", "#num!", "#null!", "nan", "na", "n/a", "null",
    "inf", "-", "?",
];

/// A line that is neither empty nor a comment.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// From 1.
    pub line: usize,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// Without padding and quotes.
    pub text: &'a str,
    pub is_quoted: bool,
    /// It stood before a colon, as in `cake 1: 3, 1, 4`.
    pub is_label: bool,
}

impl Field<'_> {
    /// Whether it was meant as a number, if perhaps a wrong or a missing one.
    pub fn is_number(&self) -> bool {
        !self.is_label && number::whole(self.text, Marks::Unknown) != Err(NotWhole::Text)
    }

    pub fn is_missing_value(&self) -> bool {
        MISSING
            .iter()
            .any(|word| self.text.eq_ignore_ascii_case(word))
    }

    pub fn is_text(&self) -> bool {
        !self.text.is_empty() && !self.is_number() && !self.is_missing_value()
    }
}

pub fn rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    let is_filler = |c: char| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c);
    records(text).filter_map(move |(line, text)| {
        let content = text.trim_start_matches(is_filler);
        (!content.is_empty() && !is_comment(content)).then(|| Row {
            line,
            text: without_remark(text),
        })
    })
}

/// Lines with their numbers. A cell in quotes may hold line breaks, which end no line.
fn records(mut rest: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next_line = 1;
    std::iter::from_fn(move || {
        let mut lines = rest.split_inclusive('\n');
        let first = lines.next()?;
        let is_unbalanced = |line: &str| line.matches('"').count() % 2 == 1;
        let opens_cell = |line: &str| {
            line.rsplit_once('"')
                .is_some_and(|(before, _)| before.is_empty() || before.ends_with(SEPARATORS))
        };
        let is_open = is_unbalanced(first) && opens_cell(first) && !is_comment(first);
        let closing = is_open
            .then(|| lines.take(MOST_LINES_IN_CELL).position(is_unbalanced))
            .flatten();
        let count = closing.map_or(1, |index| index + 2);
        let record;
        (record, rest) = rest.split_at(rest.split_inclusive('\n').take(count).map(str::len).sum());
        next_line += count;
        Some((next_line - count, record.trim_end_matches('\n')))
    })
}

/// The fences of a Markdown code block count too.
pub fn is_comment(text: &str) -> bool {
    let starts_with = |word: &&str| {
        text.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let is_header = text
        .strip_prefix('#')
        .and_then(|rest| rest.strip_prefix([',', ';']))
        .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    text.starts_with("//")
        || text.starts_with("```")
        || (text.starts_with('#') && !is_header && !MISSING.iter().any(starts_with))
}

/// Drops a comment that follows the numbers. The `#` of a name such as `cake #2` begins none.
fn without_remark(line: &str) -> &str {
    let begins_remark = |&(at, _): &(usize, &str)| {
        let (before, after) = line.split_at(at);
        before.ends_with([' ', '\t'])
            && before
                .trim_end_matches(SEPARATORS)
                .ends_with(|c: char| c.is_ascii_digit())
            && is_comment(after)
            && !after[1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let first = |mark: char| {
        line.match_indices(mark)
            .find(begins_remark)
            .map_or(line.len(), |(at, _)| at)
    };
    &line[..first('#').min(first('/'))]
}

impl<'a> Row<'a> {
    pub fn fields(&self, separator: char) -> Fields<'a> {
        Fields {
            rest: Some(self.text),
            separator,
            place: Place::First,
        }
    }

    fn start(&self) -> Self {
        Row {
            text: &self.text[..self.text.floor_char_boundary(SURVEYED_BYTES)],
            ..*self
        }
    }

    /// Enough of the row to tell what kind of row it is.
    pub fn first_fields(&self, separator: char) -> Vec<Field<'a>> {
        let start = self.start();
        let mut fields: Vec<Field> = start.fields(separator).collect();
        if start.text.len() < self.text.len() && fields.len() > 1 {
            // It was cut in two.
            fields.pop();
        }
        let filled = fields.iter().rposition(|field| !field.text.is_empty());
        fields.truncate(filled.map_or(0, |last| last + 1));
        fields
    }

    /// The separator that cuts the row into numbers with the least text left over.
    pub fn best_separator(&self) -> Option<char> {
        let judged = SEPARATORS.into_iter().filter_map(|separator| {
            let fields = self.first_fields(separator);
            let is_cut = self
                .start()
                .fields(separator)
                .filter(|field| !field.is_label)
                .nth(1)
                .is_some();
            let texts = fields.iter().filter(|field| field.is_text()).count();
            (is_cut && fields.iter().any(Field::is_number)).then_some((texts, separator))
        });
        judged
            .min_by_key(|&(texts, _)| texts)
            .map(|(_, separator)| separator)
    }

    /// The file's separator, unless this row is plainly numbers with another between them.
    pub fn separator_given(&self, usual: char) -> char {
        let is_numbers =
            |separator: &char| !self.first_fields(*separator).iter().any(Field::is_text);
        if self.text.contains(usual) && usual != ' ' || is_numbers(&usual) {
            return usual;
        }
        self.best_separator().filter(is_numbers).unwrap_or(usual)
    }
}

pub struct Fields<'a> {
    rest: Option<&'a str>,
    separator: char,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    First,
    AfterName,
    Later,
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    fn next(&mut self) -> Option<Field<'a>> {
        let separator = self.separator;
        let rest = self
            .rest
            .take()?
            .trim_start_matches(|c: char| c.is_whitespace() && (c != separator || c == ' '));
        if rest.is_empty() && separator == ' ' {
            return None;
        }
        let place = std::mem::replace(&mut self.place, Place::Later);
        if let Some((list, separator)) = self.list_in_one_cell(rest, place) {
            (self.rest, self.separator) = (Some(list), separator);
            return self.next();
        }
        if place == Place::First
            && let Some((label, after)) = self.label(rest)
        {
            (self.rest, self.place) = (Some(after), Place::AfterName);
            return Some(Field {
                text: label.trim(),
                is_quoted: false,
                is_label: true,
            });
        }
        let inside_quotes = self.quoted(rest);
        let (text, after) =
            inside_quotes.unwrap_or_else(|| match rest.split_once(|c| self.separates(c)) {
                Some((text, after)) => (text, Some(after)),
                None => (rest, None),
            });
        self.rest = after;
        let field = Field {
            text: text.trim(),
            is_quoted: inside_quotes.is_some(),
            is_label: false,
        };
        if place == Place::First && !field.is_number() {
            self.place = Place::AfterName;
        }
        Some(field)
    }
}

impl<'a> Fields<'a> {
    fn separates(&self, c: char) -> bool {
        c == self.separator || (self.separator == ' ' && c.is_whitespace())
    }

    /// A whole cake in the row's last cell, as in `plum,"3,1,4"` or `[3 1 4]`, and its own separator.
    fn list_in_one_cell(&self, rest: &'a str, place: Place) -> Option<(&'a str, char)> {
        let cell = Some(rest.trim_end_matches(SEPARATORS)).filter(|_| place != Place::Later)?;
        let within =
            |text: &'a str, [open, close]: [char; 2]| text.strip_prefix(open)?.strip_suffix(close);
        let unquoted = within(cell, ['"', '"']).unwrap_or(cell);
        let bracketed = within(unquoted, ['[', ']']).or(within(unquoted, ['(', ')']));
        let list = bracketed.unwrap_or(unquoted).trim();
        let is_one_cell = list.len() < cell.len()
            || (place == Place::AfterName && !list.contains(self.separator));
        if !is_one_cell
            || (bracketed.is_none() && number::whole(list, Marks::Unknown) != Err(NotWhole::Text))
        {
            return None;
        }
        let separator = SEPARATORS
            .into_iter()
            .find(|&separator| list.contains(separator))?;
        let is_plain =
            |item: &str| item.parse::<i64>().is_ok() && (item == "0" || !item.starts_with('0'));
        let mut items = list
            .split(separator)
            .map(str::trim)
            .filter(|item| separator != ' ' || !item.is_empty());
        items.all(is_plain).then_some((list, separator))
    }

    fn label(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        let (label, after) = text.split_once(": ")?;
        let is_one_field =
            !label.contains('"') && (self.separator == ' ' || !label.contains(self.separator));
        let next = after
            .trim_start_matches([' ', '[', '('])
            .split(|c| self.separates(c))
            .next()?;
        (is_one_field
            && number::whole(next.trim().trim_end_matches(','), Marks::Unknown)
                != Err(NotWhole::Text))
        .then_some((label, after))
    }

    /// The text within quotes, and what follows the next separator. `="12"` is a spreadsheet's `"12"`.
    fn quoted(&self, text: &'a str) -> Option<(&'a str, Option<&'a str>)> {
        let (close, inner) = [("\"", '"'), ("=\"", '"'), ("'", '\''), ("“", '”')]
            .into_iter()
            .find_map(|(open, close)| Some((close, text.strip_prefix(open)?)))?;
        let mut end = inner.find(close)?;
        while inner[end..].starts_with("\"\"") {
            end += 2 + inner[end + 2..].find(close)?;
        }
        let after = inner[end + close.len_utf8()..]
            .trim_start_matches(|c: char| c.is_whitespace() && !self.separates(c));
        let rest = after.strip_prefix(|c| self.separates(c));
        (after.is_empty() || rest.is_some()).then_some((&inner[..end], rest))
    }
}
