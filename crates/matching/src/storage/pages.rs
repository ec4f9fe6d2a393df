//! Memory that goes back to the system when it is dropped, and that is reused until then.
//!
//! An allocator keeps freed memory for the thread that asked for it, so buffers that come and go on
//! many threads would add up. These are cut from allocations too large for it to keep.

use bytemuck::Pod;
use bytes::BytesMut;
use parking_lot::Mutex;

/// Above the largest size that glibc serves from its heaps.
const MAPPED_BYTES: usize = 33 << 20;
/// Every piece starts on a cache line.
const ALIGNMENT: usize = 64;

/// Hands out pieces of large allocations. A page costs nothing until it is written.
#[derive(Default)]
pub(crate) struct Pages {
    unused: BytesMut,
}

impl Pages {
    pub fn take(&mut self, bytes: usize) -> BytesMut {
        let padded = bytes.next_multiple_of(ALIGNMENT);
        if self.unused.len() < padded {
            let mut fresh = BytesMut::zeroed(padded.max(MAPPED_BYTES) + ALIGNMENT);
            self.unused = fresh.split_off(fresh.as_ptr().align_offset(ALIGNMENT));
        }
        let mut piece = self.unused.split_to(padded);
        piece.truncate(bytes);
        piece
    }
}

/// Working spaces of one size, as many as have been in use at once.
#[derive(Default)]
pub(crate) struct Spaces(Mutex<(Pages, Vec<BytesMut>)>);

impl Spaces {
    pub fn lend<T>(&self, bytes: usize, work: impl FnOnce(Scratch<'_>) -> T) -> T {
        let mut space = {
            let (pages, spare) = &mut *self.0.lock();
            spare.pop().unwrap_or_else(|| pages.take(bytes))
        };
        let outcome = work(Scratch::new(&mut space));
        self.0.lock().1.push(space);
        outcome
    }
}

/// Working space, used as a stack.
pub(crate) struct Scratch<'a>(&'a mut [u8]);

impl<'a> Scratch<'a> {
    /// `space` must come from [`Pages`].
    pub fn new(space: &'a mut [u8]) -> Self {
        Self(space)
    }

    /// Zeroed values. It panics if the space was made too small.
    pub fn take<T: Pod>(&mut self, count: usize) -> &'a mut [T] {
        let bytes = count * size_of::<T>();
        let taken;
        (taken, self.0) =
            std::mem::take(&mut self.0).split_at_mut(bytes.next_multiple_of(ALIGNMENT));
        taken.fill(0);
        bytemuck::cast_slice_mut(&mut taken[..bytes])
    }

    /// What is left, for values that need not last. It is free again once they are gone.
    pub fn rest(&mut self) -> Scratch<'_> {
        Scratch(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_aligned_and_apart_across_allocations() {
        let mut pages = Pages::default();
        let sizes = [1, 100, MAPPED_BYTES - 64, MAPPED_BYTES + 1, 7];
        let mut pieces = sizes.map(|bytes| pages.take(bytes));
        (1..).zip(&mut pieces).for_each(|(mark, piece)| piece.fill(mark));
        for ((mark, piece), bytes) in (1..).zip(&pieces).zip(sizes) {
            assert_eq!(piece.as_ptr().addr() % ALIGNMENT, 0);
            assert_eq!((piece.len(), piece[0], piece[bytes - 1]), (bytes, mark, mark));
        }
    }

    #[test]
    fn space_that_is_used_again_is_zero() {
        let mut space = Pages::default().take(128);
        let mut scratch = Scratch::new(&mut space);
        let kept = scratch.take::<u8>(3);
        kept.fill(1);
        scratch.rest().take::<u128>(4).fill(2);
        assert_eq!((&*kept, &*scratch.take::<u128>(4)), (&[1; 3][..], &[0; 4][..]));
    }
}
