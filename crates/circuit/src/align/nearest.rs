//! The smallest few of many numbers, in order, by a network of exchanges.
//!
//! Blocks are sorted, and then meet in a tournament. The smaller half of two sorted blocks is the
//! lesser of each number and its mirror image. That rises and then falls, so a bitonic merge sorts it.

use std::sync::Arc;

use crate::{Builder, Circuit, Result, Wires, constant};

/// About the exchanges that each key goes through, on the way to the `count` smallest.
pub(super) fn layers(count: usize) -> usize {
    let log = count.next_power_of_two().ilog2() as usize;
    log * (log + 1) / 2 + log + 2
}

/// The `count` smallest of at least one key, or all if they are fewer.
pub(super) fn smallest(
    builder: &mut Builder,
    mut keys: Vec<Wires>,
    count: usize,
) -> Result<Vec<Wires>> {
    let (count, width) = (count.min(keys.len()), keys[0].len());
    let (mut pair, [a, b]) = Builder::with_words([width, width]);
    let swaps = pair.less(&b, &a);
    let ordered = [pair.select(swaps, &b, &a), pair.select(swaps, &a, &b)].concat();
    let (exchange, block) = (pair.finish(ordered)?, count.next_power_of_two());
    keys.resize(keys.len().next_multiple_of(block), constant(-1, width).into());

    for size in (1..).map(|log| 1 << log).take_while(|&size| size <= block) {
        merge(builder, &exchange, &mut keys, size, size);
    }
    while keys.len() > block {
        let odd = keys.split_off(keys.len() - keys.len() % (2 * block));
        merge(builder, &exchange, &mut keys, 2 * block, block);
        keys.extend(odd);
    }
    keys.truncate(count);
    Ok(keys)
}

/// Makes each `size` keys, whose halves are sorted, into their `kept` smallest in order.
fn merge(
    builder: &mut Builder,
    exchange: &Arc<Circuit>,
    keys: &mut Vec<Wires>,
    size: usize,
    kept: usize,
) {
    let mut layer = |keys: &mut [Wires], mask: usize| {
        let pairs =
            (0..keys.len()).map(|place| [place, place ^ mask]).filter(|[low, high]| low < high);
        let (places, width) = (Vec::from_iter(pairs.flatten()), keys[0].len());
        let each = Wires::concat(places.iter().map(|&place| &keys[place]));
        let ordered = builder.lanes(exchange, places.len() / 2, Wires::default(), each);
        places
            .into_iter()
            .zip(0..)
            .for_each(|(place, at)| keys[place] = ordered.slice(at * width..(at + 1) * width));
    };
    layer(keys, size - 1);
    *keys = keys.chunks(size).flat_map(|block| block[..kept].to_vec()).collect();
    (0..(size / 2).ilog2()).rev().for_each(|log| layer(keys, 1 << log));
}
