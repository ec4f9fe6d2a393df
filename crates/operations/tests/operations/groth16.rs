//! Groth16: snarkjs's proofs of the examples' circuit, proofs that arkworks makes from a key's
//! secrets, and the public vectors.

use ark_bn254::{Fq, Fq2, Fr, G1Affine, G2Affine};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, PrimeField};
use base64ct::{Base64, Encoding};
use hushgrid_algebra::prepared::moduli;
use hushgrid_algebra::{Column, Curve, Group, Result, Status};
use hushgrid_operations::Operation;
use num_bigint::BigUint;
use serde_json::{Value, json};
use sha3::{Digest, Keccak256};

use crate::{ENGINE, column};

/// A proof, and its public inputs.
type Claim = (Value, Value);

fn verdicts(key: &Value, claims: &[Claim]) -> Result<Vec<Status>> {
    let verify = Operation::new("groth16-verify", &[("key-hex", &hex::encode(key.to_string()))])?;
    let proofs = column(claims.iter().map(|claim| claim.0.to_string()));
    let inputs = column(claims.iter().map(|claim| claim.1.to_string()));
    let rows = verify.run(&ENGINE, &[proofs.column(), inputs.column()])?.remove(0);
    Ok((0..rows.len()).map(|row| rows.status(row)).collect())
}

fn example(curve: &str) -> (Value, Vec<Claim>) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/groth16");
    let read = |name: String| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    let claim = |line| {
        serde_json::from_str::<Value>(line).map(|row| (row["proof"].clone(), row["public"].clone()))
    };
    let claims = read(format!("proofs-{curve}.jsonl"));
    let key = serde_json::from_str(&read(format!("key-{curve}.json"))).unwrap();
    (key, claims.lines().map(|line| claim(line).unwrap()).collect())
}

fn plus(number: &Value, more: &BigUint) -> Value {
    (number.as_str().unwrap().parse::<BigUint>().unwrap() + more).to_string().into()
}

#[test]
fn snarkjss_proofs_verify_and_no_other_spelling_of_them_does() {
    for (name, curve, other) in
        [("bn128", "alt-bn128", "bls12381"), ("bls12381", "bls12-381", "bn128")]
    {
        let ((key, claims), curve) = (example(name), Curve::named(curve).unwrap());
        let ([prime, order], (proof, inputs)) = (moduli(&curve), &claims[0]);
        let with = |pointer: &str, value: Value| {
            let mut changed = proof.clone();
            *changed.pointer_mut(pointer).unwrap() = value;
            (changed, inputs.clone())
        };
        let given = |inputs: Value| (proof.clone(), inputs);
        let swapped = json!([proof["pi_b"][0][1], proof["pi_b"][0][0]]);
        let (claims, expected): (Vec<_>, Vec<_>) = [
            (claims[0].clone(), Status::Ok),
            (given(json!([plus(&inputs[0], order), inputs[1]])), Status::InputRange),
            (given(json!(["33", order.to_string()])), Status::InputRange),
            (given(json!(["33", "9".repeat(200)])), Status::InputRange),
            (claims[1].clone(), Status::Ok),
            (given(json!([33, "0x7"])), Status::Ok),
            (given(claims[1].1.clone()), Status::ProofMismatch),
            (given(json!(["7", "33"])), Status::ProofMismatch),
            (given(json!(["33"])), Status::InputCount),
            (given(json!(["33", "7", "0"])), Status::InputCount),
            (given(json!(["33", "-7"])), Status::InputEncoding),
            (given(json!(["3_3", "7"])), Status::InputEncoding),
            (given(json!(["33", 7.0])), Status::InputEncoding),
            (given(json!(["33", ""])), Status::InputEncoding),
            (given(json!("33")), Status::InputEncoding),
            (with("/pi_c", proof["pi_a"].clone()), Status::ProofMismatch),
            (with("/pi_a", json!(["0", "1", "0"])), Status::ProofMismatch),
            (with("/pi_b", json!([["0", "0"], ["1", "0"], ["0", "0"]])), Status::ProofMismatch),
            (with("/pi_a", json!(["0", "0", "1"])), Status::NotOnCurve),
            (with("/pi_a/0", plus(&proof["pi_a"][0], prime)), Status::NotOnCurve),
            (with("/pi_c/1", plus(&proof["pi_c"][1], &1u8.into())), Status::NotOnCurve),
            (with("/pi_b/0", swapped), Status::NotOnCurve),
            (with("/pi_a/2", json!("2")), Status::PointEncoding),
            (with("/pi_a/2", json!("0")), Status::PointEncoding),
            (with("/pi_b", proof["pi_a"].clone()), Status::PointEncoding),
            (with("/protocol", json!("plonk")), Status::ProofEncoding),
            (with("", json!([])), Status::ProofEncoding),
            (example(other).1.remove(0), Status::ProofEncoding),
        ]
        .into_iter()
        .unzip();
        assert_eq!(verdicts(&key, &claims).unwrap(), expected, "{name}");
        assert_eq!(verdicts(&key, &claims[1..2]).unwrap(), [Status::InputRange]);
    }
}

fn scalar(seed: usize) -> Fr {
    Fr::from_be_bytes_mod_order(&Keccak256::digest(seed.to_be_bytes()))
}

fn in_g1(log: Fr) -> Value {
    let point = (G1Affine::generator() * log).into_affine().xy();
    point.map_or(json!(["0", "1", "0"]), |(x, y)| json!([x.to_string(), y.to_string(), "1"]))
}

fn of_g2(point: G2Affine) -> Value {
    let (x, y) = point.xy().unwrap();
    let parts = |number: Fq2| [number.c0.to_string(), number.c1.to_string()];
    json!([parts(x), parts(y), ["1", "0"]])
}

fn in_g2(log: Fr) -> Value {
    of_g2((G2Affine::generator() * log).into_affine())
}

fn outside_g2() -> Value {
    let at = |x: u8| G2Affine::get_point_from_x_unchecked(Fq2::new(x.into(), Fq::ZERO), true);
    of_g2((1..).find_map(at).unwrap())
}

#[test]
fn any_number_of_inputs_is_summed_in_order() {
    for count in [0, 1, 40] {
        let [alpha, beta, gamma, delta] = [1, 2, 3, 4].map(scalar);
        // An input that no constraint uses has infinity for its point.
        let logs =
            Vec::from_iter((0..=count).map(|n| if n == 7 { Fr::ZERO } else { scalar(10 + n) }));
        let key = json!({
            "protocol": "groth16", "curve": "bn128", "nPublic": count, "vk_alpha_1": in_g1(alpha),
            "vk_beta_2": in_g2(beta), "vk_gamma_2": in_g2(gamma), "vk_delta_2": in_g2(delta),
            "IC": Vec::from_iter(logs.iter().copied().map(in_g1)),
        });
        let claim = |row: usize| {
            let input = |n| [scalar(100 * row + n), Fr::ZERO, -Fr::from(1)][(row + n) % 3];
            let sum = logs[0] + (1..=count).map(|n| input(n) * logs[n]).sum::<Fr>();
            let (a, b) = (scalar(5000 + row), scalar(6000 + row));
            let c = (a * b - alpha * beta - sum * gamma) / delta + Fr::from(row % 5 == 4);
            let proof = json!({"pi_a": in_g1(a), "pi_b": in_g2(b), "pi_c": in_g1(c)});
            (proof, json!(Vec::from_iter((1..=count).map(|n| input(n).to_string()))))
        };
        let mut claims = Vec::from_iter((0..20).map(claim));
        let mut expected =
            [Status::Ok, Status::Ok, Status::Ok, Status::Ok, Status::ProofMismatch].repeat(4);
        (claims[2].0["pi_b"], expected[2]) = (outside_g2(), Status::NotInSubgroup);
        assert_eq!(verdicts(&key, &claims).unwrap(), expected);
    }
}

#[test]
fn a_bad_key_is_refused_by_its_part() {
    let infinity = json!([["0", "0"], ["1", "0"], ["0", "0"]]);
    for (pointer, value, cause) in [
        ("/protocol", json!("plonk"), "\"plonk\", not groth16"),
        ("/curve", json!("goldilocks"), "not bn128 or bls12381"),
        ("/nPublic", json!("3"), "but IC has points for 2"),
        ("/IC", json!([]), "not a list of points"),
        ("/IC/2/0", json!("5"), "IC[2]: point not on the curve"),
        ("/vk_alpha_1/0", json!("5"), "vk_alpha_1: point not on the curve"),
        ("/vk_beta_2", outside_g2(), "vk_beta_2: point not in the subgroup"),
        ("/vk_gamma_2", infinity, "vk_gamma_2: point at infinity"),
        ("/vk_delta_2", json!("0"), "vk_delta_2: malformed point"),
        ("/vk_delta_2", example("bn128").0["vk_gamma_2"].take(), "anyone can forge proofs"),
        ("", json!({}), "has \"protocol\""),
    ] {
        let mut key = example("bn128").0;
        *key.pointer_mut(pointer).unwrap() = value;
        let error = verdicts(&key, &[]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

fn vector(name: &str) -> Option<Value> {
    hushgrid_testkit::vectors(&format!("groth16/{name}.json"))
        .map(|file| serde_json::from_slice(&file).unwrap())
}

#[test]
fn the_vector_of_snarkjs_holds() {
    let Some(key) = vector("snarkjs-vk") else { return };
    let [proof, inputs] = ["snarkjs-proof", "snarkjs-public"].map(|name| vector(name).unwrap());
    let claims = [(proof.clone(), inputs), (proof, json!(["7777", "1"]))];
    assert_eq!(verdicts(&key, &claims).unwrap(), [Status::Ok, Status::ProofMismatch]);
}

/// Takes a compressed point of BLS12-381 from the front, and writes it as snarkjs would.
fn take_point(bytes: &mut &[u8], group: Group) -> Value {
    let cell = bytes.split_off(..if group == Group::G1 { 48 } else { 96 }).unwrap();
    let curve = Curve::named("bls12-381").unwrap().group(group).unwrap().uncompressed();
    let point = ENGINE.normalize(&curve, Column::repeated(cell)).unwrap();
    let parts = point.get(0).unwrap().chunks(48).map(|n| BigUint::from_bytes_be(n).to_string());
    match &Vec::from_iter(parts)[..] {
        [x, y] => json!([x, y, "1"]),
        parts => json!([[parts[1], parts[0]], [parts[3], parts[2]], ["1", "0"]]),
    }
}

#[test]
fn the_vectors_of_bellman_hold() {
    use Group::{G1, G2};
    let Some(Value::Array(cases)) = vector("bellman-bls12-381") else { return };
    assert_eq!(cases.len(), 12);
    for case in cases {
        let [key, proof, inputs] = ["vk", "proof", "inputs"]
            .map(|name| Base64::decode_vec(case[name].as_str().unwrap()).unwrap());
        let (mut key, mut proof) = (&key[..], &proof[..]);
        let [alpha, _, beta, gamma, _, delta] =
            [G1, G1, G2, G2, G1, G2].map(|g| take_point(&mut key, g));
        let count = u32::from_be_bytes(key.split_off(..4).unwrap().try_into().unwrap());
        let key = json!({
            "protocol": "groth16", "curve": "bls12381", "vk_alpha_1": alpha, "vk_beta_2": beta,
            "vk_gamma_2": gamma, "vk_delta_2": delta,
            "IC": Vec::from_iter((0..count).map(|_| take_point(&mut key, G1))),
        });
        let [a, b, c] = [G1, G2, G1].map(|group| take_point(&mut proof, group));
        let inputs =
            Vec::from_iter(inputs.chunks(32).map(|n| BigUint::from_bytes_be(n).to_string()));
        let claim = (json!({"pi_a": a, "pi_b": b, "pi_c": c}), json!(inputs));
        assert_eq!(verdicts(&key, &[claim]).unwrap()[0].is_ok(), case["ok"]);
    }
}
