//! Host memory that is zeroed, aligned or wiped.

use std::alloc::{Layout, alloc_zeroed};
use std::ops::{Deref, DerefMut};

use crate::{Error, Result};

/// The alignment of tables, and of columns in device memory.
pub(crate) const ALIGNMENT: usize = 256;
/// Readable bytes after a column, as device kernels read whole aligned words.
pub(crate) const SLACK: usize = 16;

const HUGE_PAGE: usize = 2 << 20;

/// Copies a large block without first reading the target into the cache. With every core copying,
/// that is a quarter faster.
pub(crate) fn copy_past_cache(target: &mut [u8], source: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    if target.len() == source.len() && source.len() >= 256 << 10 {
        use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};
        // SAFETY: any bytes are a valid vector.
        let (head, vectors, tail) = unsafe { target.align_to_mut::<__m128i>() };
        let (start, rest) = source.split_at(head.len());
        head.copy_from_slice(start);
        tail.copy_from_slice(&rest[size_of_val(vectors)..]);
        // SAFETY: every x86-64 has these instructions. Each store is aligned, each load has its 16
        // bytes, and the fence comes before any other access.
        return unsafe {
            for (vector, bytes) in vectors.iter_mut().zip(rest.as_chunks::<16>().0) {
                _mm_stream_si128(vector, _mm_loadu_si128(bytes.as_ptr().cast()));
            }
            _mm_sfence();
        };
    }
    target.copy_from_slice(source);
}

/// Faults in the huge pages that start within these bytes, which are about to be overwritten. Two
/// threads that fault on one page at once would each clear 2 MiB for it.
pub(crate) fn touch_huge_pages(bytes: &mut [u8]) {
    let lead = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    bytes.iter_mut().skip(lead).step_by(HUGE_PAGE).for_each(|byte| *byte = 0);
    std::hint::black_box(bytes);
}

/// Zeroes bytes at the speed of `memset`, even when they are about to be freed.
pub fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    // SAFETY: the assembly is empty. The compiler must assume that it reads the bytes.
    unsafe {
        std::arch::asm!("/* {0} */", in(reg) bytes.as_ptr(), options(nostack, readonly, preserves_flags));
    }
}

/// Like `vec![0; bytes]`, whose pages stay untouched until a worker writes them, but never aborts.
pub(crate) fn zeroed(bytes: usize) -> Result<Vec<u8>> {
    if bytes == 0 {
        return Ok(Vec::new());
    }
    let layout = Layout::array::<u8>(bytes).map_err(|_| Error::HostMemory { bytes })?;
    // SAFETY: the layout is not empty.
    let data = unsafe { alloc_zeroed(layout) };
    if data.is_null() {
        return Err(Error::HostMemory { bytes });
    }
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(data, bytes);
    // SAFETY: the global allocator gave exactly this many initialised bytes.
    Ok(unsafe { Vec::from_raw_parts(data, bytes, bytes) })
}

/// Has the whole process give large buffers back to the system when they are freed. By default glibc
/// keeps megabytes for each thread, which is faster and would overrun a small limit on memory.
pub fn keep_no_freed_buffers() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it sets one number of the allocator's, under the allocator's lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

/// Has the whole process keep freed buffers of up to 32 MiB for reuse. A stream of batches would
/// otherwise spend more time on fresh pages than on its rows.
pub fn keep_freed_buffers() {
    #[cfg(target_env = "gnu")]
    // SAFETY: each sets one number of the allocator's, under the allocator's lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}

/// Faulting in results 4 KiB at a time takes longer than a GPU does to compute them.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(data: *mut u8, bytes: usize) {
    let lead = data.addr().wrapping_neg() % HUGE_PAGE;
    let length = bytes.saturating_sub(lead) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range is within the allocation, and this advice changes no byte. A kernel
        // without huge pages refuses it, which does no harm.
        unsafe { libc::madvise(data.add(lead).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

/// Zeroed bytes at a multiple of [`ALIGNMENT`], with [`SLACK`] after them.
pub(crate) struct AlignedBytes {
    storage: Vec<u8>,
    start: usize,
    length: usize,
    secret: bool,
}

impl AlignedBytes {
    /// Secret bytes are wiped when dropped.
    pub(crate) fn new(length: usize, secret: bool) -> Result<Self> {
        let storage = zeroed(length.saturating_add(ALIGNMENT + SLACK))?;
        let start = storage.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        Ok(Self { storage, start, length, secret })
    }
}

impl Deref for AlignedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.storage[self.start..][..self.length]
    }
}

impl DerefMut for AlignedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.start..][..self.length]
    }
}

impl Drop for AlignedBytes {
    fn drop(&mut self) {
        if self.secret {
            wipe(self);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_copy_past_the_cache_is_exact_at_any_alignment() {
        let source = Vec::from_iter(
            (0..300_000u32).map(|at| (at.wrapping_mul(0x9e37_79b9) >> 24) as u8 | 1),
        );
        for (start, length) in [(0, 1 << 18), (1, 280_001), (15, 280_016), (7, 100)] {
            let mut target = vec![0; source.len()];
            super::copy_past_cache(&mut target[start..][..length], &source[3..][..length]);
            assert!(target[start..][..length] == source[3..][..length]);
            assert_eq!(target.iter().filter(|&&byte| byte != 0).count(), length);
        }
    }
}
