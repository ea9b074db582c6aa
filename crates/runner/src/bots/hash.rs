//! The hash that identifies a bot. Stored runs hold it, so it can never change.

use sha2::{Digest, Sha256};

/// The hash of a bundle or a module.
pub fn content_hash(bytes: &[u8]) -> String {
    let digest = Sha256::digest(bytes);
    digest[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_is_pinned() {
        assert_eq!(super::content_hash(b""), "e3b0c44298fc1c149afbf4c8996fb924");
    }
}
