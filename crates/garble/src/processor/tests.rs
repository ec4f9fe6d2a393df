use hushgrid_circuit::testing::Dice;

use super::*;
use crate::labels;
use crate::plan::Plan;

#[test]
fn every_processor_gives_the_portable_kernels_bytes() {
    let mut processors = Processor::on_cpu();
    let portable = processors.pop().unwrap();
    let has_aes = hushgrid_runtime::survey().cpu_features.contains(&"aes");
    assert_eq!(processors.is_empty(), !has_aes, "the CPU's AES instructions are used");
    processors.push(Processor::emulated_gpu());
    // Cards with less shared memory take fewer and larger blocks.
    for most in [3, 2, 1] {
        let card = hushgrid_testkit::gpu(Card::open(0, gpu::BLOCKS.merged_into(most)));
        processors.extend(card.map(|card| Processor::on_card(card).unwrap()));
    }
    let (mut dice, garbler) = (Dice(1), Keys::fresh().unwrap());
    let mut cores =
        Vec::from_iter(processors.iter().map(|processor| (processor.name, processor.core())));
    for lanes in (1..=18).chain([31, 32, 33, 70]) {
        let plan = Plan::new(&dice.circuit(9, 7, 2, 4).flatten().unwrap(), 1);
        let tape = &plan.stages[0][0].tape;
        // Tweaks carry across their 32nd bit.
        let (first_ordinal, inputs) = ((5 << 31) - 3, labels::expand(1, lanes * tape.inputs()));
        for keys in [&garbler, &Keys::evaluator(garbler.salt)] {
            let results = |core: &mut dyn Core| {
                let mut results = labels::expand(2, lanes * (tape.outputs() + 2 * tape.ands()));
                let (outputs, tables) = results.split_at_mut(lanes * tape.outputs());
                core.run(Piece {
                    keys,
                    tape,
                    lanes,
                    first_ordinal,
                    inputs: &inputs,
                    outputs,
                    tables,
                })
                .unwrap();
                results
            };
            let expected = results(&mut *portable.core());
            for (name, core) in &mut cores {
                assert!(results(&mut **core) == expected, "{name} on {lanes} lanes");
            }
        }
    }
}

#[test]
fn a_faulty_kernel_fails_the_check_at_loading() {
    struct SameTweaks;
    impl Core for SameTweaks {
        fn run(&mut self, piece: Piece) -> Result<()> {
            portable::Portable.run(Piece { first_ordinal: 0, ..piece })
        }
    }
    assert!(Processor::emulated_gpu().check_against_portable().is_ok());
    assert!(Processor::new("faulty", || SameTweaks).check_against_portable().is_err());
}

#[test]
fn nvrtc_compiles_the_kernel() {
    if let Err(error) = hushgrid_runtime::survey().nvrtc {
        return hushgrid_testkit::skip(&format!("NVRTC ({error})"), "HUSHGRID_REQUIRE_NVRTC");
    }
    for (capability, most) in [((7, 5), 1), ((8, 6), 1), ((9, 0), 3), ((12, 0), 1)] {
        let source = gpu::source(gpu::BLOCKS.merged_into(most));
        let cubin = hushgrid_runtime::compile_cubin(&source, capability).unwrap();
        assert!(cubin.starts_with(b"\x7fELF"));
    }
}
