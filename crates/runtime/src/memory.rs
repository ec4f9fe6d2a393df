//! Host memory that is zeroed, aligned or wiped.

use std::alloc::{Layout, alloc_zeroed};
use std::ops::{Deref, DerefMut};

use crate::{Error, Result};

/// The alignment of tables, and of columns in device memory.
pub(crate) const ALIGNMENT: usize = 256;
/// Readable bytes after a column, as device kernels read whole aligned words.
pub(crate) const SLACK: usize = 16;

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

/// Faulting in results 4 KiB at a time takes longer than a GPU does to compute them.
fn ask_for_huge_pages(data: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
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
