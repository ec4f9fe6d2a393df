//! Sorting hashes, whose leading bits say almost exactly where each belongs.

/// Among uniform values, a slot of one on average holds more than this almost never.
const MOST_IN_SLOT: u32 = 16;

/// Fills `sorted` with `items`. `lead` must never fall as items rise; it is fast if that is uniform.
pub(crate) fn sort_uniform<T: Ord + Copy>(items: &[T], sorted: &mut [T], lead: impl Fn(&T) -> u32) {
    let slot = |item: &T| ((u64::from(lead(item)) * items.len() as u64) >> 32) as usize;
    let mut next = vec![0u32; items.len()];
    items.iter().for_each(|item| next[slot(item)] += 1);
    if next.iter().max() > Some(&MOST_IN_SLOT) {
        sorted.copy_from_slice(items);
        return sorted.sort_unstable();
    }
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for item in items {
        let place = &mut next[slot(item)];
        sorted[*place as usize] = *item;
        *place += 1;
    }
    for end in 1..sorted.len() {
        let (item, mut place) = (sorted[end], end);
        while place > 0 && sorted[place - 1] > item {
            sorted[place] = sorted[place - 1];
            place -= 1;
        }
        sorted[place] = item;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_whether_or_not_the_items_are_uniform() {
        for (count, mask) in [(0, !0), (1, !0), (5000, !0), (5000, 0xfff << 52), (5000, 0xff)] {
            let mut items = vec![0u64; count];
            hushgrid_channel::random::fill(&mut items).unwrap();
            items.iter_mut().for_each(|item| *item &= mask);
            let mut sorted = vec![0; count];
            sort_uniform(&items, &mut sorted, |item| (item >> 32) as u32);
            items.sort_unstable();
            assert_eq!(sorted, items);
        }
    }
}
