//! An oblivious key-value store from a random band matrix (Bienstock, Patel, Seo and Yeo, 2023).
//!
//! A key selects a random subset of 256 adjacent columns, and decodes to the XOR of those entries
//! of the table. Encoding solves that linear system. Bands start at a multiple of four columns,
//! so that one look-up among sixteen sums stands for four columns.

use crate::storage::pages::Scratch;
use hushgrid_ot::symmetric::{Cipher, xor};

const BAND_COLUMNS: usize = 256;
const BAND_GROUPS: usize = BAND_COLUMNS / 4;

type Band = [u128; 2];

/// The table's length for up to `capacity` keys: a tenth more, in whole blocks of a bit plane.
pub(crate) fn columns(capacity: usize) -> usize {
    (capacity + capacity.div_ceil(10) + BAND_COLUMNS).next_multiple_of(128)
}

/// The matrix of some keys, with its rows in the order in which their bands start.
pub(crate) struct Matrix<'a> {
    /// Each row's key, by its index, and the group of four columns at which its band starts.
    rows: &'a [[u32; 2]],
    bands: &'a [Band],
    columns: usize,
}

impl<'a> Matrix<'a> {
    /// It uses `cipher` on each key XOR 0, 1 and 2. Keys are digests, so those never collide.
    pub fn new(cipher: &Cipher, keys: &[u128], columns: usize, scratch: &mut Scratch<'a>) -> Self {
        let groups = (columns - BAND_COLUMNS) / 4 + 1;
        let (rows, bands) = (scratch.take(keys.len()), scratch.take::<Band>(keys.len()));
        let mut scratch = scratch.rest();
        let (starts, next) = (scratch.take(keys.len()), scratch.take::<u32>(groups));
        starts.copy_from_slice(keys);
        cipher.encrypt(starts);
        let group_of = |random: u128| (((random >> 64) * groups as u128) >> 64) as usize;
        starts.iter().for_each(|&start| next[group_of(start)] += 1);
        next.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
        for (index, (&start, key)) in starts.iter().zip(keys).enumerate() {
            let group = group_of(start);
            let row = next[group] as usize;
            next[group] += 1;
            (rows[row], bands[row]) = ([index as u32, group as u32], [key ^ 1, key ^ 2]);
        }
        cipher.encrypt(bands.as_flattened_mut());
        Self { rows, bands, columns }
    }

    /// Each row's key, by its index.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().map(|&[index, _]| index as usize)
    }

    /// Makes a `table` in which the keys, in their [`order`](Self::order), decode to `values`.
    /// It fails if the rows are dependent.
    pub fn encode<const W: usize>(
        &self,
        values: impl Iterator<Item = [u64; W]>,
        table: &mut [[u64; W]],
        scratch: Scratch<'_>,
    ) -> bool {
        table.fill([0; W]);
        self.encode_over(values, table, scratch)
    }

    /// Like [`encode`](Self::encode), but the columns that are free keep what they hold.
    pub fn encode_over<const W: usize>(
        &self,
        values: impl Iterator<Item = [u64; W]>,
        table: &mut [[u64; W]],
        mut scratch: Scratch<'_>,
    ) -> bool {
        // Elimination leaves at each column the row, if any, whose first set bit is there.
        let pivots = scratch.take::<Band>(self.columns);
        for ((&[_, group], &(mut band)), mut value) in self.rows.iter().zip(self.bands).zip(values)
        {
            let mut first = 4 * group as usize;
            loop {
                while band[0] & 15 == 0 {
                    if band == [0; 2] {
                        return false;
                    }
                    band = [band[0] >> 4 | band[1] << 124, band[1] >> 4];
                    first += 4;
                }
                let column = first + (band[0] as u8).trailing_zeros() as usize;
                let pivot: &mut Band = &mut pivots[column];
                if pivot[0] as u8 == 0 {
                    (*pivot, table[column]) = (band, value);
                    break;
                }
                band = [band[0] ^ pivot[0], band[1] ^ pivot[1]];
                value = xor(&value, &table[column]);
            }
        }
        let mut window = Window::new();
        for (group, entries) in table.as_chunks_mut::<4>().0.iter_mut().enumerate().rev() {
            for place in (0..4).rev() {
                let [low, high] = pivots[4 * group + place];
                if low != 0 {
                    let later_groups = xor(&entries[place], &window.sum(group, &[low & !15, high]));
                    entries[place] = (place + 1..4)
                        .filter(|bit| low >> bit & 1 == 1)
                        .fold(later_groups, |sum, bit| xor(&sum, &entries[bit]));
                }
            }
            window.load(group, entries);
        }
        true
    }

    /// Calls `visit` with each key's index and its value in `table`, in no useful order.
    pub fn decode<const W: usize>(
        &self,
        table: &[[u64; W]],
        mut visit: impl FnMut(usize, [u64; W]),
    ) {
        let (groups, mut window) = (table.as_chunks::<4>().0, Window::new());
        let mut loaded = groups.len();
        for (&[index, group], band) in self.rows.iter().zip(self.bands).rev() {
            let group = group as usize;
            (group..loaded.min(group + BAND_GROUPS)).for_each(|g| window.load(g, &groups[g]));
            loaded = group;
            visit(index as usize, window.sum(group, band));
        }
    }
}

/// The sixteen subset sums of each group under one band, as a ring.
struct Window<const W: usize>(Box<[[[u64; W]; 16]; BAND_GROUPS]>);

impl<const W: usize> Window<W> {
    fn new() -> Self {
        Self(Box::new([[[0; W]; 16]; BAND_GROUPS]))
    }

    #[inline]
    fn load(&mut self, group: usize, entries: &[[u64; W]; 4]) {
        let sums = &mut self.0[group % BAND_GROUPS];
        for subset in 1..16usize {
            sums[subset] =
                xor(&sums[subset & (subset - 1)], &entries[subset.trailing_zeros() as usize]);
        }
    }

    /// Turning the band to fit the ring puts every look-up at a fixed offset.
    #[inline]
    fn sum(&self, group: usize, &[low, high]: &Band) -> [u64; W] {
        let turn = 4 * (group % BAND_GROUPS);
        let (low, high) = if turn < 128 { (low, high) } else { (high, low) };
        let spill = |half: u128| half >> 1 >> (127 - turn % 128);
        let turned = [low << (turn % 128) | spill(high), high << (turn % 128) | spill(low)];
        let mut sum = [0; W];
        for (byte, sums) in
            bytemuck::cast::<_, [u8; 32]>(turned).into_iter().zip(self.0.as_chunks::<2>().0)
        {
            sum =
                xor(&sum, &xor(&sums[0][usize::from(byte & 15)], &sums[1][usize::from(byte >> 4)]));
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Encodes random keys as their own values, and says whether they decode so.
    fn round_trip(count: usize, columns: usize) -> Option<bool> {
        let mut keys = vec![0u128; count];
        hushgrid_channel::random::fill(&mut keys).unwrap();
        let mut space = crate::storage::pages::Pages::default().take(100 * columns);
        let (mut scratch, mut table) = (Scratch::new(&mut space), vec![[1; 2]; columns]);
        let matrix = Matrix::new(&Cipher::new(1), &keys, columns, &mut scratch);
        let values = matrix.order().map(|index| bytemuck::cast(keys[index]));
        matrix.encode(values, &mut table, scratch).then(|| {
            let mut decoded = vec![0; count];
            matrix.decode(&table, |index, value| decoded[index] = bytemuck::cast(value));
            decoded == keys
        })
    }

    #[test]
    fn every_key_decodes_to_its_value() {
        for (count, capacity) in [(0, 0), (1, 1), (116, 116), (3, 9000), (40_000, 40_000)] {
            assert_eq!(round_trip(count, columns(capacity)), Some(true));
        }
    }

    #[test]
    fn too_many_keys_fail_and_are_not_dropped() {
        assert_eq!(round_trip(513, 512), None);
    }
}
