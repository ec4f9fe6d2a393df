//! Every way of running a kernel that this machine has.

use std::sync::LazyLock;

use hushgrid_algebra::testing::{self, Instructions, Pace};
use hushgrid_algebra::{Device, Engine};

/// Emulation compiles each kernel on the host, so it takes one curve of each kind: the special
/// primes, an odd limb count, an order longer than the prime, a cofactor, and a general a.
const EMULATED: [&str; 13] = [
    "secp256k1",
    "prime256v1",
    "SM2",
    "secp224k1",
    "secp112r2",
    "brainpoolP160r1",
    "ristretto255",
    "ed25519",
    "x25519",
    "alt-bn128",
    "bls12-381",
    "tiny",
    "any",
];

pub static CPU: LazyLock<Engine> = LazyLock::new(|| Engine::new(Device::Cpu).unwrap());

// SAFETY: the portable code runs anywhere.
static PORTABLE: LazyLock<Engine> =
    LazyLock::new(|| unsafe { testing::cpu_engine(Instructions::Portable, None) }.unwrap());

/// What `CPU` would be without its eight lanes, where it has them.
static ONE_LANE: LazyLock<Option<Engine>> = LazyLock::new(|| {
    if Instructions::detect() < Instructions::Ifma {
        super::skip("AVX-512 IFMA", "HUSHGRID_REQUIRE_IFMA");
        return None;
    }
    // SAFETY: the processor has these instructions and more.
    Some(unsafe { testing::cpu_engine(Instructions::Adx, None) }.unwrap())
});

static EMULATOR: LazyLock<Engine> = LazyLock::new(|| testing::emulated_engine().unwrap());

pub static GPU: LazyLock<Option<Engine>> =
    LazyLock::new(|| hushgrid_testkit::gpu(Engine::new(Device::Cuda(0))));

static GPU_AT_SCALE: LazyLock<Option<Engine>> =
    LazyLock::new(|| GPU.as_ref().map(|gpu| testing::as_for_large_batches(gpu).unwrap()));

/// Runs `test` on fresh engines of each kind but the portable one, which divide their sums so.
pub fn on_every_engine_paced(subject: &str, pace: fn(Pace) -> Pace, test: impl Fn(&Engine)) {
    let engines = [
        Some(Engine::new(Device::Cpu)),
        // SAFETY: the processor has these instructions and more.
        ONE_LANE.as_ref().map(|_| unsafe { testing::cpu_engine(Instructions::Adx, None) }),
        (GPU.is_none() && EMULATED.contains(&subject)).then(testing::emulated_engine),
        GPU.as_ref().map(|gpu| testing::retuned(gpu, |_, tuning| tuning)),
    ];
    for (kind, engine) in engines.into_iter().enumerate() {
        let Some(mut engine) = engine.map(Result::unwrap) else { continue };
        println!("{subject} on engine {kind}");
        testing::repace(&mut engine, pace);
        test(&engine);
    }
}

/// Runs `test` on each engine. `subject` is a curve's first name, or `any` to emulate regardless.
pub fn on_every_engine(subject: &str, test: impl Fn(&Engine)) {
    // A real GPU runs the same source, and more of it.
    let emulator = (GPU.is_none() && EMULATED.contains(&subject)).then(|| &*EMULATOR);
    let engines = [
        ("cpu", Some(&*CPU)),
        ("one lane", ONE_LANE.as_ref()),
        ("portable", Some(&*PORTABLE)),
        ("emulated", emulator),
        ("gpu", GPU.as_ref()),
        ("gpu, as for large batches", GPU_AT_SCALE.as_ref()),
    ];
    for (name, engine) in engines {
        if let Some(engine) = engine {
            println!("{subject} on {name}");
            test(engine);
        }
    }
}
