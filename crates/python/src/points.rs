//! Points that were validated once.

use hushgrid_operations::curve_of;
use pyo3::prelude::*;

use crate::batch::{Engine, Operation, Output, borrowed, output};
use crate::columns::{Cells, Memory};
use crate::dlpack::Tensor;
use crate::errors::Result;
use crate::interruptible::interruptible;

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Points(hushgrid::Points);

#[pymethods]
impl Points {
    #[new]
    fn new(
        py: Python,
        engine: &Engine,
        curve: Vec<(String, String)>,
        cells: &Cells,
    ) -> Result<Self> {
        let curve = curve_of(&borrowed(&curve))?;
        interruptible(py, || Ok(Self(engine.shared.points(&curve, cells.column()?)?)))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn curve(&self) -> &str {
        self.0.curve().name()
    }

    fn operation(&self, name: &str, settings: Vec<(String, String)>) -> Result<Operation> {
        Ok(Operation(hushgrid::Operation::with_points(name, &self.0, &borrowed(&settings))?))
    }

    /// The statuses and the sums, for scalars in GPU memory.
    fn msm_on_card(
        &self,
        py: Python,
        engine: &Engine,
        scalars: &Tensor,
    ) -> Result<(Memory, Vec<Output>)> {
        let scalars = scalars.matrix_on(engine.card()?)?;
        interruptible(py, || {
            // SAFETY: the tensor holds its memory, on this card and ready for the default stream.
            let sums = unsafe { engine.shared.msm_on_card(&self.0, scalars) }?;
            Ok((Memory::of(sums.raw_parts().0.to_vec()), vec![output(sums)]))
        })
    }
}
