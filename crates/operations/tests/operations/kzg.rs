//! EIP-4844 against c-kzg, on a setup of the tests' own; and against the public vectors.

use std::iter::successors;
use std::sync::LazyLock;

use c_kzg::{Blob, Bytes32, Bytes48, KzgSettings};
use hushgrid_algebra::{Column, ColumnBuf, Curve, Group, Rows, Status};
use hushgrid_operations::Operation;
use num_bigint::BigUint;
use serde_json::{Value, json};
use sha3::{Digest, Keccak256};

use crate::{ENGINE, column, run, statuses};

const N: usize = 4096;
static ORDER: LazyLock<BigUint> = LazyLock::new(|| {
    let digits = b"73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001";
    BigUint::parse_bytes(digits, 16).unwrap()
});

fn bytes(number: &BigUint) -> [u8; 32] {
    hex::decode(format!("{number:064x}")).unwrap().try_into().unwrap()
}

fn powers(base: &BigUint, count: usize) -> Vec<BigUint> {
    successors(Some(1u8.into()), |power| Some(power * base % &*ORDER)).take(count).collect()
}

fn root() -> BigUint {
    BigUint::from(7u8).modpow(&((&*ORDER - 1u8) / N), &ORDER)
}

/// The points in Lagrange's form, the powers in G2, and those in G1.
static SETUP: LazyLock<[Vec<String>; 3]> = LazyLock::new(|| {
    let (tau, order) = (BigUint::from(0x1234_5678_9abc_def1u64), &*ORDER);
    let vanishing = tau.modpow(&N.into(), order) - 1u8;
    let lagrange = powers(&root(), N).into_iter().map(|x| {
        let below = ((&tau + order - &x) * N).modinv(order).unwrap();
        x * &vanishing * below % order
    });
    let logs = [
        (lagrange.collect(), Group::G1),
        (powers(&tau, 65), Group::G2),
        (powers(&tau, N), Group::G1),
    ];
    logs.map(|(logs, group): (Vec<_>, _)| {
        let group = Curve::named("bls12-381").unwrap().group(group).unwrap();
        let points = ENGINE.mul_generator(&group, &column(logs.iter().map(bytes))).unwrap();
        cells(&points).into_iter().map(hex::encode).collect()
    })
});

static PEER: LazyLock<KzgSettings> =
    LazyLock::new(|| KzgSettings::parse_kzg_trusted_setup(&text(&SETUP), 0).unwrap());

static OURS: LazyLock<[Operation; 4]> = LazyLock::new(|| operations(&text(&SETUP)));

fn text(lists: &[Vec<String>; 3]) -> String {
    format!("{}\n{}\n{}\n", lists[0].len(), lists[1].len(), lists.concat().join("\n"))
}

fn operation(name: &str, setup: &str) -> hushgrid_algebra::Result<Operation> {
    Operation::new(&format!("kzg-{name}"), &[("setup-hex", &hex::encode(setup))])
}

fn operations(setup: &str) -> [Operation; 4] {
    ["commit", "prove", "verify", "verify-point"].map(|name| operation(name, setup).unwrap())
}

fn cells(rows: &Rows) -> Vec<Vec<u8>> {
    (0..rows.len()).map(|row| rows.get(row).unwrap().into()).collect()
}

/// Random, zero, constant, and with one number.
fn blobs() -> Vec<Vec<u8>> {
    let random = |n: usize| BigUint::from_bytes_be(&Keccak256::digest(n.to_be_bytes())) % &*ORDER;
    let rules: [&dyn Fn(usize) -> BigUint; 4] =
        [&random, &|_| BigUint::ZERO, &|_| &*ORDER - 1u8, &|n| u8::from(n == 3211).into()];
    rules.map(|rule| (0..N).flat_map(|n| bytes(&rule(n))).collect()).into()
}

/// Infinity in a wrong spelling, no point, and a point outside the subgroup.
fn bad_points() -> [(Vec<u8>, Status); 4] {
    let point = |first, last| [&[first][..], &[0; 46], &[last]].concat();
    [
        (point(0xc0, 1), Status::PointEncoding),
        (point(0x80, 1), Status::NotOnCurve),
        (point(0x80, 4), Status::NotInSubgroup),
        ([&[0x40][..], &[0; 95]].concat(), Status::PointEncoding),
    ]
}

#[test]
fn blobs_get_the_commitments_and_proofs_of_c_kzg() {
    let ([commit, prove, verify, _], blobs) = (&*OURS, blobs());
    let commitments = cells(&run(commit, &[&column(&blobs)])[0]);
    let proofs = cells(&run(prove, &[&column(&blobs), &column(&commitments)])[0]);
    for row in 0..blobs.len() {
        let blob = Blob::from_bytes(&blobs[row]).unwrap();
        let commitment = PEER.blob_to_kzg_commitment(&blob).unwrap().to_bytes();
        assert_eq!(commitments[row], *commitment);
        assert_eq!(
            proofs[row],
            *PEER.compute_blob_kzg_proof(&blob, &commitment).unwrap().to_bytes()
        );
    }
    // Each blob meets every commitment with its proof, and its own commitment with another proof.
    let picks = (0..4).flat_map(|a| (0..4).map(move |b| [a, b, b]).chain([[a, a, 3 - a]]));
    let picks = Vec::from_iter(picks);
    let lists = [&blobs, &commitments, &proofs];
    let columns = [0, 1, 2].map(|part| column(picks.iter().map(|pick| &lists[part][pick[part]])));
    let found = statuses(verify, &columns.each_ref());
    for (row, status) in found.iter().enumerate() {
        let [commitment, proof] =
            [1, 2].map(|part| Bytes48::from_bytes(columns[part].get(row)).unwrap());
        let blob = Blob::from_bytes(columns[0].get(row)).unwrap();
        let is_valid = PEER.verify_blob_kzg_proof(&blob, &commitment, &proof).unwrap();
        assert_eq!(*status, if is_valid { Status::Ok } else { Status::ProofMismatch }, "{row}");
    }
    assert_eq!(found.iter().filter(|status| status.is_ok()).count(), 6);
}

#[test]
fn a_bad_blob_or_point_fails_its_own_row() {
    let ([commit, prove, verify, _], good) = (&*OURS, blobs().remove(3));
    let unreduced = [&good[32..], &bytes(&ORDER)].concat();
    let blobs = column([&unreduced, &good, &good[1..], &[]]);
    let of_blobs = [Status::Unreduced, Status::Ok, Status::BlobLength, Status::BlobLength];
    assert_eq!(statuses(commit, &[&blobs]), of_blobs);
    let commitments = column(vec![cells(&run(commit, &[&column([&good])])[0]).remove(0); 4]);
    assert_eq!(statuses(prove, &[&blobs, &commitments]), of_blobs);
    let proofs = column([run(prove, &[&blobs, &commitments])[0].get(1).unwrap(); 4]);
    assert_eq!(statuses(verify, &[&blobs, &commitments, &proofs]), of_blobs);

    let (blobs, bad) = (column([&good; 4]), column(bad_points().map(|bad| bad.0)));
    let of_points = bad_points().map(|bad| bad.1);
    assert_eq!(statuses(prove, &[&blobs, &bad]), of_points);
    assert_eq!(statuses(verify, &[&blobs, &bad, &proofs]), of_points);
    assert_eq!(statuses(verify, &[&blobs, &commitments, &bad]), of_points);
    for operation in &*OURS {
        assert!(statuses(operation, &vec![&ColumnBuf::new(); operation.inputs().len()]).is_empty());
    }
}

#[test]
fn rows_keep_their_places_in_a_long_batch() {
    let ([_, _, verify, _], blobs) = (&*OURS, blobs());
    let infinity = [&[0xc0][..], &[0; 47]].concat();
    let is_zero = |row: &usize| row % 255 != 2;
    let blobs = column((0..260).map(|row| &blobs[if is_zero(&row) { 1 } else { 3 }]));
    let [commitment, proof] = [Column::repeated(&infinity); 2];
    let found = verify.run(&ENGINE, &[blobs.column(), commitment, proof]).unwrap().remove(0);
    assert!(found.len() == 260 && (0..260).all(|row| found.status(row).is_ok() == is_zero(&row)));
}

#[test]
fn openings_at_a_point_get_the_verdicts_of_c_kzg() {
    let blob = Blob::from_bytes(&blobs()[0]).unwrap();
    let commitment = PEER.blob_to_kzg_commitment(&blob).unwrap().to_bytes().to_vec();
    let mut rows = Vec::new();
    for z in [BigUint::ZERO, root(), 12345u32.into()] {
        let (proof, y) = PEER.compute_kzg_proof(&blob, &bytes(&z).into()).unwrap();
        let y = BigUint::from_bytes_be(&*y);
        let row = |z: &BigUint, y: &BigUint| {
            [commitment.clone(), bytes(z).into(), bytes(y).into(), proof.to_bytes().to_vec()]
        };
        rows.extend([
            (row(&z, &y), Status::Ok),
            (row(&z, &(&y + 1u8)), Status::ProofMismatch),
            (row(&(&z + 1u8), &y), Status::ProofMismatch),
            (row(&(&z + &*ORDER), &y), Status::Unreduced),
            (row(&z, &(&y + &*ORDER)), Status::Unreduced),
        ]);
    }
    let short = (1, (vec![0], Status::Unreduced));
    for (part, (cell, status)) in
        [0, 3].into_iter().flat_map(|n| bad_points().map(|bad| (n, bad))).chain([short])
    {
        rows.push((rows[0].0.clone(), status));
        rows.last_mut().unwrap().0[part] = cell;
    }
    let columns = [0, 1, 2, 3].map(|part| column(rows.iter().map(|row| &row.0[part])));
    let by_peer = |[c, z, y, proof]: &[Vec<u8>; 4]| {
        let (z, y) = (Bytes32::from_bytes(z)?, Bytes32::from_bytes(y)?);
        PEER.verify_kzg_proof(&Bytes48::from_bytes(c)?, &z, &y, &Bytes48::from_bytes(proof)?)
    };
    for (found, (cells, expected)) in statuses(&OURS[3], &columns.each_ref()).iter().zip(&rows) {
        assert_eq!((found, by_peer(cells).ok()), (expected, as_verdict(*expected)));
    }
}

/// `None` for input that must be refused.
fn as_verdict(status: Status) -> Option<bool> {
    matches!(status, Status::Ok | Status::ProofMismatch).then(|| status.is_ok())
}

#[test]
fn a_setup_is_read_as_json_too_and_checked() {
    let blob = column(&blobs()[3..]);
    let commit = |setup: &str| operation("commit", setup)?.run(&ENGINE, &[blob.column()]);
    let prefixed =
        |list: usize| Vec::from_iter(SETUP[list].iter().map(|point| format!("0x{point}")));
    let as_json = json!({"g1_lagrange": prefixed(0), "g2_monomial": prefixed(1)}).to_string();
    assert_eq!(commit(&as_json).unwrap(), run(&OURS[0], &[&blob]));

    let changed = |change: &dyn Fn(&mut [Vec<String>; 3])| {
        let mut lists = SETUP.clone();
        change(&mut lists);
        text(&lists)
    };
    for (setup, cause) in [
        (changed(&|lists| lists[0].swap(1, 2)), "not the Lagrange form"),
        (changed(&|lists| lists.swap(0, 2)), "not the Lagrange form"),
        (changed(&|lists| lists[1][0] = format!("c0{}", "0".repeat(190))), "not the Lagrange form"),
        (
            changed(&|lists| lists[0][4] = hex::encode(&bad_points()[2].0)),
            "point 5 of G1: point not in",
        ),
        (changed(&|lists| lists[0][4].push('0')), "point 5 of G1 is not 96 hex digits"),
        (changed(&|lists| lists[0].truncate(4)), "it has 4 points of G1"),
        (text(&SETUP)[..5000].into(), "fewer points than it says"),
        (String::new(), "starts with two counts"),
        ("{}".into(), "g1_lagrange"),
    ] {
        let error = commit(&setup).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn ethereums_vectors_hold() {
    let read = |name: &str| {
        hushgrid_testkit::vectors(&format!("kzg/{name}"))
            .map(|file| String::from_utf8(file).unwrap())
    };
    let Some(setup) = read("trusted_setup.txt.gz") else { return };
    let [commit, prove, verify, verify_point] = operations(&setup);
    let field = |case: &str, name: &str| {
        let digits =
            case.split_once(&format!("{name}: '0x")).unwrap().1.split_once('\'').unwrap().0;
        column([hex::decode(digits).unwrap()])
    };
    let case = read("blob_to_kzg_commitment_case_valid_blob_2.yaml.gz").unwrap();
    assert_eq!(cells(&run(&commit, &[&field(&case, "blob")])[0]), [field(&case, "output").get(0)]);
    for (kind, verdict) in [("correct", Status::Ok), ("incorrect", Status::ProofMismatch)] {
        let case = read(&format!("verify_blob_kzg_proof_case_{kind}_proof_2.yaml.gz")).unwrap();
        let [blob, commitment, proof] =
            ["blob", "commitment", "proof"].map(|name| field(&case, name));
        assert_eq!(statuses(&verify, &[&blob, &commitment, &proof]), [verdict]);
        assert_eq!(
            cells(&run(&prove, &[&blob, &commitment])[0]) == [proof.get(0)],
            verdict.is_ok()
        );
    }
    let cases: Vec<Value> = serde_json::from_str(&read("verify_kzg_proof.json").unwrap()).unwrap();
    assert_eq!(cases.len(), 122);
    let columns = ["commitment", "z", "y", "proof"].map(|name| {
        column(
            cases
                .iter()
                .map(|case| hex::decode(&case["input"][name].as_str().unwrap()[2..]).unwrap()),
        )
    });
    for (case, status) in cases.iter().zip(statuses(&verify_point, &columns.each_ref())) {
        assert_eq!(as_verdict(status), case["output"].as_bool(), "{}", case["name"]);
    }
}
