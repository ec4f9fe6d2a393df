use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hushgrid_channel::memory::{play, play_tapped};
use hushgrid_channel::{Channel, Side};

use super::*;
use crate::{Checked, Ideal};

fn sides(ots: &dyn Source, size: Size) -> (VoleSender, VoleReceiver) {
    let sender = |ours: &Channel| VoleSender::set_up(ours.stream(0), ots, 2, size);
    play(sender, |theirs| VoleReceiver::set_up(theirs.stream(0), ots, 2, size)).unwrap()
}

/// A, B and C of one segment.
fn open((sender, receiver): &(VoleSender, VoleReceiver), segment: usize) -> Result<[Blocks; 3]> {
    let (a, challenge) = receiver.values(segment)?;
    let (b, answer) = sender.labels(segment, challenge);
    Ok([a, b, receiver.labels(segment, challenge, answer)?])
}

#[test]
fn the_correlation_holds_at_every_size_and_no_element_repeats() {
    // From SoftSpoken; from silent OT; and from two rounds, with a segment across them.
    for (segments, length) in [(1, 1), (3, 400), (2, 4000), (43, 19_000)] {
        let (sides, mut seen) = (sides(&Checked, Size { segments, length }), HashSet::new());
        let (mut ones, chosen) = ([0; 128], (0..segments).filter(|it| !(2..40).contains(it)));
        for segment in chosen.clone() {
            let [a, b, c] = open(&sides, segment).unwrap();
            assert!((0..length).all(|i| c[i] == b[i] ^ multiply(a[i], sides.0.delta())));
            seen.extend(a.iter().chain(&*b));
            (0..128).for_each(|bit| ones[bit] += a.iter().filter(|&a| a >> bit & 1 == 1).count());
        }
        let count = chosen.count() * length;
        assert_eq!(seen.into_iter().collect::<Vec<u128>>().len(), 2 * count);
        assert!(ones.iter().all(|ones| (2 * ones).abs_diff(count) <= 6 * count.isqrt()));
    }
}

#[test]
fn each_tree_has_one_fresh_element_of_noise_anywhere() {
    let (_, VoleReceiver(segments)) =
        sides(&Ideal::default(), Size { segments: 900, length: 1000 });
    let Elements::Extended(rounds) = segments.elements else { panic!("it is long") };
    let (mut values, mut eighths) = (HashSet::new(), [0; 8]);
    for tree in 0..1000 {
        let mut noise = [0; rounds::LEAVES];
        rounds.noise(tree, &mut noise);
        let [hole] = Vec::from_iter((0..noise.len()).filter(|&leaf| noise[leaf] != 0))[..] else {
            panic!("a tree has one hole")
        };
        assert!(values.insert(noise[hole]));
        eighths[hole / 128] += 1;
    }
    assert!(eighths.iter().all(|count| (60..190).contains(count)), "{eighths:?}");
}

#[test]
fn the_challenge_is_masked() {
    let (_, receiver) = sides(&Ideal::default(), Size { segments: 1, length: 1 });
    let ((values, [seed, sum]), mut weight) = (receiver.values(0).unwrap(), [0]);
    Cipher::new(seed).stream(0, &mut weight);
    assert_ne!(sum, multiply(values[0], weight[0]));
}

/// The sender's frames are eleven rounds of silent OT, in two frames each but the last, and then
/// the round of elements.
#[test]
fn a_false_tree_at_any_stage_fails_the_check() {
    let size = Size { segments: 4, length: 19_000 };
    for (frame, block) in [(0, 3), (4, 1000), (21, 11 * 65 + 2), (21, 11 * 66 + 10)] {
        let (ots, sent) = (Ideal::default(), AtomicUsize::new(0));
        let tap = move |side, _, bytes: &mut [u8]| {
            if side == Side::Listener && sent.fetch_add(1, Relaxed) == frame {
                bytes[16 * block + 5] ^= 1;
            }
        };
        let sides = play_tapped(
            tap,
            |ours| VoleSender::set_up(ours.stream(0), &ots, 2, size),
            |theirs| VoleReceiver::set_up(theirs.stream(0), &ots, 2, size),
        );
        let error = open(&sides.unwrap(), 0).expect_err("the check passed");
        assert!(error.to_string().contains("fail their check"), "{frame}: {error}");
    }
}

#[test]
fn a_leafs_hash_feeds_nothing_linear_forward() {
    let pi = |x: u128| {
        let mut block = [x];
        Cipher::new(9).encrypt(&mut block);
        block[0]
    };
    let row = |leaf: usize| (3 * rounds::LEAVES + leaf) as u128;
    let expected = [0, 1].map(|leaf| pi(pi(5) ^ row(leaf)) ^ pi(5));
    assert_eq!(*rounds::hash_leaves(9, 3, &[5, 5]), expected);
}
