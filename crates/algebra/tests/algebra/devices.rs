//! Compiling for the GPU, which needs no card, and choosing a device.

use hushgrid_algebra::{Device, Engine, Message, SignatureOptions, Status, testing};
use hushgrid_runtime::{Error, compile_cubin};

use crate::support::engines::{CPU, GPU};
use crate::support::{Seeded, curve, skip, statuses};

fn every_kernel_compiles_for_an_h100(name: &str) {
    for source in testing::sources(&curve(name), |tuning| tuning) {
        match compile_cubin(&source, (9, 0)) {
            Err(Error::NoNvrtc(_)) => return skip("NVRTC", "HUSHGRID_REQUIRE_NVRTC"),
            cubin => assert!(cubin.unwrap().starts_with(b"\x7fELF")),
        }
    }
}
crate::for_each_weierstrass_curve!(every_kernel_compiles_for_an_h100: secp256k1 secp521r1 ristretto255 ed25519 x25519);

#[test]
fn every_pairing_kernel_compiles_for_an_h100() {
    ["alt-bn128", "bls12-381"].into_iter().for_each(every_kernel_compiles_for_an_h100);
}

/// A quick kernel from each family of device code.
#[test]
fn each_family_compiles_for_other_cards() {
    let families = [
        ("secp256k1", &["add_points", "digest<Sha256", "sort_tiles"][..]),
        ("x25519", &["x25519"]),
        ("alt-bn128", &["multiply_miller_values"]),
    ];
    let mut chosen = testing::sources_for_cards_alone().to_vec();
    for (name, kernels) in families {
        let sources = testing::sources(&curve(name), |tuning| tuning);
        let named = |kernel: &&str| sources.iter().find(|source| source.name.starts_with(kernel));
        chosen.extend(kernels.iter().map(|kernel| named(kernel).expect(kernel).clone()));
    }
    for source in chosen {
        for card in [(7, 5), (8, 6), (12, 0)] {
            match compile_cubin(&source, card) {
                Err(Error::NoNvrtc(_)) => return skip("NVRTC", "HUSHGRID_REQUIRE_NVRTC"),
                cubin => assert!(cubin.unwrap().starts_with(b"\x7fELF")),
            }
        }
    }
}

#[test]
fn auto_keeps_a_small_batch_on_the_cpu() {
    let engine = Engine::new(Device::Auto).unwrap();
    assert!(engine.keygen(&curve("p256"), 10).unwrap().public.all_ok());
    assert_eq!(engine.device_used(), "cpu");
}

/// Blocks of a warp and a half leave some threads out of the shared inversion, so sums are wrong.
#[test]
fn a_gpu_that_computes_wrongly_is_caught() {
    let curve = curve("secp256k1");
    let points = CPU.keygen(&curve, 1000).unwrap().public;
    let expected = CPU.add(&curve, &points, &points).unwrap();
    for (threads, device_used) in [(64, "cuda:0"), (48, "cpu")] {
        let auto = testing::engine_with_emulated_gpu(Device::Auto, threads).unwrap();
        auto.expect_rows(1 << 40);
        assert_eq!(auto.add(&curve, &points, &points).unwrap(), expected);
        assert_eq!(auto.device_used(), device_used);
    }
    let forced = testing::engine_with_emulated_gpu(Device::Cuda(0), 48).unwrap();
    let error = forced.add(&curve, &points, &points).unwrap_err();
    assert!(error.is_device_failure() && error.to_string().contains("disagrees with the CPU"));
}

#[test]
fn a_card_shows_whether_its_doubles_are_fast() {
    let Some(gpu) = &*GPU else { return };
    let cost = testing::cost_of_doubles(gpu).unwrap().unwrap();
    println!("a double takes {cost:.2} times an integer's time");
    // The rates of a card's units differ by powers of two, so none lies near the limit of 0.7.
    assert!((0.3..0.6).contains(&cost) || (0.8..80.0).contains(&cost), "{cost}");
}

#[test]
fn one_or_four_threads_to_a_signature_give_the_same_verdicts() {
    for name in ["secp256k1", "p256", "brainpoolP160r1"] {
        let (curve, options) = (curve(name), SignatureOptions::new());
        let (keys, mut messages) = (CPU.keygen(&curve, 21).unwrap(), Seeded(19).arrays::<20>(21));
        let signatures =
            CPU.sign(&curve, &options, &keys.secret, Message::bytes(&messages)).unwrap();
        messages[4][0] ^= 1;
        // Emulation takes one thread elsewhere, and a card four.
        let threads_per_row = if GPU.is_some() { 1 } else { 4 };
        let retune = move |kernel: &str, usual| match kernel {
            "verify" => testing::Tuning { threads_per_row, ..usual },
            _ => usual,
        };
        let engine = testing::retuned(GPU.as_ref().unwrap_or(&CPU), retune).unwrap();
        let found =
            engine.verify(&curve, &options, &keys.public, &signatures, Message::bytes(&messages));
        let expected = (0..21).map(|row| if row == 4 { Status::Mismatch } else { Status::Ok });
        assert_eq!(statuses(&found.unwrap()), Vec::from_iter(expected));
    }
}

#[test]
fn a_missing_gpu_is_a_device_failure() {
    assert!(Engine::new(Device::Cuda(999)).unwrap_err().is_device_failure());
}

#[test]
fn a_batch_of_many_chunks_finds_exactly_the_tampered_rows() {
    let Some(gpu) = &*GPU else { return };
    let (curve, options, rows) = (curve("secp256k1"), SignatureOptions::new(), 1_000_003);
    let (keys, mut messages) = (gpu.keygen(&curve, rows).unwrap(), Seeded(18).arrays::<20>(rows));
    let signatures = gpu.sign(&curve, &options, &keys.secret, Message::bytes(&messages)).unwrap();
    messages.iter_mut().step_by(1009).for_each(|message| message[19] ^= 1);
    let expected: Vec<_> =
        (0..rows).map(|row| if row % 1009 == 0 { Status::Mismatch } else { Status::Ok }).collect();
    let auto = Engine::new(Device::Auto).unwrap();
    auto.expect_rows(100 * rows as u64);
    for engine in [gpu, &auto, &*CPU] {
        let verdicts = engine
            .verify(&curve, &options, &keys.public, &signatures, Message::bytes(&messages))
            .unwrap();
        assert!(statuses(&verdicts) == expected);
    }
    assert_eq!(auto.device_used(), "cuda:0");
}
