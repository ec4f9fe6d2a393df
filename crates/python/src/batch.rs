//! Engines and batch operations.

use std::sync::Arc;

use hushgrid::{Column, Device, Rows, Status};
use hushgrid_algebra::card::Input;
use hushgrid_operations::Spelling;
use pyo3::prelude::*;

use crate::columns::{Cells, Memory};
use crate::dlpack::Tensor;
use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Engine {
    pub shared: Arc<hushgrid::Engine>,
    device: Device,
}

impl Engine {
    pub fn card(&self) -> Result<usize> {
        match self.device {
            Device::Cuda(ordinal) => Ok(ordinal),
            device => Err(bad_input(format!("{device} is not one GPU"))),
        }
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python, device: &str, threads: Option<usize>) -> Result<Self> {
        let device = device.parse()?;
        let engine = py.detach(|| hushgrid::Engine::with_threads(device, threads))?;
        Ok(Self { shared: engine.into(), device })
    }

    /// A GPU 0 whose memory is the host's.
    #[cfg(feature = "testing")]
    #[staticmethod]
    fn _emulated() -> Result<Self> {
        let device = Device::Cuda(0);
        Ok(Self {
            shared: hushgrid_algebra::testing::engine_with_emulated_gpu(device, 64)?.into(),
            device,
        })
    }

    /// An engine that shares batches among these GPUs, which may repeat. `None` is a CPU core.
    #[cfg(feature = "testing")]
    #[staticmethod]
    fn _with_cards(ordinals: Vec<Option<usize>>) -> Result<Self> {
        use hushgrid_algebra::testing::{Card, engine_with_cards};
        let cards =
            Vec::from_iter(ordinals.into_iter().map(|card| card.map_or(Card::Cpu, Card::Real)));
        Ok(Self { shared: engine_with_cards(&cards)?.into(), device: Device::EveryCuda })
    }

    #[getter]
    fn device_used(&self) -> String {
        self.shared.device_used()
    }
}

#[pyclass(frozen, module = "hushgrid._native")]
pub struct Operation(pub hushgrid::Operation);

/// Cells end to end, and either their width or their offsets as native 64-bit numbers.
pub type Output = (Memory, Option<usize>, Option<Vec<u8>>);

#[derive(FromPyObject)]
enum Anywhere {
    Host(Py<Cells>),
    Card(Py<Tensor>),
}

pub fn borrowed(settings: &[(String, String)]) -> Vec<(&str, &str)> {
    settings.iter().map(|(name, value)| (&**name, &**value)).collect()
}

pub fn output(rows: Rows) -> Output {
    let as_bytes = |offsets: &[u64]| offsets.iter().flat_map(|end| end.to_ne_bytes()).collect();
    let (width, offsets) = (rows.width(), rows.raw_parts().2.map(as_bytes));
    (Memory::of_cells(rows), width, offsets)
}

#[pymethods]
impl Operation {
    #[new]
    fn new(name: &str, settings: Vec<(String, String)>) -> Result<Self> {
        Ok(Self(hushgrid::Operation::new(name, &borrowed(&settings))?))
    }

    #[getter]
    fn inputs(&self) -> Vec<&str> {
        self.0.inputs().to_vec()
    }

    /// Each input's name, and what a cell may be besides bytes.
    #[getter]
    fn roles(&self) -> Vec<(&str, Option<&str>)> {
        let besides_bytes = |spelling| match spelling {
            Spelling::Text => Some("str"),
            Spelling::Number => Some("int"),
            Spelling::Indices => Some("indices"),
            _ => None,
        };
        self.0.roles().iter().map(|role| (role.name, besides_bytes(role.spelling))).collect()
    }

    /// Whether its scalars are little-endian.
    #[getter]
    fn is_little_endian(&self) -> bool {
        self.0.roles().iter().any(|role| role.spelling == Spelling::LittleEndian)
    }

    /// The form of it that takes this many columns.
    fn taking(&self, columns: usize) -> Result<Self> {
        Ok(Self(self.0.taking(columns)?.clone()))
    }

    /// Whether each row's result depends on that row alone, in the operation of this name.
    #[staticmethod]
    fn is_by_row(name: &str) -> Result<bool> {
        Ok(hushgrid_operations::declared(name)?.shape.is_by_row())
    }

    #[getter]
    fn outputs(&self) -> Vec<&str> {
        self.0.outputs().to_vec()
    }

    /// What the caller should be told about these inputs.
    fn warning(&self, inputs: Vec<Py<Cells>>) -> Result<Option<&'static str>> {
        let columns = inputs.iter().map(|cells| cells.get().column());
        Ok(self.0.warning(&columns.collect::<Result<Vec<_>>>()?))
    }

    /// The statuses and the outputs.
    fn run(
        &self,
        py: Python,
        engine: &Engine,
        inputs: Vec<Py<Cells>>,
    ) -> Result<(Memory, Vec<Output>)> {
        interruptible(py, || {
            let columns = inputs.iter().map(|cells| cells.get().column());
            let results = self.0.run(&engine.shared, &columns.collect::<Result<Vec<_>>>()?)?;
            let status = Memory::of(results[0].raw_parts().0.to_vec());
            Ok((status, results.into_iter().take(self.0.outputs().len()).map(output).collect()))
        })
    }

    /// The same in GPU memory, or `None` for a batch that needs the host.
    fn run_on_card(
        &self,
        py: Python,
        engine: &Engine,
        inputs: Vec<Anywhere>,
    ) -> Result<Option<(Memory, Vec<Tensor>)>> {
        let card = engine.card()?;
        interruptible(py, || {
            let inputs = inputs.iter().map(|input| match input {
                Anywhere::Host(cells) => cells.get().column().map(Input::Host),
                Anywhere::Card(tensor) => tensor.get().matrix_on(card).map(Input::Card),
            });
            let key = self.0.key_cell(&engine.shared)?;
            let mut inputs = inputs.collect::<Result<Vec<_>>>()?;
            if let Some((place, cell)) = &key {
                inputs.insert(*place, Input::Host(Column::repeated(cell)));
            }
            let widths = Vec::from_iter(inputs.iter().map(|input| match input {
                Input::Host(column) => column.width(),
                Input::Card(matrix) => Some(matrix.width),
            }));
            let Some(work) = self.0.on_card(&widths) else { return Ok(None) };
            // SAFETY: each tensor holds its memory, on this card and ready for the default stream.
            let results = unsafe { engine.shared.run_on_card(work, &inputs) }?;
            Ok(results.map(|(verdicts, outputs)| {
                let tensors = outputs.into_iter().map(|kept| Tensor::of_results(kept, card));
                (Memory::of(verdicts.raw_parts().0.to_vec()), tensors.collect())
            }))
        })
    }
}

#[pyfunction]
pub fn status_text(code: u8) -> &'static str {
    Status::from_code(code).as_str()
}
