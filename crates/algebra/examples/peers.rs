//! Runs the CPU peers beside hushgrid, on one thread and the same inputs, and prints the ratios.
//!
//! Both sides start from encoded keys and signatures. OpenSSL's keys are loaded beforehand, as
//! that takes it longer than verifying. `--one-lane` keeps hushgrid from using AVX-512.

#[path = "../tests/algebra/support/openssl.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod openssl;

use std::error::Error;

use curve25519_dalek::Scalar;
use curve25519_dalek::ristretto::CompressedRistretto;
use hushgrid_algebra::testing::{self, Instructions};
use hushgrid_algebra::{
    Column, Curve, Engine, Group, Message, Rows, SignatureFormat, SignatureOptions,
};
use ring::signature::{ECDSA_P256_SHA256_FIXED, UnparsedPublicKey};
use secp256k1::{PublicKey, Secp256k1, ecdsa};
use sha2::{Digest, Sha256};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const ROWS: usize = 4096;
const PAIRINGS: usize = 256;
const RUNS: usize = 5;

/// This process's time on a core, which other work on the machine does not add to.
fn processor_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes one `timespec`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) }, 0);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// Rows a second.
fn rate(rows: usize, work: impl FnOnce() -> bool) -> f64 {
    let start = processor_seconds();
    assert!(work(), "a result was wrong");
    rows as f64 / (processor_seconds() - start)
}

/// The two take turns, so that a busy machine slows both alike. The peer does its first `rows`.
fn compare(
    name: &str,
    peer: &str,
    (our_rows, ours): (usize, impl Fn() -> bool),
    rows: usize,
    theirs: impl Fn(usize) -> bool,
) {
    assert!(ours(), "a result was wrong");
    let runs = [(); RUNS].map(|()| [rate(our_rows, &ours), rate(rows, || (0..rows).all(&theirs))]);
    let [ours, theirs] = [0, 1].map(|side| {
        let mut rates = runs.map(|run| run[side]);
        rates.sort_by(f64::total_cmp);
        rates[RUNS / 2]
    });
    println!("{name:24} {ours:10.2}/s   {peer:18} {theirs:10.2}/s   {:.2}x", ours / theirs);
}

struct Signed {
    curve: Curve,
    keys: Rows,
    messages: Vec<[u8; 8]>,
    signatures: Rows,
}

impl Signed {
    fn new(engine: &Engine, name: &str, options: SignatureOptions) -> Outcome<Self> {
        let curve = Curve::named(name)?;
        let (keys, messages): (_, Vec<_>) =
            (engine.keygen(&curve, ROWS)?, (0..ROWS as u64).map(u64::to_be_bytes).collect());
        let signatures = engine.sign(&curve, &options, &keys.secret, Message::bytes(&messages))?;
        Ok(Self { curve, keys: keys.public, messages, signatures })
    }

    fn row(&self, row: usize) -> [&[u8]; 3] {
        [self.keys.column().get(row), &self.messages[row], self.signatures.column().get(row)]
    }

    fn compare(&self, engine: &Engine, peer: &str, rows: usize, theirs: impl Fn(usize) -> bool) {
        let message = Message::bytes(&self.messages);
        let ours = || {
            let verdicts = engine.verify(
                &self.curve,
                &SignatureOptions::new(),
                &self.keys,
                &self.signatures,
                message,
            );
            verdicts.is_ok_and(|verdicts| verdicts.all_ok())
        };
        compare(&format!("verify/{}", self.curve.name()), peer, (ROWS, ours), rows, theirs);
    }
}

fn against_libsecp256k1(engine: &Engine) -> Outcome {
    let (signed, peer) =
        (Signed::new(engine, "secp256k1", SignatureOptions::new().low_s(true))?, Secp256k1::new());
    let verify = |[key, message, signature]: [&[u8]; 3]| {
        let digest = secp256k1::Message::from_digest(Sha256::digest(message).into());
        peer.verify_ecdsa(
            digest,
            &ecdsa::Signature::from_compact(signature)?,
            &PublicKey::from_slice(key)?,
        )
    };
    signed.compare(engine, "libsecp256k1", ROWS, |row| verify(signed.row(row)).is_ok());
    Ok(())
}

fn against_ring(engine: &Engine) -> Outcome {
    let signed = Signed::new(engine, "p256", SignatureOptions::new())?;
    signed.compare(engine, "ring", ROWS, |row| {
        let [key, message, signature] = signed.row(row);
        UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, key).verify(message, signature).is_ok()
    });
    Ok(())
}

fn against_openssl(engine: &Engine, name: &str) -> Outcome {
    let signed = Signed::new(engine, name, SignatureOptions::new().format(SignatureFormat::Der))?;
    let group = openssl::Group::named(name);
    let keys: Vec<_> = (0..512).map(|row| group.key(signed.row(row)[0], None)).collect();
    signed.compare(engine, "OpenSSL", keys.len(), |row| {
        keys[row].verifies(signed.row(row)[2], signed.row(row)[1])
    });
    Ok(())
}

fn against_dalek(engine: &Engine) -> Outcome {
    let curve = Curve::named("ristretto255")?;
    let (scalars, points) =
        (engine.keygen(&curve, ROWS)?.secret, engine.keygen(&curve, ROWS)?.public);
    let products = engine.mul(&curve, &scalars, &points)?;
    let ours = || engine.mul(&curve, &scalars, &points).is_ok_and(|again| again == products);
    let multiply = |row| {
        let scalar = Scalar::from_bytes_mod_order(scalars.get(row)?.try_into().ok()?);
        let point = CompressedRistretto::from_slice(points.get(row)?).ok()?.decompress()?;
        Some((scalar * point).compress().0 == products.get(row)?)
    };
    compare("mul/ristretto255", "curve25519-dalek", (ROWS, ours), ROWS, |row| {
        multiply(row) == Some(true)
    });
    Ok(())
}

/// Both sides read uncompressed points, and check that they are in their groups.
fn against_pairing_peer(
    engine: &Engine,
    (name, peer): (&str, &str),
    pair: impl Fn(&[u8], &[u8]) -> Option<Vec<u8>>,
) -> Outcome {
    let curve = Curve::named(name)?.uncompressed();
    let p = engine.keygen(&curve, PAIRINGS)?.public;
    let q = engine.keygen(&curve.group(Group::G2)?, PAIRINGS)?.public;
    let values = engine.pairing(&curve, &p, &q)?;
    let ours = || engine.pairing(&curve, &p, &q).is_ok_and(|again| again == values);
    // The first two numbers of a value stand in the same place in every order of the tower.
    let start = ..2 * curve.field_bytes();
    compare(&format!("pairing/{name}"), peer, (PAIRINGS, ours), PAIRINGS, |row| {
        pair(p.column().get(row), q.column().get(row))
            .is_some_and(|value| value[start] == values.column().get(row)[start])
    });
    Ok(())
}

fn pair_by_blst(p: &[u8], q: &[u8]) -> Option<Vec<u8>> {
    let p = blst::min_pk::PublicKey::key_validate(p).ok()?;
    let q = blst::min_sig::PublicKey::key_validate(q).ok()?;
    Some(blst::blst_fp12::miller_loop((&q).into(), (&p).into()).final_exp().to_bendian().into())
}

fn pair_by_arkworks(p: &[u8], q: &[u8]) -> Option<Vec<u8>> {
    use ark_bn254::{Bn254, Fq, Fq2, G1Affine, G2Affine};
    use ark_ec::pairing::Pairing;
    use ark_ff::{BigInteger, PrimeField};

    let at = |bytes: &[u8], index: usize| Fq::from_be_bytes_mod_order(&bytes[32 * index..][..32]);
    let p = G1Affine::new(at(p, 0), at(p, 1));
    let q = G2Affine::new(Fq2::new(at(q, 1), at(q, 0)), Fq2::new(at(q, 3), at(q, 2)));
    let first = Bn254::pairing(p, q).0.c0.c0;
    Some([first.c0, first.c1].map(|number| number.into_bigint().to_bytes_be()).concat())
}

/// Both sides start from validated points, and from scalars as bytes.
fn sums_against_blst(engine: &Engine) -> Outcome {
    use blst::MultiPoint;
    use blst::min_pk::{PublicKey, SecretKey, Signature};
    const TAG: &[u8] = b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";
    const SIGNERS: usize = 512;
    let curve = Curve::named("bls12-381")?.uncompressed();
    let (keys, scalars) = (engine.keygen(&curve, 1 << 16)?, engine.keygen(&curve, 1 << 16)?.secret);
    let cells =
        |rows: &Rows| Vec::from_iter((0..rows.len()).map(|row| rows.column().get(row).to_vec()));
    let theirs = cells(&keys.public).into_iter().map(|key| PublicKey::from_bytes(&key));
    let theirs = theirs.collect::<Result<Vec<_>, _>>().map_err(|error| format!("{error:?}"))?;
    let reversed = Vec::from_iter(cells(&scalars).into_iter().flat_map(|k| k.into_iter().rev()));
    let points = engine.points(&curve, &keys.public)?;
    let by_blst = || theirs.mult(&reversed, 255).to_public_key().serialize();
    let expected = by_blst();
    let ours = || engine.msm(&points, &scalars).is_ok_and(|sum| sum.get(0) == Some(&expected));
    compare("msm-16/bls12-381", "blst", (1, ours), 1, |_| by_blst() == expected);

    let secrets =
        cells(&keys.secret).into_iter().take(SIGNERS).map(|key| SecretKey::from_bytes(&key));
    let signed = Vec::from_iter(secrets.flatten().map(|secret| secret.sign(b"block", TAG, &[])));
    let signature = signed.add().to_signature().compress();
    let known = engine.points(&curve, keys.public.column().slice(0..SIGNERS))?;
    let (signers, options) =
        (Vec::from_iter((0..SIGNERS as u32).flat_map(u32::to_le_bytes)), SignatureOptions::new());
    let [signers, cell, message] = [&signers[..], &signature, b"block"].map(Column::repeated);
    let ours = || {
        let verify = || {
            engine.verify_signers(&curve, &options, &known, signers, cell, Message::Bytes(message))
        };
        (0..PAIRINGS).all(|_| verify().is_ok_and(|verdict| verdict.all_ok()))
    };
    let key_refs = Vec::from_iter(&theirs[..SIGNERS]);
    compare("512 keys, one a call", "blst", (PAIRINGS, ours), PAIRINGS, |_| {
        Signature::from_bytes(&signature).is_ok_and(|signature| {
            signature.fast_aggregate_verify(true, b"block", TAG, &key_refs)
                == blst::BLST_ERROR::BLST_SUCCESS
        })
    });
    Ok(())
}

fn main() -> Outcome {
    let most = if std::env::args().any(|flag| flag == "--one-lane") {
        Instructions::Adx
    } else {
        Instructions::Ifma
    };
    // SAFETY: the processor has these instructions.
    let engine = unsafe { testing::cpu_engine(Instructions::detect().min(most), Some(1)) }?;
    sums_against_blst(&engine)?;
    against_libsecp256k1(&engine)?;
    against_ring(&engine)?;
    against_dalek(&engine)?;
    against_pairing_peer(&engine, ("bls12-381", "blst"), pair_by_blst)?;
    if cfg!(all(target_arch = "x86_64", not(all(target_feature = "adx", target_feature = "bmi2"))))
    {
        println!(
            "skipped: arkworks needs RUSTFLAGS='-C target-feature=+adx,+bmi2' for its assembly"
        );
    } else {
        against_pairing_peer(&engine, ("alt-bn128", "arkworks"), pair_by_arkworks)?;
    }
    if !openssl::is_present() {
        println!("skipped: no OpenSSL 3");
        return Ok(());
    }
    ["SM2", "brainpoolP256r1", "brainpoolP384r1", "brainpoolP512r1"]
        .iter()
        .try_for_each(|name| against_openssl(&engine, name))
}
