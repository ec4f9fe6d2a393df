//! From an entry point of kernels/binary or kernels/ternary to code for each kind of device.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use hushgrid_algebra::foreign::ForeignKernel;
use hushgrid_runtime::{Code, Entry, Kernel, Source};

const HEADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

unsafe extern "C" {
    fn hg_find_small(name: *const c_char, degree: u32) -> Option<Entry>;
}

/// How a kernel is launched on the GPU.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub threads: u32,
    /// Blocks that must fit on a multiprocessor, which limits registers.
    pub blocks: u32,
    pub threads_per_row: u32,
}

impl Shape {
    /// A thread for each row, in blocks of four warps.
    pub const fn with_blocks(blocks: u32) -> Self {
        Self { threads: 128, blocks, threads_per_row: 1 }
    }
}

/// One entry point, for one field.
pub(crate) struct Recipe {
    /// Its name in kernels/small/host.cpp.
    pub name: &'static str,
    pub header: &'static str,
    /// Its C++ name on the GPU.
    pub function: String,
    pub degree: u32,
    pub shape: Shape,
    /// Whether the CPU may use its carry-less multiplication.
    pub use_clmul: bool,
}

impl Recipe {
    pub fn source(&self) -> Source {
        let Self { header, function, degree, shape, .. } = self;
        let Shape { threads, blocks, threads_per_row } = shape;
        let text = format!(
            "#define HG_THREADS {threads}\n#define HG_BLOCKS {blocks}\n#define HG_ROWS 1\n\
             #define HG_THREADS_PER_ROW {threads_per_row}\n#define HG_DEGREE {degree}\n\
             #include \"core/block.h\"\n#include \"{header}\"\n\
             using namespace hg;\nHG_KERNEL({function})\n"
        );
        Source { name: format!("{function} of degree {degree}"), text, headers: HEADERS }
    }

    /// The kernel for one mode, whose rows each take as long as `cost` 256-bit prime-field products.
    pub fn kernel(&self, mode: u8, cost: f64) -> Arc<ForeignKernel> {
        let name = CString::new(self.name).expect("names have no NUL");
        // SAFETY: the function only compares the string, which ends in a NUL.
        let entry = unsafe { hg_find_small(name.as_ptr(), self.degree) };
        let host = Code::Host {
            entry: entry.expect("degrees are checked when a field is made"),
            constants: vec![self.degree.into(), self.use_clmul.into()],
        };
        let source = self.source();
        let variant = format!("{} in mode {mode}", source.name);
        let device = Code::Device { source, block_threads: self.shape.threads, rows_per_thread: 1 };
        // SAFETY: this crate's calls give each kernel the cells and widths that its `ops.h` lists
        // for the mode, and kernels check the length of every point.
        let (host, device) =
            unsafe { (Kernel::new(host), Kernel::cooperative(device, self.shape.threads_per_row)) };
        Arc::new(ForeignKernel { name: self.name, variant, cost, host, device })
    }
}
