mod main_file;

use super::files::{MAX_BYTES, MAX_FILES, MAX_PATH_BYTES};
use super::*;
use crate::bots::content_hash;
use proptest::prelude::*;
use std::io::{Cursor, Write};
use std::os::unix::fs::symlink;
use std::path::Path;
use zip::write::SimpleFileOptions;

/// No bundle has more bytes.
const MAX_BUNDLE_BYTES: usize = MAX_BYTES + (MAX_FILES + 2) * (MAX_PATH_BYTES + 8);
const CHOOSE: &str = "def choose(turn):\n    return turn.legal[0]\n";
const LOOP: &str = "import sys\nprint('ready')\nfor line in sys.stdin: pass\n";
const C_MAIN: &str = "int main(void) { return 0; }\n";
const JAVA: &str = "public class Bot { public static void main(String[] a) {} }\n";

type Listing<'a> = &'a [(&'a str, &'a str)];

fn write(folder: &Path, files: Listing) {
    for (name, text) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
}

fn zipped(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn from_file(name: &str, contents: impl AsRef<[u8]>) -> Result<Bundle, EntryError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    Bundle::read(&folder.path().join(name))
}

/// As the folder `ada`, which must give what `ada.zip` does.
#[track_caller]
fn read(files: Listing) -> Result<Bundle, EntryError> {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("ada"), files);
    let bundle = Bundle::read(&folder.path().join("ada"));
    assert_eq!(bundle, from_file("ada.zip", zipped(files)));
    bundle
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, EntryError>, part: &str) {
    let cause = outcome.unwrap_err().to_string();
    assert!(cause.contains(part), "expected {part:?} in {cause:?}");
}

fn paths(bundle: &Bundle) -> Vec<&str> {
    bundle.files().map(|(path, _)| path).collect()
}

/// Overwrites each `from` in a zip, to make what the writer would not.
fn patched(mut zip: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    for at in 0..=zip.len() - from.len() {
        if zip[at..].starts_with(from) {
            zip[at..at + to.len()].copy_from_slice(to);
        }
    }
    zip
}

/// Overwrites a field of the first member's header in the central directory.
fn with_field(mut zip: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    let at = zip.windows(4).position(|at| at == b"PK\x01\x02").unwrap() + offset;
    zip[at..at + value.len()].copy_from_slice(value);
    zip
}

#[test]
fn the_bytes_are_pinned() {
    let bundle = read(&[("a.py", "choose = min"), ("d/e", "1")]).unwrap();
    let expected: &[u8] = b"cake entry 1\n\x08\0\0\0function\x04\0\0\0a.py\
        \x04\0\0\0a.py\x0c\0\0\0choose = min\x03\0\0\0d/e\x01\0\0\x001";
    assert_eq!(&bundle.bytes()[..], expected);
    assert_eq!(bundle.hash(), content_hash(expected));
}

#[test]
fn clutter_wrapping_and_line_ends_do_not_count() {
    let plain = read(&[("bot.py", CHOOSE), ("data/w.txt", "1\r\n")]).unwrap();
    let windows = format!("\u{feff}{}", CHOOSE.replace('\n', "\r\n"));
    let messy = read(&[
        ("__MACOSX/hw 3/._bot.py", "\0"),
        ("Report.PDF", "%PDF"),
        ("hw 3/README.txt", "hello"),
        ("hw 3/final/bot.PY", &windows),
        ("hw 3/final/data\\w.txt", "1\r\n"),
        ("hw 3/final/.DS_Store", ""),
        ("hw 3/final/bot.py~", CHOOSE),
        ("hw 3/final/__pycache__/bot.pyc", ""),
        ("hw 3/final/a.out", "\x7fELF"),
        ("hw 3/final/Old.class", ""),
        ("hw 3/.git/config", ""),
        ("hw 3/node_modules/x/index.js", "function choose() {}"),
        ("hw 3/my env/pyvenv.cfg", ""),
        ("hw 3/my env/bin/main.py", CHOOSE),
    ]);
    assert_eq!(messy, Ok(plain.clone()));
    assert_eq!(plain.files().last().unwrap().1, b"1\r\n");

    let alone = read(&[("bot.py", CHOOSE)]);
    assert_eq!(from_file("bot.py", CHOOSE), alone);
    let nested = zipped(&[("x/bot.zip", zipped(&[("y/bot.py", CHOOSE)]))]);
    assert_eq!(from_file("a.ZIP", nested), alone);
}

#[test]
fn source_files_become_utf8_and_an_invalid_byte_spoils_only_itself() {
    let contents = |bytes: &[u8]| {
        let bundle = from_file("a.py", bytes).unwrap();
        bundle.files().next().unwrap().1.to_vec()
    };
    let text = "choose = min # café\n";
    let utf16 = "\u{feff}choose = min # café\r\n".encode_utf16();
    let utf16: Vec<u8> = utf16.flat_map(u16::to_le_bytes).collect();
    assert_eq!(contents(&utf16), text.as_bytes());
    assert_eq!(
        contents("choose = min # café\r".as_bytes()),
        text.as_bytes()
    );
    let declared = b"# -*- coding: gbk -*-\nchoose = min # \xb7\xb5\xbb\xd8\n";
    assert_eq!(contents(declared), declared);
    let mixed = ["choose = 'größe' # caf".as_bytes(), b"\xe9\n"].concat();
    assert_eq!(
        contents(&mixed),
        "choose = 'größe' # caf\u{fffd}\n".as_bytes()
    );
}

#[test]
fn an_accent_in_a_name_is_one_character_as_in_source_code() {
    let bundle = read(&[("a.py", CHOOSE), ("gro\u{308}ße.py", "")]).unwrap();
    assert_eq!(paths(&bundle), ["a.py", "gr\u{f6}ße.py"]);
}

#[test]
fn a_name_in_a_zip_may_be_in_the_encoding_of_dos() {
    let zip = patched(zipped(&[("Zo?.py", CHOOSE)]), b"Zo?", b"Zo\x89");
    assert_eq!(from_file("a.zip", zip).unwrap().main(), "Zoë.py");
}

#[test]
fn what_is_no_bot_is_named() {
    let cases: &[(Listing, &str)] = &[
        (
            &[("a.py", CHOOSE), ("b.py", LOOP)],
            "`a.py`, `b.py` could be the bot",
        ),
        (
            &[("a.py", "def pick(turn): pass")],
            "`a.py` neither defines `choose(turn)` nor reads its turns",
        ),
        (&[("a.py", " \n")], "`a.py` is empty"),
        (&[("a.c", "int f();")], "nor has a `main`"),
        (
            &[("a.c", ""), ("b.c", "")],
            "none of `a.c`, `b.c` defines `choose`",
        ),
        (&[("bot.go", "")], "no source file, only `bot.go`"),
        (&[("Report.pdf", "")], "no source file"),
        (&[("a.py", CHOOSE), ("a.PY", CHOOSE)], "`a.py` twice"),
        (
            &[("a.py", CHOOSE), ("d/e", ""), ("d\\e", "")],
            "`d/e` twice",
        ),
        (
            &[("a.py", CHOOSE), ("d", ""), ("d\\e", "")],
            "`d` is both a file and a folder",
        ),
        (
            &[("a.py", CHOOSE), ("\x1b[2J", "")],
            "`\u{fffd}[2J` is no name for a file",
        ),
    ];
    for (files, cause) in cases {
        assert_refused(read(files), cause);
    }
}

#[test]
fn a_module_may_be_wrapped() {
    let folder = tempfile::tempdir().unwrap();
    write(
        folder.path(),
        &[("x/a.WASM", "\0asm"), ("x/a.c", "int choose();")],
    );
    assert_eq!(
        Content::read(folder.path()),
        Ok(Content::Module(Module::new(b"\0asm"[..].into())))
    );
}

#[test]
fn size_and_count_are_limited() {
    let filling = "0".repeat(MAX_BYTES - CHOOSE.len());
    let largest = read(&[("a.py", CHOOSE), ("big", &filling)]).unwrap();
    assert!(largest.bytes().len() <= MAX_BUNDLE_BYTES);
    let over = [("a.py", CHOOSE), ("b", "1"), ("big", &filling)];
    assert_refused(read(&over), "with `big` it is larger than 8 MiB");
    assert_refused(from_file("a.py", filling + CHOOSE + "\n"), "8 MiB");

    let understated = zipped(&[("big.py", vec![b'0'; MAX_BYTES + 1])]);
    assert!(from_file("a.zip", with_field(understated, 24, &[9, 0, 0, 0])).is_err());

    let names: Vec<String> = (0..MAX_FILES).map(|name| name.to_string()).collect();
    let mut files: Vec<_> = names.iter().map(|name| (&**name, "")).collect();
    files.insert(0, ("a.py", CHOOSE));
    assert_refused(read(&files), "more than 1,000 files");
    assert_eq!(paths(&read(&files[..MAX_FILES]).unwrap()).len(), MAX_FILES);
}

#[test]
fn a_bad_zip_is_named() {
    let good = || zipped(&[("a.py", CHOOSE)]);
    for name in [
        "../a.py",
        "b/../../a.py",
        "..\\a.py",
        "/tmp/a.py",
        "C:\\a.py",
        ".git/../../a",
    ] {
        let escaping = zipped(&[("b.py", CHOOSE), (name, "")]);
        assert_refused(from_file("a.zip", escaping), "points outside");
    }
    let twice = patched(zipped(&[("a.py", CHOOSE), ("b.py", "")]), b"b.py", b"a.py");
    let of_kind = |mode: u16| with_field(good(), 40, &mode.to_le_bytes());
    for (zip, cause) in [
        (twice, "two files of one name"),
        (good()[..60].to_vec(), "damaged, or is no zip"),
        (b"Rar!".to_vec(), "damaged, or is no zip"),
        (with_field(good(), 16, b"oops"), "damaged"),
        (with_field(good(), 8, &[1]), "encrypted"),
        (with_field(good(), 10, &[14]), "not compressed with Deflate"),
        (of_kind(0o120_777), "`a.py` is a link"),
        (of_kind(0o010_644), "`a.py` is a pipe"),
    ] {
        assert_refused(from_file("a.zip", zip), cause);
    }
}

#[test]
fn links_and_special_files_are_refused_unless_the_user_names_the_link() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    write(
        folder.path(),
        &[("a/a.py", CHOOSE), ("b/a.py", CHOOSE), ("c/a.py", CHOOSE)],
    );
    symlink(at("a"), at("b/other")).unwrap();
    symlink(at("a"), at("link")).unwrap();
    symlink("nowhere", at("a/.#a.py")).unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(at("c/s.py")).unwrap();
    assert_refused(Content::read(&at("b")), "`other` is a link");
    assert_refused(Content::read(&at("c")), "`s.py` is a pipe, a socket");
    assert_refused(Content::read(&at("c/s.py")), "`s.py` is a pipe, a socket");
    assert_refused(Content::read_listed(&at("link")), "`link` is a link");
    assert_eq!(paths(&Bundle::read(&at("link")).unwrap()), ["a.py"]);
}

#[test]
fn ids_are_plain() {
    for (file, name, id) in [
        ("O'Brien, Zoë (2).zip", "O'Brien, Zoë (2)", "obrien-zoe-2"),
        ("Zoe\u{308}.PY", "Zoe\u{308}", "zoe"),
        ("李明.java", "李明", "li-ming"),
        ("j.doe_42", "j.doe_42", "j-doe_42"),
        ("--help.c", "--help", "help"),
        ("@bots", "@bots", "bots"),
        ("Greedy.py", "Greedy", "greedy-entry"),
        ("mcts.py", "mcts", "mcts-entry"),
        ("human.wasm", "human", "human-entry"),
        ("\n().js", "()", "entry"),
    ] {
        assert_eq!(display_name(Path::new(file)), name);
        assert_eq!(id_of(name), id);
    }
}

fn mutated(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"/.\\\0a"[..])];
    let edits = prop::collection::vec((0..bytes.len(), byte), 1..4);
    (edits, 0..4 * bytes.len()).prop_map(move |(edits, length)| {
        let mut bytes = bytes.clone();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.truncate(length);
        bytes
    })
}

const SMALL: Listing = &[
    ("a.py", "choose=f"),
    ("aaa/a", ""),
    ("aaa/aaa/a", ""),
    ("aab", ""),
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn bytes_that_pass_unpack_into_their_folder_alone(
        bytes in mutated(read(SMALL).unwrap().bytes().to_vec()),
    ) {
        if let Ok(bundle) = Bundle::from_bytes(bytes.into()) {
            let folder = tempfile::tempdir().unwrap();
            let inner = folder.path().join("inner");
            bundle.unpack(&inner).unwrap();
            for (path, contents) in bundle.files() {
                prop_assert!(inner.join(path).canonicalize().unwrap().starts_with(inner.canonicalize().unwrap()));
                prop_assert_eq!(std::fs::read(inner.join(path)).unwrap(), contents);
            }
            prop_assert!(bundle.sources().contains(&bundle.main()));
        }
    }

    #[test]
    fn a_damaged_zip_gives_a_bundle_or_one_line(zip in mutated(zipped(SMALL))) {
        match from_file("a.zip", zip) {
            Ok(bundle) => prop_assert!(bundle.files().any(|(_, code)| code == b"choose=f")),
            Err(cause) => prop_assert!(!cause.to_string().contains(char::is_control), "{cause:?}"),
        }
    }

    #[test]
    fn any_code_gives_a_bundle_or_one_line(
        extension in "py|js|java|c|rs",
        code in r#"([ \n\\"'`#/*{}(.é]|"""|choose|def |public class |void main|ready){0,30}"#,
    ) {
        match from_file(&format!("a.{extension}"), code) {
            Ok(bundle) => prop_assert_eq!(bundle.sources(), [bundle.main()]),
            Err(cause) => prop_assert!(!cause.to_string().contains(char::is_control), "{cause:?}"),
        }
    }

    #[test]
    fn any_name_gives_a_safe_id(name in "\\PC{0,80}") {
        let id = id_of(&name);
        let is_plain = |c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-');
        prop_assert!(id.chars().all(is_plain) && !id.starts_with('-'));
        prop_assert!((1..=64).contains(&with_suffix(&id, b"").len()));
    }
}
