//! Stages that read across rows.
//!
//! A job's rows fall into groups of one size, counted from the start of each chunk. A stage across
//! them is launched on items of its own, so many for each group, and may read a whole column. Its
//! results for a group go into rooms. Scratch columns are padded with zeros to whole groups.

use std::ops::Range;

use crate::job::Role;
use crate::{Job, Slot, Stage};

/// The most items of a stage in one chunk. Kernels may pack an item's number into 29 bits.
const MOST_ITEMS: usize = (1 << 29) - 1;

/// How many items a stage works on: one for every `per_item` of each group's `per_group` things.
#[derive(Clone, Copy, Debug)]
pub struct Across {
    /// The things in a group.
    pub per_group: usize,
    /// The things in an item, which may belong to several groups.
    pub per_item: usize,
    /// A room with a byte for each item, for a kernel that reports on items and not on rows.
    pub status: Option<Slot>,
}

impl Job<'_> {
    /// Makes groups of this many rows, rather than of one.
    pub fn group_rows(&mut self, rows: usize) {
        self.group_rows = rows.max(1);
    }

    /// Adds `width` bytes for each group. Unless they are `zeroed`, they start with any contents.
    pub fn room(&mut self, width: usize, zeroed: bool) -> Slot {
        self.add(Role::Room { width, zeroed })
    }

    /// Adds a stage across rows, after the others.
    pub fn stage_across(&mut self, stage: Stage, across: Across) {
        self.stage(stage);
        *self.across.last_mut().expect("one was just added") = Some(across);
    }

    pub(crate) fn groups(&self, rows: usize) -> usize {
        rows.div_ceil(self.group_rows)
    }

    /// What a stage is launched on, in a chunk of so many rows.
    pub(crate) fn items(&self, stage: usize, rows: usize) -> Range<usize> {
        let count = |across: Across| {
            self.groups(rows).saturating_mul(across.per_group).div_ceil(across.per_item)
        };
        0..self.across[stage].map_or(rows, count)
    }

    /// Whether kernels can number the items of a chunk of so many rows.
    pub(crate) fn can_number(&self, rows: usize) -> bool {
        let things = self.across.iter().flatten().map(|across| across.per_group).max();
        self.groups(rows).saturating_mul(things.unwrap_or(0)) <= MOST_ITEMS
    }

    /// The bytes of a column that stages fill, in a chunk of so many rows.
    pub(crate) fn working_bytes(&self, role: &Role, rows: usize) -> usize {
        match *role {
            Role::Scratch { width } => (self.groups(rows) * self.group_rows).saturating_mul(width),
            Role::Room { width, .. } => self.groups(rows).saturating_mul(width),
            Role::Input(_) | Role::Output { .. } => 0,
        }
    }

    /// The bytes of a group's rooms.
    pub(crate) fn room_bytes(&self) -> usize {
        let rooms = self.roles.iter().filter(|role| matches!(role, Role::Room { .. }));
        rooms.filter_map(Role::width).sum()
    }
}
