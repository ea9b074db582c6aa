//! The engines, and which of them this CPU can run.

use crate::error::{InputError, find_name};
use std::fmt;
use std::str::FromStr;

/// Every engine plays the same games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Engine {
    /// The best that the CPU has.
    #[default]
    Auto,
    /// One game at a time, each algorithm as its definition reads.
    Plain,
    /// Many games at a time, with the vectors that every CPU of its architecture has.
    Portable,
    Avx2,
    Avx512,
}

impl Engine {
    const ALL: [Engine; 5] = [
        Self::Auto,
        Self::Plain,
        Self::Portable,
        Self::Avx2,
        Self::Avx512,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Engine::Auto => "auto",
            Engine::Plain => "plain",
            Engine::Portable => "portable",
            Engine::Avx2 => "avx2",
            Engine::Avx512 => "avx512",
        }
    }

    pub fn is_available(self) -> bool {
        match self {
            Engine::Auto | Engine::Plain | Engine::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Engine::Avx2 => fearless_simd::Level::new().as_avx2().is_some(),
            #[cfg(target_arch = "x86_64")]
            Engine::Avx512 => fearless_simd::Level::new().as_avx512().is_some(),
            #[cfg(not(target_arch = "x86_64"))]
            Engine::Avx2 | Engine::Avx512 => false,
        }
    }

    /// The engines that this CPU can run, without `Auto`; the best is last.
    pub fn available() -> Vec<Engine> {
        let named = Self::ALL[1..].iter().copied();
        named.filter(|engine| engine.is_available()).collect()
    }

    /// The engine that this one stands for on this CPU, which is never `Auto`.
    pub fn resolve(self) -> Result<Engine, InputError> {
        let available = Self::available();
        match available.last() {
            Some(&best) if self == Engine::Auto => Ok(best),
            _ if available.contains(&self) => Ok(self),
            _ => {
                let names: Vec<_> = available.iter().map(|engine| engine.name()).collect();
                let names = names.join(", ");
                Err(InputError(format!(
                    "this CPU cannot run the {self} engine; it has {names}"
                )))
            }
        }
    }
}

impl FromStr for Engine {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        find_name("engine", text, &Self::ALL.map(Engine::name)).map(|index| Self::ALL[index])
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
