//! Runs batch kernels on CPU cores and CUDA devices. Internal to hushgrid: no stable interface.
//!
//! A [`Job`] names columns of byte cells and the [`Stage`]s that read and write them. An executor,
//! [`Cpu`] or [`Gpu`], cuts the job into chunks of rows and runs the stages in order on each.
//! Status, outputs and scratch start as zero, and a row that fails has zeros for outputs.

mod abi;
mod across;
mod aes;
mod cache;
mod column;
mod column_buf;
mod cpu;
mod error;
mod gpu;
mod in_order;
mod interrupt;
mod job;
mod kernel;
mod layout;
mod limits;
mod memory;
mod nvrtc;
mod once_map;
mod outcome;
mod size;
mod spread;
mod survey;
mod table;

pub use abi::{Batch, Cells, Entry};
pub use across::Across;
pub use column::Column;
pub use column_buf::ColumnBuf;
pub use cpu::Cpu;
pub use error::{Error, Result};
pub use gpu::{
    Blocks, Buffer, Commands, Gpu, GpuInfo, Launch, LoadedKernel, Region, Resident, Site,
    Workspace, on_unused_gpu,
};
pub use in_order::map_in_order;
pub use interrupt::Interrupt;
pub use job::{Job, Slot, Stage};
pub use kernel::{Code, Kernel, Source};
pub use limits::{fit_address_space, memory_limit};
pub use memory::{keep_freed_buffers, keep_no_freed_buffers, wipe};
pub use nvrtc::{NvrtcInfo, compile_cubin, set_python_path};
pub use outcome::Outcome;
pub use size::parse_size;
pub use spread::{Worker, spread};
pub use survey::{Survey, survey};
pub use table::Table;
