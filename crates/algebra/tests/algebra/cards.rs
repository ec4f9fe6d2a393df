//! Batches that several GPUs share, batches that stay on one, and stopping a batch.

use std::collections::HashSet;

use hushgrid_algebra::card::{Input, Matrix, Signing, Work};
use hushgrid_algebra::testing::{self, Card};
use hushgrid_algebra::{
    Column, Device, Engine, Field, Interrupt, Message, Rows, SignatureFormat, SignatureOptions,
    UnaryOperation,
};
use hushgrid_runtime::{Error, compile_cubin};

use crate::support::engines::{CPU, GPU};
use crate::support::{Seeded, curve, skip};

/// Enough for three cards, and no multiple of three.
const MANY_ROWS: usize = 140_003;

fn sums(engine: &Engine, rows: usize) -> hushgrid_algebra::Result<Rows> {
    let curve = curve("secp256k1");
    let keys = CPU.mul_generator(&curve, &Seeded(3).arrays::<32>(101)).unwrap();
    // The last stands for a bad row.
    let point = |index| keys.get(index).filter(|_| index < 100).unwrap_or(&[7; 65]);
    let cycle = |period| Vec::from_iter((0..rows).map(|row| point(row % period))).concat();
    let (p, q) = (cycle(97), cycle(101));
    engine.add(&curve, Column::fixed(&p, 65)?, Column::fixed(&q, 65)?)
}

#[test]
fn cards_share_a_large_batch_and_keep_its_order() {
    let expected = sums(&CPU, MANY_ROWS).unwrap();
    assert_eq!(expected.failures(), MANY_ROWS / 101);
    let mut sets = vec![[Card::Cpu, Card::Emulated(64), Card::Cpu]];
    sets.extend(GPU.as_ref().map(|_| [Card::Real(0); 3]));
    for cards in sets {
        let engine = testing::engine_with_cards(&cards).unwrap();
        assert_eq!(sums(&engine, 1000).unwrap(), sums(&CPU, 1000).unwrap());
        assert_eq!(engine.device_used(), "cuda:0");
        assert_eq!(sums(&engine, MANY_ROWS).unwrap(), expected);
        assert_eq!(engine.device_used(), "cuda:0+cuda:1+cuda:2");
    }
}

#[test]
fn a_second_card_that_computes_wrongly_is_caught() {
    let engine = testing::engine_with_cards(&[Card::Cpu, Card::Emulated(48)]).unwrap();
    assert!(sums(&engine, MANY_ROWS).unwrap_err().to_string().contains("disagrees with the CPU"));
}

#[test]
fn cards_repeat_no_nonce() {
    let engine = testing::engine_with_cards(&[Card::Cpu; 2]).unwrap();
    let (digests, options) = (vec![[9; 32]; 91_000], SignatureOptions::new());
    let (secret, message) = (Column::repeated(&[5; 32]), Message::digest(&digests));
    let signatures = engine.sign(&curve("secp256k1"), &options, secret, message).unwrap();
    assert_eq!(engine.device_used(), "cuda:0+cuda:1");
    let distinct: HashSet<_> = (0..digests.len()).map(|row| signatures.get(row)).collect();
    assert_eq!(distinct.len(), digests.len());
}

#[test]
fn an_interrupt_stops_only_the_work_that_watches_it() {
    let (interrupt, curve) = (Interrupt::default(), curve("p256"));
    interrupt.raise();
    let error = interrupt.watch(|| CPU.keygen(&curve, 10)).unwrap_err();
    assert!(error.to_string() == "interrupted" && !error.is_device_failure());
    assert!(CPU.keygen(&curve, 10).is_ok());
}

/// An emulated GPU's memory is the host's.
fn on_card(cells: &[u8], width: usize) -> Input<'static> {
    Input::Card(Matrix { address: cells.as_ptr() as usize, rows: cells.len() / width, width })
}

/// Checks a batch on the card against the CPU's, and says whether it could stay there.
fn stays(work: &Work, inputs: &[Input], expected: &[&Rows]) -> bool {
    let engine = testing::engine_with_emulated_gpu(Device::Cuda(0), 64).unwrap();
    // SAFETY: the callers' vectors outlive this call.
    let Some((verdicts, kept)) = unsafe { engine.run_on_card(work, inputs) }.unwrap() else {
        return false;
    };
    assert_eq!(verdicts.raw_parts().0, expected[0].raw_parts().0);
    assert_eq!(kept.len(), expected.iter().filter(|rows| rows.width() != Some(0)).count());
    for (kept, rows) in kept.iter().zip(expected) {
        // SAFETY: the engine made this matrix.
        let found = unsafe { engine.fetch(kept.matrix) }.unwrap();
        let zeros = vec![0; kept.matrix.width];
        let cells = (0..rows.len()).map(|row| rows.get(row).unwrap_or(&zeros));
        assert!(found.chunks(zeros.len()).eq(cells));
    }
    true
}

#[test]
fn columns_on_the_card_give_the_hosts_answers() {
    let (curve, rows) = (curve("secp256k1"), 700);
    let options = SignatureOptions::new().format(SignatureFormat::Recoverable).deterministic(true);
    let (mut secrets, digests) = (Seeded(4).arrays::<32>(rows), Seeded(5).arrays::<32>(rows));
    secrets[650] = [0; 32];
    let (message, digest) = (Message::digest(&digests), on_card(digests.as_flattened(), 32));
    let signing = Signing(curve.clone(), options.clone(), true);

    let signed = CPU.sign(&curve, &options, &secrets, message).unwrap();
    let secret = on_card(secrets.as_flattened(), 32);
    assert!(stays(&Work::Sign(signing.clone()), &[secret, digest], &[&signed]));

    let signers = CPU.recover(&curve, &options, &signed, message).unwrap();
    let expected = [&signers.public, signers.address.as_ref().unwrap()];
    assert!(stays(
        &Work::Recover(signing),
        &[on_card(signed.raw_parts().1, 65), digest],
        &expected
    ));

    let (plain, key) =
        (SignatureOptions::new(), Column::repeated(signers.public.get(600).unwrap()));
    let raw = Vec::from_iter(signed.raw_parts().1.chunks(65).flat_map(|cell| cell[..64].to_vec()));
    let verdicts = CPU.verify(&curve, &plain, key, Column::fixed(&raw, 64).unwrap(), message);
    let verdicts = verdicts.unwrap();
    assert_eq!(verdicts.failures(), rows - 1);
    let verify = Work::Verify(Signing(curve, plain, true));
    assert!(stays(&verify, &[Input::Host(key), on_card(&raw, 64), digest], &[&verdicts]));
}

#[test]
fn cells_that_the_host_must_read_do_not_stay() {
    let (curve, field) = (curve("secp256k1"), Field::new(&(u128::MAX >> 1).to_be_bytes()).unwrap());
    let invert = Work::FieldUnary(field.clone(), UnaryOperation::Inv);
    let numbers = [[0; 16], [1; 16], [0xff; 16]];
    let inverses = CPU.field_unary(&field, UnaryOperation::Inv, &numbers[..]).unwrap();
    assert!(stays(&invert, &[on_card(numbers.as_flattened(), 16)], &[&inverses]));
    assert!(!stays(&invert, &[on_card(numbers.as_flattened(), 8)], &[]));

    let (multiply, scalars) = (Work::MulGenerator(curve.clone()), [[1; 32], [2; 32], [0; 32]]);
    let products = CPU.mul_generator(&curve, &scalars[..2]).unwrap();
    assert!(stays(&multiply, &[on_card(scalars[..2].as_flattened(), 32)], &[&products]));
    assert!(!stays(&multiply, &[on_card(scalars.as_flattened(), 32)], &[]));

    let der = [&[0x30, 62, 2, 29][..], &[1; 29], &[2, 29], &[1; 29]].concat();
    let key = CPU.keygen(&curve, 1).unwrap().public;
    let inputs = [on_card(key.raw_parts().1, 65), on_card(&der, 64), on_card(&der[..32], 32)];
    assert!(!stays(&Work::Verify(Signing(curve, SignatureOptions::new(), true)), &inputs, &[]));
}

#[test]
fn the_kernels_for_cards_alone_compile_for_an_h100() {
    for source in testing::sources_for_cards_alone() {
        match compile_cubin(&source, (9, 0)) {
            Err(Error::NoNvrtc(_)) => skip("NVRTC", "HUSHGRID_REQUIRE_NVRTC"),
            cubin => assert!(cubin.unwrap().starts_with(b"\x7fELF")),
        }
    }
}
