//! Matrices in GPU memory, which pass between libraries by DLPack's unversioned structures.

use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::{ptr, thread};

use hushgrid_algebra::card::{Kept, Matrix};
use pyo3::ffi;
use pyo3::prelude::*;

use crate::batch::Engine;
use crate::columns::Memory;
use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;

/// A consumer renames the capsule when it takes over the duty of calling the deleter.
const CAPSULE: &CStr = c"dltensor";
const CUDA: i32 = 2;
const UINT8: DataType = DataType { code: 1, bits: 8, lanes: 1 };

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
struct DataType {
    code: u8,
    bits: u8,
    lanes: u16,
}

/// `DLManagedTensor`, with its `DLTensor` and `DLDevice` written out.
#[repr(C)]
struct Managed {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    dimensions: i32,
    data_type: DataType,
    shape: *const [i64; 2],
    strides: *const [i64; 2],
    byte_offset: u64,
    context: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Managed)>,
}

/// What an exported capsule points at. It holds no Python object, so deleting it needs no GIL.
#[repr(C)]
struct Export {
    managed: Managed,
    shape: [i64; 2],
    strides: [i64; 2],
    _owner: Arc<Owner>,
}

enum Owner {
    /// A capsule that was never renamed, and so still frees its tensor.
    Producer {
        _capsule: Py<PyAny>,
    },
    Hushgrid(Option<Kept>),
}

impl Drop for Owner {
    fn drop(&mut self) {
        // Freeing makes the card current on its thread, which must not surprise another library.
        if let Self::Hushgrid(kept) = self {
            let kept = kept.take();
            let _ = thread::Builder::new().spawn(|| drop(kept)).map(thread::JoinHandle::join);
        }
    }
}

/// A matrix of bytes on a GPU.
#[pyclass(frozen, module = "hushgrid._native")]
pub struct Tensor {
    matrix: Matrix,
    #[pyo3(get)]
    card: usize,
    owner: Arc<Owner>,
}

impl Tensor {
    pub fn of_results(kept: Kept, card: usize) -> Self {
        Self { matrix: kept.matrix, card, owner: Owner::Hushgrid(Some(kept)).into() }
    }

    pub fn matrix_on(&self, card: usize) -> Result<Matrix> {
        if card == self.card {
            Ok(self.matrix)
        } else {
            Err(bad_input(format!("a column is on cuda:{}, not cuda:{card}", self.card)))
        }
    }
}

#[pymethods]
impl Tensor {
    /// Borrows what `__dlpack__(stream=1)` gave.
    #[new]
    fn new(capsule: Bound<PyAny>) -> Result<Self> {
        // SAFETY: it takes any object, and gives null unless that is a capsule of this name.
        let pointer = unsafe { ffi::PyCapsule_GetPointer(capsule.as_ptr(), CAPSULE.as_ptr()) };
        // SAFETY: by DLPack, a capsule of this name holds this structure.
        let Some(found) = (unsafe { pointer.cast::<Managed>().as_ref() }) else {
            return Err(PyErr::fetch(capsule.py()).into());
        };
        if found.device_type != CUDA || found.data_type != UINT8 || found.dimensions != 2 {
            return Err(bad_input("a GPU array must be a uint8 matrix, with a row for each cell"));
        }
        // SAFETY: each has a number for each dimension, and only the strides may be null.
        let ([rows, width], strides) = unsafe { (*found.shape, found.strides.as_ref()) };
        // A stride means nothing along a dimension of one.
        let has_gaps = strides.is_some_and(|&[down, across]| {
            (rows > 1 && down != width) || (rows > 0 && width > 1 && across != 1)
        });
        if has_gaps || width < 1 {
            return Err(bad_input("a GPU array must be contiguous, and at least one byte wide"));
        }
        let address = found.data.expose_provenance() + found.byte_offset as usize;
        Ok(Self {
            matrix: Matrix { address, rows: rows as usize, width: width as usize },
            card: found.device_id as usize,
            owner: Owner::Producer { _capsule: capsule.unbind() }.into(),
        })
    }

    #[getter]
    fn width(&self) -> usize {
        self.matrix.width
    }

    /// A copy in host memory.
    fn fetch(&self, py: Python, engine: &Engine) -> Result<Memory> {
        let matrix = self.matrix_on(engine.card()?)?;
        // SAFETY: `self` holds the memory, which is on this card and ready for the default stream.
        interruptible(py, || Ok(Memory::of(unsafe { engine.shared.fetch(matrix) }?)))
    }

    /// Results are complete when a call returns, so any stream may read this at once.
    fn capsule<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let Matrix { address, rows, width } = self.matrix;
        let managed = Managed {
            data: ptr::with_exposed_provenance_mut(address),
            device_type: CUDA,
            device_id: self.card as i32,
            dimensions: 2,
            data_type: UINT8,
            shape: ptr::null(),
            strides: ptr::null(),
            byte_offset: 0,
            context: ptr::null_mut(),
            deleter: Some(delete),
        };
        let (shape, strides) = ([rows as i64, width as i64], [width as i64, 1]);
        let export = Export { managed, shape, strides, _owner: self.owner.clone() };
        let export = Box::into_raw(Box::new(export));
        // SAFETY: the box is live until `delete`, which the capsule or its consumer calls once.
        unsafe {
            (*export).managed.shape = &raw const (*export).shape;
            (*export).managed.strides = &raw const (*export).strides;
            let capsule =
                ffi::PyCapsule_New(export.cast(), CAPSULE.as_ptr(), Some(delete_if_unused));
            Bound::from_owned_ptr_or_err(py, capsule).inspect_err(|_| delete(export.cast()))
        }
    }
}

unsafe extern "C" fn delete(managed: *mut Managed) {
    // SAFETY: it is the first field of a boxed `Export`.
    drop(unsafe { Box::from_raw(managed.cast::<Export>()) });
}

unsafe extern "C" fn delete_if_unused(capsule: *mut ffi::PyObject) {
    // SAFETY: Python gives the capsule that it is freeing. Under its first name, it owns the export.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, CAPSULE.as_ptr()) == 1 {
            delete(ffi::PyCapsule_GetPointer(capsule, CAPSULE.as_ptr()).cast());
        }
    }
}

const _: () = assert!(size_of::<usize>() != 8 || size_of::<Managed>() == 64);
