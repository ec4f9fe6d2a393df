//! `--key FILE`.

use crate::support::{Folder, Run};
use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use hushgrid_testkit::skip;

/// Asserts that a key file has the public half of `key.pem`.
#[track_caller]
fn assert_same_key(folder: &Folder, flags: &str) {
    let public = folder.run(&format!("public {flags}")).cell("public");
    let expected = hex::encode(folder.openssl("pkey -in key.pem -pubout -outform DER"));
    assert!(public.len() >= 64 && expected.ends_with(&public), "{flags}");
}

/// Whether `openssl ec` takes `key.pem`. Some versions of OpenSSL 3 refuse an SM2 key.
fn reads_as_ec(folder: &Folder) -> bool {
    let reads = folder.command("openssl", "ec -in key.pem").output().unwrap().status.success();
    if !reads {
        skip("`openssl ec` that reads SM2", "HUSHGRID_REQUIRE_OPENSSL_SM2");
    }
    reads
}

#[test]
fn private_keys_are_read_in_each_form_that_openssl_writes() {
    let Some(folder) = Folder::with_openssl() else { return };
    for curve in ["prime256v1", "secp521r1", "SM2", "ed25519", "x25519"] {
        folder.openssl_key("key", curve);
        let sec1 = ["ec", "ec -outform DER", "ec -no_public", "ec -conv_form compressed"];
        let pkcs8 = ["pkey", "pkey -text", "pkcs8 -topk8 -nocrypt -outform DER"];
        let has_sec1 = !curve.ends_with("25519") && (curve != "SM2" || reads_as_ec(&folder));
        let sec1 = if has_sec1 { &sec1[..] } else { &[] };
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
        let pem = folder.read("key.pem");
        let key = pem.split("-----").nth(6).expect("the second block's text").replace('\n', "");
        let key = Base64::decode_vec(&key).unwrap();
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
        ("pkey -in key.pem -aes128 -passout pass:test", "encrypted; give --password-file"),
        ("ec -in key.pem -aes128 -passout pass:test", "encrypted in OpenSSL's old way"),
        ("pkcs8 -topk8 -in key.pem -outform DER -passout pass:test", "give --password-file"),
        ("pkcs8 -topk8 -in key.pem -v1 PBE-SHA1-3DES -passout pass:test", "not supported"),
        ("ec -in key.pem -param_enc explicit", "explicit curve parameters"),
        ("pkey -in key.pem -ec_param_enc explicit", "explicit curve parameters"),
        ("pkey -in key.pem -pubout", "a private key is needed"),
        ("req -x509 -key key.pem -subj /CN=test", "a private key is needed"),
        ("req -new -key key.pem -subj /CN=test", "CERTIFICATE REQUEST, and no key"),
        ("req -x509 -newkey rsa:1024 -nodes -keyout rsa.pem -subj /CN=test", "RSA"),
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
        ("{\"kty\": ".into(), "not valid JSON"),
        ("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5".into(), "the OpenSSH key is damaged"),
        (pem.repeat(2), "2 keys"),
        (pem.repeat(1000), "KiB"),
    ] {
        folder.write("bad.key", content);
        folder.run("verify --key bad.key examples/verify-p256.csv").is_refused(reason);
    }
    folder.run("public --key absent.pem").is_refused("absent.pem");
}

#[test]
fn an_encrypted_key_opens_with_the_first_line_of_a_file() {
    let Some(folder) = Folder::with_openssl() else { return };
    folder.openssl_key("key", "prime256v1");
    folder.write("password", "pass wörd \nignored\n");
    folder.write("from-windows", "\u{feff}pass wörd \r\n");
    folder.write("wrong", "pass wörd\n");
    for form in ["", "-outform DER", "-v2 des3", "-v2 aes128 -v2prf hmacWithSHA1", "-scrypt"] {
        folder.openssl(&format!(
            "pkcs8 -topk8 -in key.pem {form} -passout file:password -out locked"
        ));
        assert_same_key(&folder, "--key locked --password-file password");
        assert_same_key(&folder, "--key locked --password-file from-windows");
        folder.run("public --key locked --password-file wrong").is_refused("does not decrypt");
    }
    folder.run("public --key locked --password-file absent").is_refused("absent: ");
    let locked =
        folder.openssl("pkcs8 -topk8 -in key.pem -outform DER -iter 65536 -passout pass:a");
    // The count of rounds becomes 2^31 - 1, and the salt one byte shorter to make room.
    let at = locked.windows(5).position(|count| count == [2, 3, 1, 0, 0]).unwrap();
    let mut slow = locked.clone();
    let salt =
        (1..at).rfind(|&n| locked[n - 1] == 4 && usize::from(locked[n]) == at - n - 1).unwrap();
    slow[salt] -= 1;
    slow[at - 1..at + 5].copy_from_slice(&[2, 4, 0x7f, 0xff, 0xff, 0xff]);
    folder.write("slow", slow);
    folder.run("public --key slow --password-file password").is_refused("too much work");
}

/// Asserts that `public` verifies what `private` signs, and nothing else.
#[track_caller]
fn assert_pair(folder: &Folder, private: &str, public: &str) {
    let signature =
        folder.pipe(&format!("sign --key {private} -"), "message\na\n").cell("signature");
    let table = format!("signature,message\n{signature},a\n{signature},b\n");
    let verdicts = folder.pipe(&format!("verify --key {public} -"), table).exits(1);
    assert_eq!(verdicts.column("status"), ["ok", "signature does not match"]);
}

#[test]
fn a_certificate_gives_its_subjects_key() {
    let Some(folder) = Folder::with_openssl() else { return };
    folder.openssl_key("issuer", "secp384r1");
    folder.openssl("req -x509 -key issuer.pem -subj /CN=issuer -out issuer.crt");
    for curve in ["prime256v1", "ed25519"] {
        folder.openssl_key("key", curve);
        folder.openssl("req -new -key key.pem -subj /CN=subject -out request");
        folder.openssl("x509 -req -in request -CA issuer.crt -CAkey issuer.pem -out key.crt");
        folder.openssl("x509 -in key.crt -outform DER -out key.cer");
        folder.write("chain", folder.read("key.crt") + &folder.read("issuer.crt"));
        folder.write("both", folder.read("chain") + &folder.read("key.pem"));
        for public in ["key.crt", "key.cer", "chain"] {
            assert_pair(&folder, "both", public);
        }
    }
    assert_pair(&folder, "issuer.pem", "issuer.crt");
}

#[test]
fn openssh_keys_are_read_in_each_form() {
    let folder = Folder::new();
    if folder.command("ssh-keygen", "-?").output().is_err() {
        return hushgrid_testkit::skip("ssh-keygen", "HUSHGRID_REQUIRE_TOOLS");
    }
    let keygen =
        |arguments: &str| Run::of(&mut folder.command("ssh-keygen", arguments), b"").exits(0);
    folder.write("password", "sesame\n");
    for (name, kind) in [("a", "ed25519"), ("b", "ecdsa -b 256"), ("c", "ecdsa -b 521")] {
        Run::of(folder.command("ssh-keygen", &format!("-f {name} -t {kind} -N")).arg(""), b"")
            .exits(0);
        keygen(&format!("-s a -I someone {name}.pub"));
        let line = folder.read(&format!("{name}.pub"));
        folder.write("authorized", format!("# ssh-rsa AAAA\r\nno-pty {line}"));
        for public in [&format!("{name}.pub"), &format!("{name}-cert.pub"), "authorized"] {
            assert_pair(&folder, name, public);
        }
    }
    let exported = keygen("-e -m PKCS8 -f c.pub").stdout;
    folder.write("exported", exported);
    keygen("-p -a 2 -N sesame -f c");
    assert_pair(&folder, "c --password-file password", "exported");
    folder.run("public --key c").is_refused("give --password-file");
    folder.run("public --key c --password-file a.pub").is_refused("does not decrypt");
    folder.write("two", folder.read("a.pub") + &folder.read("b.pub"));
    folder.run("verify --key two -").is_refused("2 keys");
    keygen("-f rsa -t rsa -b 1024 -a 2 -N sesame");
    for file in ["rsa", "rsa.pub"] {
        folder.run(&format!("verify --key {file} -")).is_refused("RSA keys are not supported");
    }
}

#[test]
fn a_jwk_may_be_private_or_alone_in_a_set() {
    let folder = Folder::new();
    let number = |digits: &str| Base64UrlUnpadded::encode_string(&hex::decode(digits).unwrap());
    let (x, y) = crate::support::G2[2..].split_at(64);
    let (x, y) = (number(x), number(y));
    let public = format!(r#"{{"kty": "EC", "crv": "secp256k1", "x": "{x}=", "y": "{y}"}}"#);
    folder.write("private", public.replace('}', r#", "d": "Ag"}"#));
    folder.write("set", format!("\u{feff}{{\"keys\": [{public}]}}\r\n"));
    assert_pair(&folder, "private", "set");
    folder.write("set", format!("{{\"keys\": [{public}, {public}]}}"));
    folder.run("verify --key set -").is_refused("2 keys");
    folder.run("public --key private --curve p256").is_refused("the key is on secp256k1");
}

#[test]
fn a_public_cell_may_be_a_subject_public_key_info() {
    let Some(folder) = Folder::with_openssl() else { return };
    let info = |name| folder.openssl(&format!("pkey -in {name}.pem -pubout -outform DER"));
    folder.openssl("genpkey -algorithm rsa -pkeyopt bits:1024 -out rsa.pem");
    folder.openssl_key("other", "secp256k1");
    for curve in ["prime256v1", "secp521r1", "ed25519"] {
        folder.openssl_key("key", curve);
        let signature = folder.pipe("sign --key key.pem -", "message\na\n").cell("signature");
        let verdicts = |flags, keys: &[String]| {
            let rows = keys.iter().map(|key| format!("\"{key}\",{signature},a\n"));
            let table = format!("public,signature,message\n{}", String::from_iter(rows));
            folder.pipe(&format!("verify --curve {curve} {flags} -"), table)
        };
        let mut keys = ["key", "other", "rsa"].map(|name| hex::encode(info(name))).to_vec();
        keys.extend([folder.read("key.pub"), folder.run("public --key key.pem").cell("public")]);
        assert_eq!(
            verdicts("", &keys).column("status"),
            ["ok", "key of another kind", "RSA is not supported", "ok", "ok"]
        );
        verdicts("--as public=base64", &vec![Base64::encode_string(&info("key")); 3]).exits(0);
    }
    folder.openssl_key("key", "x25519");
    folder.openssl_key("other", "x25519");
    let table = format!("public\n{}\n", hex::encode(info("other")));
    let expected = folder.openssl("pkeyutl -derive -inkey key.pem -peerkey other.pub");
    assert_eq!(folder.pipe("ecdh --key key.pem -", table).cell("shared"), hex::encode(expected));
}
