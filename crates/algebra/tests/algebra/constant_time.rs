//! Valgrind follows secrets that are marked undefined, and reports any branch or address that
//! depends on one.

use std::process::{Command, Output};

use hushgrid_algebra::{Column, Engine, Group, Message, Scheme, SignatureOptions, testing};

use crate::support::{Seeded, curve, skip};

const FOUND_A_LEAK: i32 = 99;

fn under_valgrind(test: &str) -> Option<Output> {
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--leak-check=no", &format!("--error-exitcode={FOUND_A_LEAK}")]);
    command.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", test]);
    command.output().inspect_err(|_| skip("Valgrind", "HUSHGRID_REQUIRE_TOOLS")).ok()
}

fn secrets(width: usize) -> Vec<u8> {
    let mut secrets = Seeded(19).bytes(2 * width);
    for secret in secrets.chunks_mut(width) {
        (secret[0], secret[width - 1]) = (0, 1);
    }
    assert!(
        testing::classify(&secrets, true),
        "this runs under Valgrind, with its header installed"
    );
    secrets
}

fn use_secrets(engine: &Engine, name: &str, schemes: &[Scheme]) {
    let curve = curve(name);
    let (secrets, peers) =
        (secrets(curve.secret_bytes()), engine.keygen(&curve, 2).unwrap().public);
    let secrets = Column::fixed(&secrets, curve.secret_bytes()).unwrap();
    assert!(engine.public_key(&curve, secrets).unwrap().all_ok());
    assert!(engine.mul(&curve, secrets, &peers).unwrap().all_ok());
    if name != "ed25519" && !curve.has_pairing() {
        assert!(engine.ecdh(&curve, secrets, &peers).unwrap().all_ok());
    }
    if ["ristretto255", "secp256k1"].contains(&name) {
        assert!(engine.hash_and_blind(&curve, b"tag", secrets.get(0), secrets).unwrap().all_ok());
    }
    for (&scheme, deterministic) in
        schemes.iter().flat_map(|scheme| [(scheme, false), (scheme, true)])
    {
        let options = SignatureOptions::new()
            .scheme(scheme)
            .deterministic(deterministic)
            .low_s(scheme == Scheme::Ecdsa);
        assert!(engine.sign(&curve, &options, secrets, Message::bytes(&peers)).unwrap().all_ok());
    }
}

/// Multiples by a secret are as secret to Valgrind as the secret is.
fn pair_secret_points(engine: &Engine, name: &str) {
    let (g1, secrets) = (curve(name), secrets(32));
    let secret = Column::repeated(&secrets[..32]);
    let [p, q] = [Group::G1, Group::G2].map(|group| {
        let group = g1.group(group).unwrap();
        engine.mul(&group, secret, &engine.mul_generator(&group, secret).unwrap()).unwrap()
    });
    let value = engine.pairing(&g1, &p, &q).unwrap();
    assert!(engine.target_pow(&g1, &value, secret).unwrap().all_ok());
}

#[test]
#[ignore = "runs under Valgrind"]
fn operations_on_secrets() {
    let x86 = cfg!(target_arch = "x86_64").then_some(testing::Instructions::Adx);
    for instructions in [testing::Instructions::Portable].into_iter().chain(x86) {
        // SAFETY: Valgrind's own processor has ADX, though it does not say so.
        let engine = unsafe { testing::cpu_engine(instructions, None) }.unwrap();
        use_secrets(&engine, "secp256k1", &[Scheme::Ecdsa, Scheme::Schnorr]);
        use_secrets(&engine, "sm2", &[Scheme::Sm2]);
        use_secrets(&engine, "ed25519", &[Scheme::Ed25519]);
        for name in ["p256", "secp160k1", "brainpoolP256r1", "p384", "brainpoolP512r1", "p521"] {
            use_secrets(&engine, name, &[Scheme::Ecdsa]);
        }
        for name in ["ristretto255", "x25519"] {
            use_secrets(&engine, name, &[]);
        }
        use_secrets(&engine, "bls12-381", &[Scheme::Bls]);
        for name in ["alt-bn128", "bls12-381"] {
            pair_secret_points(&engine, name);
        }
    }
}

#[test]
#[ignore = "runs under Valgrind"]
fn a_secret_in_the_variable_time_path() {
    let (engine, curve) = (&crate::support::engines::CPU, curve("p256"));
    assert!(
        engine
            .mul_vartime(&curve, &secrets(16), &engine.keygen(&curve, 1).unwrap().public)
            .unwrap()
            .all_ok()
    );
}

#[test]
fn no_branch_or_address_depends_on_a_secret() {
    let Some(output) = under_valgrind("constant_time::operations_on_secrets") else { return };
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}{stderr}");
}

#[test]
fn the_check_can_fail() {
    let Some(output) = under_valgrind("constant_time::a_secret_in_the_variable_time_path") else {
        return;
    };
    assert_eq!(output.status.code(), Some(FOUND_A_LEAK));
}
