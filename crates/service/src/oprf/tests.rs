//! The OPRF against RFC 9497's vectors, and against the RFC's formulas on curve25519-dalek.

use super::{Key, Questions, scalar};
use crate::derive::digest;
use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT as GENERATOR;
use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::{RistrettoPoint, Scalar};
use hushgrid_algebra::{Device, Engine};
use serde_json::Value;
use std::collections::HashSet;
use std::sync::LazyLock;

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(Device::Auto).unwrap());

/// The blinded elements, the evaluated ones, the proof and the outputs, end to end.
fn transcript(key: &Key, inputs: Vec<Vec<u8>>, blinds: Vec<[u8; 32]>, nonce: [u8; 32]) -> Vec<u8> {
    let questions = Questions::with_blinds(&ENGINE, blinds.into(), inputs).unwrap();
    // Other callers send the identity, three sound points, and no point at all.
    let (ours, sound) = (questions.blinded.clone(), key.public);
    let batches = [vec![sound, [0; 32]], vec![sound; 3], ours, vec![[0xff; 32]]];
    let answers = key.answer_with(&ENGINE, &batches, &[nonce; 4]).unwrap();
    let [None, Some(_), Some(answer), None] = &answers[..] else { panic!("wrong verdicts") };
    let outputs = questions.finish(&ENGINE, &key.public, answer).unwrap().unwrap();
    [questions.blinded.as_flattened(), answer.as_flattened(), outputs.as_flattened()].concat()
}

#[test]
fn the_rfcs_vectors_hold_for_single_inputs_and_for_a_batch() {
    let Some(text) = hushgrid_testkit::vectors("rfc9497-oprf/allVectors.json") else { return };
    let suites: Vec<Value> = serde_json::from_slice(&text).unwrap();
    let is_ours =
        |suite: &&Value| suite["identifier"] == "ristretto255-SHA512" && suite["mode"] == 1;
    let suite = suites.iter().find(is_ours).unwrap();
    let list = |value: &Value| {
        Vec::from_iter(value.as_str().unwrap().split(',').map(|item| hex::decode(item).unwrap()))
    };
    let arrays = |value: &Value| list(value).concat().as_chunks::<32>().0.to_vec();
    let key = Key { secret: arrays(&suite["skSm"])[0].into(), public: arrays(&suite["pkSm"])[0] };
    let cases = suite["vectors"].as_array().unwrap();
    assert_eq!(Vec::from_iter(cases.iter().map(|case| &case["Batch"])), [1, 1, 2]);
    for case in cases {
        let nonce = arrays(&case["Proof"]["r"])[0];
        let found = transcript(&key, list(&case["Input"]), arrays(&case["Blind"]), nonce);
        let expected = [
            &case["BlindedElement"],
            &case["EvaluationElement"],
            &case["Proof"]["proof"],
            &case["Output"],
        ];
        assert_eq!(found, expected.map(list).concat().concat());
    }
}

fn sha512(parts: &[&[u8]]) -> [u8; 64] {
    ring::digest::digest(&ring::digest::SHA512, &parts.concat()).as_ref().try_into().unwrap()
}

fn tag(purpose: &str) -> Vec<u8> {
    format!("{purpose}-OPRFV1-\u{1}-ristretto255-SHA512").into_bytes()
}

fn uniform(purpose: &str, message: &[&[u8]]) -> [u8; 64] {
    let tag = [tag(purpose), vec![tag(purpose).len() as u8]].concat();
    sha512(&[&sha512(&[&[0; 128], &message.concat(), &[0, 64, 0], &tag]), &[1], &tag])
}

fn model(key: Scalar, inputs: &[[u8; 32]], blinds: &[Scalar], nonce: Scalar) -> Vec<u8> {
    let sized = |point: RistrettoPoint| [&[0, 32][..], point.compress().as_bytes()].concat();
    let to_scalar =
        |message: &[&[u8]]| Scalar::from_bytes_mod_order_wide(&uniform("HashToScalar", message));
    let public = key * GENERATOR;
    let seed = sha512(&[&sized(public), &[0, tag("Seed").len() as u8], &tag("Seed")]);
    let (mut m, mut z, [mut blinded, mut evaluated, mut outputs]) =
        (RistrettoPoint::default(), RistrettoPoint::default(), [const { Vec::new() }; 3]);
    for (place, (input, blind)) in (0u16..).zip(inputs.iter().zip(blinds)) {
        let point = RistrettoPoint::from_uniform_bytes(&uniform("HashToGroup", &[input]));
        let (c, d, place) = (blind * point, key * blind * point, place.to_be_bytes());
        let weight = to_scalar(&[&[0, 64], &seed, &place, &sized(c), &sized(d), b"Composite"]);
        (m, z) = (m + weight * c, z + weight * d);
        blinded.extend(c.compress().0);
        evaluated.extend(d.compress().0);
        outputs.extend(sha512(&[&[0, 32], input, &sized(key * point), b"Finalize"]));
    }
    let points = [public, m, z, nonce * GENERATOR, nonce * m].map(sized).concat();
    let challenge = to_scalar(&[&points, b"Challenge"]);
    let proof = [challenge.to_bytes(), (nonce - challenge * key).to_bytes()].concat();
    [blinded, evaluated, proof, outputs].concat()
}

#[test]
fn it_agrees_with_a_model_on_dalek() {
    for size in [1, 2, 3, 4, 5, 7, 8, 33, 300usize] {
        let seeded = |what, n: usize| digest(what, &[&size.to_le_bytes(), &n.to_le_bytes()]);
        let number = |what, n| Scalar::from_bytes_mod_order(seeded(what, n));
        let (secret, nonce) = (number("key", 0), number("nonce", 0));
        let key =
            Key { secret: secret.to_bytes().into(), public: (secret * GENERATOR).compress().0 };
        let inputs = Vec::from_iter((0..size).map(|n| seeded("input", n)));
        let blinds = Vec::from_iter((0..size).map(|n| number("blind", n)));
        let expected = model(secret, &inputs, &blinds, nonce);
        let (lists, blinds) = (inputs.iter().map(Vec::from), blinds.iter().map(Scalar::to_bytes));
        assert_eq!(transcript(&key, lists.collect(), blinds.collect(), nonce.to_bytes()), expected);
        let known = key.evaluate(&ENGINE, &inputs, |output| output).unwrap();
        assert_eq!(known.as_flattened(), &expected[64 * size + 64..]);
    }
    let largest = Scalar::from_bytes_mod_order_wide(&[0xff; 64]).to_bytes();
    assert_eq!(*scalar::reduce(&ENGINE, &[[0xff; 64], [0; 64]]).unwrap(), [largest, [0; 32]]);
}

#[test]
fn one_false_element_spoils_the_answer() {
    let [key, other] = [(); 2].map(|()| Key::generate(&ENGINE).unwrap());
    let questions = Questions::new(&ENGINE, vec!["a", "b", "c", "d", "e"]).unwrap();
    let ask = |key: &Key| {
        key.answer(&ENGINE, std::slice::from_ref(&questions.blinded)).unwrap().remove(0).unwrap()
    };
    let holds = |public, answer: &[_]| questions.finish(&ENGINE, public, answer).unwrap().is_some();
    let (honest, lie) = (ask(&key), ask(&Key { secret: other.secret, public: key.public }));
    assert!(holds(&key.public, &honest) && !holds(&key.public, &lie));
    for place in 0..honest.len() {
        for false_cell in [lie[place], honest[(place + 1) % 5], [0; 32], [0xff; 32]] {
            let mut answer = honest.clone();
            answer[place] = false_cell;
            assert!(!holds(&key.public, &answer), "cell {place}");
        }
        assert!(!holds(&key.public, &honest[..place]));
    }
    assert!(!holds(&[0; 32], &[[0; 32]; 7]) && !holds(&[0xff; 32], &honest));

    // Under equal weights these two errors would cancel.
    let mut shifted = honest.clone();
    for (cell, error) in shifted.iter_mut().zip([GENERATOR, -GENERATOR]) {
        *cell = (CompressedRistretto(*cell).decompress().unwrap() + error).compress().0;
    }
    assert!(!holds(&key.public, &shifted));

    // s plus the group's order is the same scalar, written another way.
    let (mut respelt, mut carry) = (honest, 1);
    for (byte, order_less_one) in respelt[6].iter_mut().zip((-Scalar::ONE).to_bytes()) {
        carry += u16::from(*byte) + u16::from(order_less_one);
        (*byte, carry) = (carry as u8, carry >> 8);
    }
    assert!(!holds(&key.public, &respelt));
}

#[test]
fn no_blind_and_no_nonce_is_used_twice() {
    let ask = || Questions::new(&ENGINE, vec!["the same"; 50]).unwrap().blinded;
    assert_eq!(HashSet::<_>::from_iter([ask(), ask()].concat()).len(), 100);
    let key = Key::generate(&ENGINE).unwrap();
    let answer = || key.answer(&ENGINE, &vec![vec![key.public]; 50]).unwrap();
    assert_eq!(HashSet::<_>::from_iter([answer(), answer()].concat()).len(), 100);
}
