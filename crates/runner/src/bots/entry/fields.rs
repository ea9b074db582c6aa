//! The bytes of a bundle: a line that names its format, and then fields. Each field is a 32-bit
//! little-endian length and that many bytes.

use std::ops::Range;
use std::sync::Arc;

pub fn pack<'a>(magic: &[u8], fields: impl Iterator<Item = &'a [u8]>) -> Arc<[u8]> {
    let mut bytes = magic.to_vec();
    for field in fields {
        bytes.extend((field.len() as u32).to_le_bytes());
        bytes.extend(field);
    }
    bytes.into()
}

/// Reads the fields in turn. Each call gives `None` if the bytes are damaged.
pub struct Fields<'a> {
    bytes: &'a [u8],
    /// Where the next field begins.
    next: usize,
}

impl<'a> Fields<'a> {
    pub fn after(magic: &[u8], bytes: &'a [u8]) -> Option<Self> {
        bytes.starts_with(magic).then_some(Fields {
            bytes,
            next: magic.len(),
        })
    }

    pub fn has_more(&self) -> bool {
        self.next < self.bytes.len()
    }

    /// Where the next field's bytes lie.
    pub fn range(&mut self) -> Option<Range<usize>> {
        let (length, rest) = self.bytes[self.next..].split_first_chunk()?;
        let field = rest.get(..u32::from_le_bytes(*length) as usize)?;
        let start = self.next + length.len();
        self.next = start + field.len();
        Some(start..self.next)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        let range = self.range()?;
        str::from_utf8(&self.bytes[range]).ok()
    }
}
