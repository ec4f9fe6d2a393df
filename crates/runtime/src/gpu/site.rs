//! Secret memory on the host or on a GPU, for protocols whose state stays where their kernels run.

use std::sync::Arc;

use super::memory::DeviceMemory;
use super::stream::Stream;
use super::{Gpu, LoadedKernel};
use crate::Result;
use crate::memory::AlignedBytes;

/// Where memory lies.
#[derive(Clone, Debug)]
pub enum Site {
    /// In ordinary memory.
    Host,
    /// On this GPU.
    Card(Arc<Gpu>),
}

/// Bytes at a site, aligned for any kernel. They start as zeros, and are wiped when dropped.
pub struct Region(Memory);

enum Memory {
    Host(AlignedBytes),
    Card(DeviceMemory),
}

/// Copies and launches that take effect in order.
pub struct Commands(Option<Stream>);

impl Site {
    /// Allocates so many bytes.
    pub fn region(&self, bytes: usize) -> Result<Region> {
        Ok(Region(match self {
            Self::Host => Memory::Host(AlignedBytes::new(bytes, true)?),
            Self::Card(gpu) => Memory::Card(
                gpu.lanes
                    .making_room(|| DeviceMemory::new(&gpu.context, bytes.max(1), true))?
                    .zeroed()?,
            ),
        }))
    }

    /// A new queue. A GPU starts the work of an urgent one ahead of the others'.
    pub fn commands(&self, is_urgent: bool) -> Result<Commands> {
        let Self::Card(gpu) = self else { return Ok(Commands(None)) };
        Ok(Commands(Some(Stream::with_priority(&gpu.context, -i32::from(is_urgent))?)))
    }
}

impl Region {
    /// Its size.
    pub fn bytes(&self) -> usize {
        match &self.0 {
            Memory::Host(bytes) => bytes.len(),
            Memory::Card(memory) => memory.len(),
        }
    }

    /// Its address, for a kernel at its site to read.
    pub fn address(&self) -> *const u8 {
        match &self.0 {
            Memory::Host(bytes) => bytes.as_ptr(),
            Memory::Card(memory) => memory.base(),
        }
    }

    /// Its address, for a kernel at its site to write.
    pub fn address_mut(&mut self) -> *mut u8 {
        match &mut self.0 {
            Memory::Host(bytes) => bytes.as_mut_ptr(),
            Memory::Card(memory) => memory.base(),
        }
    }

    /// Its bytes, if they are the host's.
    pub fn on_host(&mut self) -> Option<&mut [u8]> {
        match &mut self.0 {
            Memory::Host(bytes) => Some(bytes),
            Memory::Card(_) => None,
        }
    }
}

impl Commands {
    /// Copies `source` to the start of a region of this site, and waits.
    pub fn write(&self, target: &mut Region, source: &[u8]) -> Result<()> {
        match &mut target.0 {
            Memory::Host(bytes) => bytes[..source.len()].copy_from_slice(source),
            Memory::Card(memory) => {
                // SAFETY: `source` is borrowed until the stream completes.
                self.stream().complete(|q| unsafe { q.upload(source, memory) })?
            }
        }
        Ok(())
    }

    /// Fills `target` from the start of a region of this site, and waits.
    pub fn read(&self, source: &Region, target: &mut [u8]) -> Result<()> {
        match &source.0 {
            Memory::Host(bytes) => target.copy_from_slice(&bytes[..target.len()]),
            Memory::Card(_) if target.is_empty() => {}
            Memory::Card(from) => {
                // SAFETY: `target` is borrowed until the stream completes.
                self.stream().complete(|q| unsafe { q.download(from, 0, target) })?
            }
        }
        Ok(())
    }

    /// Starts a kernel on this site's GPU, and does not wait.
    ///
    /// # Safety
    /// The kernel must be this GPU's, and its `run` must take a `T` by value. With this argument it
    /// must touch only regions of this site that live until the next wait.
    pub unsafe fn launch<T>(&self, kernel: &LoadedKernel, blocks: u32, argument: &T) -> Result<()> {
        // SAFETY: the caller vouches for all of it.
        unsafe { kernel.launch(self.stream(), blocks, argument) }
    }

    /// Waits for every launch so far.
    pub fn wait(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |stream| stream.complete(|_| Ok(())))
    }

    fn stream(&self) -> &Stream {
        self.0.as_ref().expect("a GPU's memory is used through that GPU's commands")
    }
}
