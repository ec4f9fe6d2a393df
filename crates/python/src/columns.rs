//! Python's bytes as columns, and results as Python's buffers.

use std::ffi::c_int;
use std::slice;

use hushgrid::{Column, ColumnBuf, Rows};
use pyo3::buffer::PyBuffer;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::errors::{Result, bad_input};

/// A column in host memory.
#[pyclass(frozen, module = "hushgrid._native")]
pub struct Cells(Source);

enum Source {
    Copied(ColumnBuf),
    Repeated(ColumnBuf),
    Fixed(PyBuffer<u8>, usize),
    /// The offsets are a copy, so that no other thread can change them once they are checked.
    Variable(PyBuffer<u8>, Vec<u64>),
}

fn bytes_of(buffer: &PyBuffer<u8>) -> Result<&[u8]> {
    match buffer.len_bytes() {
        0 => Ok(&[]),
        _ if !buffer.is_c_contiguous() => Err(bad_input("the buffer is not contiguous")),
        // SAFETY: the export keeps these bytes in place. Callers are told not to write to them.
        length => Ok(unsafe { slice::from_raw_parts(buffer.buf_ptr().cast(), length) }),
    }
}

impl Cells {
    pub fn column(&self) -> Result<Column<'_>> {
        match &self.0 {
            Source::Copied(cells) => Ok(cells.column()),
            Source::Repeated(cell) => Ok(Column::repeated(cell.get(0))),
            Source::Fixed(data, width) => Column::fixed(bytes_of(data)?, *width),
            Source::Variable(data, offsets) => Column::variable(bytes_of(data)?, offsets),
        }
        .map_err(bad_input)
    }
}

#[pymethods]
impl Cells {
    /// `None` unless every item is a `bytes`.
    #[staticmethod]
    fn copied(items: Vec<Bound<PyAny>>) -> Option<Self> {
        let cells = items.iter().map(|item| Some(item.cast::<PyBytes>().ok()?.as_bytes()));
        cells.collect::<Option<_>>().map(|cells| Self(Source::Copied(cells)))
    }

    /// These columns, one after another. Each must have so many `rows`.
    #[staticmethod]
    fn joined(parts: Vec<Py<Self>>, rows: usize) -> Result<Self> {
        let mut cells = ColumnBuf::new();
        for (index, part) in parts.iter().enumerate() {
            let part = part.get().column()?;
            if let Some(found) = part.rows().filter(|&found| found != rows) {
                return Err(bad_input(format!("vector {index} has {found} rows, not {rows}")));
            }
            (0..rows).for_each(|row| cells.push(part.get(row)));
        }
        Ok(Self(Source::Copied(cells)))
    }

    #[staticmethod]
    fn repeated(cell: &[u8]) -> Self {
        Self(Source::Repeated(ColumnBuf::from_iter([cell])))
    }

    #[staticmethod]
    fn fixed(data: PyBuffer<u8>, width: usize) -> Self {
        Self(Source::Fixed(data, width))
    }

    #[staticmethod]
    fn variable(py: Python, data: PyBuffer<u8>, offsets: PyBuffer<u64>) -> PyResult<Self> {
        Ok(Self(Source::Variable(data, offsets.to_vec(py)?)))
    }
}

/// Bytes that Python reads in place. Secret ones are wiped with their owner.
#[pyclass(frozen, module = "hushgrid._native")]
pub struct Memory(Box<dyn AsRef<[u8]> + Send + Sync>);

impl Memory {
    pub fn of(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Box::new(bytes))
    }

    pub fn of_cells(rows: Rows) -> Self {
        struct Data(Rows);
        impl AsRef<[u8]> for Data {
            fn as_ref(&self) -> &[u8] {
                self.0.raw_parts().1
            }
        }
        Self::of(Data(rows))
    }
}

#[pymethods]
impl Memory {
    unsafe fn __getbuffer__(
        this: Bound<Self>,
        view: *mut ffi::Py_buffer,
        flags: c_int,
    ) -> PyResult<()> {
        let bytes = (*this.get().0).as_ref();
        let (start, length) = (bytes.as_ptr().cast_mut().cast(), bytes.len() as isize);
        // SAFETY: Python gave the view, which is read-only and keeps `this` alive.
        match unsafe { ffi::PyBuffer_FillInfo(view, this.as_ptr(), start, length, 1, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(this.py())),
        }
    }
}
