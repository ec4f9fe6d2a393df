//! A server, and then a caller, that deviates in each of its messages.

use super::*;
use crate::Error;
use crate::index::MOST_QUERY_KEYS;
use crate::index::messages::{BATCH_KEYS, GO_ON, PROTOCOL, batches, greeting};
use crate::index::server::MOST_CALLS_OF_A_PEER;
use hushgrid_channel::server::{self, Caller};
use hushgrid_channel::wire::{Terms, Wire};
use hushgrid_service::oprf::{Element, Key, Questions};
use parking_lot::Mutex;
use std::collections::HashSet;
use std::time::Instant;

/// It sees each message's number, the batch that it answers if any, and the honest message. If it
/// shortens that, the server hangs up.
type Lie<'a> = Box<dyn FnMut(usize, &[Element], &mut Vec<u8>) + Send + 'a>;

/// Gives `callers` a way to query a server that tells a lie of their choice.
fn with_liar<'a>(folder: &Folder, callers: impl FnOnce(&dyn Fn(u64, Lie<'a>) -> Result<Vec<u64>>)) {
    let (indexes, secret) = ([folder.open("list").unwrap()], folder.secret());
    let (port, lie) =
        (server::Server::bind("127.0.0.1:0").unwrap(), Mutex::<Option<Lie>>::default());
    let terms = Terms::between(PROTOCOL, &SERVER, &[CALLERS[0].fingerprint()], LONG);
    let converse = |caller: &Caller| -> Option<()> {
        let (wire, mut lie) = (terms.answer(caller.socket.clone()).ok()?, lie.lock().take()?);
        caller.welcome();
        let mut send = |number, batch: &[Element], honest: &[u8]| {
            let mut message = honest.to_vec();
            lie(number, batch, &mut message);
            wire.send(&[&message]).ok().filter(|()| message.len() >= honest.len())
        };
        send(0, &[], &greeting(secret.publisher()))?;
        let keys = u64::from_le_bytes(wire.receive().ok()?);
        send(1, &[], GO_ON.as_flattened())?;
        (2..).zip(batches(keys)).try_for_each(|(number, batch)| {
            let mut blinded = vec![[0; 32]; batch.count()];
            wire.receive_into(blinded.as_flattened_mut()).ok()?;
            send(number, &blinded, &answer(&secret.key, blinded.clone()))
        })
    };
    let query = |keys, chosen| {
        *lie.lock() = Some(chosen);
        let found = ask(0..keys, &indexes, &remote(&port.address.to_string(), 0))?;
        Ok(found.row_numbers().collect())
    };
    let serve = |stop: &AtomicBool| port.run(LONG, || stop.load(Relaxed), |it| _ = converse(it));
    beside(serve, || callers(&query));
}

fn answer(key: &Key, blinded: Vec<Element>) -> Vec<u8> {
    key.answer(&ENGINE, &[blinded]).unwrap().remove(0).unwrap().into_flattened()
}

fn in_message<'a>(target: usize, change: impl Fn(&[Element], &mut Vec<u8>) + Send + 'a) -> Lie<'a> {
    Box::new(move |number, batch, message| {
        if number == target {
            change(batch, message);
        }
    })
}

#[test]
fn a_server_that_changes_any_byte_or_breaks_off_is_caught() {
    let folder = Folder::new();
    folder.build("list", list([0, 2]));
    with_liar(&folder, |query| {
        assert_eq!(query(3, in_message(0, |_, _| {})).unwrap(), [0, 2]);
        for (number, length) in [64, 32, 5 * 32].into_iter().enumerate() {
            for at in 0..length {
                let outcome = query(3, in_message(number, move |_, it| it[at] ^= 1 << (at % 8)));
                assert!(matches!(outcome, Err(Error::Peer(_))), "{number}, {at}: {outcome:?}");
            }
        }
        for (number, kept) in [(1, 0), (1, 31), (2, 0), (2, 96), (2, 159)] {
            let outcome = query(3, in_message(number, move |_, it| it.truncate(kept)));
            assert!(matches!(outcome, Err(Error::Peer(_))), "{number}, {kept}: {outcome:?}");
        }
    });
}

#[test]
fn a_server_cannot_hide_a_match_behind_sound_points_and_proofs() {
    let folder = Folder::new();
    folder.build("list", list([0, 2]));
    let key = &folder.secret().key;
    let other = &Key { public: key.public, ..Key::generate(&ENGINE).unwrap() };
    let under_another_key =
        |batch: &[Element], it: &mut Vec<u8>| *it = answer(other, batch.to_vec());
    with_liar(&folder, |query| {
        for (keys, lie) in [
            (3, in_message(2, under_another_key)),
            (3, in_message(2, |batch, it| it[32..64].copy_from_slice(&batch[1]))),
            (3, in_message(2, |_, it| it[..96].rotate_left(32))),
            (
                3,
                in_message(2, |batch, it| *it = answer(key, batch.iter().rev().copied().collect())),
            ),
            (3, in_message(2, |batch, it| *it = answer(key, vec![batch[0]; 3]))),
            (3, in_message(2, |_, it| it.fill(0))),
            (BATCH_KEYS + 1, in_message(3, under_another_key)),
        ] {
            assert!(refusal(query(keys, lie)).contains("the proof of its answers does not hold"));
        }
    });
}

#[test]
fn a_server_never_sees_the_same_point_twice() {
    let (folder, seen) = (Folder::new(), &Mutex::new(HashSet::<Element>::new()));
    folder.build("list", list([0, 2]));
    with_liar(&folder, |query| {
        for _ in 0..2 {
            query(50, in_message(2, |batch, _| seen.lock().extend(batch))).unwrap();
        }
    });
    assert_eq!(seen.lock().len(), 100);
}

fn call(address: &str, caller: usize, timeout: Duration) -> Result<Wire> {
    let terms = Terms::between(PROTOCOL, &CALLERS[caller], &[SERVER.fingerprint()], timeout);
    terms.reach::<64>(address).map(|(wire, _)| wire)
}

/// A call whose keys have been announced, and whether it was told to go on.
fn announce(address: &str, keys: u64) -> (Wire, bool) {
    let wire = call(address, 0, LONG).unwrap();
    wire.send(&[&keys.to_le_bytes()]).unwrap();
    let goes_on = wire.receive::<32>().is_ok_and(|verdict| verdict == [0; 32]);
    (wire, goes_on)
}

fn bytes_until_the_end(wire: &Wire) -> usize {
    (0..).take_while(|_| wire.receive::<1>().is_ok()).count()
}

#[test]
fn a_caller_gets_no_answer_that_it_was_not_charged_for() {
    let folder = Folder::new();
    let (indexes, point) = ([folder.index("list", list(0..9))], folder.secret().key.public);
    let served = folder.serve(&with_quota(10), |address| {
        // Each announces two keys.
        for (sent, cells) in
            [(&[point; 5][..], 4), (&[point, [0; 32]], 0), (&[[0xff; 32], point], 0)]
        {
            let (wire, goes_on) = announce(address, 2);
            wire.send(&[sent.as_flattened()]).unwrap();
            assert_eq!((goes_on, bytes_until_the_end(&wire)), (true, 32 * cells));
        }
        assert!(announce(address, 2).1, "it hangs up, and the keys stay spent");
        let (refused, goes_on) = announce(address, 3);
        let _ = refused.send(&[[point; 3].as_flattened()]);
        assert_eq!((goes_on, bytes_until_the_end(&refused)), (false, 0));
        assert_eq!(ask(7..9, &indexes, &remote(address, 0)).unwrap().row_numbers().count(), 2);
    });
    assert_eq!((served.queries, served.keys, served.over_quota, served.failed_calls), (2, 4, 1, 3));
    folder.serve(&ServerOptions::default(), |address| {
        let sizes = [MOST_QUERY_KEYS, MOST_QUERY_KEYS + 1, u64::MAX];
        assert_eq!(sizes.map(|keys| announce(address, keys).1), [true, false, false]);
    });
}

#[test]
fn batches_that_wait_are_answered_together_and_a_bad_one_spoils_no_other() {
    let folder = Folder::new();
    folder.build("list", list(0..9));
    let public = folder.secret().key.public;
    let served = folder.serve(&ServerOptions::default(), |address| {
        let asked = [2000, 1, 2, 3, 4, 5, 6, 7].map(|keys| {
            (announce(address, keys as u64).0, Questions::new(&ENGINE, vec!["key"; keys]).unwrap())
        });
        let bad = announce(address, 1).0;
        asked.iter().for_each(|(wire, it)| wire.send(&[it.blinded.as_flattened()]).unwrap());
        bad.send(&[&[0xff; 32]]).unwrap();
        for (wire, questions) in &asked {
            let mut answer = questions.blank_answer();
            wire.receive_into(answer.as_flattened_mut()).unwrap();
            assert!(questions.finish(&ENGINE, &public, &answer).unwrap().is_some());
        }
        assert_eq!(bytes_until_the_end(&bad), 0);
    });
    assert!(served.largest_batch > 1 && served.failed_calls == 1, "{served:?}");
}

#[test]
fn each_side_turns_a_stranger_away_at_once() {
    let (folder, stranger) = (Folder::new(), Identity::generate().unwrap());
    let (indexes, start) = ([folder.index("list", list(0..9))], Instant::now());
    let served = folder.serve(&ServerOptions::default(), |address| {
        for (own, peer, cause) in
            [(&stranger, &*SERVER, "refused this side"), (&CALLERS[0], &stranger, "fingerprint is")]
        {
            let refusal =
                refusal(ask(0..9, &indexes, &Remote::new(address, own, peer.fingerprint(), LONG)));
            assert!(refusal.contains(cause), "{refusal}");
        }
    });
    assert!(served.keys == 0 && start.elapsed() < LONG / 2);
}

#[test]
fn a_peer_that_holds_calls_open_keeps_out_only_itself_and_not_for_ever() {
    let folder = Folder::new();
    folder.build("list", list(0..9));
    let second = Duration::from_secs(1);
    folder.serve(&ServerOptions::default(), |address| {
        let mut held = Vec::from_iter((0..MOST_CALLS_OF_A_PEER).map(|_| announce(address, 1).0));
        assert!(call(address, 0, second).is_err() && call(address, 1, LONG).is_ok());
        held.pop();
        call(address, 0, LONG).unwrap();
    });
    folder.serve(&ServerOptions { timeout: second, ..ServerOptions::default() }, |address| {
        let start = Instant::now();
        assert_eq!(bytes_until_the_end(&announce(address, 1).0), 0);
        assert!(start.elapsed() < LONG / 2);
    });
}
