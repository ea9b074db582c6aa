//! Names the package that a bot needs and this machine lacks, from what its toolchain has said.

use crate::bots::sandbox::OWN_PACKAGE;

const LONGEST_NAME: usize = 100;

/// `text` is a compiler's whole log, a bot's stderr or a forfeit's detail, in any language. A file
/// of the bot's own that is missing is no package, and neither is a slip that the text gives away.
pub fn missing_package(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let mut names = (0..lines.len()).filter_map(|at| {
        let line = lines[at];
        let following = &lines[at + 1..];
        python(line)
            .or_else(|| node(line))
            .or_else(|| java(line, following))
            .or_else(|| header(line, following))
            .or_else(|| rust(line, following))
    });
    names.find(|name| is_a_name(name)).map(str::to_owned)
}

/// The bot chooses the text, and the name is shown to other people.
fn is_a_name(name: &str) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_-+./@".contains(letter);
    (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_in_name)
}

fn between<'a>(line: &'a str, before: &str, after: &str) -> Option<&'a str> {
    let (_, rest) = line.split_once(before)?;
    Some(rest.split_once(after)?.0)
}

/// Python names the first part of an import that it lacks. So a dot shows that the package is there.
fn python(line: &str) -> Option<&str> {
    let name = between(line, "ModuleNotFoundError: No module named '", "'")?;
    (name != OWN_PACKAGE && !name.contains('.')).then_some(name)
}

fn node(line: &str) -> Option<&str> {
    let path = between(line, "Cannot find module '", "'")
        .or_else(|| between(line, "Cannot find package '", "'"))?;
    // A package's name is the first part of the path, or the first two if it begins with `@`.
    let parts = if path.starts_with('@') { 2 } else { 1 };
    let end = path.match_indices('/').nth(parts - 1);
    let name = &path[..end.map_or(path.len(), |(at, _)| at)];
    let is_file = name.starts_with('.') || name.ends_with(".json");
    (!is_file).then_some(name)
}

/// `javac` says the same of `system.out`, so the line that it quotes must be an import.
fn java<'a>(line: &'a str, following: &[&str]) -> Option<&'a str> {
    let name = between(line, "error: package ", " does not exist")?;
    let is_import = following.first()?.trim_start().starts_with("import ");
    // Every JDK has all the packages that begin so.
    let is_misspelt = name.to_lowercase().starts_with("java.");
    (is_import && !is_misspelt).then_some(name)
}

/// The line that the compiler quotes shows whether the header's name is in angle brackets.
fn header<'a>(line: &'a str, following: &[&str]) -> Option<&'a str> {
    let name = between(line, "fatal error: ", ": No such file or directory")
        .or_else(|| between(line, "fatal error: '", "' file not found"))?;
    let is_of_the_system = following.first()?.contains(&format!("<{name}>"));
    let is_cpp_header_in_c = line.contains(".c:") && !name.contains('.');
    (is_of_the_system && !is_cpp_header_in_c).then_some(name)
}

/// Where `rustc` offers a correction, the name is misspelt or lacks its `use`.
fn rust<'a>(line: &'a str, following: &[&'a str]) -> Option<&'a str> {
    const UNKNOWN: [&str; 4] = [
        "can't find crate for `",
        "unlinked crate `",
        "undeclared crate or module `",
        "missing crate `",
    ];
    let codes = ["error[E0432]", "error[E0433]", "error[E0463]"];
    if !codes.iter().any(|code| line.starts_with(code)) {
        return None;
    }
    let details = following.iter().take_while(|line| !line.is_empty());
    if details.clone().any(|line| line.starts_with("help: ")) {
        return None;
    }
    let mut lines = [line].into_iter().chain(details.copied());
    lines.find_map(|line| UNKNOWN.iter().find_map(|start| between(line, start, "`")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_toolchain_names_its_package() {
        for (text, name) in [
            (
                "failed with ModuleNotFoundError: No module named 'numpy'",
                "numpy",
            ),
            (
                "Error: Cannot find module 'lodash/fp'\nRequire stack:\n- bot.js",
                "lodash",
            ),
            (
                "Cannot find package '@scope/name' imported from bot.mjs",
                "@scope/name",
            ),
            (
                "Bot.java:1: error: package org.json does not exist\nimport org.json.*;",
                "org.json",
            ),
            (
                "bot.c:1:10: fatal error: gmp.h: No such file or directory\n    1 | #include <gmp.h>",
                "gmp.h",
            ),
            (
                "bot.cpp:1:10: fatal error: 'Eigen/Dense' file not found\n#include <Eigen/Dense>",
                "Eigen/Dense",
            ),
            ("error[E0463]: can't find crate for `rand`", "rand"),
            (
                "error[E0432]: unresolved import `rand`\n  |  ^ use of unresolved module or unlinked crate `rand`",
                "rand",
            ),
        ] {
            assert_eq!(missing_package(text).as_deref(), Some(name), "{text}");
        }
    }

    #[test]
    fn a_bots_own_mistake_is_no_package() {
        for text in [
            "ModuleNotFoundError: No module named 'cake_arena'",
            "ModuleNotFoundError: No module named 'mybot.utl'",
            "ModuleNotFoundError: No module named '=cmd|x'",
            "Error: Cannot find module './helper'",
            "Error: Cannot find module '/scratch/helper.js' imported from bot.js",
            "Bot.java:3: error: package system does not exist\n  system.out.println();",
            "Bot.java:1: error: package java.utl does not exist\nimport java.utl.*;",
            "bot.c:1:10: fatal error: two.h: No such file or directory\n    1 | #include \"two.h\"",
            "bot.c:1:10: fatal error: vector: No such file or directory\n    1 | #include <vector>",
            "error[E0433]: use of undeclared crate or module `io`\n  |\nhelp: consider importing this module",
            "error[E0432]: unresolved import `std::foo`\n  |  ^ no `foo` in the root",
        ] {
            assert_eq!(missing_package(text), None, "{text}");
        }
    }
}
