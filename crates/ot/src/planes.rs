//! Bit planes: one bit from each of many rows, packed so that XOR works on them all at once.

/// The rows in one chunk, which is the unit of all work on planes.
pub const CHUNK_ROWS: usize = 8192;
/// The blocks in a plane.
pub const PLANE_BLOCKS: usize = CHUNK_ROWS / 128;

/// Row `r` is bit `r % 128` of block `r / 128`.
pub type Plane = [u128; PLANE_BLOCKS];
/// No bit set.
pub const ZERO: Plane = [0; PLANE_BLOCKS];

/// The plane as words, on which the compiler uses vector instructions.
#[inline]
pub(crate) fn words(plane: &Plane) -> &[u64; 2 * PLANE_BLOCKS] {
    bytemuck::cast_ref(plane)
}

#[inline]
pub(crate) fn words_mut(plane: &mut Plane) -> &mut [u64; 2 * PLANE_BLOCKS] {
    bytemuck::cast_mut(plane)
}

/// `target ⊕= source`.
#[inline]
pub fn add(target: &mut Plane, source: &Plane) {
    crate::symmetric::xor_into(words_mut(target), words(source));
}

/// Fills up to a chunk of `rows` so that bit `p` of each comes from plane `p`, of `64 * W`.
pub fn to_rows<const W: usize>(planes: &[Plane], rows: &mut [[u64; W]]) {
    for (block, rows) in rows.chunks_mut(128).enumerate() {
        for word in 0..W {
            let mut square = std::array::from_fn(|p| bytemuck::cast(planes[64 * word + p][block]));
            transpose(&mut square);
            for (r, row) in rows.iter_mut().enumerate() {
                row[word] = square[r % 64][r / 64];
            }
        }
    }
}

/// The reverse of `to_rows`, for any number of planes. The rows come in whole blocks.
pub fn from_rows<const W: usize>(rows: &[[u64; W]], planes: &mut [Plane]) {
    for (block, rows) in rows.chunks_exact(128).enumerate() {
        for (word, planes) in planes.chunks_mut(64).enumerate() {
            let mut square = std::array::from_fn(|r| [rows[r][word], rows[r + 64][word]]);
            transpose(&mut square);
            for (plane, bits) in planes.iter_mut().zip(square) {
                plane[block] = bytemuck::cast(bits);
            }
        }
    }
}

/// Transposes two 64 × 64 bit matrices side by side, by swapping ever smaller quarters.
#[inline]
fn transpose(square: &mut [[u64; 2]; 64]) {
    swap_quarters::<32>(square);
    swap_quarters::<16>(square);
    swap_quarters::<8>(square);
    swap_quarters::<4>(square);
    swap_quarters::<2>(square);
    swap_quarters::<1>(square);
}

#[inline]
fn swap_quarters<const SIZE: usize>(square: &mut [[u64; 2]; 64]) {
    let low_halves = u64::MAX / ((1 << SIZE) + 1);
    for group in square.chunks_exact_mut(2 * SIZE) {
        let (top, bottom) = group.split_at_mut(SIZE);
        for (a, b) in top.as_flattened_mut().iter_mut().zip(bottom.as_flattened_mut()) {
            let difference = (*a >> SIZE ^ *b) & low_halves;
            *a ^= difference << SIZE;
            *b ^= difference;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planes_hold_each_rows_bits() {
        let mut rows = vec![[0u64; 2]; 384];
        hushgrid_channel::random::fill(&mut rows).unwrap();
        let mut planes = vec![ZERO; 128];
        from_rows(&rows, &mut planes);
        for (r, row) in rows.iter().enumerate() {
            for (p, plane) in planes.iter().enumerate() {
                assert_eq!((plane[r / 128] >> (r % 128)) as u64 & 1, row[p / 64] >> (p % 64) & 1);
            }
        }
        let mut again = vec![[0; 2]; 300];
        to_rows(&planes, &mut again);
        assert_eq!(again, rows[..300]);
    }
}
