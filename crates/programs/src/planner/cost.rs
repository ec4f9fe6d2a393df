//! The time and the bytes to expect of one region under each protocol.
//!
//! The rates are fitted to `hushgrid bench` with both parties on one host. They only have to rank
//! the protocols, and where two are close the choice matters little.

use hushgrid_channel::Speed;
use hushgrid_circuit::{Profile, Step};
use hushgrid_garble::{BYTES_PER_AND, swap_round_trips};
use hushgrid_share::{gate_bytes, triple_bytes};

/// ANDs a second: that one thread garbles, and for which it makes triples.
const GARBLED: f64 = 25e6;
pub(super) const TRIPLES: f64 = 12e6;
const TRIPLES_ON_GPU: f64 = 1.5e9;
/// Threads share caches and memory, so n of them do the work of n to this power.
const SCALING: f64 = 0.7;
/// Seconds on shares, for a visit to a gate and for each AND with its XORs.
const VISIT: f64 = 4e-9;
const SHARED_AND: f64 = 1e-9;
/// Seconds for an exchange, beside the link's: on a CPU, and on a GPU.
const LEVEL: [f64; 2] = [15e-6, 90e-6];
/// Seconds of computing to set up OTs, and to open a GPU whose kernels are in the cache.
const OT_SET_UP: f64 = 0.02;
const GPU_SET_UP: f64 = 1.0;
/// A probe uses one stream, which a core cannot fill faster than this. Garbling uses several.
const ONE_STREAM_RATE: f64 = 5e8;

/// What the two sides have, as far as the slower of them goes.
#[derive(Clone, Copy)]
pub(super) struct Means {
    pub link: Speed,
    /// Each side's threads, and whether it shares on a GPU.
    pub sides: [(usize, bool); 2],
}

/// A region as sharing would run it.
pub(super) struct Shape {
    pub ands: u64,
    pub exchanges: u64,
    pub visits: u64,
}

impl Shape {
    pub fn new(step: &Step, profile: &Profile, passes: u64) -> Self {
        Self {
            ands: step.and_gates(),
            exchanges: profile.depth().saturating_mul(passes),
            visits: profile.visits.saturating_mul(passes),
        }
    }
}

/// The bytes to expect of all the shared regions together.
pub(super) fn shared_bytes(ands: u64, exchanges: u64) -> u64 {
    gate_bytes(ands, exchanges).saturating_add(triple_bytes(ands))
}

impl Means {
    fn threads(&self) -> f64 {
        self.sides[0].0.min(self.sides[1].0) as f64
    }

    fn has_gpu(&self) -> bool {
        self.sides.iter().any(|side| side.1)
    }

    pub fn garbled(&self, step: &Step, depth: u64, is_swapped: bool) -> f64 {
        let ands = step.and_gates() as f64;
        let width = ands / depth.max(1) as f64;
        // Flat levels are shared out only when they are very wide, and a thread takes four lanes.
        let busy = width / if let Step::Gates { .. } = step { 8192.0 } else { 4.0 };
        let gain = busy.clamp(1.0, self.threads()).powf(SCALING);
        let streams = if self.link.rate > ONE_STREAM_RATE { gain } else { 1.0 };
        let (ways, trips) = if is_swapped { (2.0, swap_round_trips(step)) } else { (1.0, 0) };
        let sending = ands * BYTES_PER_AND as f64 / (self.link.rate * streams * ways);
        sending.max(ands / (GARBLED * gain)) + trips as f64 * self.link.round_trip
    }

    /// Triples are made in the background, beside the gates and their waits.
    pub fn shared(&self, shape: &Shape) -> f64 {
        let ands = shape.ands as f64;
        let rate = |(threads, on_gpu)| {
            if on_gpu { TRIPLES_ON_GPU } else { TRIPLES * (threads as f64).powf(0.85) }
        };
        let triples = ands / rate(self.sides[0]).min(rate(self.sides[1]));
        let on_cpu = if self.sides.iter().all(|side| side.1) {
            0.0
        } else {
            ands * SHARED_AND + shape.visits as f64 * VISIT
        };
        let waiting = shape.exchanges as f64 * self.exchange();
        triples.max(waiting + on_cpu.max(0.28 * ands / self.link.rate))
    }

    /// Both sides send at once, so an exchange takes half a round trip.
    pub fn exchange(&self) -> f64 {
        self.link.round_trip / 2.0 + LEVEL[usize::from(self.has_gpu())]
    }

    /// Giving so many wires labels, by OT.
    pub fn import(&self, wires: usize) -> f64 {
        self.link.round_trip
            + wires as f64 * 20e-9
            + (4.0 * wires as f64).min(8e5 + wires as f64 / 6.0) / self.link.rate
    }

    pub fn garbling_set_up(&self) -> f64 {
        OT_SET_UP + self.link.round_trip
    }

    /// `openings` is its share of opening a GPU.
    pub fn sharing_set_up(&self, ands: u64, openings: f64) -> f64 {
        let first_rounds = triple_bytes(ands.min(1 << 24)) as f64 / 2.0;
        let computing = 2.0 * OT_SET_UP + openings * GPU_SET_UP;
        computing + 2.5 * self.link.round_trip + first_rounds / self.link.rate
    }
}
