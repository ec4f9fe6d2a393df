//! Sums of BLS keys and of BLS signatures.

use super::fold::{Items, divide, fold};
use crate::error::invalid;
use crate::kernel::{Arithmetic, flags};
use crate::plan::Plan;
use crate::{Column, ColumnBuf, Curve, Engine, Result, Rows, Scheme, Status};

fn require_bls(curve: &Curve) -> Result<()> {
    if curve.default_scheme() == Some(Scheme::Bls) {
        return Ok(());
    }
    invalid(format!("keys and signatures on {} do not aggregate; use bls12-381", curve.name()))
}

impl Engine {
    fn sum_cells(&self, group: &Curve, cells: Column, checks: u32) -> Result<Rows> {
        let plain = group.uncompressed();
        let recode = |to: &Curve, points: Column, flags| {
            let mut plan = Plan::over(&[points])?;
            let cells = [plan.output(to.point_bytes()), plan.input(points)];
            plan.compute(Arithmetic::Recode, &to.domain, &cells, to.mode() | flags);
            self.run(&plan)
        };
        let items = Items::split(cells, |cell| divide(cell, |rest| group.leading_point(rest)));
        let sums = fold(
            items.rows,
            &items.owners,
            plain.point_bytes(),
            |range| recode(&plain, ColumnBuf::from_iter(&items.items[range]).column(), checks),
            |left, right| self.add(&plain, left, right),
        )?;
        let mut results = recode(group, sums.column(), checks | flags::ANY_ORDER)?;
        results.take_failures(&sums);
        let empty = (0..items.rows).filter(|&row| cells.get(row).is_empty());
        for row in empty.chain(items.malformed) {
            results.set_status(row, Status::PointEncoding);
        }
        Ok(results)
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
}
