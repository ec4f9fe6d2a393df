//! A relay on loopback that carries 100 Mbit/s each way, over all connections together.

use crate::support::{TIMEOUT, check_over, options};
use hushgrid_channel::{Credentials, Identity, Link, STREAMS};
use hushgrid_circuit::Program;
use hushgrid_circuit::align::{Alphabet, Comparison};
use hushgrid_circuit::samples;
use hushgrid_circuit::testing::Dice;
use hushgrid_programs::Schedule;
use parking_lot::Mutex;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

const BYTE_TIME: Duration = Duration::from_nanos(80);
/// What a thread that woke late may catch up.
const SLACK: Duration = Duration::from_millis(5);

fn pump(mut from: &TcpStream, mut to: &TcpStream, free_at: &Mutex<Instant>) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let arrival = {
            let mut free_at = free_at.lock();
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

/// A busy machine can only lose time, so each schedule counts with its best of three runs.
fn assert_gain(program: &Program, one_way: Schedule, least: f64) {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..3 {
        for (swaps, schedule) in [one_way, Schedule::Auto].into_iter().enumerate() {
            let (seconds, swapped) = relayed(program, schedule);
            assert_eq!(swapped, swaps);
            best[swaps] = best[swaps].min(seconds);
        }
    }
    let [before, after] = best;
    eprintln!("{one_way}: {before:.2} s; swapped: {after:.2} s; gain: {:.2}", before / after);
    assert!(before / after >= least);
}

#[test]
fn swapping_roles_gains_on_lanes() {
    assert_gain(&samples::lanes_program(1600).unwrap(), Schedule::Coarse, 1.7);
}

#[test]
fn swapping_roles_gains_on_a_wavefront() {
    assert_gain(
        &Comparison::edit(Alphabet::Dna).program([700; 2]).unwrap(),
        Schedule::Wavefront,
        1.4,
    );
}
