//! One small batch of every kernel: short enough to run under compute-sanitizer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hushgrid_algebra::testing::Pace;
use hushgrid_algebra::{
    Column, Curve, Device, Engine, Field, FieldOperation, Group, Hash, Message, Rows, Scheme,
    SignatureFormat, SignatureOptions, testing,
};

use crate::support::engines::GPU;
use crate::support::{Seeded, column, curve};

/// A warp and a part of another.
const ROWS: usize = 37;

fn ok(rows: hushgrid_algebra::Result<Rows>) -> Rows {
    let rows = rows.unwrap();
    assert!(rows.all_ok());
    rows
}

fn points(engine: &Engine, curve: &Curve) {
    let keys = engine.keygen(curve, ROWS).unwrap();
    let one_secret = keys.secret.get(0).unwrap();
    let product = ok(engine.mul(curve, Column::repeated(one_secret), &keys.public));
    if curve.group(Group::G2).is_err() {
        assert_eq!(ok(engine.mul_vartime(curve, one_secret, &keys.public)), product);
    }
    assert_eq!(ok(engine.normalize(curve, &product)), product);
    ok(engine.add(curve, &keys.public, &product));
    if let Ok(hashed) = engine.hash_to_curve(curve, b"tag", &product) {
        let blinded = ok(engine.hash_and_blind(curve, b"tag", one_secret, &product));
        assert_eq!(ok(engine.blind(curve, one_secret, &hashed)), blinded);
    }
}

fn signatures(engine: &Engine, curve: &Curve, options: &SignatureOptions) -> (Rows, Rows) {
    let (keys, texts) = (engine.keygen(curve, ROWS).unwrap(), Seeded(7).arrays::<32>(ROWS));
    let signatures = ok(engine.sign(curve, options, &keys.secret, Message::bytes(&texts)));
    ok(engine.verify(curve, options, &keys.public, &signatures, Message::bytes(&texts)));
    (keys.public, signatures)
}

fn screened_signatures(engine: &Engine, curve: &Curve, options: &SignatureOptions) {
    let ((public, signed), texts) =
        (signatures(engine, curve, options), Seeded(7).arrays::<32>(ROWS));
    let columns = [public.column(), signed.column()];
    ok(testing::screen(engine, curve, options, columns, Message::bytes(&texts), 32));
}

fn with_every_kernel(name: &str, work: impl Fn(&Engine, &Curve)) {
    let mut engine =
        Engine::new(if GPU.is_some() { Device::Cuda(0) } else { Device::Cpu }).unwrap();
    // Sums take turns at projective additions, and at affine ones after two passes of the sort.
    let turn = Arc::new(AtomicBool::new(false));
    let is_affine = turn.clone();
    testing::repace(&mut engine, move |pace| match is_affine.load(Relaxed) {
        true => Pace { affine_from: 0, window: Some(13), ..pace },
        false => Pace { affine_from: usize::MAX, ..pace },
    });
    for group in [Ok(curve(name)), curve(name).group(Group::G2)]
        .into_iter()
        .flatten()
        .filter(|_| name != "x25519")
    {
        let keys = engine.keygen(&group, ROWS).unwrap();
        let points = engine.points(&group, &keys.public).unwrap();
        let [first, second] = [true, false].map(|affine| {
            turn.store(affine, Relaxed);
            ok(engine.msm(&points, &keys.secret))
        });
        assert_eq!(first, second);
    }
    work(&engine, &curve(name));
    let mut unused = testing::unused_kernels(&engine, &curve(name));
    // A CPU reads each chain's terms in order, so it has no need to weave them.
    unused.retain(|&kernel| GPU.is_some() || kernel != "weave_chains");
    assert_eq!(unused, [""; 0]);
}

fn weierstrass(name: &str) {
    with_every_kernel(name, |engine, curve| {
        points(engine, curve);
        signatures(engine, curve, &SignatureOptions::new().deterministic(true));
        let options =
            SignatureOptions::new().scheme(Scheme::Ecdsa).format(SignatureFormat::Recoverable);
        let (public, signed) = signatures(engine, curve, &options);
        let texts = Seeded(7).arrays::<32>(ROWS);
        let found = engine.recover(curve, &options, &signed, Message::bytes(&texts)).unwrap();
        assert_eq!(found.public, public);
        let many = |rows: &Rows| column((0..4097).map(|row| rows.column().get(row % ROWS)));
        let texts = Vec::from_iter(texts.into_iter().cycle().take(4097));
        ok(engine.verify(curve, &options, &many(&public), &many(&signed), Message::bytes(&texts)));
        for hash in [Hash::Sha256, Hash::Sha384, Hash::Sha512, Hash::Sm3, Hash::Keccak256] {
            ok(engine.digest(hash, &public));
        }
        if name == "secp256k1" {
            screened_signatures(engine, curve, &SignatureOptions::new().scheme(Scheme::Schnorr));
        }
    });
}
crate::for_each_weierstrass_curve!(weierstrass: secp256k1 prime256v1 SM2 brainpoolP256r1 secp384r1 secp521r1);

#[test]
fn curve25519() {
    with_every_kernel("ristretto255", points);
    with_every_kernel("ed25519", |engine, curve| {
        points(engine, curve);
        screened_signatures(engine, curve, &SignatureOptions::new());
    });
    with_every_kernel("x25519", |engine, curve| {
        let keys = engine.keygen(curve, ROWS).unwrap();
        ok(engine.ecdh(curve, &keys.secret, &keys.public));
    });
}

fn pairings(engine: &Engine, curve: &Curve) {
    let groups = [curve.clone(), curve.group(Group::G2).unwrap()];
    groups.iter().for_each(|group| points(engine, group));
    let [p, q] = groups.map(|group| engine.keygen(&group, ROWS).unwrap());
    let value = ok(engine.pairing(curve, &p.public, &q.public));
    ok(engine.target_pow(curve, &value, &p.secret));
    ok(engine.pairing_product(curve, &[(p.public.column(), q.public.column()); 8]));
    let many = column((0..2049).map(|row| p.public.column().get(row % ROWS)));
    let first_q = Column::repeated(q.public.column().get(0));
    assert_eq!(ok(engine.pairing(curve, &many, first_q)).get(ROWS), value.get(0));
    let pairs_at_infinity = vec![[0; 20 * 192]; ROWS];
    ok(engine.pairing_check(curve, &pairs_at_infinity[..]));
}

#[test]
fn alt_bn128() {
    with_every_kernel("alt-bn128", pairings);
}

#[test]
fn bls12_381() {
    with_every_kernel("bls12-381", |engine, curve| {
        pairings(engine, curve);
        screened_signatures(engine, curve, &SignatureOptions::new());
    });
}

#[test]
fn fields() {
    let engine = GPU.as_ref().unwrap_or(&crate::support::engines::CPU);
    let field = Field::new(&[[0x7f].as_slice(), &[0xff; 15]].concat()).unwrap();
    let numbers = Seeded(8).arrays::<15>(ROWS);
    ok(engine.field(&field, FieldOperation::Mul, &numbers, &numbers));
    let chain =
        hushgrid_algebra::prepared::Prepared::chain(engine, &field, 1, [(&numbers).into(); 2]);
    assert!(chain.unwrap().run().unwrap()[0].all_ok());
}
