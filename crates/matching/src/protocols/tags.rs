//! Tags: the short pseudorandom values that the sides compare in place of keys.

use std::ops::Range;

/// With `MOST_ROWS` keys a side, this many bits meet the bound.
pub(crate) const MOST_BITS: u32 = 106;

/// Tags keep the top bits of a `u128`, and travel as its top bytes.
#[derive(Clone, Copy)]
pub(crate) struct TagSize {
    pub bytes: usize,
}

impl TagSize {
    /// The size at which any of `comparisons` pairs is equal by chance with probability 2^-42.
    pub fn for_comparisons(comparisons: u128) -> Self {
        Self { bytes: (42 + comparisons.next_power_of_two().ilog2()).div_ceil(8) as usize }
    }

    pub fn cut(self, value: u128) -> u128 {
        value & !(u128::MAX >> (8 * self.bytes))
    }

    pub fn pack(self, tags: impl IntoIterator<Item = u128>) -> Vec<u8> {
        let tags = tags.into_iter();
        let mut bytes = Vec::with_capacity(tags.size_hint().0 * self.bytes);
        tags.for_each(|tag| bytes.extend_from_slice(&tag.to_be_bytes()[..self.bytes]));
        bytes
    }

    pub fn unpack(self, bytes: &[u8]) -> impl Iterator<Item = u128> {
        bytes.chunks_exact(self.bytes).map(|tag| {
            let mut whole = [0; 16];
            whole[..tag.len()].copy_from_slice(tag);
            u128::from_be_bytes(whole)
        })
    }
}

/// Walks two lists that ascend by `tag`, and gives `shared` where each tag lies in both of them.
pub(crate) fn merge<T>(
    ours: &[T],
    theirs: &[T],
    tag: impl Fn(&T) -> u128,
    mut shared: impl FnMut(Range<usize>, Range<usize>),
) {
    let (mut i, mut j) = (0, 0);
    while let (Some(a), Some(b)) = (ours.get(i).map(&tag), theirs.get(j).map(&tag)) {
        if a == b {
            let run = |list: &[T]| list.iter().take_while(|item| tag(item) == a).count();
            let ends = (i + run(&ours[i..]), j + run(&theirs[j..]));
            shared(i..ends.0, j..ends.1);
            (i, j) = ends;
        } else {
            (i, j) = (i + usize::from(a < b), j + usize::from(b < a));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_grow_with_the_comparisons() {
        let bytes = |comparisons| TagSize::for_comparisons(comparisons).bytes;
        assert_eq!([1, 64, 65, 1 << 38, (1 << 38) + 1].map(bytes), [6, 6, 7, 10, 11]);
        assert_eq!(2 * crate::storage::key_set::MOST_ROWS.ilog2() + 42, MOST_BITS);
    }

    #[test]
    fn keys_that_share_a_tag_by_chance_hide_no_match() {
        let mut runs = Vec::new();
        merge(&[1, 2, 2, 5], &[2, 3, 5, 5], |&tag| tag, |a, b| runs.push((a.len(), b.len())));
        assert_eq!(runs, [(2, 1), (1, 2)]);
    }
}
