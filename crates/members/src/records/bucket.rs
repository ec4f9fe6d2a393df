//! Buckets: a fixed number of equal slots, in the order of their tags, and the provider's signature.
//!
//! A slot is a tag and a padded, encrypted record, or as many random bytes.

use super::oprf::Output;
use super::store::Description;
use crate::derive::{SIGNATURE_BYTES, Signer, Verifier, is_signed, same};
use crate::stored::{DAMAGED, Fields, Parsed};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use zeroize::Zeroizing;

pub(super) const TAG_BYTES: usize = 16;
const MAC_BYTES: usize = 16;
/// What a slot holds besides its record, and a record besides the text of each cell.
pub(super) const SLOT_OVERHEAD: usize = TAG_BYTES + MAC_BYTES;
pub(super) const CELL_OVERHEAD: usize = 4;
const LABEL: &str = "hushgrid bucket";

/// Where a record lies among all. It shares no byte with the tag, or tags would give padding away.
pub(super) fn place(output: &Output) -> u64 {
    u64::from_le_bytes(output.as_chunks().0[0])
}

pub(super) fn bucket_of(place: u64, buckets: u32) -> u32 {
    ((u128::from(place) * u128::from(buckets)) >> 64) as u32
}

fn tag(output: &Output) -> &[u8] {
    &output[16..][..TAG_BYTES]
}

/// A key seals one record, so the nonce is fixed.
fn cipher(output: &Output) -> (LessSafeKey, Nonce) {
    let key = UnboundKey::new(&CHACHA20_POLY1305, &output[32..]).expect("the key has 32 bytes");
    (LessSafeKey::new(key), Nonce::assume_unique_for_key([0; 12]))
}

/// Writes each text after its length, or gives `None` if they do not fit.
pub(super) fn write_cells<'a>(
    mut room: &mut [u8],
    cells: impl Iterator<Item = &'a str>,
) -> Option<()> {
    for cell in cells {
        room.split_off_mut(..CELL_OVERHEAD)?.copy_from_slice(&(cell.len() as u32).to_le_bytes());
        room.split_off_mut(..cell.len())?.copy_from_slice(cell.as_bytes());
    }
    Some(())
}

pub(super) fn read_cell(fields: &mut Fields<'_>) -> Parsed<String> {
    let length = fields.number()? as usize;
    Ok(str::from_utf8(fields.bytes(length)?).map_err(|_| DAMAGED)?.to_owned())
}

/// Fills a slot of zeros, or gives `None` if the cells do not fit.
pub(super) fn seal_slot<'a>(
    slot: &mut [u8],
    output: &Output,
    cells: impl Iterator<Item = &'a str>,
) -> Option<()> {
    let (slot_tag, rest) = slot.split_at_mut(TAG_BYTES);
    let (record, mac) = rest.split_last_chunk_mut::<MAC_BYTES>()?;
    write_cells(record, cells)?;
    let (key, nonce) = cipher(output);
    mac.copy_from_slice(key.seal_in_place_separate_tag(nonce, Aad::empty(), record).ok()?.as_ref());
    slot_tag.copy_from_slice(tag(output));
    Some(())
}

/// Sorts the slots, which mixes records with padding, and signs them as bucket `number`.
pub(super) fn close(signer: &Signer, number: u32, slots: &[u8], slot_bytes: usize) -> Vec<u8> {
    let mut sorted = Vec::from_iter(slots.chunks(slot_bytes));
    sorted.sort_unstable();
    let mut bucket = sorted.concat();
    let signature = signer.sign(LABEL, &[&number.to_le_bytes(), &bucket]);
    bucket.extend(signature.as_ref());
    bucket
}

/// The cells of the record with this output, or `None` if the provider sealed no such record.
pub(super) fn open(
    (store, description): (&Verifier, &Description),
    bucket: &[u8],
    output: &Output,
) -> Parsed<Option<Vec<String>>> {
    let (slots, signature) = bucket.split_last_chunk::<SIGNATURE_BYTES>().ok_or(DAMAGED)?;
    let number = description.bucket_for(output);
    if !is_signed(store, LABEL, &[&number.to_le_bytes(), slots], signature) {
        return Err(format!("bucket {number} is not as the provider sealed it"));
    }
    let mut slots = slots.chunks_exact(description.slot_bytes as usize);
    let Some(slot) = slots.find(|slot| same(&slot[..TAG_BYTES], tag(output))) else {
        return Ok(None);
    };
    let ((key, nonce), mut sealed) = (cipher(output), Zeroizing::new(slot[TAG_BYTES..].to_vec()));
    let mut record =
        Fields(key.open_in_place(nonce, Aad::empty(), &mut sealed).map_err(|_| DAMAGED)?);
    description.columns.iter().map(|_| read_cell(&mut record)).collect::<Parsed<_>>().map(Some)
}
