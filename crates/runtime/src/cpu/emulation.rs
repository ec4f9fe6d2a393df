//! Device code, compiled for the host and run on memory laid out as on a GPU.

use std::error::Error;
use std::fs;
use std::io::Write;
use std::process::Command;
use std::sync::LazyLock;

use libloading::Library;

use super::Mode;
use crate::cache::Cache;
use crate::layout::Layout;
use crate::memory::AlignedBytes;
use crate::once_map::OnceMap;
use crate::outcome::Chunk;
use crate::{Entry, Job, Kernel, Result, Source};

pub(super) const MODE: Mode = Mode { chunks_per_thread: 1, entry, run_chunk };

const COMPILER: &str = "c++";
const OPTIONS: [&str; 7] = [
    "-std=c++17",
    "-O1",
    "-fPIC",
    "-shared",
    "-DHG_EMULATED",
    "-fno-strict-aliasing",
    "-Wl,--version-script=exports",
];
/// Otherwise the loader merges inline variables of one name across kernels: two moduli, say.
const EXPORTS: &str = "{ global: run; local: *; };";

type Attempt<T> = std::result::Result<T, Box<dyn Error>>;

/// Never emptied, so entries stay valid.
static LOADED: LazyLock<OnceMap<(Library, Entry)>> = LazyLock::new(OnceMap::new);

static COMPILER_VERSION: LazyLock<Vec<u8>> = LazyLock::new(|| {
    Command::new(COMPILER).arg("--version").output().map(|run| run.stdout).unwrap_or_default()
});

fn entry(kernel: &Kernel) -> Result<Entry> {
    let code = kernel.device_code()?;
    let loaded = LOADED.get_or_make(code.digest, || {
        Cache::from_env().load_or_compile(
            code.digest.and(OPTIONS).and([&*COMPILER_VERSION]),
            || compile(code.source).map_err(|error| code.source.compile_error(error)),
            |object| load(object).map_err(|error| code.source.compile_error(format!("{error:?}"))),
        )
    })?;
    Ok(loaded.1)
}

fn compile(source: &Source) -> Attempt<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    for (path, contents) in source.headers {
        let path = folder.path().join("include").join(path);
        fs::create_dir_all(path.parent().ok_or("a header has no name")?)?;
        fs::write(path, contents)?;
    }
    fs::write(folder.path().join("kernel.cpp"), &source.text)?;
    fs::write(folder.path().join("exports"), EXPORTS)?;
    let run = Command::new(COMPILER)
        .args(OPTIONS)
        .args(["-Iinclude", "kernel.cpp", "-o", "kernel.so"])
        .current_dir(&folder)
        .output()
        .map_err(|error| format!("cannot run {COMPILER}: {error}"))?;
    if !run.status.success() {
        return Err(format!("{}{}", String::from_utf8_lossy(&run.stderr), run.status).into());
    }
    Ok(fs::read(folder.path().join("kernel.so"))?)
}

fn load(object: &[u8]) -> Attempt<(Library, Entry)> {
    let mut file = tempfile::Builder::new().rand_bytes(16).suffix(".so").tempfile()?;
    file.write_all(object)?;
    // SAFETY: `Kernel::new` vouches for the source, whose `run` has the type `Entry`.
    unsafe {
        let library = Library::new(file.path())?;
        let entry = *library.get::<Entry>(b"run\0")?;
        Ok((library, entry))
    }
}

fn run_chunk(job: &Job, entries: &[Entry], mut chunk: Chunk) -> Result<()> {
    let layout = Layout::new(job, chunk.rows());
    let mut block = AlignedBytes::new(layout.end, job.secret)?;
    layout.pack_inputs(job, &mut block);
    // A kernel that counted on zeros here would be wrong on a GPU.
    block[layout.zeros_end..].fill(0xa5);
    for (bytes, address) in layout.transfers(job, true) {
        // SAFETY: `Job::copy_in` vouches for the source, which under emulation is on the host.
        unsafe { (address as *const u8).copy_to(block[bytes.clone()].as_mut_ptr(), bytes.len()) };
    }
    for (batch, entry) in layout.batches(job, block.as_mut_ptr()).iter().zip(entries) {
        // SAFETY: the batch points into `block` and the job's tables, which outlive the call.
        // `Kernel::new` vouches for the code.
        unsafe { entry(batch) };
    }
    for (bytes, address) in layout.transfers(job, false) {
        // SAFETY: `Job::copy_out` vouches for the target, and these rows are this thread's alone.
        unsafe { (address as *mut u8).copy_from(block[bytes.clone()].as_ptr(), bytes.len()) };
    }
    layout.unpack_results(&block[layout.inputs_end..], &mut chunk);
    Ok(())
}
