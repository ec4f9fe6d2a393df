//! What right answers do not show: the trees, the holes and the code, each checked by itself.

use std::collections::HashSet;
use std::sync::Arc;

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use hushgrid_runtime::Gpu;
use hushgrid_testkit::skip;

use super::abi::Keys;
use super::ferret::{LARGE, Parameters, SMALL};
use super::{Ferret, Form, Processor, bytes_sent, gpu, portable};
use crate::symmetric::Cipher;

const DELTA: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
const SALT: u128 = 7;

fn card() -> Option<Processor> {
    hushgrid_testkit::gpu(Gpu::open(0)).map(|card| Processor::gpu(&Arc::new(card)).unwrap())
}

/// The sender's and the receiver's OTs, from a seed.
fn base(seed: u128) -> [Vec<u128>; 2] {
    let mut noise = vec![0; Ferret::BASE];
    Cipher::new(seed).stream(0, &mut noise);
    [0, DELTA].map(|delta| noise.iter().map(|x| x & !1 ^ (delta * (x & 1))).collect())
}

/// All the messages, and each side's outputs: labels, or the bits of two planes.
fn run(
    processors: [&Processor; 2],
    base: &[Vec<u128>; 2],
    count: u64,
    form: Form,
) -> [Vec<u128>; 3] {
    let mut sides = [0, 1].map(|side| {
        let (delta, base) = ((side == 0).then_some(DELTA), base[side].first_chunk().unwrap());
        let ferret = Ferret::new(processors[side], SALT, delta, base, count, form).unwrap();
        (ferret.batch(None).unwrap(), ferret, processors[side].site().commands(false).unwrap())
    });
    let mut all = [(); 3].map(|()| Vec::new());
    while let blocks @ 1.. = sides[0].1.message_blocks() {
        let mut message = vec![0; blocks];
        for ((batch, ferret, commands), outputs) in sides.iter_mut().zip(&mut all[1..]) {
            ferret.round(&mut message, batch).unwrap();
            let mut blocks = vec![0u128; batch.memory.bytes() / 16];
            commands.read(&batch.memory, bytemuck::cast_slice_mut(&mut blocks)).unwrap();
            let bit = |at: usize| blocks[at / 128] >> (at % 128) & 1;
            let both = |row| bit(row) | bit(64 * blocks.len() + row) << 1;
            outputs.extend(
                (0..batch.count).map(|r| if form == Form::Bits { both(r) } else { blocks[r] }),
            );
        }
        all[0].extend(message);
    }
    all
}

fn aes(key: u128, block: u128) -> u128 {
    let mut bytes = block.to_le_bytes().into();
    aes::Aes128::new(&key.to_le_bytes().into()).encrypt_block(&mut bytes);
    u128::from_le_bytes(bytes.into())
}

fn h(key: u128, x: u128) -> u128 {
    let (high, low) = (x >> 64, x & u128::from(u64::MAX));
    let sigma = (high ^ low) << 64 | high;
    aes(key, sigma) ^ sigma
}

/// How far some counts lie from equal, in standard deviations of Pearson's statistic.
fn unevenness(counts: &[usize]) -> f64 {
    let (mean, freedom) =
        (counts.iter().sum::<usize>() as f64 / counts.len() as f64, counts.len() as f64 - 1.0);
    let statistic: f64 = counts.iter().map(|&count| (count as f64 - mean).powi(2) / mean).sum();
    ((statistic - freedom) / (2.0 * freedom).sqrt()).abs()
}

#[test]
fn every_processor_gives_the_portable_kernels_bytes() {
    let mut processors = Processor::on_cpu(2).unwrap();
    let portable = processors.pop().unwrap();
    let has_aes = hushgrid_runtime::survey().cpu_features.contains(&"aes");
    assert_eq!(processors.is_empty(), !has_aes, "the CPU's AES instructions are used");
    processors.extend([Processor::emulated_gpu().unwrap()].into_iter().chain(card()));
    // Cards with less shared memory take one large block.
    let merged = |card| Processor::in_blocks(&Arc::new(card), gpu::BLOCKS.merged_into(1)).unwrap();
    processors.extend(Gpu::open(0).map(merged));
    for shape in [SMALL, LARGE].map(|shape| Parameters { trees: 6, ..shape }) {
        for keys in [Some(DELTA), None].map(|delta| Keys::new(SALT, delta)) {
            for form in [Form::Labels, Form::Bits] {
                let expected = portable.sample(shape, &keys, form).unwrap();
                for processor in &processors {
                    let same = processor.sample(shape, &keys, form).unwrap() == expected;
                    assert!(same, "{} at depth {}", processor.name(), shape.depth);
                }
            }
        }
    }
    assert!(Processor::emulated_gpu().unwrap().check_against_portable().is_ok());
}

/// The steps of the papers, node by node, with trees that hold no mended values.
#[test]
fn a_round_is_that_of_a_plain_model() {
    let (cpu, base, leaves) = (Processor::cpu(1).unwrap(), base(1), 1 << SMALL.depth);
    let [message, sent, received] = run([&cpu; 2], &base, 3 * leaves as u64, Form::Labels);
    let [tree_key, code_key, _] = Keys::new(SALT, None).public;
    for (tree, message) in message.chunks(SMALL.depth).enumerate() {
        let ot = |side: usize, level: usize| base[side][SMALL.table + tree * SMALL.depth + level];
        let root = message[0] ^ ot(0, 0);
        let mut nodes = vec![root, root ^ DELTA];
        for (level, &sum) in message.iter().enumerate().skip(1) {
            let left = Vec::from_iter(nodes.iter().map(|&x| h(tree_key, x)));
            assert_eq!(sum, left.iter().fold(ot(0, level), |sum, x| sum ^ x));
            nodes =
                left.iter().copied().chain(left.iter().zip(&nodes).map(|(l, x)| l ^ x)).collect();
        }
        let hole: usize =
            (0..SMALL.depth).map(|level| usize::from(ot(1, level) & 1 == 0) << level).sum();
        for (leaf, node) in nodes.iter().enumerate() {
            let row = tree * leaves + leaf;
            let (mut label, mut choice) = (node & !1, u128::from(leaf == hole));
            for block in [0, 1].map(|half| aes(code_key, (2 * row + half) as u128)) {
                for place in
                    [4, 23, 42, 68, 87].map(|shift| (block >> shift) as usize % SMALL.table)
                {
                    (label, choice) = (label ^ base[0][place], choice ^ base[1][place] & 1);
                }
            }
            assert_eq!([sent[row], received[row]], [label, label ^ (choice * DELTA)]);
        }
    }
}

#[test]
fn each_tree_has_one_hole_anywhere_and_a_fresh_root() {
    let (cpu, mut base, leaves) = (Processor::cpu(2).unwrap(), base(2), 1 << SMALL.depth);
    // With a table of zeros, the choices are the noise alone.
    base.iter_mut().for_each(|side| side[..SMALL.table].fill(0));
    let count = (SMALL.trees * leaves) as u64;
    let [message, _, received] = run([&cpu; 2], &base, count, Form::Labels);
    let (mut low, mut high) = ([0; 32], [0; 32]);
    for tree in received.chunks(leaves) {
        let [hole] = Vec::from_iter((0..leaves).filter(|&leaf| tree[leaf] & 1 == 1))[..] else {
            panic!("a tree has one hole")
        };
        low[hole % 32] += 1;
        high[hole / 32] += 1;
    }
    assert!(unevenness(&low) < 4.0 && unevenness(&high) < 4.0, "{low:?} {high:?}");
    let [again, ..] = run([&cpu; 2], &base, count, Form::Labels);
    assert_eq!(message.iter().chain(&again).collect::<HashSet<_>>().len(), 2 * message.len());
}

#[test]
fn the_codes_places_are_even_unrelated_and_new_for_each_run() {
    let rows = portable::places(&Keys::new(SALT, None), LARGE.table, 0, 1 << 16);
    for (first, second) in (0..10).flat_map(|a| (a..10).map(move |b| (a, b))) {
        for (left, right) in [(0, 15), (15, 0), (4, 11), (8, 4)] {
            let mut counts = [0; 256];
            rows.iter().for_each(|row| {
                counts[(row[first] >> left & 15) << 4 | row[second] >> right & 15] += 1
            });
            assert!(unevenness(&counts) < 5.0, "places {first} and {second}");
        }
    }
    let other = portable::places(&Keys::new(SALT + 1, None), LARGE.table, 0, 1 << 16);
    assert_eq!(rows.iter().chain(&other).collect::<HashSet<_>>().len(), 2 << 16);
}

#[test]
fn no_output_repeats_or_serves_as_a_later_rounds_base() {
    let (cpu, card) = (Processor::cpu(2).unwrap(), card());
    // Three small rounds; then a small one and a large one.
    for count in [1_700_000, 2_200_001] {
        let sides = [card.as_ref().unwrap_or(&cpu), &cpu];
        let [message, mut sent, received] = run(sides, &base(3), count, Form::Labels);
        assert_eq!(bytes_sent(count), (4 * Ferret::BASE + 16 * message.len()) as u64);
        assert!(sent.iter().zip(&received).all(|(q, t)| *t == q ^ ((t & 1) * DELTA)));
        let ones = received.iter().filter(|&t| t & 1 == 1).count();
        assert!(unevenness(&[ones, count as usize - ones]) < 20.0);
        // Were an output a mask too, it would unmask a root s, and H(s) ⊕ H(s ⊕ Δ) the next sum.
        let (key, second_round) =
            (Keys::new(SALT, None).public[0], &message[SMALL.trees * SMALL.depth..]);
        let unmasks = |masks: &[u128]| {
            let root = second_round[0] ^ masks[0];
            h(key, root) ^ h(key, root ^ DELTA) ^ masks[1] == second_round[1]
        };
        assert!(![SMALL.table, LARGE.table].iter().any(|&first| unmasks(&sent[first..])));
        sent.sort_unstable();
        sent.dedup();
        assert_eq!(sent.len() as u64, count);
    }
}

#[test]
fn bits_are_random_transfers_across_large_rounds() {
    let (cpu, card) = (Processor::cpu(2).unwrap(), card());
    let sides = [&cpu, card.as_ref().unwrap_or(&cpu)];
    let [message, sent, received] = run(sides, &base(4), 16_000_000, Form::Bits);
    assert!(message.len() > SMALL.trees * SMALL.depth + LARGE.trees * LARGE.depth);
    let mut counts = [0; 8];
    for (&sender, &receiver) in sent.iter().zip(&received) {
        assert_eq!(receiver >> 1, sender >> 1 ^ sender & receiver & 1);
        counts[(sender << 1 | receiver & 1) as usize] += 1;
    }
    assert!(unevenness(&counts) < 10.0, "{counts:?}");
}

#[test]
fn nvrtc_compiles_the_kernel() {
    if let Err(error) = hushgrid_runtime::survey().nvrtc {
        return skip(&format!("NVRTC ({error})"), "HUSHGRID_REQUIRE_NVRTC");
    }
    for (capability, most) in [((7, 5), 1), ((8, 6), 1), ((9, 0), 2), ((12, 0), 1)] {
        let source = gpu::source(gpu::BLOCKS.merged_into(most));
        let cubin = hushgrid_runtime::compile_cubin(&source, capability).unwrap();
        assert!(cubin.starts_with(b"\x7fELF"));
    }
}
