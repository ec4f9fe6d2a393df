//! Gates on planes of shared bits (Goldreich, Micali and Wigderson, 1987). A plane holds one bit of
//! each of many rows, and an AND costs 0.55 bytes a row.

use super::Computer;
use crate::Result;
use hushgrid_channel::threads::FirstFailure;
use hushgrid_ot::planes::{self, CHUNK_ROWS, ZERO};
use hushgrid_ot::silent::Form;
use rayon::prelude::*;

/// A plane's bit for one row.
#[inline]
pub(crate) fn bit(plane: &[u64], row: usize) -> bool {
    plane[row / 64] >> (row % 64) & 1 == 1
}

fn xor(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a ^ b).collect()
}

/// The words in a plane of so many rows.
pub(super) fn plane_words(rows: usize) -> usize {
    2 * rows.div_ceil(128)
}

impl Computer<'_> {
    /// The planes of the low `bits` of some values, one after another.
    pub(super) fn planes_of(&self, values: &[u128], bits: usize) -> Vec<u64> {
        let transpose = |values: &[u128]| {
            let (mut rows, mut chunk) = (values.to_vec(), vec![ZERO; bits]);
            rows.resize(values.len().next_multiple_of(128), 0);
            planes::from_rows::<2>(bytemuck::cast_slice(&rows), &mut chunk);
            chunk
        };
        let chunks: Vec<_> =
            self.engine.install(|| values.par_chunks(CHUNK_ROWS).map(transpose).collect());
        let (words, mut planes) = (plane_words(values.len()), Vec::new());
        planes.reserve(bits * words + CHUNK_ROWS / 64);
        for plane in 0..bits {
            chunks.iter().for_each(|chunk| planes.extend(bytemuck::cast_slice(&chunk[plane])));
            planes.truncate((plane + 1) * words);
        }
        planes
    }

    pub(super) fn foresee_ands(&mut self, count: usize) {
        self.sending.foresee(Form::Bits, count);
        self.receiving.foresee(Form::Bits, count);
    }

    /// Shares of x AND y, by one triple for each bit (Beaver, 1991).
    pub(super) fn and(&mut self, x: &[u64], y: &[u64]) -> Result<Vec<u64>> {
        let (Self { sending, receiving, channel, .. }, words) = (&mut *self, x.len());
        let ([a, u], [b, v]) = match sending.has_bits(words) {
            true => (sending.bits(words)?, receiving.bits(words)?),
            false => FirstFailure::new(channel)
                .at_once(|| sending.bits(words), || receiving.bits(words))?,
        };
        let ours = [xor(x, &a), xor(y, &b)].concat();
        let opened = xor(&ours, &self.swap(&ours)?);
        let ((d, e), lead) = (opened.split_at(words), u64::from(self.leads).wrapping_neg());
        let product =
            |i: usize| a[i] & b[i] ^ u[i] ^ v[i] ^ d[i] & b[i] ^ e[i] & a[i] ^ d[i] & e[i] & lead;
        Ok((0..words).map(product).collect())
    }

    /// Whether the low `bits` of each of this side's `values` are those of the peer's.
    pub fn equal(&mut self, values: &[u128], bits: usize) -> Result<Vec<u64>> {
        let (mut same, words) = (self.planes_of(values, bits), plane_words(values.len()));
        if self.leads {
            same.iter_mut().for_each(|word| *word = !*word);
        }
        self.foresee_ands(64 * words * (bits - 1));
        while same.len() > words {
            let half = same.len() / words / 2 * words;
            let mut fewer = self.and(&same[..half], &same[half..2 * half])?;
            fewer.extend_from_slice(&same[2 * half..]);
            same = fewer;
        }
        Ok(same)
    }

    /// The carry out of a + b, whose planes have so many `words` each.
    pub(super) fn carry(&mut self, a: &[u64], b: &[u64], words: usize) -> Result<Vec<u64>> {
        self.foresee_ands(64 * a.len());
        a.chunks(words).zip(b.chunks(words)).try_fold(vec![0; words], |carry, (a, b)| {
            Ok(xor(&self.and(&xor(a, &carry), &xor(b, &carry))?, &carry))
        })
    }

    /// Whether each shared number of `width` bytes is at least `bound`. The numbers must be
    /// under a quarter of the range in size.
    pub fn at_least(&mut self, shares: &[u128], width: usize, bound: u64) -> Result<Vec<u64>> {
        let offset = if self.leads { u128::from(bound).min(1 << (8 * width - 2)) } else { 0 };
        let differences = Vec::from_iter(shares.iter().map(|share| share.wrapping_sub(offset)));
        let (planes, words) = (self.planes_of(&differences, 8 * width), plane_words(shares.len()));
        let (low, sign) = planes.split_at(planes.len() - words);
        let none = &vec![0; low.len()][..];
        let (a, b) = if self.leads { (low, none) } else { (none, low) };
        let is_negative = xor(&self.carry(a, b, words)?, sign);
        Ok(is_negative.iter().map(|&word| if self.leads { !word } else { word }).collect())
    }

    /// Opens to both sides whether one shared count is at least `bound`, and nothing else.
    pub fn reaches(&mut self, share: u128, width: usize, bound: u64) -> Result<bool> {
        let ours = self.at_least(&[share], width, bound)?[0] as u8 & 1;
        Ok(ours ^ self.stream().exchange(ours)? == 1)
    }
}
