//! A relay on loopback that carries 100 Mbit/s each way, over all connections together.

use crate::support::{TIMEOUT, check_over, options};
use hushgrid_circuit::Program;
use hushgrid_circuit::align::{Alphabet, Comparison};
use hushgrid_circuit::testing::Dice;
use hushgrid_garble::{Schedule, bench};
use hushgrid_protocols::channel::{Credentials, Identity, Link, STREAMS};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

const BYTE_TIME: Duration = Duration::from_nanos(80);
/// What a thread that woke late may catch up.
const SLACK: Duration = Duration::from_millis(5);

fn pump(mut from: &TcpStream, mut to: &TcpStream, free_at: &Mutex<Instant>) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let arrival = {
            let mut free_at = free_at.lock().unwrap();
            *free_at = (Instant::now() - SLACK).max(*free_at) + BYTE_TIME * count as u32;
            *free_at
        };
        thread::sleep(arrival.saturating_duration_since(Instant::now()));
        if to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    _ = to.shutdown(Shutdown::Write);
}

/// The seconds that a run takes through the relay, and the regions that it swapped.
fn relayed(program: &Program, schedule: Schedule) -> (f64, usize) {
    let (a, b) = (Identity::generate().unwrap(), Identity::generate().unwrap());
    let listener =
        Link::listen("127.0.0.1:0", Credentials::pinned(&a, b.fingerprint()), TIMEOUT).unwrap();
    let (target, relay) =
        (listener.local_address().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = relay.local_addr().unwrap().to_string();
    let connector =
        Link::connect(&address, Credentials::pinned(&b, a.fingerprint()), TIMEOUT).unwrap();
    let directions = &[(); 2].map(|()| Mutex::new(Instant::now()));
    thread::scope(|scope| {
        scope.spawn(move || {
            for near in relay.incoming().take(STREAMS + 1) {
                let ends = [near.unwrap(), TcpStream::connect(target).unwrap()];
                for (from, free_at) in directions.iter().enumerate() {
                    let ends = ends.each_ref().map(|end| end.try_clone().unwrap());
                    ends[from].set_nodelay(true).unwrap();
                    scope.spawn(move || pump(&ends[from], &ends[1 - from], free_at));
                }
            }
        });
        let started = Instant::now();
        let summary =
            check_over((listener, connector), program, [&options(schedule, 2); 2], &mut Dice(41));
        (started.elapsed().as_secs_f64(), summary.swapped_regions)
    })
}

/// A busy machine can only lose time, so it gets up to three tries.
fn assert_gain(program: &Program, one_way: Schedule, least: f64) {
    let (before, _) = relayed(program, one_way);
    let gains = (0..3).map(|_| {
        let (after, swapped) = relayed(program, Schedule::Auto);
        assert_eq!(swapped, 1);
        eprintln!("{one_way}: {before:.2} s; swapped: {after:.2} s; gain: {:.2}", before / after);
        before / after
    });
    assert!(gains.into_iter().any(|gain| gain >= least));
}

#[test]
fn swapping_roles_gains_on_lanes() {
    assert_gain(&bench::lanes_program(1600).unwrap(), Schedule::Coarse, 1.7);
}

#[test]
fn swapping_roles_gains_on_a_wavefront() {
    assert_gain(
        &Comparison::edit(Alphabet::Dna).program([700; 2]).unwrap(),
        Schedule::Wavefront,
        1.4,
    );
}
