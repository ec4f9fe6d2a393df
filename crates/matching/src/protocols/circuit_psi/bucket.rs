//! One bucket's programmable OPRF, without I/O.

use super::cuckoo::{self, EMPTY};
use super::layout::{CHOICES, Layout};
use super::{Bins, Keys};
use crate::on_shares::{Word, pack, random_blocks, unpack};
use crate::protocols::okvs::Matrix;
use crate::protocols::oprf::{Function, HEAD, Instance};
use crate::storage::pages::Scratch;
use crate::{Error, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use hushgrid_channel::random;
use hushgrid_ot::symmetric::{Cipher, hash};
use hushgrid_ot::vole::VoleReceiver;

/// The bytes of an entry that one solution of the store's system covers.
const PART_BYTES: usize = 32;

pub(super) struct Bucket<'a> {
    pub layout: &'a Layout,
    pub oprf: Instance,
}

/// What the receiver keeps until the sender answers.
pub(super) struct Asked<W> {
    bins: Bins<W>,
    /// Each key with its choice, and its bin.
    items: Vec<u128>,
    places: Vec<u32>,
    /// The head of the query.
    pub head: [u128; HEAD],
}

/// A key with the number of one of its choices. Keys are digests, so these never collide.
fn item(key: u128, choice: usize) -> u128 {
    key ^ (choice as u128) << 64
}

fn unlucky() -> Error {
    Error::System("the keys did not fit their random tables, which is very rare; run again".into())
}

impl Bucket<'_> {
    fn cipher(&self, purpose: &[u8; 4]) -> Cipher {
        Cipher::new(hash(&[
            purpose,
            &self.oprf.salt.to_le_bytes(),
            &(self.oprf.number as u32).to_le_bytes(),
        ]))
    }

    /// The blocks in an entry.
    fn entry_blocks(&self) -> usize {
        self.layout.entry_bytes().div_ceil(16)
    }

    /// Each item's secret stretched to an entry: block i is πx ⊕ x, where x is the secret XOR i.
    fn pads(&self, function: &Function, items: &[u128], scratch: Scratch<'_>) -> Vec<u128> {
        let (blocks, mut secrets) = (self.entry_blocks(), vec![0; items.len()]);
        function.evaluate(items, &mut secrets, |_, _| {}, scratch);
        let inputs =
            || secrets.iter().flat_map(|secret| (0..blocks as u128).map(move |i| secret ^ i));
        let mut pads = Vec::with_capacity(secrets.len() * blocks);
        inputs().for_each(|input| pads.push(input));
        self.cipher(b"pads").encrypt(&mut pads);
        pads.iter_mut().zip(inputs()).for_each(|(pad, input)| *pad ^= input);
        pads
    }

    /// Each part's first block in an entry, and its bytes.
    fn parts(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let bytes = self.layout.entry_bytes();
        (0..bytes).step_by(PART_BYTES).map(move |at| (at / 16, PART_BYTES.min(bytes - at)))
    }

    /// The receiver puts its keys in bins, and asks for their secrets.
    pub fn ask<W: Word>(
        &self,
        vole: &VoleReceiver,
        keys: &Keys<W>,
        scratch: Scratch<'_>,
    ) -> Result<(Vec<u128>, Asked<W>)> {
        let Layout { bins: count, ref shape, .. } = *self.layout;
        let choices = cuckoo::choices(&self.cipher(b"bins"), &keys.digests, count);
        let mut labels = cuckoo::place(&choices, count).ok_or_else(unlucky)?;
        let mut cells = vec![W::default(); count * shape.widths.len()];
        let (mut items, mut places) = (Vec::new(), Vec::new());
        let rows = labels.iter_mut().zip(cells.chunks_exact_mut(shape.widths.len()));
        for (bin, (label, row)) in rows.enumerate().filter(|(_, (key, _))| **key != EMPTY) {
            let key = *label as usize;
            items.push(item(keys.digests[key], bin / (count / CHOICES)));
            places.push(bin as u32);
            row[..shape.led].copy_from_slice(&keys.cells[key * shape.led..][..shape.led]);
            *label = keys.labels.get(key).copied().unwrap_or(0);
        }
        let query = self.oprf.query(vole, &items, scratch)?;
        // An empty bin's tag is zero, which is the sender's with no more than the usual chance.
        let bins = Bins { tags: vec![0; count], cells, labels };
        let head = *query.first_chunk().expect("it has a head");
        Ok((query, Asked { bins, items, places, head }))
    }

    /// The sender draws its bins, and makes the store in which each of its items decodes to its
    /// bin's tag and to its cells less its bin's, all under that item's pad.
    pub fn answer<W: Word>(
        &self,
        function: &Function,
        keys: &Keys<W>,
        mut scratch: Scratch<'_>,
    ) -> Result<(Vec<u8>, Bins<W>)> {
        let Layout { bins: count, ref shape, .. } = *self.layout;
        let (widths, blocks) = (self.layout.entry_widths(), self.entry_blocks());
        let (row_cells, sent) = (shape.widths.len(), widths.len() - 1);
        let tags = random_blocks(count)?;
        let mut cells = Vec::from_iter(random_blocks(count * row_cells)?.into_iter().map(W::of));
        cells.chunks_exact_mut(row_cells).for_each(|row| row[..shape.led].fill(W::default()));

        let items = keys.digests.iter().map(|&key| std::array::from_fn(|choice| item(key, choice)));
        let items = Vec::<[u128; CHOICES]>::from_iter(items).into_flattened();
        let mut entries = self.pads(function, &items, scratch.rest());
        let choices = cuckoo::choices(&self.cipher(b"bins"), &keys.digests, count);
        let (mut row, mut packed) = (vec![0u128; widths.len()], vec![0u128; blocks + 1]);
        let pairs = entries.chunks_exact_mut(blocks).zip(choices.as_flattened());
        for (index, (entry, &bin)) in pairs.enumerate() {
            let own = &keys.cells[index / CHOICES * sent..][..sent];
            let shares = &cells[bin as usize * row_cells + shape.led..];
            row[0] = tags[bin as usize];
            for ((cell, own), &share) in row[1..].iter_mut().zip(own).zip(shares) {
                *cell = own.minus(share).into();
            }
            pack(&widths, &row, cast_slice_mut(&mut packed));
            entry.iter_mut().zip(&packed).for_each(|(pad, block)| *pad ^= block);
        }

        let columns = self.layout.store_columns();
        let matrix = Matrix::new(&self.cipher(b"okvs"), &items, columns, &mut scratch);
        let mut store = Vec::with_capacity(columns * self.layout.entry_bytes());
        for (first, bytes) in self.parts() {
            let encode = if bytes > 16 { encode::<4> } else { encode::<2> };
            let part = Part { blocks, first, bytes, columns };
            encode(&matrix, part, &entries, &mut store, scratch.rest())?;
        }
        Ok((store, Bins { tags, cells, labels: Vec::new() }))
    }

    /// The receiver decodes the store. A key that the sender lacks gets random bytes.
    pub fn read<W: Word>(
        &self,
        function: &Function,
        Asked { mut bins, items, places, .. }: Asked<W>,
        mut store: &[u8],
        mut scratch: Scratch<'_>,
    ) -> Bins<W> {
        let (widths, blocks) = (self.layout.entry_widths(), self.entry_blocks());
        let (shape, columns) = (&self.layout.shape, self.layout.store_columns());
        let mut entries = self.pads(function, &items, scratch.rest());
        let matrix = Matrix::new(&self.cipher(b"okvs"), &items, columns, &mut scratch);
        for (first, bytes) in self.parts() {
            let decode = if bytes > 16 { decode::<4> } else { decode::<2> };
            let sent = store.split_off(..columns * bytes).expect("the store has every part");
            let part = Part { blocks, first, bytes, columns };
            decode(&matrix, part, sent, &mut entries, scratch.rest());
        }
        for (index, bin) in places.into_iter().enumerate() {
            let mut entry = unpack::<u128>(&widths, cast_slice(&entries[index * blocks..]));
            bins.tags[bin as usize] = entry.next().expect("an entry starts with its tag");
            let row = &mut bins.cells[bin as usize * shape.widths.len() + shape.led..];
            entry.zip(row).for_each(|(share, cell)| *cell = W::of(share));
        }
        bins
    }
}

/// Some bytes of every entry, from its block `first` of `blocks`.
#[derive(Clone, Copy)]
struct Part {
    blocks: usize,
    first: usize,
    bytes: usize,
    columns: usize,
}

fn encode<const WORDS: usize>(
    matrix: &Matrix<'_>,
    Part { blocks, first, bytes, columns }: Part,
    entries: &[u128],
    store: &mut Vec<u8>,
    mut scratch: Scratch<'_>,
) -> Result<()> {
    // Free columns that were not random would show where the keys' bands lie.
    let table = scratch.take::<[u64; WORDS]>(columns);
    Cipher::new(random::value()?).stream(0, cast_slice_mut(table));
    let value = |index: usize| cast_slice(&entries[index * blocks + first..][..WORDS / 2])[0];
    if !matrix.encode_over(matrix.order().map(value), table, scratch) {
        return Err(unlucky());
    }
    table.iter().for_each(|entry| store.extend_from_slice(&cast_slice(entry)[..bytes]));
    Ok(())
}

fn decode<const WORDS: usize>(
    matrix: &Matrix<'_>,
    Part { blocks, first, bytes, columns }: Part,
    sent: &[u8],
    entries: &mut [u128],
    mut scratch: Scratch<'_>,
) {
    let table = scratch.take::<[u64; WORDS]>(columns);
    for (entry, sent) in table.iter_mut().zip(sent.chunks_exact(bytes)) {
        cast_slice_mut(entry)[..bytes].copy_from_slice(sent);
    }
    matrix.decode(table, |index, value| {
        let words = cast_slice_mut::<_, u64>(&mut entries[index * blocks + first..][..WORDS / 2]);
        words.iter_mut().zip(value).for_each(|(pad, word)| *pad ^= word);
    });
}
