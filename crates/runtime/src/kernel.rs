//! Kernels: code for the host, or source for a device.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::cache::Key;
use crate::{Entry, Error, Result};

/// The source of one device kernel.
#[derive(Clone)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// Defines `extern "C" __global__ void run(hg::Batch)`.
    pub text: String,
    /// Each header's include path, such as `core/batch.h`, and its contents.
    pub headers: &'static [(&'static str, &'static str)],
}

impl Source {
    pub(crate) fn digest(&self) -> Key {
        let headers = self.headers.iter().flat_map(|&(path, contents)| [path, contents]);
        Key::of([self.text.as_str()].into_iter().chain(headers))
    }

    pub(crate) fn compile_error(&self, log: impl ToString) -> Error {
        Error::Compile { name: self.name.clone(), log: log.to_string() }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a kernel runs.
#[derive(Clone, Debug)]
pub enum Code {
    /// A function that handles a whole chunk on one CPU thread.
    Host {
        /// The function.
        entry: Entry,
        /// What `Batch::constants` points to.
        constants: Vec<u64>,
    },
    /// Source that is compiled at first use, and launched with enough blocks to cover the chunk.
    /// A small chunk gets a thread for each row, in blocks that may have fewer warps.
    Device {
        /// The source.
        source: Source,
        /// Threads in a block.
        block_threads: u32,
        /// Rows that each thread handles.
        rows_per_thread: u32,
    },
}

/// Code that executors trust.
#[derive(Debug)]
pub struct Kernel {
    pub(crate) code: Code,
    pub(crate) threads_per_row: u32,
    digest: OnceLock<Key>,
}

/// The parts of a kernel that holds [`Code::Device`].
pub(crate) struct DeviceCode<'a> {
    pub source: &'a Source,
    /// A hash of the text and headers.
    pub digest: Key,
    pub block_threads: u32,
    pub rows_per_block: usize,
}

impl Kernel {
    /// Vouches for `code`.
    ///
    /// # Safety
    /// In every stage that it is put in, the code must stay within the batch's cells, status,
    /// tables and constants, and write only to status, outputs and scratch. It must not unwind,
    /// and must allow calls from several threads at once.
    pub unsafe fn new(code: Code) -> Arc<Self> {
        // SAFETY: the caller makes the same promises.
        unsafe { Self::cooperative(code, 1) }
    }

    /// Vouches for device code in which several threads work on each row. The source must define
    /// `HG_THREADS_PER_ROW` as the same number.
    ///
    /// # Safety
    /// As [`Kernel::new`].
    pub unsafe fn cooperative(code: Code, threads_per_row: u32) -> Arc<Self> {
        Arc::new(Self { code, threads_per_row, digest: OnceLock::new() })
    }

    pub(crate) fn device_code(&self) -> Result<DeviceCode<'_>> {
        let Code::Device { ref source, block_threads, rows_per_thread } = self.code else {
            return Err(Error::InvalidJob("a GPU cannot run host code".into()));
        };
        if !(1..=1024).contains(&block_threads) || rows_per_thread == 0 {
            return Err(Error::InvalidJob(format!(
                "kernel {} needs 1 to 1024 threads a block, and at least one row a thread",
                source.name
            )));
        }
        if !block_threads.is_multiple_of(self.threads_per_row) {
            return Err(Error::InvalidJob(format!(
                "kernel {} splits a row's threads",
                source.name
            )));
        }
        Ok(DeviceCode {
            source,
            digest: *self.digest.get_or_init(|| source.digest()),
            block_threads,
            rows_per_block: (block_threads / self.threads_per_row) as usize
                * rows_per_thread as usize,
        })
    }
}

/// The [`Source::headers`] with these paths under `kernels/`, for a crate under `crates/`.
#[macro_export]
macro_rules! kernel_headers {
    ($($path:literal),*) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../kernels/", $path)))),*]
    };
}
