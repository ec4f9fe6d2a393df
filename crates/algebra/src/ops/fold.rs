//! Combining each row's list of values into one, by rounds that each halve the lists.

use std::ops::Range;

use crate::{Column, Result, Rows, Status};

/// Values are made and combined this many at a time, which bounds memory.
const SLICE: usize = 1 << 15;

/// Values of one width, each with the row that it belongs to, in the order of the rows.
#[derive(Default)]
struct Lists {
    owners: Vec<usize>,
    values: Vec<u8>,
}

impl Lists {
    fn combine(
        self,
        width: usize,
        combine: &impl Fn(Column, Column) -> Result<Rows>,
    ) -> Result<Self> {
        let mut groups = vec![];
        let (mut left, mut right) = (vec![], vec![]);
        let mut rest = &self.values[..];
        for owners in self.owners.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(2)) {
            let values;
            (values, rest) = rest.split_at(owners.len() * width);
            if owners.len() == 2 {
                left.extend_from_slice(&values[..width]);
                right.extend_from_slice(&values[width..]);
            }
            groups.push((owners[0], (owners.len() == 1).then_some(values)));
        }
        if left.is_empty() {
            return Ok(self);
        }
        let results = combine(Column::fixed(&left, width)?, Column::fixed(&right, width)?)?;
        if !results.all_ok() {
            return Err(crate::Error::WrongResult("two valid values did not combine".into()));
        }
        let (mut next, mut used) = (Self::default(), 0);
        for (owner, alone) in groups {
            next.owners.push(owner);
            next.values.extend_from_slice(alone.unwrap_or_else(|| results.column().get(used)));
            used += usize::from(alone.is_none());
        }
        drop(self);
        next.combine(width, combine)
    }
}

/// One value of `width` bytes for each row. `owners` gives the row of each item, in order, and
/// `values` the values of a range of items. A row takes the status of its first item to fail, and
/// is zeros if it has no item.
pub(super) fn fold(
    rows: usize,
    owners: &[usize],
    width: usize,
    values: impl Fn(Range<usize>) -> Result<Rows>,
    combine: impl Fn(Column, Column) -> Result<Rows>,
) -> Result<Rows> {
    let mut status = vec![0; rows];
    let mut partial = Lists::default();
    for (index, owners) in owners.chunks(SLICE).enumerate() {
        let found = values(index * SLICE..index * SLICE + owners.len())?;
        let mut lists = Lists::default();
        for (item, &owner) in owners.iter().enumerate() {
            if let Some(value) = found.get(item) {
                lists.owners.push(owner);
                lists.values.extend_from_slice(value);
            } else if status[owner] == Status::Ok as u8 {
                status[owner] = found.status(item) as u8;
            }
        }
        let mut lists = lists.combine(width, &combine)?;
        partial.owners.append(&mut lists.owners);
        partial.values.append(&mut lists.values);
    }
    let lists = partial.combine(width, &combine)?;
    let mut data = vec![0; rows * width];
    for (&owner, value) in lists.owners.iter().zip(lists.values.chunks(width)) {
        data[owner * width..][..width].copy_from_slice(value);
    }
    Ok(Rows::new(status, data, width, false))
}

/// Cells that each hold items end to end.
pub(crate) struct Items<'a> {
    pub rows: usize,
    pub owners: Vec<usize>,
    pub items: Vec<&'a [u8]>,
    /// Rows that do not divide into whole items. They have none.
    pub malformed: Vec<usize>,
}

impl<'a> Items<'a> {
    pub fn split(cells: Column<'a>, divide: impl Fn(&'a [u8]) -> Option<Vec<&'a [u8]>>) -> Self {
        let rows = cells.rows().unwrap_or(1);
        let mut split = Self { rows, owners: vec![], items: vec![], malformed: vec![] };
        for row in 0..rows {
            if let Some(items) = divide(cells.get(row)) {
                split.items.extend(items);
                split.owners.resize(split.items.len(), row);
            } else {
                split.malformed.push(row);
            }
        }
        split
    }
}

/// Divides a cell into whole items, where `length` reads an item's length from its start.
pub(super) fn divide(
    mut cell: &[u8],
    length: impl Fn(&[u8]) -> Option<usize>,
) -> Option<Vec<&[u8]>> {
    let mut items = vec![];
    while !cell.is_empty() {
        items.push(cell.split_off(..length(cell)?)?);
    }
    Some(items)
}
