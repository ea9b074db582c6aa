//! JSON whose lists hold only whole numbers, as cakes and moves do.
//!
//! These are most of an export, and nearly all are short. Copying them from a table takes a
//! fraction of the time of working out their digits.

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};
use std::io::{self, Write};
use std::sync::LazyLock;

/// Each number below 1,000 and a comma, padded, with the length of the two.
static SHORT: LazyLock<[([u8; 4], u8); 1000]> = LazyLock::new(|| {
    std::array::from_fn(|number| {
        let text = format!("{number},");
        let mut padded = [0; 4];
        padded[..text.len()].copy_from_slice(text.as_bytes());
        (padded, text.len() as u8)
    })
});

/// Writes the same text as `serde_json::to_writer`, if every list holds only numbers of 64 bits.
pub fn to_writer(out: impl Write, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    let lists = Lists {
        short: &SHORT,
        text: [0; 256],
        len: 0,
    };
    Ok(value.serialize(&mut Serializer::with_formatter(out, lists))?)
}

struct Lists {
    short: &'static [([u8; 4], u8); 1000],
    /// What is yet to be written of a list. Within one, it is never empty.
    text: [u8; 256],
    len: usize,
}

impl Lists {
    #[inline(always)]
    fn write<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        number: Option<usize>,
        in_full: impl FnOnce(&mut W) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.len == 0 {
            return in_full(out);
        }
        let short = number.and_then(|number| self.short.get(number));
        match (short, self.text.get_mut(self.len..self.len + 4)) {
            (Some((text, len)), Some(room)) => {
                room.copy_from_slice(text);
                self.len += usize::from(*len);
            }
            _ => {
                out.write_all(&self.text[..self.len])?;
                in_full(out)?;
                (self.text[0], self.len) = (b',', 1);
            }
        }
        Ok(())
    }
}

impl Formatter for Lists {
    #[inline(always)]
    fn write_i64<W: Write + ?Sized>(&mut self, out: &mut W, number: i64) -> io::Result<()> {
        let in_full = |out: &mut W| CompactFormatter.write_i64(out, number);
        self.write(out, number.try_into().ok(), in_full)
    }

    #[inline(always)]
    fn write_u64<W: Write + ?Sized>(&mut self, out: &mut W, number: u64) -> io::Result<()> {
        let in_full = |out: &mut W| CompactFormatter.write_u64(out, number);
        self.write(out, number.try_into().ok(), in_full)
    }

    fn begin_array<W: Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        (self.text[0], self.len) = (b'[', 1);
        Ok(())
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, _: &mut W, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        let text = &self.text[..std::mem::take(&mut self.len)];
        out.write_all(text.strip_suffix(b",").unwrap_or(text))?;
        out.write_all(b"]")
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::SmallRng};

    #[test]
    fn the_text_is_serde_jsons() {
        let mut rng = SmallRng::seed_from_u64(1);
        for len in 0..300 {
            let range = [0..10, 0..1000, -2..1002, i64::MIN..i64::MAX][len % 4].clone();
            let cake = Vec::from_iter((0..len).map(|_| rng.random_range(range.clone())));
            let moves = Vec::from_iter(0..4 * len);
            let value = serde_json::json!({"a": len, "cake": cake, "b": -1, "moves": moves});
            let mut text = Vec::new();
            super::to_writer(&mut text, &value).unwrap();
            assert_eq!(text, serde_json::to_vec(&value).unwrap());
        }
    }
}
