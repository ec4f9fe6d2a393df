//! From two ledgers to shares of each group's totals, and from those to the answer.

use super::agreement::{Agreement, SUM_BYTES};
use super::decimal::Decimal;
use super::{Party, Total};
use crate::on_shares::{Computer, Word, random_blocks};
use crate::protocols::COUNT_BYTES;
use crate::protocols::circuit_psi::{Layout, Matcher, Matches};
use crate::terms::{padded, unpadded};
use crate::{Result, Stage};
use hushgrid_algebra::Engine;
use hushgrid_channel::Channel;
use hushgrid_ot::Source;
use hushgrid_ot::symmetric::Cipher;

/// The groups' names in one message.
const STEP_NAMES: usize = 1 << 10;

/// Gives shares of a row for each slot: the count, the listener's sums, and the connector's.
///
/// Circuit PSI gives a shared flag and a shared row for each bin. The flag is multiplied into the
/// row, and the rows are added by the group that the receiver knows for each bin.
pub(super) fn add_up<'a>(
    engine: &'a Engine,
    channel: &'a Channel,
    ots: &'a dyn Source,
    Party { ledger, options, .. }: &Party,
    agreement: &Agreement,
    layout: &'a Layout,
) -> Result<(Computer<'a>, Vec<u128>)> {
    let (terms, widths) = (&agreement.terms, &layout.shape.widths[..]);
    let listener_receives = agreement.listener_receives();
    let (receives, all) = (listener_receives == terms.listens, terms.keys + terms.peer_keys);
    options.report(Stage::Matching, 0, all);
    let mut matcher = Matcher::start(engine, channel, ots, (receives, terms.salt), layout)?;
    let with_senders = if layout.shape.led < widths.len() { layout.all_bins() } else { 0 };
    matcher.computer.foresee_products(receives, with_senders + agreement.grouping_products(layout));
    matcher.computer.foresee_products(!receives, layout.all_bins());
    let mut totals = vec![0; agreement.slots * widths.len()];
    for buckets in layout.batches() {
        let load = |bucket| ledger.keys(layout.partitions(bucket), receives);
        let Matches { flags, mut cells, labels } = matcher.run(buckets.clone(), load)?;
        let computer = &mut matcher.computer;
        computer.select(&flags, (widths, layout.shape.led), &mut cells)?;
        computer.add_by_group(widths, (cells, &labels), &mut totals)?;
        options.report(Stage::Matching, all * buckets.end as u64 / layout.buckets as u64, all);
    }
    if !listener_receives {
        let rows = totals.chunks_mut(widths.len());
        rows.for_each(|row| row[1..].rotate_left(layout.shape.led - 1));
    }
    Ok((matcher.computer, totals))
}

/// Applies the guard and the noise, and reveals the groups that are large enough.
///
/// The side that groups adds a random key to each row, and sends each group's name under its key. A
/// row that is too small is multiplied by zero before it is opened, and its key goes with it.
pub(super) fn conclude(
    computer: &mut Computer<'_>,
    Party { heading, options, .. }: &Party,
    agreement: &Agreement,
    mut totals: Vec<u128>,
) -> Result<Option<Vec<Total>>> {
    let Agreement { terms, slots, min_group, .. } = agreement;
    let (mut widths, learners) =
        (agreement.widths(), options.reveal.learners(computer.channel.side()));
    let counts =
        |totals: &[u128]| Vec::from_iter(totals.iter().step_by(totals.len() / slots).copied());
    let shared = counts(&totals).into_iter().fold(0, Word::plus);
    if terms.min_shared > 0 && !computer.reaches(shared, COUNT_BYTES, terms.min_shared)? {
        return Err(terms.too_few("keys are shared"));
    }
    computer.add_noise(&agreement.scales, &mut totals)?;

    let is_grouped = agreement.group_by.is_some();
    let keys = random_blocks(*slots)?;
    let key_share = |slot: usize| match is_grouped {
        true => keys[slot].times(agreement.groups_here && heading.slots[slot].is_some()),
        false => computer.leads.into(),
    };
    let rows = totals.chunks(widths.len()).enumerate();
    let mut rows = Vec::from_iter(rows.flat_map(|(slot, row)| [row, &[key_share(slot)]].concat()));
    widths.push(SUM_BYTES);
    if *min_group > 0 {
        let is_large = computer.at_least(&counts(&totals), COUNT_BYTES, *min_group)?;
        computer.select(&is_large, (&widths, 0), &mut rows)?;
    }
    let opened = computer.reveal(&widths, &rows, learners)?;
    let (stream, room) = (computer.stream(), agreement.name_bytes);
    if agreement.groups_here && learners[1] {
        for (names, keys) in heading.slots.chunks(STEP_NAMES).zip(keys.chunks(STEP_NAMES)) {
            let seal = |(name, &key): (&Option<String>, &u128)| {
                crypt(key, &padded(name.as_deref().unwrap_or_default(), room))
            };
            stream.send(&Vec::from_iter(names.iter().zip(keys).flat_map(seal)))?;
        }
    }
    let Some(opened) = opened else { return Ok(None) };

    let (mut answer, mut sealed) = (Vec::new(), Vec::new());
    for (slot, row) in opened.chunks(widths.len()).enumerate() {
        if is_grouped && !agreement.groups_here && slot % STEP_NAMES == 0 {
            sealed = stream.receive(room * STEP_NAMES.min(*slots))?;
        }
        let group = match row[widths.len() - 1] {
            0 => continue,
            _ if !is_grouped => None,
            _ if agreement.groups_here => Some(heading.slots[slot].clone().unwrap_or_default()),
            key => Some(unpadded(&crypt(key, &sealed[slot % STEP_NAMES * room..][..room]))?),
        };
        let sum = |(&units, places)| Decimal { units: units as i128, places };
        let places = agreement.sums.iter().flatten().map(|sum| sum.places);
        let unused_bits = 64 - 8 * COUNT_BYTES;
        let count = (row[0] as i64) << unused_bits >> unused_bits;
        answer.push(Total { group, count, sums: row[1..].iter().zip(places).map(sum).collect() });
    }
    answer.sort_by(|a, b| a.group.cmp(&b.group));
    Ok(Some(answer))
}

/// The bytes XOR the stream of a key that is used for nothing else.
fn crypt(key: u128, bytes: &[u8]) -> Vec<u8> {
    let mut stream = vec![0; bytes.len().div_ceil(16)];
    Cipher::new(key).stream(0, &mut stream);
    bytes.iter().zip(bytemuck::cast_slice::<_, u8>(&stream)).map(|(a, b)| a ^ b).collect()
}
