//! Sums of BLS keys and of BLS signatures, and signatures by many known keys.

use super::fold::{Items, divide};
use crate::error::invalid;
use crate::kernel::flags;
use crate::plan::Plan;
use crate::sums::Lists;
use crate::{
    BlsSuite, Column, Curve, Engine, Message, Points, Result, Rows, Scheme, SignatureOptions,
    Status,
};

/// The bit of a point's first byte that Zcash's encodings set for infinity.
const INFINITY_FLAG: u8 = 0x40;

fn require_bls(curve: &Curve) -> Result<()> {
    if curve.default_scheme() == Some(Scheme::Bls) {
        return Ok(());
    }
    invalid(format!("keys and signatures on {} do not aggregate; use bls12-381", curve.name()))
}

/// The keys that a cell names, or why it names none.
fn signers(cell: &[u8], keys: &Points) -> std::result::Result<Vec<u32>, Status> {
    let ([_, ..], []) = cell.as_chunks::<4>() else { return Err(Status::NoSigners) };
    let numbers = cell.as_chunks().0.iter().map(|number| u32::from_le_bytes(*number));
    let known = |number: u32| match number as usize {
        index if index >= keys.len() => Err(Status::UnknownSigner),
        index if keys.cells().column().get(index)[0] & INFINITY_FLAG != 0 => Err(Status::Infinity),
        _ => Ok(number),
    };
    numbers.map(known).collect()
}

impl Engine {
    fn sum_cells(&self, group: &Curve, cells: Column, checks: u32) -> Result<Rows> {
        let items = Items::split(cells, |cell| divide(cell, |rest| group.leading_point(rest)));
        let mut sums = self.sum_items(group, (&items, checks), 0, |_| &[])?;
        for row in 0..items.rows {
            if cells.get(row).is_empty() {
                sums.set_status(row, Status::PointEncoding);
            } else if checks & flags::FINITE != 0
                && sums.get(row).is_some_and(|sum| sum[0] & INFINITY_FLAG != 0)
            {
                sums.set_status(row, Status::Infinity);
            }
        }
        Ok(sums)
    }

    /// The sum of the BLS keys that each cell holds end to end, compressed or not. A key at infinity or
    /// outside the subgroup fails its row, and so does a sum at infinity. The sum is safe to verify
    /// with only if every key came with a proof of possession.
    ///
    /// # Errors
    /// If the curve is not BLS12-381, or the device fails.
    pub fn aggregate_keys<'a>(&self, curve: &Curve, keys: impl Into<Column<'a>>) -> Result<Rows> {
        require_bls(curve)?;
        self.sum_cells(curve, keys.into(), flags::FINITE)
    }

    /// The sum of the BLS signatures that each cell holds end to end, compressed or not. `curve` is the
    /// group of the keys.
    ///
    /// # Errors
    /// If the curve is not BLS12-381, or the device fails.
    pub fn aggregate_signatures<'a>(
        &self,
        curve: &Curve,
        signatures: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        require_bls(curve)?;
        self.sum_cells(&curve.other_group()?, signatures.into(), 0)
    }

    /// Checks each row's BLS signature against the sum of some known keys, which all signed its
    /// message. A cell of `signers` holds indices into `keys` end to end, each 32 bits and
    /// little-endian; one that repeats counts each time. Every key must have come with a proof of
    /// possession. A row fails if it names no key, one that `keys` lacks, or infinity.
    ///
    /// # Errors
    /// If the curve is not BLS12-381 or not that of the keys, the suite is not
    /// [`BlsSuite::ProofOfPossession`], the columns differ in length, or the device fails.
    pub fn verify_signers<'a>(
        &self,
        curve: &Curve,
        options: &SignatureOptions,
        keys: &Points,
        signers: impl Into<Column<'a>>,
        signature: impl Into<Column<'a>>,
        message: Message<'a>,
    ) -> Result<Rows> {
        require_bls(curve)?;
        let (cells, signature, suite) =
            (signers.into(), signature.into(), options.settings(curve)?.suite);
        if keys.curve().domain != curve.domain {
            return invalid(format!(
                "the keys are points of {}, not of {}",
                keys.curve().name(),
                curve.name()
            ));
        } else if suite != BlsSuite::ProofOfPossession {
            return invalid(format!("keys of the {suite} suite may not be added up; use pop"));
        }
        let rows = Plan::over(&[cells, signature, message.column()])?.rows;
        let (mut lists, mut refused) = (Lists::default(), vec![]);
        for row in 0..rows {
            match self::signers(cells.get(row), keys) {
                Ok(numbers) => numbers.into_iter().for_each(|number| lists.push(number, &[])),
                Err(status) => refused.push((row, status)),
            }
            lists.end_list();
        }
        let sums = self.sum_lists(keys, &lists, &curve.uncompressed())?;
        let mut verdicts = self.verify(curve, options, &sums, signature, message)?;
        refused.into_iter().for_each(|(row, status)| verdicts.set_status(row, status));
        Ok(verdicts)
    }
}
