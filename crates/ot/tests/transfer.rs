//! Each source of OTs, between two threads.

use hushgrid_channel::{Channel, memory::play};
use hushgrid_ot::{Checked, Ideal, Silent, SoftSpoken, Source};
use std::collections::HashSet;

const DELTA: u128 = 0x0123_4567_89ab_cdef_fedc_ba98_7654_3211;

fn choices(count: usize) -> Vec<bool> {
    (0..count).map(|index| index.count_ones() % 3 == 1).collect()
}

fn sources() -> [Box<dyn Source>; 4] {
    [
        Box::new(SoftSpoken),
        Box::new(Checked),
        Box::new(Silent { threads: 2 }),
        Box::new(Ideal::default()),
    ]
}

#[test]
fn correlated_labels_differ_by_delta_and_never_repeat_in_either_direction() {
    let counts = [0, 1, 127, 129, 8192, 8193, 270_000, 1];
    for source in sources() {
        let side = |channel: &Channel, sends_on: usize| {
            let (out, back) = (channel.stream(sends_on), channel.stream(1 - sends_on));
            let send = || {
                let mut sender = source.sender(out, DELTA)?;
                Ok(counts.map(|count| sender.correlated(out, count).unwrap().to_vec()).concat())
            };
            let receive = || {
                let mut receiver = source.receiver(back)?;
                let labels = |count| receiver.correlated(back, &choices(count)).unwrap().to_vec();
                Ok(counts.map(labels).concat())
            };
            hushgrid_channel::threads::both(send, receive)
        };
        let (a, b) = play(|a| side(a, 0), |b| side(b, 1)).unwrap();
        let chosen = counts.map(choices).concat();
        for (zero, received) in [(&a.0, &b.1), (&b.0, &a.1)] {
            let expected = zero.iter().zip(&chosen).map(|(q, &c)| if c { q ^ DELTA } else { *q });
            assert!(expected.eq(received.iter().copied()));
        }
        assert_eq!(a.0.iter().chain(&b.0).collect::<HashSet<_>>().len(), 2 * chosen.len());
    }
}
