//! Finds in a bot's stderr what it failed with. This decides only how a failure is worded.

const LONGEST_EXCEPTION: usize = 300;
/// A forfeit keeps at most this many bytes of stderr.
const TAIL_BYTES: usize = 1_000;

/// How runtimes word the errors that the sandbox gives. A host's name cannot be looked up there.
const REFUSALS: [&str; 9] = [
    "Permission denied",
    "Operation not permitted",
    "EACCES",
    "EPERM",
    "AccessDeniedException",
    "UnknownHostException",
    "getaddrinfo",
    "failure in name resolution",
    "Name or service not known",
];

/// The exception, in one line. If `stderr` shows none, this is its last line.
pub fn exception(stderr: &str) -> Option<String> {
    let lines = stderr.lines().filter(|line| !line.trim().is_empty());
    let lines: Vec<&str> = lines.collect();
    let found = after_python_trace(&lines)
        .or_else(|| after_abort(&lines))
        .or_else(|| last_named(&lines))
        .or_else(|| lines.last().map(|line| line.trim().to_owned()))?;
    Some(found[..found.floor_char_boundary(LONGEST_EXCEPTION)].to_owned())
}

/// The end of `stderr`. The exception comes first, if a long trace has pushed it out.
pub fn tail(stderr: &str) -> String {
    let last = |bytes| &stderr[stderr.ceil_char_boundary(stderr.len().saturating_sub(bytes))..];
    let tail = last(TAIL_BYTES);
    match exception(stderr) {
        Some(whole) if exception(tail).as_ref() != Some(&whole) => {
            let heading = format!("{whole}\n...\n");
            format!("{heading}{}", last(TAIL_BYTES - heading.len()))
        }
        _ => tail.to_owned(),
    }
}

pub fn is_refusal(exception: &str) -> bool {
    REFUSALS.iter().any(|words| exception.contains(words))
}

/// Python indents its trace, and the exception follows it.
fn after_python_trace(lines: &[&str]) -> Option<String> {
    let frame = (lines.iter()).rposition(|line| line.starts_with("  File \""))?;
    let line = lines[frame..].iter().find(|line| !line.starts_with(' '))?;
    Some(line.trim_end().to_owned())
}

/// Rust and C++ give the place or the type in one line, and the message in the next.
fn after_abort(lines: &[&str]) -> Option<String> {
    let is_abort = |line: &&str| {
        line.starts_with("terminate called")
            || (line.starts_with("thread '") && line.contains(" panicked at "))
    };
    let both = lines[lines.iter().rposition(is_abort)?..].iter().take(2);
    let words: Vec<&str> = both.flat_map(|line| line.split_whitespace()).collect();
    Some(words.join(" "))
}

/// Java and JavaScript name the exception before its trace. The last one is the cause of the others.
fn last_named(lines: &[&str]) -> Option<String> {
    let is_name = |word: &str| word.ends_with("Error") || word.ends_with("Exception");
    let names_one = |line: &&&str| {
        let line = line.strip_prefix("Caused by: ").unwrap_or(line);
        line.split([' ', ':']).next().is_some_and(is_name)
    };
    Some(lines.iter().rfind(names_one)?.trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_exception_is_found_behind_other_output() {
        for (stderr, expected) in [
            ("", None),
            ("thinking\n  last words  \n", Some("last words")),
            (
                "  File \"a.py\", line 1\nKeyError: 1\nTraceback:\n  File \"a.py\", line 3\n    f()\nOops: two\nlines",
                Some("Oops: two"),
            ),
            (
                "Exception in thread \"main\" java.lang.Error\nCaused by: java.io.IOException: no\n\t... 1 more",
                Some("Caused by: java.io.IOException: no"),
            ),
            (
                "throw new Error('x')\n^\nError [ERR_X]: x\n    at f (a.js:1)\n\nNode.js v22.1.0",
                Some("Error [ERR_X]: x"),
            ),
        ] {
            assert_eq!(exception(stderr).as_deref(), expected);
        }
    }

    #[test]
    fn a_long_trace_keeps_its_exception_within_the_limit() {
        let thrown = "Exception in thread \"main\" java.lang.StackOverflowError";
        let tail = tail(&format!("{thrown}{}", "\n\tat Größe.f()".repeat(200)));
        assert_eq!(exception(&tail).as_deref(), Some(thrown));
        assert!(tail.len() <= TAIL_BYTES && tail.ends_with("at Größe.f()"));
    }
}
