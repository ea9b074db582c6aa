//! The secret from which a league's cakes and seeds are drawn.
//!
//! Published marks are replayed from it, so no derivation here may change.

mod aliases;

use cake_plan::input::{InputError, read_utf8};
use chacha20::ChaCha20Rng;
use chacha20::rand_core::SeedableRng;
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};
use std::io;
use std::str::FromStr;

const LIMIT_MIB: u64 = 1;

/// 256 random bits. Its file holds them as one line of hexadecimal digits.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret([u8; 32]);

/// Each message is worded to follow the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    #[error(transparent)]
    Unreadable(#[from] InputError),
    #[error("it is not a secret, which is one line of 64 hexadecimal digits")]
    Malformed,
    #[error("cannot write it: {0}")]
    Unwritable(io::Error),
    #[error("the system gives no random numbers: {0}")]
    NoRandomness(getrandom::Error),
}

impl Secret {
    /// The cakes of the students' kit are drawn from this.
    pub(crate) const PUBLIC: Secret = Secret([0; 32]);

    /// Makes a new secret from the system's random numbers.
    pub fn generate() -> Result<Self, SecretError> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(SecretError::NoRandomness)?;
        Ok(Secret(bytes))
    }

    /// Reads the contents of a secret's file.
    pub(crate) fn read(source: impl io::Read) -> Result<Self, SecretError> {
        read_utf8(source, LIMIT_MIB)?.parse()
    }

    /// The contents of its file, to publish after the marking.
    pub fn reveal(&self) -> String {
        hex::encode(self.0) + "\n"
    }

    /// The SHA-256 of its file, to publish before the marking.
    pub fn hash(&self) -> String {
        hex::encode(Sha256::digest(self.reveal()))
    }

    /// HMAC-SHA-256: what is derived for one purpose tells nothing of the secret or of another.
    fn derive(&self, purpose: &str) -> [u8; 32] {
        // HMAC pads a key with zeros to its block.
        let mut key = [0; 64];
        key[..32].copy_from_slice(&self.0);
        let mac = Hmac::<Sha256>::new(&key.into()).chain_update(purpose);
        mac.finalize().into_bytes().into()
    }

    pub(crate) fn generator(&self, purpose: &str) -> ChaCha20Rng {
        ChaCha20Rng::from_seed(self.derive(purpose))
    }

    pub(crate) fn number(&self, purpose: &str) -> u64 {
        let bytes = self.derive(purpose);
        u64::from_be_bytes(std::array::from_fn(|place| bytes[place]))
    }

    /// A keyed hash of `purpose`, as sixteen hexadecimal digits.
    pub(crate) fn tag(&self, purpose: &str) -> String {
        format!("{:016x}", self.number(purpose))
    }
}

impl FromStr for Secret {
    type Err = SecretError;

    fn from_str(text: &str) -> Result<Self, SecretError> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim(), &mut bytes).map_err(|_| SecretError::Malformed)?;
        Ok(Secret(bytes))
    }
}

/// Shows only the hash, so that no log has the secret.
impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Secret(sha256 {})", self.hash())
    }
}
