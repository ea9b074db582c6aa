//! Which language a source file is in, and how a bot in that language may be written.

use cake_proto::Language;

/// The language of a source file, by its extension in either case. A header is no source file.
pub fn language_of_file(path: &str) -> Option<Language> {
    Some(match super::files::extension(path).as_str() {
        "py" => Language::Python,
        "js" | "mjs" | "cjs" => Language::JavaScript,
        "java" => Language::Java,
        "c" => Language::C,
        "cpp" | "cc" | "cxx" | "c++" => Language::Cpp,
        _ => return None,
    })
}

/// Whether a bot may be just a `choose` function.
pub(super) fn has_launcher(language: Language) -> bool {
    matches!(language, Language::Python | Language::JavaScript)
}
