//! Which language a source file is in.

use cake_proto::Language;

/// The language of a source file, by its extension in either case. A header is no source file.
pub fn language_of_file(path: &str) -> Option<Language> {
    Some(match super::files::extension(path).as_str() {
        "py" => Language::Python,
        "js" | "mjs" | "cjs" => Language::JavaScript,
        "java" => Language::Java,
        "c" => Language::C,
        "cpp" | "cc" | "cxx" | "c++" => Language::Cpp,
        "rs" => Language::Rust,
        _ => return None,
    })
}
