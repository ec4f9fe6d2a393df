//! Peers that deviate: in one message at a time, and by the attack that broke small-field OPRFs.

use super::*;
use crate::Options;
use crate::keys::Digested;
use crate::protocols::okvs::Matrix;
use crate::protocols::oprf::hash_keys;
use crate::protocols::plan::{Offer, Plan};
use crate::storage::key_set::{MOST_ROWS, Marks, add_record};
use crate::storage::memory::Memory;
use crate::storage::pages::Pages;
use crate::storage::shelf::{Batch, Shelf};
use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::memory::{play, play_tapped};
use hushgrid_channel::{Channel, Side as End};
use hushgrid_ot::Checked;
use hushgrid_ot::field::multiply;
use hushgrid_ot::symmetric::hash;
use hushgrid_ot::vole::{Size, VoleReceiver};
use parking_lot::Mutex;
use std::sync::Arc;

fn digests(numbers: Range<u64>) -> Vec<u128> {
    numbers.map(|number| hash(&[&number.to_le_bytes()])).collect()
}

fn key_set(numbers: Range<u64>, memory: &Arc<Memory>) -> KeySet {
    let (shelf, mut batch) = (Shelf::new(memory).unwrap(), Batch::default());
    for (row, digest) in (0..).zip(digests(numbers.clone())) {
        add_record(&mut batch, &Digested { digest, letter_case: 0, placeholder: None }, row);
    }
    shelf.add(&batch).unwrap();
    KeySet::new(shelf, numbers.end - numbers.start).unwrap()
}

fn agree(channel: &Channel, numbers: Range<u64>, memory: u64) -> Result<(Plan, KeySet)> {
    let memory = Arc::new(Memory::new(memory, &std::env::temp_dir(), 2));
    let keys = key_set(numbers, &memory);
    Ok((Plan::agree(channel, &keys, &memory, false, &Options::new([]))?, keys))
}

/// The shared numbers that an honest side finds.
fn honest(channel: &Channel, numbers: Range<u64>, memory: u64) -> Result<Vec<u64>> {
    let ((plan, keys), options) = (agree(channel, numbers.clone(), memory)?, &Options::new([]));
    let (engine, marks) = (&Engine::new(Device::Cpu)?, Marks::new(keys.len(), false));
    let run = Run { engine, channel, ots: &Checked, plan: &plan, options, keys_done: 0.into() };
    intersect(&run, keys)?.mark(&marks)?;
    Ok(numbers.clone().filter(|number| marks.rows.get(number - numbers.start)).collect())
}

/// A frame's sender, its stream, and its number among those.
type Frame = (End, usize, usize);
type Found = [Vec<u64>; 2];

/// What the receiver and the sender find if one bit is flipped, and every frame with its length.
fn tampered(keys: u64, flip: Option<(Frame, usize)>) -> (Result<Found>, Vec<(Frame, usize)>) {
    let frames = Arc::new(Mutex::new(Vec::<(Frame, usize)>::new()));
    let log = Arc::clone(&frames);
    let tap = move |end, stream, bytes: &mut [u8]| {
        let mut log = log.lock();
        let frame =
            (end, stream, log.iter().filter(|(it, _)| (it.0, it.1) == (end, stream)).count());
        log.push((frame, bytes.len()));
        flip.filter(|flip| flip.0 == frame).inspect(|&(_, byte)| bytes[byte] ^= 2);
    };
    let cause = &Mutex::new(None);
    let side = |first| {
        move |channel: &Channel| {
            let note = |error: &Error| {
                if error.to_string().contains("broke the protocol") {
                    *cause.lock() = Some(Error::Peer(error.to_string()));
                }
            };
            honest(channel, first..first + keys, 1 << 30).inspect_err(note)
        }
    };
    let found = play_tapped(tap, side(0), side(keys / 2));
    (
        found.map(Into::into).map_err(|echo| cause.lock().take().unwrap_or(echo)),
        frames.lock().clone(),
    )
}

#[test]
fn a_flipped_bit_in_any_message_stops_the_run_or_only_withholds_matches() {
    // A polynomial on SoftSpoken alone, and a band matrix on silent OT.
    for (keys, places) in [(10, 5), (1500, 1)] {
        let (right, (found, frames)) = (Vec::from_iter(keys / 2..keys), tampered(keys, None));
        assert_eq!(found.unwrap(), [right.clone(), right.clone()]);
        // The first frame is the plan, in which a side may say what it likes.
        for (frame, length) in frames.into_iter().filter(|&((_, stream, n), _)| stream + n > 0) {
            for byte in (1..=places).map(|place| (length * place / (places + 1)) | 5) {
                match tampered(keys, Some((frame, byte % length))).0 {
                    Err(error) => assert!(matches!(error, Error::Peer(_)), "{frame:?}: {error}"),
                    // A changed store or tag is that of a side with other keys.
                    Ok([ours, theirs]) if frame.1 == 2 => {
                        assert!(ours == theirs && ours.iter().all(|key| right.contains(key)));
                    }
                    Ok(found) => assert_eq!(found, [right.clone(), right.clone()], "{frame:?}"),
                }
            }
        }
    }
}

#[test]
fn each_check_stops_the_deviation_that_it_is_for() {
    let (receiver, sender) = (End::Listener, End::Connector);
    for (keys, frame, byte, complaint) in [
        (10, (receiver, 0, 2), 32 * 130, "trees for oblivious transfer"),
        (10, (receiver, 0, 5), 0, "choices in oblivious transfer"),
        (1500, (sender, 0, 3), 100, "trees for silent OT"),
        (10, (sender, 2, 0), 0, "coin"),
        (10, (sender, 2, 0), 16, "trees for silent OT"),
        (10, (receiver, 1, 0), 7, "cannot prove"),
        (10, (receiver, 1, 0), 8, "cannot prove"),
    ] {
        let error = tampered(keys, Some((frame, byte))).0.expect_err(complaint);
        assert!(error.to_string().contains(complaint), "{frame:?}: {error}");
    }
}

/// The cheater encodes each shared key as its h with one bit flipped. Were a bit of a store tied to
/// only a few bits of Δ, trying those against each tag would give all of Δ.
#[test]
fn near_misses_of_shared_keys_show_nothing_of_delta() {
    const KEYS: u64 = 150;
    let cheat = |channel: &Channel| {
        let (plan, _) = agree(channel, 0..KEYS, 1 << 30)?;
        let (stream, keys, columns) =
            (channel.stream(0), digests(0..KEYS), Layout::new(&plan).columns);
        stream.receive_one::<[u8; 32]>()?;
        let vole =
            VoleReceiver::set_up(stream, &Checked, 1, Size { segments: 1, length: columns })?;
        let cipher = Instance { salt: plan.salt, number: 0, segment: 0 }.cipher(0);
        let (mut space, mut values) = (Pages::default().take(1 << 20), vec![0; keys.len()]);
        let (mut scratch, mut table) = (Scratch::new(&mut space), vec![[0; 2]; columns]);
        hash_keys(&cipher, &keys, &mut values);
        (0..128).for_each(|bit| values[bit] ^= 1 << bit);
        let matrix = Matrix::new(&cipher, &keys, columns, &mut scratch);
        let wanted = matrix.order().map(|key| bytemuck::cast(values[key]));
        assert!(matrix.encode::<2>(wanted, &mut table, scratch.rest()));
        let (masks, challenge) = vole.values(0)?;
        let masked = bytemuck::cast_slice::<_, u64>(&masks).iter().zip(table.as_flattened());
        let head: [u64; 8] = bytemuck::cast([0, 0, challenge[0], challenge[1]]);
        channel
            .stream(2)
            .send(&Vec::from_iter(head.into_iter().chain(masked.map(|(a, p)| a ^ p))))?;
        let reply = channel.stream(2).receive::<u128>(2 + KEYS as usize)?;
        let labels = vole.labels(0, challenge, reply[1])?;
        matrix
            .decode::<2>(bytemuck::cast_slice(&labels), |key, it| values[key] = bytemuck::cast(it));
        let is_hit = |key: usize, offset: u128| {
            reply.contains(&hash(&[bytemuck::bytes_of(&[
                keys[key],
                values[key] ^ offset ^ reply[0],
            ])]))
        };
        let some_guess_hits =
            |key: &usize| (0..256).any(|it| is_hit(*key, multiply(it, 1 << (key % 128))));
        channel.stream(1).send(&[0u64; 4])?;
        Ok(Vec::from_iter((0..keys.len()).filter(some_guess_hits)))
    };
    let (hits, found) = play(cheat, |channel| honest(channel, 0..KEYS, 1 << 30)).unwrap();
    assert_eq!((hits, found), (Vec::from_iter(128..150), Vec::new()));
}

#[test]
fn a_sender_cannot_hide_keys_in_its_padding() {
    let side = |keys| {
        move |channel: &Channel| {
            let ((mut plan, keys), options) =
                (agree(channel, 0..keys, 1 << 30)?, &Options::new([]));
            // The larger side alone learns, and the other claims fewer keys than it has.
            (plan.receives, plan.receiver, plan.sender) =
                (!plan.receives, plan.sender, plan.receiver);
            (plan.sender.keys, plan.sender_learns) = (8, false);
            let (engine, keys_done) = (&Engine::new(Device::Cpu)?, 0.into());
            intersect(
                &Run { engine, channel, ots: &Checked, plan: &plan, options, keys_done },
                keys,
            )
        }
    };
    let error = play(side(12), side(20_000)).err().expect("it was believed");
    assert!(error.to_string().contains("than it declared"), "{error}");
}

#[test]
fn little_memory_takes_several_voles_and_loses_no_key() {
    let memory = Memory::limit_for(8 * Size::bytes_held(7000) as u64);
    let side = |first| move |channel: &Channel| honest(channel, first..first + 40_000, memory);
    let (ours, theirs) = play(side(0), side(9)).unwrap();
    assert!(ours == theirs && ours == Vec::from_iter(9..40_000));
}

#[test]
fn unequal_sizes_fit_their_working_space() {
    for [few, many] in [[1, 16_000], [129, 16_000], [1000, 10_000], [16_000, 40_000]] {
        let side = |keys| move |channel: &Channel| honest(channel, 0..keys, 1 << 30);
        let (ours, theirs) = play(side(few), side(many)).unwrap();
        assert!(ours == theirs && ours == Vec::from_iter(0..few));
    }
}

#[test]
fn a_receiver_that_leaves_before_its_query_is_an_error_for_every_worker() {
    let leave = |channel: &Channel| {
        let size = Size { segments: 1, length: agree(channel, 0..3, 1 << 30)?.1.len() as usize };
        channel.stream(0).receive_one::<[u8; 32]>()?;
        VoleReceiver::set_up(channel.stream(0), &Checked, 1, size)?;
        std::thread::sleep(std::time::Duration::from_millis(200));
        channel.stream(2).send(&[0u8])
    };
    let error = play(leave, |channel| honest(channel, 0..70_000, 1 << 30)).unwrap_err();
    assert!(error.to_string().contains("it sent 1 bytes"), "{error}");
}

fn layout(sizes: [u64; 2]) -> Layout {
    let offer = |keys| Offer { keys, threads: 16, working_bytes: 1 << 30, has_gpu: false };
    Layout::new(&Plan::between(sizes.map(offer)))
}

#[test]
fn a_cheater_has_room_for_at_most_twice_the_keys_that_it_declared() {
    let sizes = (1..400).chain((9..=32).flat_map(|bits| [1 << bits, (1 << (bits - 1)) + 1]));
    for ours in sizes {
        for theirs in [1, ours, MOST_ROWS] {
            let most = if ours >= 1000 { ours + 3 * ours / 10 } else { 2 * ours };
            let (asking, telling) = (layout([ours, theirs]), layout([theirs.min(ours), ours]));
            assert!((asking.stores * asking.columns) as u64 <= most, "{ours} against {theirs}");
            assert!((telling.lists * telling.list_keys) as u64 <= most, "{ours} against {theirs}");
            assert!(asking.list_keys.max(asking.store_keys) as u128 <= PLACE);
        }
    }
}

#[test]
fn working_space_follows_the_keys_and_not_the_threads() {
    assert_eq!(layout([100_000; 2]).workers, 2);
    let million = layout([1_000_000; 2]);
    assert!(million.workers >= 12 && million.workers as u64 * million.worker_bytes() <= 20_000_000);
    assert_eq!(layout([2_000_000; 2]).workers, 16);
}
