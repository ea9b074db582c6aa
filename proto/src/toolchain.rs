//! The interpreter or compiler with which a bundle is played.

use crate::Language;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// All about an interpreter or a compiler that may change a bot's games.
///
/// `Display` gives its name and version, and [`Toolchain::with_packages`] adds the packages.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Toolchain {
    pub language: Language,
    /// The name tells the toolchains of one language apart, such as `GCC` and `Clang`.
    pub name: String,
    /// The major and minor version of Python, or the major version of any other toolchain.
    pub version: String,
    /// The version of each package, by the name under which it is imported. A machine lists all
    /// that it has. A player lists those that its bot imports, with `None` for any that was absent.
    pub packages: BTreeMap<String, Option<String>>,
}

impl Toolchain {
    /// What a player records of this machine's toolchain, if its bot imports these names.
    #[must_use]
    pub fn for_imports<'a>(&self, imports: impl IntoIterator<Item = &'a String>) -> Toolchain {
        let with_version = |name: &String| (name.clone(), self.package(name).cloned());
        Toolchain {
            language: self.language,
            name: self.name.clone(),
            version: self.version.clone(),
            packages: imports.into_iter().map(with_version).collect(),
        }
    }

    /// Whether a machine with this toolchain can play a player that has recorded `wanted`.
    pub fn provides(&self, wanted: &Toolchain) -> bool {
        let mut packages = wanted.packages.iter();
        self.language == wanted.language
            && self.is_same_release(wanted)
            && packages.all(|(name, version)| self.package(name) == version.as_ref())
    }

    /// Whether the two have one name and one version, whatever their packages are.
    pub fn is_same_release(&self, other: &Toolchain) -> bool {
        self.name == other.name && self.version == other.version
    }

    /// The name and the version of each package that is installed.
    pub fn installed(&self) -> impl Iterator<Item = (&String, &String)> {
        let packages = self.packages.iter();
        packages.filter_map(|(name, version)| Some((name, version.as_ref()?)))
    }

    /// Gives a text such as `Python 3.12 (numpy 2.1.0, scipy 1.14.1)`.
    pub fn with_packages(&self) -> String {
        let packages: Vec<String> = self
            .installed()
            .map(|(name, version)| format!("{name} {version}"))
            .collect();
        if packages.is_empty() {
            return self.to_string();
        }
        format!("{self} ({})", packages.join(", "))
    }

    /// Like [`Self::with_packages`], and also names the packages that only `other` has.
    pub fn contrasted_with(&self, other: &Toolchain) -> String {
        let lacking: Vec<&str> = other
            .installed()
            .filter(|(name, _)| self.package(name).is_none())
            .map(|(name, _)| name.as_str())
            .collect();
        if lacking.is_empty() {
            return self.with_packages();
        }
        format!("{} without {}", self.with_packages(), lacking.join(", "))
    }

    fn package(&self, name: &str) -> Option<&String> {
        self.packages.get(name)?.as_ref()
    }
}

impl fmt::Display for Toolchain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn python(version: &str, packages: &[(&str, &str)]) -> Toolchain {
        let package =
            |(name, version): &(&str, &str)| (name.to_string(), Some(version.to_string()));
        Toolchain {
            language: Language::Python,
            name: "Python".to_owned(),
            version: version.to_owned(),
            packages: packages.iter().map(package).collect(),
        }
    }

    #[test]
    fn only_the_release_and_the_imported_packages_count() {
        let imports = ["numpy", "scipy"].map(String::from);
        let wanted = python("3.11", &[("numpy", "2.1"), ("flask", "3")]).for_imports(&imports);
        assert_eq!(wanted.with_packages(), "Python 3.11 (numpy 2.1)");
        assert!(python("3.11", &[("numpy", "2.1"), ("rich", "13")]).provides(&wanted));
        let pypy = Toolchain {
            name: "PyPy".to_owned(),
            ..python("3.11", &[("numpy", "2.1")])
        };
        for other in [
            pypy,
            python("3.12", &[("numpy", "2.1")]),
            python("3.11", &[("numpy", "2.2")]),
            python("3.11", &[]),
            python("3.11", &[("numpy", "2.1"), ("scipy", "1")]),
        ] {
            assert!(!other.provides(&wanted), "{other:?}");
        }
        let bare = python("3.11", &[]).for_imports(&imports);
        assert_eq!(bare.contrasted_with(&wanted), "Python 3.11 without numpy");
    }
}
