//! The bots that `new-bot` writes for users to start from. Each plays as `greedy` does under the standard rules.

use cake_proto::Language;

pub struct Starter {
    pub file_name: &'static str,
    pub text: &'static str,
    /// A compiled language has one.
    pub support: Option<SupportFile>,
}

/// The header, class or module that declares `Turn`. Editors need a copy beside the bot.
#[derive(Clone, Copy)]
pub struct SupportFile {
    pub file_name: &'static str,
    pub text: &'static str,
}

pub(super) const HEADER: SupportFile = SupportFile {
    file_name: "cake.h",
    text: include_str!("cake.h"),
};

pub(super) const CLASS: SupportFile = SupportFile {
    file_name: "Turn.java",
    text: include_str!("Turn.java"),
};

pub(super) const MODULE: SupportFile = SupportFile {
    file_name: "cake.rs",
    text: include_str!("cake.rs"),
};

pub fn of(language: Language) -> Starter {
    let (file_name, text, support) = match language {
        Language::Python => ("mine.py", include_str!("mine.py"), None),
        Language::JavaScript => ("mine.js", include_str!("mine.js"), None),
        Language::Java => ("Mine.java", include_str!("Mine.java"), Some(CLASS)),
        Language::C => ("mine.c", include_str!("mine.c"), Some(HEADER)),
        Language::Cpp => ("mine.cpp", include_str!("mine.cpp"), Some(HEADER)),
        Language::Rust => ("mine.rs", include_str!("mine.rs"), Some(MODULE)),
    };
    Starter {
        file_name,
        text,
        support,
    }
}
