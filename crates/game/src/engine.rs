//! The engines, and which of them this CPU can run.

use crate::error::{InputError, find_variant};
use std::str::FromStr;
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

/// Every engine plays the same games.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase")]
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
    pub fn name(self) -> &'static str {
        self.into()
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
        let all = <Self as VariantArray>::VARIANTS.iter().copied();
        all.filter(|&engine| engine != Engine::Auto && engine.is_available())
            .collect()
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
        find_variant("engine", text)
    }
}
