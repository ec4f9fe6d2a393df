//! Checking a GPU's kernel against the CPU's, when it is loaded.

use hushgrid_circuit::{Levelled, samples};
use hushgrid_ot::symmetric::Cipher;
use hushgrid_runtime::Site;

use super::{Kernel, Machine, Matrix};
use crate::Result;

/// Over a tile of words, and no whole number of them.
const LANES: usize = 1100;

/// A faulty compiler could leave a mask out alike on both sides, where no answer would show it.
pub(crate) fn check_against_host(site: &Site, kernel: &Kernel) -> Result<()> {
    if sample(&Machine::new(site, kernel, true)?)?
        == sample(&Machine::new(&Site::Host, &Kernel::Host, true)?)?
    {
        return Ok(());
    }
    Err(hushgrid_algebra::Error::WrongResult("the GPU's kernel on shares failed its check".into())
        .into())
}

fn noise(bytes: &mut [u8]) -> Result<()> {
    let mut blocks = vec![0; bytes.len().div_ceil(16)];
    Cipher::new(bytes.len() as u128).stream(0, &mut blocks);
    bytes.copy_from_slice(&bytemuck::cast_slice(&blocks)[..bytes.len()]);
    Ok(())
}

/// What two stages open and give, on made-up shares, triples and messages.
fn sample(machine: &Machine) -> Result<(Vec<Vec<u64>>, Vec<bool>)> {
    let netlist = samples::lane().flatten().expect("a small flat circuit");
    let (tape, buffer) = (machine.load(&Levelled::new(&netlist).whole_tape())?, &mut Vec::new());
    let noisy = |rows, lanes| -> Result<Matrix> {
        let mut matrix = machine.matrix(rows, lanes)?;
        matrix.fill(&mut Vec::new(), noise).map(|()| matrix)
    };
    let (mut slots, mut opened) = (noisy(tape.slots, LANES)?, vec![Vec::new(); 2]);
    machine.advance(&tape, 0, &mut slots, None)?;
    for (stage, opened) in (1..).zip(&mut opened) {
        let triples = noisy(4, tape.stages[stage].ands * LANES)?;
        let mut opening = machine.open(&tape, stage, &mut slots, triples)?;
        opening.ours.read(opened)?;
        opening.receive(buffer, noise)?;
        machine.advance(&tape, stage, &mut slots, Some(opening))?;
    }
    let mut flat = machine.matrix(tape.slots * LANES, 1)?;
    machine.collect(&mut flat, 0, slots.all(), tape.slots as isize)?;
    Ok((opened, machine.download(&flat)?.to_vec()))
}
