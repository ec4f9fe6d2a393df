use crate::support::*;
use hushgrid_protocols::channel::Channel;
use hushgrid_protocols::ot::{Receiver, Sender};
use std::collections::HashSet;

const DELTA: u128 = 0x0123_4567_89ab_cdef_fedc_ba98_7654_3211;

fn choices(count: usize) -> Vec<bool> {
    (0..count).map(|index| index.count_ones() % 3 == 1).collect()
}

#[test]
fn correlated_labels_differ_by_delta_and_never_repeat_in_either_direction() {
    let counts = [0, 1, 127, 129, 8192, 8193, 270_000, 1];
    let play = |channel: &Channel, sends_on: usize| {
        let (out, back) = (channel.stream(sends_on), channel.stream(1 - sends_on));
        let send = || {
            let mut sender = Sender::new(out, DELTA).unwrap();
            counts.map(|count| sender.correlated(out, count).unwrap().to_vec()).concat()
        };
        let receive = || {
            let mut receiver = Receiver::new(back).unwrap();
            counts
                .map(|count| receiver.correlated(back, &choices(count)).unwrap().to_vec())
                .concat()
        };
        together(send, receive)
    };
    let (a, b) = channels(LONG);
    let (a, b) = together(|| play(&a, 0), || play(&b, 1));
    let chosen = counts.map(choices).concat();
    for (zero, received) in [(&a.0, &b.1), (&b.0, &a.1)] {
        let expected = zero.iter().zip(&chosen).map(|(q, &bit)| if bit { q ^ DELTA } else { *q });
        assert!(expected.eq(received.iter().copied()));
    }
    assert_eq!(a.0.iter().chain(&b.0).collect::<HashSet<_>>().len(), 2 * chosen.len());
}

#[test]
fn random_transfer_gives_the_chosen_one_of_two_unrelated_keys() {
    let (a, b) = channels(LONG);
    let (chosen, a, b) = (choices(300), a.stream(0), b.stream(0));
    let (pairs, keys) = together(
        || Sender::new(a, DELTA).unwrap().random(a, 300).unwrap(),
        || Receiver::new(b).unwrap().random(b, &chosen).unwrap(),
    );
    assert!((0..300).all(|i| pairs[i][usize::from(chosen[i])] == keys[i]));
    assert_eq!(pairs.iter().map(|[zero, one]| zero ^ one).collect::<HashSet<_>>().len(), 300);
}
