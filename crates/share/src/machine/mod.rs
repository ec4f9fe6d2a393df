//! Matrices of shares where a processor keeps them, and the steps on them.
//!
//! Every step checks that it stays within its matrices, so all that is built on this is safe Rust.

mod abi;
mod gates;
mod moves;
mod self_check;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use hushgrid_runtime::{Commands, Region, Site};

use crate::{Result, device_failure};
pub(crate) use abi::{BLOCK_THREADS, Kernel};
pub(crate) use gates::{LoadedTape, Opening};
pub(crate) use moves::{RowList, Rows};
pub(crate) use self_check::check_against_host;

/// Regions that no matrix uses are freed once they come to this much.
const MOST_SPARE_BYTES: usize = 256 << 20;

/// One side's memory and kernel.
pub(crate) struct Machine {
    site: Site,
    kernel: Kernel,
    pool: Rc<Pool>,
    /// A word of zeros, and then this side's share of a word of ones.
    constants: Matrix,
    is_leader: bool,
}

/// Allocating on a GPU stops all its work, so regions are used again.
struct Pool {
    commands: Commands,
    spare: RefCell<HashMap<usize, Vec<Region>>>,
}

/// A row of words for each wire, and a bit of each row for each lane.
pub(crate) struct Matrix {
    /// It is taken only when the matrix is dropped.
    region: Option<Region>,
    pool: Rc<Pool>,
    rows: usize,
    lanes: usize,
}

impl Machine {
    /// The leader is the side whose share of the constant 1 is 1.
    pub fn new(site: &Site, kernel: &Kernel, is_leader: bool) -> Result<Self> {
        let commands = site.commands(true).map_err(device_failure)?;
        let pool = Rc::new(Pool { commands, spare: RefCell::default() });
        let mut constants = pool.matrix(site, 2, 64)?;
        constants.write(bytemuck::cast_slice(&[0, u64::from(is_leader).wrapping_neg()]))?;
        Ok(Self { site: site.clone(), kernel: kernel.clone(), pool, constants, is_leader })
    }

    /// Its first values are unknown.
    pub fn matrix(&self, rows: usize, lanes: usize) -> Result<Matrix> {
        self.pool.matrix(&self.site, rows, lanes)
    }

    /// One row that holds these bytes.
    fn stored(&self, bytes: &[u8]) -> Result<Matrix> {
        let mut matrix = self.matrix(1, 8 * bytes.len())?;
        matrix.write(bytes).map(|()| matrix)
    }
}

impl Pool {
    fn matrix(self: &Rc<Self>, site: &Site, rows: usize, lanes: usize) -> Result<Matrix> {
        // Sizes come in four steps an octave.
        let bytes = (8 * rows * lanes.div_ceil(64)).max(1 << 12);
        let bytes = bytes.next_multiple_of(1 << (bytes.ilog2() - 2));
        let mut spare = self.spare.borrow_mut();
        let region = match spare.get_mut(&bytes).and_then(Vec::pop) {
            Some(region) => region,
            None => {
                if spare.iter().map(|(bytes, all)| bytes * all.len()).sum::<usize>()
                    > MOST_SPARE_BYTES
                {
                    self.commands.wait().map_err(device_failure)?;
                    spare.clear();
                }
                site.region(bytes).map_err(device_failure)?
            }
        };
        Ok(Matrix { region: Some(region), pool: Rc::clone(self), rows, lanes })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Kernels may still be using the regions. If the GPU has failed, none is.
        _ = self.commands.wait();
    }
}

impl Matrix {
    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// The words of a row.
    fn stride(&self) -> usize {
        self.lanes.div_ceil(64)
    }

    fn region(&self) -> &Region {
        self.region.as_ref().expect("it has not been dropped")
    }

    fn region_mut(&mut self) -> &mut Region {
        self.region.as_mut().expect("it has not been dropped")
    }

    /// Sets its first bytes.
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        Rc::clone(&self.pool).commands.write(self.region_mut(), bytes).map_err(device_failure)
    }

    /// Copies all its rows into `words`.
    pub fn read(&self, words: &mut Vec<u64>) -> Result<()> {
        words.resize(self.rows * self.stride(), 0);
        self.pool
            .commands
            .read(self.region(), bytemuck::cast_slice_mut(words))
            .map_err(device_failure)
    }

    /// Has `fill` write all its rows: in place on the host, and else by way of `buffer`.
    fn fill(
        &mut self,
        buffer: &mut Vec<u8>,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let bytes = 8 * self.rows * self.stride();
        if let Some(own) = self.region_mut().on_host() {
            return fill(&mut own[..bytes]);
        }
        buffer.resize(buffer.len().max(bytes), 0);
        fill(&mut buffer[..bytes])?;
        self.write(&buffer[..bytes])
    }
}

impl Drop for Matrix {
    fn drop(&mut self) {
        if let Some(region) = self.region.take() {
            self.pool.spare.borrow_mut().entry(region.bytes()).or_default().push(region);
        }
    }
}
