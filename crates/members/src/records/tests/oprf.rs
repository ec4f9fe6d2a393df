//! The OPRF against RFC 9497's vectors, and against the RFC's formulas on curve25519-dalek.

use crate::records::oprf::{Key, Question};
use crate::records::scalar;
use crate::testing::{ENGINE, seeded};
use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT as GENERATOR;
use curve25519_dalek::{RistrettoPoint, Scalar};
use serde_json::Value;

/// The blinded element, the evaluated one with its proof, and the output, end to end.
fn transcript(key: &Key, input: &[u8], blind: [u8; 32], nonce: [u8; 32]) -> Vec<u8> {
    let question = Question::new(&ENGINE, input, blind.into()).unwrap();
    // Its neighbours are the identity and no point at all.
    let answers =
        key.evaluate_blinded(&ENGINE, &[[0; 32], question.blinded, [0xff; 32]], &[nonce; 3]);
    let [None, Some(answer), None] = answers.unwrap()[..] else { panic!("wrong verdicts") };
    let output = question.finish(&ENGINE, &key.public, &answer).unwrap().unwrap();
    [&question.blinded, answer.as_flattened(), &*output].concat()
}

#[test]
fn the_rfcs_vectors_hold() {
    let Some(text) = hushgrid_testkit::vectors("rfc9497-oprf/allVectors.json") else { return };
    let suites: Vec<Value> = serde_json::from_slice(&text).unwrap();
    let is_ours =
        |suite: &&Value| suite["identifier"] == "ristretto255-SHA512" && suite["mode"] == 1;
    let suite = suites.iter().find(is_ours).unwrap();
    let bytes = |value: &Value| hex::decode(value.as_str().unwrap()).unwrap();
    let array = |value: &Value| <[u8; 32]>::try_from(bytes(value)).unwrap();
    let key = Key { secret: array(&suite["skSm"]).into(), public: array(&suite["pkSm"]) };
    // A look-up has one element for each proof.
    let singles = suite["vectors"].as_array().unwrap().iter().filter(|case| case["Batch"] == 1);
    assert_eq!(singles.clone().count(), 2);
    for case in singles {
        let found = transcript(
            &key,
            &bytes(&case["Input"]),
            array(&case["Blind"]),
            array(&case["Proof"]["r"]),
        );
        let expected = [
            &case["BlindedElement"],
            &case["EvaluationElement"],
            &case["Proof"]["proof"],
            &case["Output"],
        ];
        assert_eq!(found, expected.map(bytes).concat());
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

fn model(key: Scalar, input: &[u8; 32], blind: Scalar, nonce: Scalar) -> Vec<u8> {
    let sized = |point: RistrettoPoint| [&[0, 32][..], point.compress().as_bytes()].concat();
    let to_scalar =
        |message: &[&[u8]]| Scalar::from_bytes_mod_order_wide(&uniform("HashToScalar", message));
    let point = RistrettoPoint::from_uniform_bytes(&uniform("HashToGroup", &[input]));
    let (public, c, d) = (key * GENERATOR, blind * point, key * blind * point);
    let seed = sha512(&[&sized(public), &[0, tag("Seed").len() as u8], &tag("Seed")]);
    let m = to_scalar(&[&[0, 64], &seed, &[0, 0], &sized(c), &sized(d), b"Composite"]) * c;
    let points = [public, m, key * m, nonce * GENERATOR, nonce * m].map(sized).concat();
    let challenge = to_scalar(&[&points, b"Challenge"]);
    let output = sha512(&[&[0, 32], input, &sized(key * point), b"Finalize"]);
    let proof = [challenge.to_bytes(), (nonce - challenge * key).to_bytes()].concat();
    [&c.compress().0[..], &d.compress().0, &proof, &output].concat()
}

#[test]
fn it_agrees_with_a_model_on_dalek() {
    for seed in 0..20 {
        let [secret, blind, nonce] =
            ["key", "blind", "nonce"].map(|what| Scalar::from_bytes_mod_order(seeded(seed, what)));
        let key =
            Key { secret: secret.to_bytes().into(), public: (secret * GENERATOR).compress().0 };
        let input = seeded(seed, "input");
        let expected = model(secret, &input, blind, nonce);
        assert_eq!(transcript(&key, &input, blind.to_bytes(), nonce.to_bytes()), expected);
        assert_eq!(key.evaluate(&ENGINE, &[input]).unwrap()[0], expected[128..]);
    }
    let largest = Scalar::from_bytes_mod_order_wide(&[0xff; 64]).to_bytes();
    assert_eq!(*scalar::reduce(&ENGINE, &[[0xff; 64], [0; 64]]).unwrap(), [largest, [0; 32]]);
}

#[test]
fn an_answer_under_another_key_is_refused() {
    let ([key, other], random) =
        ([(); 2].map(|()| Key::generate(&ENGINE).unwrap()), scalar::random(2).unwrap());
    let question = Question::new(&ENGINE, b"input", random[0].into()).unwrap();
    let liar = Key { secret: other.secret, public: key.public };
    let lie =
        liar.evaluate_blinded(&ENGINE, &[question.blinded], &random[1..]).unwrap()[0].unwrap();
    for answer in [lie, [[0; 32]; 3], [lie[0], [0; 32], [0; 32]], [lie[0], [0xff; 32], lie[2]]] {
        assert!(question.finish(&ENGINE, &key.public, &answer).unwrap().is_none());
    }
}
