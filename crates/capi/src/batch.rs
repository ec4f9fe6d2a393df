//! Engines, operations and batches.

use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::Arc;

use hushgrid::Rows;

use crate::errors::{Code, Result, guard, invalid};
use crate::pointers::{array, create, free, object, text};

/// Threads, kernels and tables. Make one, and share it.
pub struct Engine(pub(crate) Arc<hushgrid::Engine>);

/// An operation with its curve and options.
pub struct Operation(pub(crate) hushgrid::Operation);

/// A batch's statuses and output columns. Secret ones are wiped when it is freed.
pub struct Results(Vec<Rows>, Option<CString>);

/// Points that were validated once, and stay on the device that uses them.
pub struct Points(hushgrid::Points);

/// A column of byte cells, which it does not own.
#[repr(C)]
pub struct Column {
    /// The cells, end to end.
    pub data: *const u8,
    /// How many there are.
    pub rows: usize,
    /// The length of each, unless there are offsets.
    pub width: usize,
    /// NULL, or rows + 1 offsets into `data`: cell i runs from `offsets[i]` to `offsets[i + 1]`.
    pub offsets: *const u64,
    /// Whether the `width` bytes at `data` are the cell of every row. If so, `rows` is not read.
    pub repeated: bool,
}

impl Column {
    unsafe fn borrow(&self) -> Result<hushgrid::Column<'_>> {
        // SAFETY: the caller's contract covers a column's pointers.
        let data = |bytes| unsafe { array("a column's data", self.data, bytes) };
        if self.repeated {
            return data(self.width).map(hushgrid::Column::repeated);
        }
        if self.offsets.is_null() {
            let data = data(self.rows.saturating_mul(self.width))?;
            let width = if self.rows == 0 { self.width.max(1) } else { self.width };
            return hushgrid::Column::fixed(data, width).map_err(invalid);
        }
        // SAFETY: as above.
        let offsets = unsafe { array("offsets", self.offsets, self.rows.saturating_add(1)) }?;
        hushgrid::Column::variable(data(offsets[self.rows] as usize)?, offsets).map_err(invalid)
    }
}

/// Settings such as "curve=p256", as names and values.
unsafe fn pairs<'a>(
    settings: *const *const c_char,
    count: usize,
) -> Result<Vec<(&'a str, &'a str)>> {
    // SAFETY: the caller's contract.
    let pairs = unsafe { array("settings", settings, count) }?.iter().map(|&setting| {
        // SAFETY: as above.
        let setting = unsafe { text("a setting", setting) }?;
        setting.split_once('=').ok_or_else(|| invalid(format!("{setting:?} has no =")))
    });
    pairs.collect()
}

/// Makes an engine. `device` is "auto", "cpu", "cuda" or "cuda:N"; 0 threads means one a core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_engine_new(
    device: *const c_char,
    threads: usize,
    engine: *mut *mut Engine,
) -> Code {
    // SAFETY: the caller's contract.
    unsafe {
        create(engine, || {
            let (device, threads) = (text("device", device)?.parse()?, Some(threads));
            Ok(Engine(hushgrid::Engine::with_threads(device, threads.filter(|&n| n > 0))?.into()))
        })
    }
}

/// Frees an engine. Queues that were made with it go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_engine_free(engine: *mut Engine) {
    // SAFETY: the caller's contract.
    unsafe { free(engine) }
}

/// Makes an operation, such as "verify", from `count` settings, such as "curve=p256".
/// docs/operations.md lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_operation_new(
    name: *const c_char,
    settings: *const *const c_char,
    count: usize,
    operation: *mut *mut Operation,
) -> Code {
    // SAFETY: the caller's contract.
    unsafe {
        create(operation, || {
            let pairs = pairs(settings, count)?;
            Ok(Operation(hushgrid::Operation::new(text("name", name)?, &pairs)?))
        })
    }
}

/// Validates a column of points, on the curve that `count` settings name. A bad point fails the
/// call, and the error names its row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_points_new(
    engine: *const Engine,
    settings: *const *const c_char,
    count: usize,
    cells: *const Column,
    points: *mut *mut Points,
) -> Code {
    // SAFETY: the caller's contract.
    unsafe {
        create(points, || {
            let curve = hushgrid_operations::curve_of(&pairs(settings, count)?)?;
            Ok(Points(
                object("engine", engine)?.0.points(&curve, object("cells", cells)?.borrow()?)?,
            ))
        })
    }
}

/// Frees points. Operations that were made with them go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_points_free(points: *mut Points) {
    // SAFETY: the caller's contract.
    unsafe { free(points) }
}

/// Makes "msm" or "verify" on validated points, which give the curve. The first then takes only
/// `scalar`, and the second takes `signers` in place of `public`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_operation_with_points(
    name: *const c_char,
    points: *const Points,
    settings: *const *const c_char,
    count: usize,
    operation: *mut *mut Operation,
) -> Code {
    // SAFETY: the caller's contract.
    unsafe {
        create(operation, || {
            let (name, points) = (text("name", name)?, &object("points", points)?.0);
            Ok(Operation(hushgrid::Operation::with_points(name, points, &pairs(settings, count)?)?))
        })
    }
}

/// Frees an operation. Queues that were made with it go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_operation_free(operation: *mut Operation) {
    // SAFETY: the caller's contract.
    unsafe { free(operation) }
}

/// Runs an operation on `count` columns. Then read each row's status: a bad row fails no call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_run(
    engine: *const Engine,
    operation: *const Operation,
    inputs: *const Column,
    count: usize,
    results: *mut *mut Results,
) -> Code {
    // SAFETY: the caller's contract.
    unsafe {
        create(results, || {
            let columns = array("inputs", inputs, count)?.iter().map(|column| column.borrow());
            let (engine, operation) = (object("engine", engine)?, object("operation", operation)?);
            let columns = columns.collect::<Result<Vec<_>>>()?;
            let rows = operation.0.run(&engine.0, &columns)?;
            Ok(Results(
                rows,
                operation.0.warning(&columns).and_then(|text| CString::new(text).ok()),
            ))
        })
    }
}

/// The number of rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_results_rows(results: *const Results) -> usize {
    // SAFETY: the caller's contract.
    unsafe { results.as_ref() }.map_or(0, |results| results.0[0].len())
}

/// A byte for each row: 0 if it succeeded, or its signature is valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_results_status(results: *const Results) -> *const u8 {
    // SAFETY: the caller's contract.
    unsafe { results.as_ref() }.map_or(ptr::null(), |results| results.0[0].raw_parts().0.as_ptr())
}

/// NULL, or what to know before trusting the results. It lasts as long as they do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_results_warning(results: *const Results) -> *const c_char {
    // SAFETY: the caller's contract.
    let warning = unsafe { results.as_ref() }.and_then(|results| results.1.as_ref());
    warning.map_or(ptr::null(), |warning| warning.as_ptr())
}

/// Points `column` at an output, which lasts as long as the results. A failed row's cell is zeros,
/// or empty. DER signatures, and points among which is infinity, come with offsets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_results_column(
    results: *const Results,
    output: usize,
    column: *mut Column,
) -> Code {
    guard(|| {
        // SAFETY: the caller's contract.
        let rows = unsafe { object("results", results) }?.0.get(output);
        let rows = rows.filter(|rows| rows.width() != Some(0));
        let rows = rows.ok_or_else(|| invalid(format!("the operation has no output {output}")))?;
        if column.is_null() {
            return Err(invalid("column is NULL"));
        }
        let (_, data, offsets) = rows.raw_parts();
        let found = Column {
            data: data.as_ptr(),
            rows: rows.len(),
            width: rows.width().unwrap_or(0),
            offsets: offsets.map_or(ptr::null(), <[u64]>::as_ptr),
            repeated: false,
        };
        // SAFETY: the caller's contract.
        unsafe { column.write(found) };
        Ok(())
    })
}

/// Frees results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_results_free(results: *mut Results) {
    // SAFETY: the caller's contract.
    unsafe { free(results) }
}
