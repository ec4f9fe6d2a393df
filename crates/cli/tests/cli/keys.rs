//! `--key FILE`.

use crate::support::Folder;

/// Asserts that a key file has the public half of `key.pem`.
#[track_caller]
fn assert_same_key(folder: &Folder, flags: &str) {
    let public = folder.run(&format!("public {flags}")).cell("public");
    let expected = hex::encode(folder.openssl("pkey -in key.pem -pubout -outform DER"));
    assert!(public.len() >= 64 && expected.ends_with(&public), "{flags}");
}

#[test]
fn private_keys_are_read_in_each_form_that_openssl_writes() {
    let Some(folder) = Folder::with_openssl() else { return };
    for curve in ["prime256v1", "secp521r1", "SM2", "ed25519", "x25519"] {
        folder.openssl_key("key", curve);
        let sec1 = ["ec", "ec -outform DER", "ec -no_public", "ec -conv_form compressed"];
        let pkcs8 = ["pkey", "pkey -text", "pkcs8 -topk8 -nocrypt -outform DER"];
        let sec1 = if curve.ends_with("25519") { &[] } else { &sec1[..] };
        for form in pkcs8.iter().chain(sec1) {
            folder.openssl(&format!("{form} -in key.pem -out converted"));
            assert_same_key(&folder, "--key converted");
            assert_same_key(&folder, &format!("--key converted --curve {curve}"));
        }
    }
}

#[test]
fn a_key_may_follow_its_parameters() {
    let Some(folder) = Folder::with_openssl() else { return };
    for curve in ["secp256k1", "SM2"] {
        folder.openssl(&format!("ecparam -genkey -name {curve} -out key.pem"));
        assert!(folder.read("key.pem").contains("PARAMETERS"));
        assert_same_key(&folder, "--key key.pem");
        let parameters = folder.openssl(&format!("ecparam -name {curve} -outform DER"));
        let key = folder.openssl("ec -in key.pem -outform DER");
        folder.write("key.der", [parameters, key].concat());
        assert_same_key(&folder, "--key key.der");
    }
}

#[test]
fn pem_survives_editors_and_pasting() {
    let Some(folder) = Folder::with_openssl() else { return };
    folder.openssl_key("key", "prime256v1");
    let pem = folder.read("key.pem");
    for content in [
        format!("\u{feff}{}", pem.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{pem}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("key: |\n  {}", pem.replace('\n', "\n  ")).into_bytes(),
        pem.replace('\n', "\\n").into_bytes(),
        (folder.read("key.pub") + pem.trim()).into_bytes(),
    ] {
        folder.write("edited", content);
        assert_same_key(&folder, "--key edited");
    }
}

#[test]
fn public_keys_may_be_der_or_compressed() {
    let Some(folder) = Folder::with_openssl() else { return };
    let verify = |key| folder.run(&format!("verify --key {key} examples/verify-p256.csv")).exits(1);
    for form in ["-outform DER", "-conv_form compressed"] {
        folder.openssl(&format!("ec -pubin -in examples/signer-p256.pem {form} -out converted"));
        assert_eq!(verify("converted").stdout, verify("examples/signer-p256.pem").stdout);
    }
}

#[test]
fn a_short_secret_without_a_curve_needs_the_flag() {
    let folder = Folder::new();
    // SEC 1: version 1 and the secret 02, with nothing else.
    folder.write("bare.der", hex::decode("3006020101040102").unwrap());
    folder.run("public --key bare.der").is_refused("give --curve");
    let public = folder.run("public --key bare.der --curve secp256k1").cell("public");
    assert_eq!(public, crate::support::G2);
}

#[test]
fn unusable_keys_are_refused_by_name() {
    let Some(folder) = Folder::with_openssl() else { return };
    folder.openssl_key("key", "prime256v1");
    for (make, reason) in [
        ("pkey -in key.pem -aes128 -passout pass:test", "encrypted"),
        ("ec -in key.pem -aes128 -passout pass:test", "encrypted"),
        ("pkcs8 -topk8 -in key.pem -outform DER -passout pass:test", "encrypted"),
        ("ec -in key.pem -param_enc explicit", "explicit curve parameters"),
        ("pkey -in key.pem -ec_param_enc explicit", "explicit curve parameters"),
        ("pkey -in key.pem -pubout", "a private key is needed"),
        ("req -x509 -key key.pem -subj /CN=test", "CERTIFICATE"),
        ("ecparam -name prime256v1", "no key"),
        ("ecparam -genkey -name secp160r1", "--insecure"),
        ("ecparam -genkey -name sect283k1", "1.3.132.0.16"),
        ("genpkey -algorithm ed448", "Ed448"),
        ("genpkey -algorithm rsa -pkeyopt bits:1024", "RSA"),
        ("genrsa -traditional 1024", "RSA"),
    ] {
        folder.write("bad.key", folder.openssl(make));
        let run = folder.run("public --key bad.key");
        run.is_refused(reason);
        run.is_refused("bad.key: ");
    }
    folder.run("public --key key.pem --curve secp256k1").is_refused("not secp256k1");
    folder.run("public --key key.pem --curve ed25519").is_refused("the key is on");
}

#[test]
fn damaged_key_files_are_refused() {
    let folder = Folder::new();
    let pem = folder.read("examples/signer-p256.pem");
    for (content, reason) in [
        (String::new(), "not a PEM or DER key"),
        (pem[..100].to_owned(), "no END line"),
        (pem.replace("MFkw", "MF?w"), "Base64"),
        (pem.replace("MFkw", "MFow"), "not a PEM or DER key"),
        (pem.repeat(2), "2 keys"),
        (pem.repeat(1000), "KiB"),
    ] {
        folder.write("bad.key", content);
        folder.run("verify --key bad.key examples/verify-p256.csv").is_refused(reason);
    }
    folder.run("public --key absent.pem").is_refused("absent.pem");
}
