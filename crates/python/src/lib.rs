//! `hushgrid._native`. The package in `python/hushgrid` gives it its public face, and
//! `_native.pyi` there describes it.

mod align;
mod audit;
mod background;
mod batch;
mod columns;
mod dlpack;
mod errors;
mod garbling;
mod handshake;
mod index;
mod interruptible;
mod link;
mod linkage;
mod measure;
mod points;
mod psi;
mod queue;
mod records;
mod settings;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use pyo3::prelude::*;

/// Runs the command line, and gives the exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    py.detach(|| {
        let code = hushgrid_cli::main(arguments, launcher);
        // Python's exit does not flush Rust's buffer. A failed write has been reported already.
        let _ = io::stdout().flush();
        code
    })
}

#[pyfunction]
fn set_python_path(folders: Vec<PathBuf>) {
    hushgrid_runtime::set_python_path(folders);
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        align::{Collection, Comparison, Sequence},
        audit::Audit,
        batch::{Engine, Operation, status_text},
        columns::{Cells, Memory},
        dlpack::Tensor,
        garbling::{Garbling, Program},
        handshake::{Authority, Member, Rendezvous},
        index::{IndexServer, build_index, query_index},
        link::{Conversation, Link, identity},
        linkage::{Links, check_rules, linkage},
        main,
        measure::{Bucket, Totals, measure},
        points::Points,
        psi::{Matching, digests, intersect},
        queue::{Queue, Ticket},
        records::{Router, fetch, seal, token},
        set_python_path,
        settings::share_of_memory,
    };

    #[pymodule_export]
    const KEY_CLEANING: u32 = hushgrid_matching::KEY_CLEANING;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
