//! Finding a key that fills an unlikely share of the rows, at the cost of one comparison a row.
//!
//! Within a chunk, keys compete by hash for a few slots, as in Boyer and Moore's vote for a
//! majority. A key that fills more rows than all the others of its slot ends up holding it.

use std::collections::HashMap;

const SLOTS: usize = 1024;
/// The most keys that a chunk puts forward, and that are remembered.
const NOMINEES: usize = 4;
const MOST_REMEMBERED: usize = 1024;
/// A key is unlikely if it has this many rows, this share of them, and this many times the usual.
const FEWEST_ROWS: u64 = 5;
const ONE_ROW_IN: u64 = 200;
const TIMES_THE_USUAL: u64 = 5;

#[derive(Clone, Copy, Default)]
struct Slot {
    key: u32,
    votes: u32,
    /// Rows of the key since it took the slot, and the first of them.
    rows: u32,
    first_row: u32,
}

/// The vote within one chunk.
pub(crate) struct Ballot(Vec<Slot>);

impl Ballot {
    pub fn new() -> Self {
        Self(vec![Slot::default(); SLOTS])
    }

    #[inline]
    pub fn count(&mut self, digest: u128, row: usize) {
        let (slot, key) = (&mut self.0[digest as usize % SLOTS], (digest >> 32) as u32);
        if slot.key == key {
            (slot.votes, slot.rows) = (slot.votes + 1, slot.rows + 1);
        } else if slot.votes <= 1 {
            *slot = Slot { key, votes: 1, rows: 1, first_row: row as u32 };
        } else {
            slot.votes -= 1;
        }
    }

    /// `quote` gives the key of a row of the chunk, as a user should see it.
    pub fn close(self, quote: impl Fn(usize) -> String) -> Frequent {
        let mut repeated =
            Vec::from_iter(self.0.iter().enumerate().filter(|(_, slot)| slot.rows > 1));
        repeated.sort_by_key(|(_, slot)| std::cmp::Reverse(slot.rows));
        let nominee = |&(place, slot): &(usize, &Slot)| {
            ((place, slot.key), (slot.rows.into(), quote(slot.first_row as usize)))
        };
        Frequent(repeated.iter().take(NOMINEES).map(nominee).collect())
    }
}

/// Keys that repeat, each with a lower bound on its rows.
#[derive(Default)]
pub(crate) struct Frequent(HashMap<(usize, u32), (u64, String)>);

impl Frequent {
    pub fn add(&mut self, later: Self) {
        for (key, (rows, text)) in later.0 {
            self.0.entry(key).or_insert((0, text)).0 += rows;
        }
        if self.0.len() > MOST_REMEMBERED {
            let mut counts = Vec::from_iter(self.0.values().map(|&(rows, _)| rows));
            let median = *counts.select_nth_unstable(MOST_REMEMBERED / 2).1;
            self.0.retain(|_, &mut (rows, _)| rows > median);
        }
    }

    /// The unlikely ones, the commonest first, among so many rows with so many distinct keys.
    pub fn unlikely(&self, rows: u64, keys: u64) -> Vec<(u64, &str)> {
        let mut found =
            Vec::from_iter(self.0.values().map(|(count, text)| (*count, text.as_str())));
        found.retain(|&(count, _)| {
            let usual = rows.saturating_sub(count) as f64 / keys.saturating_sub(1).max(1) as f64;
            count >= FEWEST_ROWS.max(rows / ONE_ROW_IN)
                && count as f64 >= usual * TIMES_THE_USUAL as f64
        });
        found.sort_by_key(|&(count, text)| (std::cmp::Reverse(count), text));
        found
    }
}
