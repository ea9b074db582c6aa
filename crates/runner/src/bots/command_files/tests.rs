use super::*;
use crate::bots::entry::CommandBundle;
use crate::bots::file;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

/// A folder whose `class/` is the folder of a bots file.
struct Home(tempfile::TempDir);

impl Home {
    /// `files` are paths from `class/`, parted by spaces. Each file holds its own path.
    fn with(files: &str) -> Home {
        let home = Home(tempfile::tempdir().unwrap());
        fs::create_dir(home.path("")).unwrap();
        files.split_whitespace().for_each(|it| home.write(it, it));
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("class").join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// `keys` are those of the bot `a`, and may be followed by other bots.
    fn select(&self, keys: &str) -> Result<Selection, BotFilesError> {
        let declared = file::parse(&format!("[bots.a]\n{keys}")).unwrap();
        Survey::new(&self.path(""), &declared).select("a").unwrap()
    }

    fn bundle(&self, keys: &str) -> CommandBundle {
        self.select(keys).unwrap().bundle().unwrap()
    }

    fn files(&self, keys: &str) -> String {
        let bundle = self.bundle(keys);
        Vec::from_iter(bundle.files().map(|(path, _)| path)).join(" ")
    }
}

fn command(words: &str) -> String {
    format!("command = {:?}\n", Vec::from_iter(words.split(' ')))
}

#[test]
fn a_command_has_what_it_names_and_the_sources_around_that() {
    let around = "notes.txt .env x.secret bots.toml env/pyvenv.cfg env/bin/python env/lib/site.py \
                  __pycache__/a.py node_modules/m/index.js";
    for (words, files, others) in [
        ("python3 a.py", "a.py lib/deep/b.py util.py", "util.js"),
        ("python3 own/a.py", "own/a.py own/b.py", "top.py own/w.bin"),
        (
            "python3 a.py --book=b.txt c.csv",
            "a.py b.txt c.csv",
            "d.txt",
        ),
        ("python3 a.py data", "a.py data/1.txt data/2.bin", ""),
        ("python3 -m pkg", "pkg/__main__.py pkg/w.bin util.py", ""),
        ("python3 -m pkg.a", "pkg/__init__.py pkg/a.py", "pkg/w.bin"),
        ("python3 -c import(a)", "a.py", ""),
        ("env/bin/python a.py", "a.py", ""),
        ("/usr/bin/python3 a.py /dev/null", "a.py", ""),
        ("node a.js", "a.js b.mjs package.json", "other.json a.py"),
        ("node .", "index.js package.json", ""),
        ("java -cp . A", "A$1.class A.class p/B.class", "a.jar"),
        ("java A", "A.class B.class", ""),
        ("java -jar a.jar", "a.jar", "B.class"),
        (
            "java -cp a.jar:lib/*:out A",
            "a.jar lib/b.jar out/A.class out/w.txt",
            "lib/x.txt B.class",
        ),
        ("ruby a.rb b.txt", "a.rb b.txt lib/c.rb", "d.txt"),
        ("./a", "a", "a.c a.py"),
        ("bin/a w.txt", "bin/a w.txt", "bin/b"),
    ] {
        let home = Home::with(&format!("{around} {files} {others}"));
        assert_eq!(home.files(&command(words)), files, "{words}");
    }
}

#[test]
fn a_script_without_an_extension_has_the_sources_of_its_interpreter() {
    let home = Home::with("util.py util.js");
    home.write("a", "#!/usr/bin/env python3\n");
    for words in ["./a", "python3 a"] {
        assert_eq!(home.files(&command(words)), "a util.py");
    }
}

#[test]
fn other_bots_keep_their_own_files() {
    let home = Home::with("a.py b.py util.py c/main.py c/util.py d.py of_d.py A.class B.class");
    let others = "[bots.b]\ncommand = ['python3', 'b.py']\n\
        [bots.c]\ncommand = ['python3', 'c/main.py']\n\
        [bots.d]\ncommand = ['python3', 'd.py']\nfiles = ['of_d.py']\nsandbox = false\n\
        [bots.twin]\ncommand = ['python3', 'a.py', '2']\nfiles = ['util.py']\n\
        [bots.java]\ncommand = ['java', 'B']";
    let files = |words| home.files(&(command(words) + others));
    assert_eq!(files("python3 a.py"), "a.py util.py");
    assert_eq!(files("python3 c/main.py"), "c/main.py c/util.py");
    assert_eq!(files("java -cp . A"), "A.class");
}

#[test]
fn files_take_the_place_of_the_search() {
    let home = Home::with("a.py util.py lib/w.bin lib/.hidden lib/w.bin~ .book");
    fs::create_dir(home.path("logs")).unwrap();
    let keys = command("python3 a.py") + "files = ['./lib/', '.book', 'logs']";
    assert_eq!(home.files(&keys), ".book a.py lib/w.bin");
    let copy = tempfile::tempdir().unwrap();
    home.bundle(&keys).unpack(copy.path()).unwrap();
    assert!(copy.path().join("logs").is_dir());
}

#[test]
fn a_store_a_secret_and_an_environment_are_never_taken() {
    let home = Home::with(
        "a.py x.secret x.links.csv x.links-2.csv open.db open.db-wal env/pyvenv.cfg env/lib/a.py",
    );
    let database = |id: &[u8]| [&b"SQLite format 3\0"[..], &[0; 52], id].concat();
    home.write("store", database(b"CAKE"));
    home.write("book.db", database(b"BOOK"));
    home.write("key.txt", "0f".repeat(32) + "\n");
    let with = |files: &str| command("python3 a.py") + &format!("files = ['{files}']");
    assert_eq!(home.files(&with(".")), "a.py book.db");
    assert_eq!(home.files(&with("env")), "a.py");
    for keys in [
        with("store"),
        with("key.txt"),
        command("python3 a.py x.secret"),
    ] {
        assert!(matches!(home.select(&keys), Err(BotFilesError::Private(_))));
    }
}

#[test]
fn a_link_is_followed_only_within_the_folder_that_is_searched() {
    let home = Home::with("own/a.py own/.data/b.py private.py");
    for (link, target) in [
        ("b.py", ".data/b.py"),
        ("c.py", "../private.py"),
        ("loop", "."),
    ] {
        symlink(target, home.path("own").join(link)).unwrap();
    }
    assert_eq!(
        home.files(&command("python3 own/a.py")),
        "own/a.py own/b.py"
    );
}

#[test]
fn paths_that_are_absolute_or_lead_up_are_moved_into_the_bundle() {
    let hashes = [0, 1].map(|_| {
        let home = Home::with("w.txt ../src/a.py ../src/lib/b.py");
        let words = format!("python3 ../src/a.py --w={}", home.path("w.txt").display());
        let bundle = home.bundle(&command(&words));
        assert_eq!(bundle.arguments(), ["./.outside/a.py", "--w=./w.txt"]);
        let files = home.files(&command(&words));
        assert_eq!(files, ".outside/a.py .outside/lib/b.py w.txt");
        bundle.hash().to_owned()
    });
    assert_eq!(hashes[0], hashes[1]);
    let home = Home::with("a.py ../book.txt ../target/bot");
    assert_eq!(
        home.bundle(&command("../target/bot")).program(),
        "./.outside/bot"
    );
    let unreachable = home.select(&(command("python3 a.py") + "files = ['../book.txt']"));
    assert!(matches!(unreachable, Err(BotFilesError::OutsideFolder(_))));
}

#[test]
fn an_installed_program_is_a_part_of_the_bot_unless_it_is_an_interpreter() {
    let home = Home::with("w.bin ../bin/engine ../bin/python3");
    let with = |program| command(&format!("{} w.bin", home.path(program).display()));
    assert_eq!(home.files(&with("../bin/engine")), ".outside/engine w.bin");
    assert_eq!(home.files(&with("../bin/python3")), "w.bin");
}

#[test]
fn the_hash_covers_words_contents_and_executable_bits_and_nothing_beside_them() {
    let home = Home::with("a.py util.py");
    let hash = |words| home.bundle(&command(words)).hash().to_owned();
    let mut hashes = vec![hash("python3 a.py"), hash("python3 a.py --deep")];
    home.write("notes.txt", "");
    assert_eq!(hash("python3 a.py"), hashes[0]);
    home.write("util.py", "edited");
    hashes.push(hash("python3 a.py"));
    fs::set_permissions(home.path("a.py"), fs::Permissions::from_mode(0o755)).unwrap();
    hashes.push(hash("python3 a.py"));
    assert_eq!(BTreeSet::from_iter(&hashes).len(), 4);
}

#[test]
fn only_a_sandboxed_command_has_a_limit_of_size() {
    let home = Home::with("a.py");
    let weights = fs::File::create(home.path("weights")).unwrap();
    weights.set_len(64 << 20).unwrap();
    let selection = home.select(&command("python3 a.py weights")).unwrap();
    assert_eq!(selection.bundle(), Err(BotFilesError::TooLargeForSandbox));
    assert!(selection.unconfined_hash().is_ok());

    (0..10_000).for_each(|number| home.write(&format!("lib/{number}.py"), ""));
    let selection = home.select(&command("python3 a.py")).unwrap();
    assert_eq!(selection.bundle(), Err(BotFilesError::TooLargeForSandbox));
}
