//! SoftSpokenOT against a peer that cheats: the two consistency checks of Roy (2022), as a layer.
//!
//! - **The trees.** Each seed has a digest. The OTs' receiver sends the XOR of each tree's digests,
//!   and a hash of them all. The sender works out the one that it lacks, and compares.
//! - **The choices.** All 32 small VOLEs must be given the same ones. For a random linear hash R of
//!   a bit plane, the receiver sends R(choices) and a hash of R(v) for each of its 128 planes. The
//!   sender compares with R(w) + Δ(bit)·R(choices). The last 256 OTs mask R, and are dropped.
//!
//! R has 256 bits and follows from the messages before it, so neither check takes a round trip. A
//! cheater can stake the run on a guess of c bits of Δ, and survives with a chance of 2^-c.

use crate::field::dot;
use crate::planes::{self, CHUNK_ROWS, PLANE_BLOCKS, ZERO};
use crate::small_vole::{VoleReceiver, VoleSender};
use crate::softspoken::{K, SYMBOLS, SoftSpokenReceiver, SoftSpokenSender, bits_of, pack};
use crate::symmetric::{Cipher, mask};
use crate::{Blocks, Receiver, Result, Sender, Source, base};
use hushgrid_channel::{Stream, random, violation};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

/// 256 bits.
type Wide = [u128; 2];

const MASK_ROWS: usize = 256;

/// [`SoftSpoken`](crate::SoftSpoken), with its checks. A sender that has failed must not be used
/// again, nor its Δ.
pub struct Checked;

struct Side<Core> {
    core: Core,
    /// Of all that the receiver has sent since the base OTs.
    transcript: Sha256,
}

fn wide(hasher: Sha256) -> Wide {
    bytemuck::pod_read_unaligned(&hasher.finalize())
}

fn digest(blocks: &[Wide]) -> Wide {
    wide(Sha256::new_with_prefix(b"hushgrid checked ot").chain_update(bytemuck::cast_slice(blocks)))
}

fn add(a: Wide, b: &Wide) -> Wide {
    [a[0] ^ b[0], a[1] ^ b[1]]
}

fn digests_of(seeds: &[u128]) -> impl Iterator<Item = Wide> {
    seeds.iter().map(|&seed| digest(&[[seed, 0]]))
}

impl Source for Checked {
    fn sender(&self, stream: Stream<'_>, delta: u128) -> Result<Box<dyn Sender>> {
        let keys = base::keys(stream, &bits_of(!delta))?;
        let message = stream.receive::<Wide>(128 + 1 + SYMBOLS + 1)?;
        let (trees, sums) = message.split_at(128 + 1);
        let (bits, mut digests) =
            (bits_of(delta), Zeroizing::new(Vec::with_capacity(SYMBOLS << K)));
        let vole = VoleReceiver::showing_leaves(&bits, &keys, trees, |seeds| {
            digests.extend(digests_of(seeds));
        });
        for ((tree, &sum), bits) in digests.chunks_mut(1 << K).zip(sums).zip(bits.chunks(K)) {
            tree[0] = tree[1..].iter().fold(sum, add);
            // Back into the receiver's order, with no address that depends on Δ.
            for (level, &bit) in bits.iter().enumerate() {
                for left in (0..1 << K).filter(|left| left >> level & 1 == 0) {
                    let right = left | 1 << level;
                    let swap = add(tree[left], &tree[right]).map(|half| half & mask(bit));
                    (tree[left], tree[right]) = (add(swap, &tree[left]), add(swap, &tree[right]));
                }
            }
        }
        if digest(&digests) != sums[SYMBOLS] {
            return Err(violation("its trees for oblivious transfer fail their check"));
        }
        let core = SoftSpokenSender { vole, delta: delta.into(), chunks_used: 0 };
        let transcript = Sha256::new_with_prefix(bytemuck::cast_slice(&message));
        Ok(Box::new(Side { core, transcript }))
    }

    fn receiver(&self, stream: Stream<'_>) -> Result<Box<dyn Receiver>> {
        Ok(Box::new(Side::receiver(stream, |_| {})?))
    }
}

impl Sender for Side<SoftSpokenSender> {
    fn delta(&self) -> u128 {
        *self.core.delta
    }

    fn correlated(&mut self, stream: Stream<'_>, count: usize) -> Result<Blocks> {
        let observe = |message: &[u128]| self.transcript.update(bytemuck::cast_slice(message));
        let mut labels = self.core.extend(stream, with_masks(count), observe)?;
        let mut hashes = hash_planes(&self.transcript, &labels, &[]);
        let [choices, expected] = stream.receive_one::<[Wide; 2]>()?;
        for (hash, &bit) in hashes.iter_mut().zip(&*bits_of(self.delta())) {
            *hash = add(choices.map(|half| half & mask(bit)), hash);
        }
        if digest(&hashes[..128]) != expected {
            return Err(violation("its choices in oblivious transfer fail their check"));
        }
        labels.truncate(count);
        Ok(labels)
    }
}

impl Receiver for Side<SoftSpokenReceiver> {
    fn correlated(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Blocks> {
        self.choose(stream, choices, |_| {})
    }
}

/// Tests pass a `cheat` that changes the messages, and the rest is then made to fit them.
impl Side<SoftSpokenReceiver> {
    fn receiver(stream: Stream<'_>, cheat: impl FnOnce(&mut [Wide])) -> Result<Self> {
        let mut digests = Zeroizing::new(Vec::with_capacity(SYMBOLS << K));
        let keys = base::pairs(stream, 128)?;
        let (vole, mut message) =
            VoleSender::showing_leaves(&keys, |seeds| digests.extend(digests_of(seeds)))?;
        cheat(&mut message);
        message.extend(digests.chunks(1 << K).map(|tree| tree.iter().fold([0; 2], add)));
        message.push(digest(&digests));
        stream.send(&message)?;
        let transcript = Sha256::new_with_prefix(bytemuck::cast_slice(&message));
        Ok(Self { core: SoftSpokenReceiver { vole, chunks_used: 0 }, transcript })
    }

    fn choose(
        &mut self,
        stream: Stream<'_>,
        choices: &[bool],
        cheat: impl Fn(&mut [u128]),
    ) -> Result<Blocks> {
        let (count, spare) = (with_masks(choices.len()), Zeroizing::new(random::value::<Wide>()?));
        let mut all = Zeroizing::new(Vec::with_capacity(count));
        all.extend(choices);
        all.resize(count - MASK_ROWS, false);
        spare.iter().for_each(|&half| all.extend(&*bits_of(half)));
        let mut labels = self.core.extend(stream, &all, |message| {
            cheat(message);
            self.transcript.update(bytemuck::cast_slice(message));
        })?;
        let hashes = hash_planes(&self.transcript, &labels, &all);
        stream.send(&[[hashes[128], digest(&hashes[..128])]])?;
        labels.truncate(choices.len());
        Ok(labels)
    }
}

fn with_masks(count: usize) -> usize {
    count.next_multiple_of(128) + MASK_ROWS
}

/// R of each of the labels' 128 bit planes, and then of the `choices`.
fn hash_planes(transcript: &Sha256, labels: &[u128], choices: &[bool]) -> Zeroizing<Vec<Wide>> {
    let blocks = labels.len() / 128;
    let mut weights = wide(transcript.clone()).map(|key| {
        let mut weights = vec![0; blocks];
        Cipher::new(key).stream(0, &mut weights);
        weights
    });
    weights[0][blocks - 2..].copy_from_slice(&[1, 0]);
    weights[1][blocks - 2..].copy_from_slice(&[0, 1]);
    let mut hashes = Zeroizing::new(vec![[0; 2]; 129]);
    let (mut planes, mut choices) = (Zeroizing::new(vec![ZERO; 129]), choices.chunks(CHUNK_ROWS));
    for (chunk, labels) in labels.chunks(CHUNK_ROWS).enumerate() {
        planes::from_rows::<2>(bytemuck::cast_slice(labels), &mut planes[..128]);
        planes[128] = pack(choices.next().unwrap_or_default());
        for (hash, plane) in hashes.iter_mut().zip(&*planes) {
            let part = weights.each_ref().map(|it| dot(plane, &it[chunk * PLANE_BLOCKS..]));
            *hash = add(part, hash);
        }
    }
    hashes
}

#[cfg(test)]
mod tests {
    use super::*;
    use hushgrid_channel::memory::play;

    /// Whether the sender accepts the set-up, and then 300 OTs.
    fn accepts(delta: u128, trees: fn(&mut [Wide]), choices: fn(&mut [u128])) -> [bool; 2] {
        let mut passed = [false; 2];
        _ = play(
            |ours| {
                let mut sender = Checked.sender(ours.stream(0), delta)?;
                passed[0] = true;
                sender.correlated(ours.stream(0), 300).map(|_| passed[1] = true)
            },
            |theirs| {
                let stream = theirs.stream(0);
                Side::receiver(stream, trees)?.choose(stream, &[true; 300], choices)
            },
        );
        passed
    }

    #[test]
    fn a_spoilt_tree_passes_only_where_delta_never_opens_the_spoilt_sum() {
        assert_eq!(accepts(0b0100, |trees| trees[2][0] ^= 1, |_| {}), [false; 2]);
        assert_eq!(accepts(0b1011, |trees| trees[2][0] ^= 1, |_| {}), [true; 2]);
    }

    /// Unchecked, this is how a receiver reads Δ off, four bits at a time.
    #[test]
    fn a_choice_that_differs_between_voles_passes_only_on_a_right_guess_of_delta() {
        for symbol in 0..16 {
            let passed = accepts(u128::MAX << 4 | symbol, |_| {}, |message| message[0] ^= 4);
            assert_eq!(passed, [true, symbol == 0]);
        }
    }

    #[test]
    fn the_hash_of_the_choices_is_masked() {
        let labels = vec![0; with_masks(5)];
        let mut choices = vec![false; labels.len()];
        [128 + 3, 256 + 5].into_iter().for_each(|row| choices[row] = true);
        assert_eq!(hash_planes(&Sha256::new(), &labels, &choices)[128], [1 << 3, 1 << 5]);
    }
}
