//! Ethereum's precompiles for alt-bn128 and BLS12-381, and the BLS and RFC 9380 suites on the latter.

use hushgrid_algebra::{
    BlsSuite, ColumnBuf, Curve, Engine, Group, Message, Rows, SignatureOptions, Status, testing,
};
use num_bigint::BigUint;
use ring::hkdf;

use super::{json_bytes, read, read_bytes, read_json};
use crate::support::engines::CPU;
use crate::support::pairing_peers::peer;
use crate::support::{
    assert_cells, bytes, cells, column, curve, on_every_engine, padded, statuses,
};

type Cells = Vec<Vec<u8>>;

/// A precompile's inputs and outputs. A file of inputs that must fail has no outputs.
fn precompile(name: &str) -> Option<(Cells, Cells)> {
    let file = read_json(&format!("ethereum-precompiles/{name}"))?;
    let field = |key| {
        Vec::from_iter(
            file.as_array().unwrap().iter().filter_map(|case| case.get(key)).map(json_bytes),
        )
    };
    Some((field("Input"), field("Expected"))).inspect(|(inputs, _)| assert!(inputs.len() > 4))
}

/// Each input, cut in two.
fn halves(inputs: &[Vec<u8>], at: usize) -> [ColumnBuf; 2] {
    let cut: Vec<_> = inputs.iter().map(|input| input.split_at(at.min(input.len()))).collect();
    [column(cut.iter().map(|parts| parts.0)), column(cut.iter().map(|parts| parts.1))]
}

/// The groups of BLS12-381, with their names in the files and the length of a point in EIP-2537.
fn bls_groups() -> [(Curve, &'static str, usize); 2] {
    let g1 = curve("bls12-381");
    [(g1.clone(), "G1", 128), (g1.group(Group::G2).unwrap(), "G2", 256)]
}

/// Compares with points in EIP-2537's form, which may lie outside the subgroup.
fn assert_points(found: &Rows, group: &Curve, expected: &[Vec<u8>]) {
    let plain = |point: &Vec<u8>| {
        let mut numbers: Vec<_> = point.chunks(64).map(|number| &number[16..]).collect();
        numbers.chunks_mut(point.len() / 128).for_each(<[_]>::reverse);
        let mut plain = numbers.concat();
        plain[0] |= if plain.iter().all(|&byte| byte == 0) { 0x40 } else { 0 };
        plain
    };
    assert_eq!(*group, group.uncompressed());
    assert_cells(found, expected.iter().map(plain));
}

#[test]
fn eip_196() {
    let Some(mut sums) = precompile("bn256Add.json") else { return };
    let Some(mut products) = precompile("bn256ScalarMul.json") else { return };
    // These precompiles pad and cut their input.
    sums.0.iter_mut().for_each(|input| input.resize(128, 0));
    products.0.iter_mut().for_each(|input| input.resize(96, 0));
    let (curve, [p, q], [points, scalars]) =
        (curve("alt-bn128"), halves(&sums.0, 64), halves(&products.0, 64));
    on_every_engine(curve.name(), |engine| {
        assert_cells(&engine.add(&curve, &p, &q).unwrap(), &sums.1);
        assert_cells(&engine.mul(&curve, &scalars, &points).unwrap(), &products.1);
    });
}

#[test]
fn pairing_checks() {
    for (name, file) in [("alt-bn128", "bn256Pairing.json"), ("bls12-381", "blsPairing.json")] {
        let Some((inputs, outputs)) = precompile(file) else { return };
        let expected =
            outputs.iter().map(|word| if word[31] == 1 { Status::Ok } else { Status::NotOne });
        on_every_engine(name, |engine| {
            let verdicts = engine.pairing_check(&curve(name), &column(&inputs)).unwrap();
            assert_eq!(statuses(&verdicts), Vec::from_iter(expected.clone()));
        });
    }
    let Some((inputs, _)) = precompile("fail-blsPairing.json") else { return };
    on_every_engine("bls12-381", |engine| {
        let verdicts =
            statuses(&engine.pairing_check(&curve("bls12-381"), &column(&inputs)).unwrap());
        use Status::{NotInSubgroup, NotOnCurve, PointEncoding};
        assert_eq!(
            verdicts,
            [&[PointEncoding; 3][..], &[NotOnCurve; 4], &[NotInSubgroup; 2]].concat()
        );
    });
}

#[test]
fn eip_2537_sums_and_products() {
    for (group, name, width) in bls_groups() {
        let group = group.uncompressed();
        let add = |engine: &Engine, [p, q]: &[ColumnBuf; 2]| engine.add(&group, p, q).unwrap();
        let mul = |engine: &Engine, [p, k]: &[ColumnBuf; 2]| engine.mul(&group, k, p).unwrap();
        for (operation, run) in [("Add", &add as &dyn Fn(&Engine, &_) -> _), ("Mul", &mul)] {
            let Some(good) = precompile(&format!("bls{name}{operation}.json")) else { return };
            let Some((mut bad, _)) = precompile(&format!("fail-bls{name}{operation}.json")) else {
                return;
            };
            // A scalar has its own cell here, and may have any length.
            bad.retain(|input| operation == "Add" || input.len().abs_diff(width + 32) != 1);
            on_every_engine(group.name(), |engine| {
                assert_points(&run(engine, &halves(&good.0, width)), &group, &good.1);
                assert_eq!(run(engine, &halves(&bad, width)).failures(), bad.len());
            });
        }
    }
}

#[test]
fn eip_2537_multi_scalar_products() {
    for (group, name, width) in bls_groups() {
        // Signatures lie in the other group than the curve's, and their sums may be infinite.
        let keys = bls_groups()[usize::from(name == "G1")].0.uncompressed();
        let products = |input: &Vec<u8>| {
            let terms: Vec<_> = input.chunks_exact(width + 32).map(Vec::from).collect();
            let [points, scalars] = halves(&terms, width);
            CPU.mul(&group, &scalars, &points).unwrap()
        };
        let Some((inputs, outputs)) = precompile(&format!("bls{name}MultiExp.json.gz")) else {
            return;
        };
        let terms = column(inputs.iter().map(|input| cells(&products(input)).concat()));
        assert_points(
            &CPU.aggregate_signatures(&keys, &terms).unwrap(),
            &group.uncompressed(),
            &outputs,
        );
        let Some((bad, _)) = precompile(&format!("fail-bls{name}MultiExp.json")) else { return };
        assert!(bad[3..].iter().all(|input| !products(input).all_ok()));
    }
}

/// The kernel maps two elements and adds, so one element twice gives twice the precompile's point.
#[test]
fn eip_2537_maps() {
    for (group, name, _) in bls_groups() {
        let Some((inputs, outputs)) = precompile(&format!("blsMap{name}.json")) else { return };
        let (twice, points) = (column(inputs.iter().map(|input| input.repeat(2))), column(outputs));
        let expected = cells(&CPU.add(&group, &points, &points).unwrap());
        on_every_engine(group.name(), |engine| {
            assert_cells(
                &testing::map_to_curve(engine, &group, twice.column()).unwrap(),
                &expected,
            );
        });
    }
}

#[test]
fn hash_to_curve() {
    for (group, name, _) in bls_groups() {
        let file = format!("rfc9380-hash-to-curve/BLS12381{name}_XMD_SHA-256_SSWU_RO_.json");
        let Some(file) = read_json(&file) else { return };
        let cases = file["vectors"].as_array().unwrap();
        let messages = column(cases.iter().map(|case| case["msg"].as_str().unwrap()));
        let points = cases.iter().map(|case| {
            let parts = |axis| case["P"][axis].as_str().unwrap().rsplit(',').flat_map(bytes);
            Vec::from_iter(parts("x").chain(parts("y")))
        });
        on_every_engine(group.name(), |engine| {
            let tag = file["dst"].as_str().unwrap().as_bytes();
            assert_cells(
                &engine.hash_to_curve(&group.uncompressed(), tag, &messages).unwrap(),
                points.clone(),
            );
        });
    }
}

#[test]
fn zcash_encodings_of_the_first_multiples() {
    let logs = column((0..1000u16).map(u16::to_be_bytes));
    for (group, name, _) in bls_groups() {
        let file = |form| {
            read_bytes(&format!("circl/{}_{form}_valid_test_vectors.dat", name.to_lowercase()))
        };
        let (Some(short), Some(long)) = (file("compressed"), file("uncompressed")) else { return };
        let [short, long] = [&short, &long].map(|all| all.chunks(all.len() / 1000));
        assert_cells(&CPU.mul_generator(&group, &logs).unwrap(), short.clone());
        assert_cells(&CPU.normalize(&group.uncompressed(), &column(short)).unwrap(), long);
    }
}

/// The key derivation of the draft that these files follow.
fn secret_from(material: &[u8]) -> Vec<u8> {
    struct Length;
    impl hkdf::KeyType for Length {
        fn len(&self) -> usize {
            48
        }
    }
    let key = hkdf::Salt::new(hkdf::HKDF_SHA256, b"BLS-SIG-KEYGEN-SALT-")
        .extract(&[material, &[0]].concat());
    let mut wide = [0; 48];
    key.expand(&[&[0, 48]], Length).unwrap().fill(&mut wide).unwrap();
    padded(&(BigUint::from_bytes_be(&wide) % peer("bls12-381").order), 32)
}

#[test]
fn bls_suites() {
    use BlsSuite::{Augmented, Basic, Proof, ProofOfPossession};
    for (key_group, name) in [(Group::G1, "g2"), (Group::G2, "g1")] {
        let curve = curve("bls12-381").group(key_group).unwrap();
        for (suite, file) in [
            (ProofOfPossession, format!("sig_{name}_pop")),
            (Basic, format!("sig_{name}_basic")),
            (Augmented, format!("sig_{name}_aug")),
            (Proof, format!("pop_{name}")),
        ] {
            let Some(text) = read(&format!("bls-signatures/{file}.txt")) else { return };
            let field =
                |index| text.lines().map(move |line| bytes(line.split(' ').nth(index).unwrap()));
            let secrets = column(field(1).map(|material| secret_from(&material)));
            let keys = CPU.public_key(&curve, &secrets).unwrap();
            let messages = if suite == Proof { column(cells(&keys)) } else { column(field(0)) };
            let (options, message) =
                (SignatureOptions::new().suite(suite), Message::bytes(&messages));
            assert_eq!(secrets.len(), 60);
            // Emulation is slow at pairings, and has its own tests of these kernels.
            on_every_engine("not emulated", |engine| {
                assert_cells(&engine.sign(&curve, &options, &secrets, message).unwrap(), field(2));
                assert!(
                    engine
                        .verify(&curve, &options, &keys, &column(field(2)), message)
                        .unwrap()
                        .all_ok()
                );
            });
        }
    }
}
