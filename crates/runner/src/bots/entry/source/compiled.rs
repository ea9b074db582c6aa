//! Reads Java, C, C++ and Rust, in which a bot has a function `main` or `choose`.

use super::tokens::Token::{self, Mark, Text, Word};
use super::{Facts, Window, file_name};
use cake_proto::Language;

pub struct Reader<'a> {
    language: Language,
    /// The braces that are open.
    depth: usize,
    /// The declaration under way has this keyword.
    is_public: bool,
    is_static: bool,
    /// The outermost Java class that was begun last.
    class: Option<&'a str>,
    /// A function `choose`, until its parameters have been read.
    choose: Option<Parameters>,
}

#[derive(Default)]
struct Parameters {
    has_turn: bool,
    has_self: bool,
    have_ended: bool,
}

impl<'a> Reader<'a> {
    pub fn new(language: Language) -> Self {
        Reader {
            language,
            depth: 0,
            is_public: false,
            is_static: false,
            class: None,
            choose: None,
        }
    }

    pub fn read(&mut self, window: Window<'a>, facts: &mut Facts) {
        if self.ends_choose(window[3]) {
            facts.defines_choose = true;
            self.note_playing_class(facts);
        }
        match window {
            [_, before, Word("main"), Mark('(')] if self.begins_main(before) => {
                facts.defines_main = true;
                self.note_playing_class(facts);
            }
            [_, before, Word("choose"), Mark('(')] if self.may_begin_choose(before) => {
                self.choose = Some(Parameters::default());
            }
            [_, Mark('#'), Word("include"), Text(path)] => {
                facts.imports.insert(file_name(path).to_owned());
            }
            [
                ..,
                Word("class" | "interface" | "enum" | "record"),
                Word(name),
            ] if self.language == Language::Java && self.depth == 0 => {
                self.class = Some(name);
                if self.is_public {
                    facts.public_class = Some(name.to_owned());
                }
            }
            [.., Word("public")] => self.is_public = true,
            [.., Word("static")] => self.is_static = true,
            [.., Mark(mark @ ('{' | '}' | ';'))] => self.end_declaration(mark),
            _ => {}
        }
    }

    fn begins_main(&self, before: Token) -> bool {
        match self.language {
            Language::Java => before == Word("void"),
            Language::Rust => before == Word("fn"),
            _ => before != Mark('.'),
        }
    }

    /// A method of an object is not the bot's function.
    fn may_begin_choose(&self, before: Token) -> bool {
        match self.language {
            Language::Java => self.is_static,
            Language::Rust => before == Word("fn"),
            _ => self.depth == 0 && before != Mark(':'),
        }
    }

    /// Follows the parameters of `choose`, and tells whether `token` shows it to be a definition
    /// that takes a turn. A declaration or a call is followed by other marks.
    fn ends_choose(&mut self, token: Token) -> bool {
        let Some(parameters) = &mut self.choose else {
            return false;
        };
        if parameters.have_ended {
            let takes_turn = parameters.has_turn && !parameters.has_self;
            self.choose = None;
            return takes_turn && matches!(token, Mark('{' | '-') | Word(_));
        }
        match token {
            Word("Turn") => parameters.has_turn = true,
            Word("self") => parameters.has_self = true,
            Mark(')') => parameters.have_ended = true,
            _ => {}
        }
        false
    }

    fn note_playing_class(&self, facts: &mut Facts) {
        if facts.playing_class.is_none() && self.depth > 0 {
            facts.playing_class = self.class.map(str::to_owned);
        }
    }

    fn end_declaration(&mut self, mark: char) {
        self.is_public = false;
        self.is_static = false;
        match mark {
            '{' => self.depth += 1,
            '}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}
