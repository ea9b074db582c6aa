//! What editors, tools and file managers leave among a hand-in's files. It is never read.

use super::files::{extension, stem};

/// Marks a Python virtual environment, whatever its folder is called.
const VENV_MARKER: &str = "pyvenv.cfg";
/// Marks a folder of a build's results, such as Cargo's `target`.
const CACHE_MARKER: &str = "CACHEDIR.TAG";
/// A folder with one of these files was filled by a tool.
pub const MARKERS: [&str; 2] = [VENV_MARKER, CACHE_MARKER];

/// What is plainly nobody's work, in a hand-in or in a folder of them.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || name.ends_with(":Zone.Identifier")
        || (name.starts_with('#') && name.ends_with('#'))
        || is_one_of(name, "__MACOSX __pycache__ Thumbs.db desktop.ini Icon\r")
}

/// Whether a file or a folder within a hand-in is left out unread.
pub fn is_clutter(name: &str, is_beside_marker: bool) -> bool {
    is_litter(name)
        || MARKERS.contains(&name)
        || name.starts_with("cmake-build-")
        || is_one_of(name, "node_modules venv site-packages CMakeFiles nbproject")
        || is_one_of(&extension(name), "dSYM xcodeproj egg-info")
        || (is_beside_marker && is_one_of(name, "bin etc include lib lib64 Scripts share"))
        || (is_beside_marker && is_one_of(name, "debug release doc tmp"))
}

/// Whether a file is a text for people, such as a report.
pub fn is_document(name: &str) -> bool {
    is_one_of(&extension(name), "md pdf doc docx odt rtf ppt pptx pages")
}

/// Documents, and what was built on another machine.
pub fn is_unused_file(name: &str) -> bool {
    let extension = extension(name);
    is_document(name)
        || is_one_of(&extension, "class o pyc exe pdb ilk gch iml sln vcxproj")
        || (is_one_of(stem(name), "README LICENSE") && matches!(&*extension, "" | "txt" | "rst"))
}

/// A compiled program has no extension to tell it by.
pub fn is_executable(path: &str, contents: &[u8]) -> bool {
    const ELF_AND_MACH_O: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    matches!(&*extension(path), "" | "out")
        && (ELF_AND_MACH_O.iter()).any(|magic| contents.starts_with(magic))
}

/// The script with which students try their bots begins with this.
const KIT_MARK: &str = "\"\"\"Tries a bot for a Cake Arena assignment";

/// Students often hand that script in beside their bot.
pub fn is_kit(contents: &[u8]) -> bool {
    contents.starts_with(KIT_MARK.as_bytes())
}

fn is_one_of(name: &str, names: &str) -> bool {
    names.split(' ').any(|one| one.eq_ignore_ascii_case(name))
}
