//! Reads Python and JavaScript.

use super::tokens::Token::{self, Line, Mark, Text, Word};
use super::{Facts, Window, stem};

const TOP_LEVEL: Token = Line { is_indented: false };

#[derive(Default)]
pub struct PythonReader {
    statement: Statement,
}

/// The kind of statement that is being read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Statement {
    Import,
    FromImport,
    #[default]
    Other,
}

impl PythonReader {
    pub fn read(&mut self, window: Window, facts: &mut Facts) {
        read_stdin(window, facts);
        match window {
            [.., Line { .. } | Mark(';' | ':'), Word("import")] => {
                self.statement = Statement::Import
            }
            [.., Line { .. } | Mark(';' | ':'), Word("from")] => {
                self.statement = Statement::FromImport
            }
            [.., Line { .. } | Mark(';')] => self.statement = Statement::Other,
            [.., before, Word(word)] if self.statement != Statement::Other => {
                let is_module = match self.statement {
                    Statement::Import => matches!(before, Word("import") | Mark(',')),
                    _ => before == Word("from"),
                };
                if is_module {
                    facts.modules.insert(word.to_owned());
                }
                facts.imports_choose |= word == "choose";
                facts.imports.insert(word.to_owned());
            }
            [
                _,
                Word("import_module" | "__import__"),
                Mark('('),
                Text(name),
            ] => {
                let top = name.split('.').next().filter(|top| !top.is_empty());
                facts.modules.extend(top.map(str::to_owned));
            }
            [_, TOP_LEVEL, Word("def"), Word("choose")]
            | [_, TOP_LEVEL, Word("choose"), Mark('=' | ':')] => facts.defines_choose = true,
            [.., Text("__main__")] => facts.defines_main = true,
            _ => {}
        }
    }
}

pub fn read_javascript(window: Window, facts: &mut Facts) {
    read_stdin(window, facts);
    match window {
        // This takes `choose` from another file, as in `const choose = require("./other")`.
        [_, Word("choose"), Mark('='), Word("require")] => {
            facts.defines_choose = false;
            facts.imports_choose = true;
        }
        [.., Word("function"), Word("choose")]
        | [.., Word("choose"), Mark('=')]
        | [Word("exports"), Mark('='), Mark('{'), Word("choose")]
        | [_, Word("export"), Mark('{'), Word("choose")] => facts.defines_choose = true,
        [
            _,
            Word("const" | "let" | "var" | "import"),
            Mark('{'),
            Word("choose"),
        ] => {
            facts.imports_choose = true;
        }
        [_, Word("require" | "import"), Mark('('), Text(path)]
        | [.., Word("from" | "import"), Text(path)] => {
            facts.imports.insert(stem(path).to_owned());
        }
        [_, Word("require"), Mark('.'), Word("main")] => facts.defines_main = true,
        _ => {}
    }
}

fn read_stdin(window: Window, facts: &mut Facts) {
    facts.reads_stdin |= match window {
        [.., Word("sys" | "process"), Mark('.'), Word("stdin")] | [.., Text("/dev/stdin")] => true,
        // A test script has these, for the bot that it starts.
        [.., Mark('.'), Word("stdin"), _] | [.., Word("stdin"), Mark('=')] => false,
        [.., Word("stdin" | "fileinput"), _] | [.., Word("input"), Mark('(')] => true,
        [_, Word(call), Mark('('), Word("0")] => {
            ["open", "fdopen", "read", "readSync", "readFileSync"].contains(&call)
        }
        _ => false,
    };
}
