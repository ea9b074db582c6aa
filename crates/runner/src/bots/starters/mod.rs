//! The bots that `new-bot` writes for users to start from. Each plays as `greedy` does.

use cake_proto::Language;

pub struct Starter {
    pub file_name: &'static str,
    pub text: &'static str,
}

pub fn of(language: Language) -> Starter {
    let (file_name, text) = match language {
        Language::Python => ("mine.py", include_str!("mine.py")),
        Language::JavaScript => ("mine.js", include_str!("mine.js")),
        Language::Java => ("Mine.java", include_str!("Mine.java")),
        Language::C => ("mine.c", include_str!("mine.c")),
        Language::Cpp => ("mine.cpp", include_str!("mine.cpp")),
        Language::Rust => ("mine.rs", include_str!("mine.rs")),
    };
    Starter { file_name, text }
}
