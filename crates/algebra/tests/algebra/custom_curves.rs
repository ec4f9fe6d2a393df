//! Users' own curves.

use hushgrid_algebra::{Curve, Message, SignatureOptions, Strength};

use crate::support::model::Model;
use crate::support::{Seeded, assert_cells, column, curve, on_every_engine};

/// alt-bn128's first group: it has an endomorphism, and embedding degree 12.
const BN: &str = r#"
name = "bn"
p = "0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47"
a = 0
b = 3
gx = 1
gy = 2
n = "30644e72 e131a029 b85045b6 8181585d 2833e848 79b97091 43e1f593 f0000001"
"#;

#[test]
fn a_users_curve_multiplies_and_signs() {
    assert!(
        Curve::from_toml(BN, Strength::Secure)
            .unwrap_err()
            .to_string()
            .contains("embedding degree is 12")
    );
    let curve = Curve::from_toml(BN, Strength::AllowInsecure).unwrap();
    let number = |key: &str| {
        let value =
            BN.lines().find_map(|line| line.strip_prefix(&format!("{key} = "))).unwrap_or("1");
        num_bigint::BigUint::parse_bytes(
            value.replace(['"', ' '], "").trim_start_matches("0x").as_bytes(),
            16,
        )
        .unwrap()
    };
    let model = Model::from_numbers(["p", "a", "b", "gx", "gy", "n", "cofactor"].map(number));
    let mut random = Seeded(17);
    let scalars: Vec<_> = (0..6).map(|_| random.below(&model.n)).collect();
    let keys = column(scalars.iter().map(|scalar| model.encode(&model.base(scalar))));
    let secrets = column(scalars.iter().map(|scalar| model.scalar(scalar)));
    on_every_engine("native", |engine| {
        let products =
            engine.mul(&curve, &secrets, &column(vec![model.encode(&model.generator); 6])).unwrap();
        assert_cells(&products, (0..6).map(|row| keys.get(row)));
        let (options, message) = (SignatureOptions::new(), Message::bytes(&keys));
        let signatures = engine.sign(&curve, &options, &secrets, message).unwrap();
        assert!(engine.verify(&curve, &options, &keys, &signatures, message).unwrap().all_ok());
    });
}

/// With p = 2 mod 3 there is no endomorphism, though a is zero.
#[test]
fn a_wide_curve_that_does_not_split_scalars_verifies() {
    let n = (num_bigint::BigUint::from(1u8) << 396u32) + 51891u32;
    let gx = "3fbc880f8d733f5e2a802be4d12332d3f14db4a6ad21a0ae1e56\
        8fccd2dfe868147e4c4a5c7474ebb5cbd724b47293b3f6c0";
    let gy = "6d0b07c5b286fa88ad65616df05fa0bf8594b305cf6ca713a84f\
        3f3fd48db1e57682546a5b2768c33c2a388781a97230950b";
    let p = &n * 12u8 - 1u8;
    let text = format!("p='{p:x}'\na=0\nb=1\ngx='{gx}'\ngy='{gy}'\nn='{n:x}'\nh=12");
    let curve = Curve::from_toml(&text, Strength::AllowInsecure).unwrap();
    on_every_engine("native", |engine| {
        let keys = engine.keygen(&curve, 9).unwrap();
        let (options, message) = (SignatureOptions::new(), Message::bytes(&keys.public));
        let signatures = engine.sign(&curve, &options, &keys.secret, message).unwrap();
        let verdicts = engine.verify(&curve, &options, &keys.public, &signatures, message);
        assert!(verdicts.unwrap().all_ok());
    });
}

#[test]
fn a_negative_a_and_a_cofactor_are_read() {
    for (name, a) in [("p256", Some("-3")), ("secp128r2", None)] {
        let Model { p, a: own_a, b, generator, n, cofactor } = Model::of(&curve(name));
        let ((x, y), a) = (generator.unwrap(), a.map_or(format!("'{own_a:X}'"), String::from));
        let text =
            format!("p='{p:x}'\na={a}\nb='{b:x}'\ngx='{x:x}'\ngy='{y:x}'\nn='{n:x}'\nh={cofactor}");
        let custom = Curve::from_toml(&text, Strength::AllowInsecure).unwrap();
        let key = |curve| crate::support::engines::CPU.public_key(curve, &column([[9]])).unwrap();
        assert_eq!(key(&custom), key(&curve(name)));
    }
}

#[test]
fn each_flaw_is_refused_by_name() {
    for (from, to, cause) in [
        ("cfd47", "cfd49", "p is composite"),
        ("f0000001", "f0000003", "n is composite"),
        ("b = 3", "b = 0", "singular"),
        ("gy = 2", "gy = 3", "not on the curve"),
        (
            "2833e848 79b97091 43e1f593 f0000001",
            "97816a91 6871ca8d 3c208c16 d87cfd47",
            "generator's order",
        ),
        ("a = 0", "a = 0\ncofactor = 2", "the cofactor is 0x1, not 0x2"),
        ("a = 0", "a = 0\ncofactor = 0", "the cofactor is 0x1"),
        ("a = 0", "a = 0\ncofactor = 1\nh = 1", "not both"),
        ("a = 0", "", "a is missing"),
        ("a = 0", "a = 0.5", "must be a string"),
        ("a = 0", "a = 'xyz'", "not a hexadecimal number"),
        ("a = 0", &format!("a = '{}'", "f".repeat(64)), "a is not below p"),
        ("a = 0", "a = 0\norder = 1", "unknown key \"order\""),
        ("a = 0", "a = ", "line 4"),
        ("a = 0", &format!("a = {}", "[".repeat(10_000)), "invalid curve"),
        ("a = 0", &"#".repeat(70_000), "longer than"),
    ] {
        let error = Curve::from_toml(&BN.replace(from, to), Strength::AllowInsecure)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}
