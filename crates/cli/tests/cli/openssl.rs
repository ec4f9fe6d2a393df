//! Working with the `openssl` command, in both directions.

use crate::support::Folder;

/// The curve, our flags, and the same for `openssl pkeyutl`.
const SIGNERS: [(&str, &str, &str); 8] = [
    ("prime256v1", "--format der", "-digest sha256"),
    ("secp224r1", "--format der --hash sha512", "-digest sha512"),
    ("secp256k1", "--format der --low-s --deterministic", "-digest sha256"),
    ("secp521r1", "--format der --hash sha384", "-digest sha384"),
    ("brainpoolP320t1", "--format der", "-digest sha256"),
    ("SM2", "--format der", "-digest sm3 -pkeyopt distid:1234567812345678"),
    ("SM2", "--format der --id signer-7", "-digest sm3 -pkeyopt distid:signer-7"),
    ("ed25519", "", ""),
];

#[test]
fn each_verifies_the_other_s_signatures() {
    let Some(folder) = Folder::with_openssl() else { return };
    folder.write("message", "café 007");
    for (curve, ours, theirs) in SIGNERS {
        folder.openssl_key("key", curve);
        let pkeyutl = format!("pkeyutl -rawin -in message {theirs}");

        let signed = folder.pipe(&format!("sign --key key.pem {ours} -"), "message\ncafé 007\n");
        folder.write("signature", hex::decode(signed.cell("signature")).unwrap());
        folder.openssl(&format!("{pkeyutl} -verify -pubin -inkey key.pub -sigfile signature"));

        let signature = hex::encode(folder.openssl(&format!("{pkeyutl} -sign -inkey key.pem")));
        let table = format!("message,signature\ncafé 007,{signature}\ncafé 7,{signature}\n");
        let ours = ours.replace("--low-s --deterministic", "");
        for key in ["key.pub", "key.pem"] {
            let verdicts = folder.pipe(&format!("verify --key {key} {ours} -"), &table).exits(1);
            assert_eq!(verdicts.column("status"), ["ok", "signature does not match"], "{curve}");
        }
    }
}

#[test]
fn both_sides_of_ecdh_get_openssl_s_secret() {
    let Some(folder) = Folder::with_openssl() else { return };
    for curve in ["prime256v1", "secp256k1", "secp521r1", "brainpoolP512r1", "x25519"] {
        // Their key is OpenSSL's. Ours is hushgrid's, put in the wrapping of theirs.
        folder.openssl_key("theirs", curve);
        let ours = folder.run(&format!("keygen --curve {curve}")).exits(0);
        let public = hex::decode(ours.column("public")[0]).unwrap();
        let wrapped = folder.openssl("pkey -in theirs.pem -pubout -outform DER");
        folder.write("ours.der", [&wrapped[..wrapped.len() - public.len()], &public].concat());
        let derive = "pkeyutl -derive -inkey theirs.pem -peerform DER -peerkey ours.der";
        let expected = hex::encode(folder.openssl(derive));

        for key in ["theirs.pem", "theirs.pub"] {
            let shared = folder.pipe(&format!("ecdh --key {key} -"), &ours.stdout).cell("shared");
            assert_eq!(shared, expected, "{curve}, {key}");
        }
    }
}
