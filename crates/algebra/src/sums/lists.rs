//! Many sums of different lengths, each of its own choice of points.

use std::collections::BTreeMap;
use std::ops::Range;

use super::pace::Windows;
use super::points::Points;
use super::scalars::magnitude_bits;
use super::stages::{Source, Sum};
use crate::engine::executor::Executor;
use crate::ops::fold::Items;
use crate::plan::Plan;
use crate::{Column, ColumnBuf, Curve, Engine, Result, Rows, Status};

/// Points are validated and summed this many at a time, which bounds memory.
const SLICE: usize = 1 << 19;

/// Lists of products, each an index into a set of points and perhaps a scalar.
#[derive(Default)]
pub(crate) struct Lists {
    ends: Vec<usize>,
    choices: Vec<u32>,
    scalars: Vec<u8>,
    /// Zero where the points are just added.
    scalar_bytes: usize,
}

impl Lists {
    pub fn with_scalars(scalar_bytes: usize) -> Self {
        Self { scalar_bytes, ..Self::default() }
    }

    pub fn one_empty() -> Self {
        Self { ends: vec![0], ..Self::default() }
    }

    /// The point must be in the set, and the scalar of the lists' length.
    pub fn push(&mut self, point: u32, scalar: &[u8]) {
        assert_eq!(scalar.len(), self.scalar_bytes, "scalars have one length");
        self.choices.push(point);
        self.scalars.extend_from_slice(scalar);
    }

    pub fn end_list(&mut self) {
        self.ends.push(self.choices.len());
    }

    fn range(&self, list: usize) -> Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]
    }

    /// The choices and the scalars of these lists, each filled up to the length of the longest.
    fn padded(&self, lists: &[usize]) -> (usize, Vec<u8>, Vec<u8>) {
        let length = lists.iter().map(|&list| self.range(list).len()).max().unwrap_or(0).max(1);
        let (mut choices, mut scalars, width) = (vec![], vec![], self.scalar_bytes);
        for (row, range) in lists.iter().map(|&list| self.range(list)).enumerate() {
            choices
                .extend(self.choices[range.clone()].iter().flat_map(|point| point.to_le_bytes()));
            choices.resize((row + 1) * length * size_of::<u32>(), u8::MAX);
            scalars.extend_from_slice(&self.scalars[range.start * width..range.end * width]);
            scalars.resize((row + 1) * length * width, 0);
        }
        (length, choices, scalars)
    }
}

impl Engine {
    /// Each list's sum in the form of `to`, where infinity has the width of other points.
    pub(crate) fn sum_lists(&self, points: &Points, lists: &Lists, to: &Curve) -> Result<Rows> {
        let mut load = super::load(to, lists.choices.len());
        if lists.scalar_bytes == 0 {
            load.row_cost /= 20.0;
        }
        self.on_some_device(&load, |executor| self.sum_lists_on(executor, points, lists, to))
    }

    pub(super) fn sum_lists_on(
        &self,
        executor: &Executor,
        points: &Points,
        lists: &Lists,
        to: &Curve,
    ) -> Result<Rows> {
        assert!(lists.choices.iter().all(|&point| (point as usize) < points.len()));
        // Chains read the first point when they have no other.
        let stand_in;
        let points = if points.is_empty() {
            let width = to.uncompressed().point_bytes();
            stand_in = Points::of_valid(to, Rows::of_cells(vec![0; width], width));
            &stand_in
        } else {
            points
        };
        // Lists that differ by less than twofold run together.
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for list in 0..lists.ends.len() {
            classes.entry(lists.range(list).len().next_power_of_two()).or_default().push(list);
        }
        let (pace, width) = (executor.pace(&to.domain), to.point_bytes());
        let mut sums = vec![0; lists.ends.len() * width];
        for class in classes.values() {
            let (products, choices, scalars) = lists.padded(class);
            let (mut plan, bytes) = (Plan::new(class.len()), lists.scalar_bytes);
            let choices = plan.input(Column::fixed(&choices, products * size_of::<u32>())?);
            let (scalars, windows) = if bytes == 0 {
                (None, Windows::UNIT)
            } else {
                let scalars = plan.input(Column::fixed(&scalars, products * bytes)?);
                (Some((scalars, bytes)), pace.windows(products, magnitude_bits(to, bytes), false))
            };
            let points = Source::Chosen(points.slab(0..points.len(), windows), choices);
            let sum = Sum {
                domain: &to.domain,
                products,
                scalars,
                refuses_unreduced: false,
                points,
                windows,
            };
            let weighed = plan.sum(&pace, &sum);
            plan.write_sums(&weighed, to);
            let found = self.run_sums(executor, &plan, to, products)?;
            for (row, &list) in class.iter().enumerate() {
                sums[list * width..][..width].copy_from_slice(found.column().get(row));
            }
        }
        Ok(Rows::of_cells(sums, width))
    }

    /// Each row's sum of its points, each times `scalar(item)` if scalars have a length. A row takes
    /// the status of its first point to fail the `checks`. Infinity has the width of other points.
    pub(crate) fn sum_items<'s>(
        &self,
        curve: &Curve,
        (items, checks): (&Items, u32),
        scalar_bytes: usize,
        scalar: impl Fn(usize) -> &'s [u8],
    ) -> Result<Rows> {
        let plain = curve.uncompressed();
        let (mut parts, mut part_owners, mut failures) = (vec![], vec![], vec![]);
        for (index, owners) in items.owners.chunks(SLICE).enumerate() {
            let first = index * SLICE;
            let cells = ColumnBuf::from_iter(&items.items[first..][..owners.len()]);
            let valid = self.recode(&plain, cells.column(), checks)?;
            failures.extend(valid.failed_rows().map(|item| (owners[item], valid.status(item))));
            let mut lists = Lists::with_scalars(scalar_bytes);
            for (item, &owner) in owners.iter().enumerate() {
                lists.push(item as u32, scalar(first + item));
                if owners.get(item + 1) != Some(&owner) {
                    lists.end_list();
                    part_owners.push(owner);
                }
            }
            let sums = self.sum_lists(&Points::of_valid(curve, valid), &lists, &plain)?;
            parts.extend_from_slice(sums.column().bytes());
        }
        let (mut lists, mut owners) = (Lists::default(), (0..).zip(part_owners).peekable());
        for row in 0..items.rows {
            while let Some((part, _)) = owners.next_if(|&(_, owner)| owner == row) {
                lists.push(part, &[]);
            }
            lists.end_list();
        }
        let parts = Points::of_valid(curve, Rows::of_cells(parts, plain.point_bytes()));
        let mut sums = self.sum_lists(&parts, &lists, curve)?;
        failures.into_iter().rev().for_each(|(row, status)| sums.set_status(row, status));
        items.malformed.iter().for_each(|&row| sums.set_status(row, Status::PointEncoding));
        Ok(sums)
    }

    /// One sum of products for each row. Its cell of `scalars` holds scalars of
    /// [`Curve::secret_bytes`] each, end to end, and its cell of `points` as many points, all in one
    /// encoding. Two empty cells give infinity. A row takes the status of its first bad point.
    ///
    /// Its time depends on the scalars, so they should be public.
    ///
    /// # Errors
    /// If the columns differ in length, the curve is x25519, or the device fails.
    pub fn msm_each<'a>(
        &self,
        curve: &Curve,
        scalars: impl Into<Column<'a>>,
        points: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        curve.require_whole_points("sums of points")?;
        let (scalars, points, width) = (scalars.into(), points.into(), curve.secret_bytes());
        let rows = Plan::over(&[scalars, points])?.rows;
        let mut items = Items { rows, owners: vec![], items: vec![], malformed: vec![] };
        let (mut factors, mut ragged) = (vec![], vec![]);
        for row in 0..rows {
            let (scalars, points) = (scalars.get(row), points.get(row));
            let count = scalars.len() / width;
            if !scalars.len().is_multiple_of(width) {
                ragged.push(row);
            } else if !points.len().is_multiple_of(count) || points.len() < count {
                items.malformed.push(row);
            } else if let Some(point_bytes) = points.len().checked_div(count) {
                factors.extend(scalars.chunks(width));
                items.items.extend(points.chunks(point_bytes));
                items.owners.resize(items.items.len(), row);
            }
        }
        let mut sums = self.sum_items(curve, (&items, 0), width, |item| factors[item])?;
        ragged.into_iter().for_each(|row| sums.set_status(row, Status::ScalarLength));
        Ok(curve.shorten_infinity(sums))
    }
}
