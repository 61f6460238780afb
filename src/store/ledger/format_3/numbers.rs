//! Numbers as postcard spells them: seven bits to a byte, the lowest first.
//!
//! Requests are nearly all of a ledger and nothing but numbers. Reading them through serde was half of a warm report.

pub struct Writer(pub Vec<u8>);

/// Each method returns `None` where the bytes end too soon, or hold something else.
pub struct Reader<'a>(pub &'a [u8]);

impl Writer {
    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    #[inline(always)]
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.byte(number as u8 | 0x80);
            number >>= 7;
        }
        self.byte(number as u8);
    }

    /// The sign is the lowest bit.
    #[inline(always)]
    pub fn signed(&mut self, number: i64) {
        self.number((number << 1 ^ number >> 63).cast_unsigned());
    }

    #[inline(always)]
    pub fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.byte(value.is_some().into());
        if let Some(value) = value {
            write(self, value);
        }
    }

    #[inline(always)]
    pub fn list<'t, T>(&mut self, items: &'t [T], mut write: impl FnMut(&mut Self, &'t T)) {
        self.number(items.len() as u64);
        for item in items {
            write(self, item);
        }
    }
}

impl Reader<'_> {
    #[inline(always)]
    pub fn bytes<const COUNT: usize>(&mut self) -> Option<[u8; COUNT]> {
        let bytes;
        (bytes, self.0) = self.0.split_first_chunk()?;
        Some(*bytes)
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Option<u8> {
        self.bytes().map(|[byte]| byte)
    }

    #[inline(always)]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Option<T> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f).checked_shl(shift)?;
            if byte < 0x80 {
                return number.try_into().ok();
            }
            shift += 7;
        }
    }

    #[inline(always)]
    pub fn signed(&mut self) -> Option<i64> {
        let number: u64 = self.number()?;
        Some((number >> 1).cast_signed() ^ -(number & 1).cast_signed())
    }

    #[inline(always)]
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.byte()? == 0 { Some(None) } else { read(self).map(Some) }
    }

    #[inline(always)]
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count: usize = self.number()?;
        let mut items = Vec::with_capacity(count.min(self.0.len()));
        for _ in 0..count {
            items.push(read(self)?);
        }
        Some(items)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn they_are_postcards_bytes_and_no_cut_is_read(bits: u64, shift in 0..64u32, list: Option<Vec<u8>>) {
            let (number, signed) = (bits >> shift, bits.cast_signed() >> shift);
            let mut writer = Writer(Vec::new());
            writer.number(number);
            writer.signed(signed);
            writer.optional(list.as_ref(), |writer, list| writer.list(list, |writer, byte| writer.byte(*byte)));
            prop_assert_eq!(&writer.0, &postcard::to_stdvec(&(number, signed, &list)).unwrap());

            let read = |bytes| {
                let mut reader = Reader(bytes);
                Some((reader.number()?, reader.signed()?, reader.optional(|reader| reader.list(Reader::byte))?))
            };
            prop_assert_eq!(read(&writer.0), Some((number, signed, list)));
            prop_assert_eq!(read(&writer.0[..writer.0.len() - 1]), None);
        }
    }
}
