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
    // For each element, counting turns from 1: the last in which it was used, and whether it was then
    // written; and the last in which it was written, and by which cell. Untouched zeros take no memory.
    let mut histories = vec![[0u32; 4]; object.cell_at(object.size - 1).0 + 1];
    const EVERY_TURN: u32 = u32::MAX;
    let fixed = read.iter().chain(&view.written).filter(|&&cell| cell < STRIDED);
    fixed
        .for_each(|cell| histories[*cell] = [EVERY_TURN, view.written.contains(cell).into(), 0, 0]);
    let name = |cell: usize| (cell - STRIDED) as u32;
    let mut holds = |&turn: &usize| {
        cells.iter().all(|&(cell, offsets, reads, writes, link)| {
            let (element, now) = (object.cell_at(offsets.at(turn) as usize).0, turn as u32 + 1);
            let [used, wrote, written @ ..] = &mut histories[element];
            let has_two_names = *used >= now && (writes || *wrote == 1);
            let expected =
                link.filter(|_| turn > 0).map_or([0; 2], |&writer| [now - 1, name(writer)]);
            let is_stale = reads && *written != expected;
            (*used, *wrote) = (now.max(*used), writes.into());
            *written = if writes { [now, name(cell)] } else { *written };
            !has_two_names && !is_stale
        })
    };
    (0..count.min(EVERY_TURN as usize - 1)).take_while(&mut holds).count()
}
