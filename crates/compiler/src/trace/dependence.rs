//! Whether the iterations of a template meet in an array, other than as it has them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{Object, STRIDED};
use super::view::View;

pub const TANGLED: &str = "it reads elements that iterations before the last one wrote; keep what it \
    needs in variables, or move the work into a function, to be traced once";

/// For each strided cell that reads what another wrote one iteration before: the two.
pub fn links(view: &View) -> FxHashMap<usize, usize> {
    let offsets = |cell: usize| &view.strided[cell - STRIDED].0;
    let writers: FxHashMap<_, _> =
        view.written.range(STRIDED..).map(|&cell| (offsets(cell).at(0), cell)).collect();
    let readers = view.imports.iter().map(|&(cell, _)| cell).filter(|&cell| cell >= STRIDED);
    readers.filter_map(|cell| Some((cell, *writers.get(&offsets(cell).at(1))?))).collect()
}

/// How many of `count` iterations use the object as the template does: no element goes by two names
/// in one iteration if either is written, and each that is read is as it was before the loop or,
/// for a link, as the last iteration left it.
pub fn independent(view: &View, object: &Object, count: usize) -> usize {
    if view.written.is_empty() || view.strided.is_empty() {
        return count;
    }
    let links = links(view);
    let read: FxHashSet<_> = view.imports.iter().map(|&(cell, _)| cell).collect();
    let cells = Vec::from_iter((STRIDED..).zip(&view.strided).map(|(cell, (offsets, _))| {
        (cell, offsets, read.contains(&cell), view.written.contains(&cell), links.get(&cell))
    }));
    /// The last turn in which an element was used, and whether it was written; then the last turn
    /// in which it was written, and by which cell.
    type History = (Option<(usize, bool)>, Option<(usize, usize)>);
    let mut histories = FxHashMap::<usize, History>::default();
    let mut holds = |&turn: &usize| {
        cells.iter().all(|&(cell, offsets, reads, writes, link)| {
            let element = object.cell_at(offsets.at(turn) as usize).0;
            let (used, written) = histories.entry(element).or_default();
            let has_two_names = view.written.contains(&element)
                || writes && read.contains(&element)
                || used.is_some_and(|(last, wrote)| last == turn && (writes || wrote));
            let expected = link.filter(|_| turn > 0).map(|&writer| (turn - 1, writer));
            let is_stale = reads && *written != expected;
            (*used, *written) =
                (Some((turn, writes)), if writes { Some((turn, cell)) } else { *written });
            !has_two_names && !is_stale
        })
    };
    (0..count).take_while(&mut holds).count()
}
