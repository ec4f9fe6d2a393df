use crate::{assert_names, engine};
use hushgrid::{
    BlsSuite, Column, ColumnBuf, Curve, Device, Engine, Error, Field, FieldOperation, Group, Hash,
    Keys, Message, Operation, Profile, Recovered, Result, Rows, Scheme, SignatureFormat,
    SignatureOptions, Status, Strength, Survey, UnaryOperation, survey,
};

fn cells(cells: &[&[u8]]) -> ColumnBuf {
    cells.iter().collect()
}

fn first(rows: Result<Rows>) -> String {
    hex::encode(rows.unwrap().get(0).unwrap())
}

#[test]
fn names() {
    use {FieldOperation::*, Hash::*, SignatureFormat as Format, UnaryOperation::*};
    assert_names("add sub mul pow", &[Add, Sub, Mul, Pow]);
    assert_names("sqr inv sqrt", &[Sqr, Inv, Sqrt]);
    assert_names("g1 g2", &[Group::G1, Group::G2]);
    let hashes = [Sha224, Sha256, Sha384, Sha512, Sm3, Keccak256, DoubleSha256];
    assert_names("sha224 sha256 sha384 sha512 sm3 keccak256 sha256d", &hashes);
    let schemes = [Scheme::Ecdsa, Scheme::Sm2, Scheme::Schnorr, Scheme::Ed25519, Scheme::Bls];
    assert_names("ecdsa sm2 schnorr ed25519 bls", &schemes);
    let formats = [Format::Raw, Format::Der, Format::Recoverable, Format::Ethereum];
    assert_names("raw der recoverable ethereum", &formats);
    assert_names("bitcoin ethereum jose", &[Profile::Bitcoin, Profile::Ethereum, Profile::Jose]);
    use BlsSuite::*;
    assert_names("pop basic aug proof", &[ProofOfPossession, Basic, Augmented, Proof]);
    let devices = [Device::Auto, Device::Cpu, Device::Cuda(1), Device::EveryCuda];
    assert_names("auto cpu cuda:1 cuda", &devices);
    assert_eq!((Device::default(), Device::EveryCuda.single()), (Device::Auto, Device::Cuda(0)));
}

#[test]
fn statuses_keep_their_numbers() {
    use Status::*;
    let failures = [
        [Mismatch, SignatureEncoding, SignatureRange, HighS, PointEncoding],
        [NotOnCurve, NotInSubgroup, Infinity, SecretRange, ScalarRange],
        [DigestLength, RecoveryId, Unreduced, NotInvertible, NotSquare],
        [SmallOrder, UnluckyNonce, NotOne, NotInTarget, RepeatedMessage],
    ];
    for (number, &status) in (1..).zip(failures.as_flattened()) {
        assert_eq!((status as u8, status.is_ok()), (number, false));
        assert_eq!(status.to_string(), status.as_str());
    }
    assert_eq!((Ok as u8, Ok.is_ok(), Ok.as_str(), Fault as u8), (0, true, "ok", 255));
}

#[test]
fn columns() {
    let mut owned = ColumnBuf::with_capacity(2, 3);
    assert!(owned.is_empty() && ColumnBuf::new().is_empty());
    owned.push(b"a");
    owned.push(b"bc");
    assert_eq!((owned.len(), owned.get(1), owned.column().width()), (2, &b"bc"[..], None));
    let pairs = vec![*b"xy", *b"bc"];
    let fixed = Column::fixed(b"xybc", 2).unwrap();
    let variable = Column::variable(b"abc", &[0, 1, 3]).unwrap();
    for column in [fixed, variable, (&owned).into(), (&pairs).into(), pairs[..].into()] {
        assert_eq!((column.rows(), column.slice(1..2).get(0)), (Some(2), &b"bc"[..]));
    }
    assert_eq!((Column::repeated(b"r").rows(), Column::repeated(b"r").get(9)), (None, &b"r"[..]));
    assert!(matches!(Column::fixed(b"abc", 2).map_err(Error::from), Err(Error::Runtime(_))));
}

#[test]
fn curves_and_errors() {
    let curve = Curve::by_oid("1.2.840.10045.3.1.7", Strength::Secure).unwrap();
    assert_eq!(curve, Curve::named(curve.name()).unwrap());
    assert_eq!((curve.secret_bytes(), curve.field_bytes(), curve.has_pairing()), (32, 32, false));
    assert_eq!(curve.oid(), Some("1.2.840.10045.3.1.7"));
    assert_eq!(curve.default_scheme(), Some(Scheme::Ecdsa));
    assert!(Curve::names().any(|name| name == "secp256k1"));
    assert!(Curve::lookup("secp160r1", Strength::AllowInsecure).is_ok());
    let Err(Error::InsecureCurve { name, reason }) = Curve::named("secp160r1") else { panic!() };
    assert!(name == "secp160r1" && !reason.is_empty());
    assert!(matches!(Curve::named("none"), Err(Error::UnknownName(_))));
    assert!(matches!(Curve::from_toml("p = 1", Strength::Secure), Err(Error::InvalidCurve(_))));
    assert!(matches!(Field::new(&[8]), Err(Error::InvalidModulus(_))));
    assert!(!Error::InvalidArgument(String::new()).is_device_failure());
    assert!(Error::WrongResult(String::new()).is_device_failure());
    assert!(Error::Randomness("none left".into()).to_string().ends_with("none left"));
}

#[test]
fn devices() {
    let engine = Engine::new(Device::Cpu).unwrap();
    engine.expect_rows(1);
    assert_eq!((engine.has_gpu(), engine.device_used().as_str()), (false, "cpu"));
    engine.warm_up(&Curve::named("x25519").unwrap()).unwrap();
    let found = survey();
    let Survey { cpu_threads, cpu_features, driver, gpus, nvrtc, cache_folder, .. } = &found;
    let shown = found.to_string();
    assert!(*cpu_threads > 0 && cpu_features.iter().all(|feature| shown.contains(feature)));
    assert!(driver.is_ok() || gpus.is_empty());
    assert!(nvrtc.as_ref().err().is_none_or(|error| error.is_device_failure()));
    assert!(cache_folder.iter().all(|folder| shown.contains(folder.to_str().unwrap())));
}

#[test]
fn fields_and_hashes() {
    let (engine, field) = (engine(), Field::new(&(u128::MAX >> 1).to_be_bytes()).unwrap());
    let product = engine.field(&field, FieldOperation::Mul, &cells(&[&[50]]), &cells(&[&[3]]));
    assert_eq!((field.bytes(), first(product)), (16, format!("{:032x}", 150)));
    let rows = engine.field_unary(&field, UnaryOperation::Inv, &cells(&[&[2], &[0]])).unwrap();
    assert_eq!((rows.len(), rows.is_empty(), rows.all_ok(), rows.failures()), (2, false, false, 1));
    assert_eq!((rows.get(1), rows.status(1)), (None, Status::NotInvertible));
    assert_eq!(
        [rows.column().get(0), Column::from(&rows).get(0)],
        [(1u128 << 126).to_be_bytes(); 2]
    );
    assert!(first(engine.digest(Hash::Sha256, &cells(&[b"abc"]))).starts_with("ba7816bf8f01cfea"));
}

#[test]
fn points() {
    let (engine, curve) = (engine(), Curve::named("secp256k1").unwrap());
    let times = |scalar: u8| engine.mul_generator(&curve, &cells(&[&[scalar]])).unwrap();
    let six = first(Ok(times(6)));
    assert_eq!(first(engine.add(&curve, &times(1), &times(5))), six);
    assert_eq!(first(engine.mul(&curve, &cells(&[&[2]]), &times(3))), six);
    assert_eq!(first(engine.mul_vartime(&curve, &[3], &times(2))), six);
    assert_eq!(first(engine.normalize(&curve, &times(6))), six);

    let curve = Curve::named("p256").unwrap();
    let [a, b] = [(); 2].map(|()| engine.keygen(&curve, 1).unwrap());
    let Keys { secret, public, .. } = &a;
    assert_eq!(&engine.public_key(&curve, secret).unwrap(), public);
    let agreed = first(engine.ecdh(&curve, secret, &b.public));
    assert_eq!(first(engine.ecdh(&curve, &b.secret, public)), agreed);

    let (secret, message) = (secret.get(0).unwrap(), cells(&[b"m"]));
    let point = engine.hash_to_curve(&curve, b"tag", &message).unwrap();
    let blinded = first(engine.hash_and_blind(&curve, b"tag", secret, &message));
    assert_eq!(first(engine.blind(&curve, secret, &point)), blinded);
}

#[test]
fn signatures() {
    let (engine, curve) = (engine(), Curve::named("secp256k1").unwrap());
    let (secret, text) = (cells(&[&[[0; 31].as_slice(), &[1]].concat()]), cells(&[b"pay"]));
    let options = SignatureOptions::new().profile(Profile::Ethereum);
    let signature = engine.sign(&curve, &options, &secret, Message::bytes(&text)).unwrap();
    let digest = engine.digest(Hash::Keccak256, &text).unwrap();
    let Recovered { public, address, .. } =
        engine.recover(&curve, &options, &signature, Message::digest(&digest)).unwrap();
    assert_eq!(first(Ok(address.unwrap())), "7e5f4552091a69125d5dfcb7b8c2659029395bdf");

    let options = SignatureOptions::new().scheme(Scheme::Ecdsa).hash(Hash::Keccak256);
    let options = options.deterministic(true).low_s(true).format(SignatureFormat::Der);
    let sign = |message| engine.sign(&curve, &options, &secret, message).unwrap();
    let signature = sign(Message::Bytes(text.column()));
    assert_eq!(signature, sign(Message::Digest(digest.column())));
    let verdict = engine.verify(&curve, &options, &public, &signature, Message::bytes(&text));
    assert!(verdict.unwrap().all_ok());

    let (curve, named) = (Curve::named("sm2").unwrap(), SignatureOptions::new().id(b"me"));
    let public = engine.public_key(&curve, &secret).unwrap();
    let signature = engine.sign(&curve, &named, &secret, Message::bytes(&text)).unwrap();
    let verdicts = [named, SignatureOptions::default()].map(|options| {
        engine.verify(&curve, &options, &public, &signature, Message::bytes(&text)).unwrap()
    });
    assert_eq!(verdicts.map(|rows| rows.status(0)), [Status::Ok, Status::Mismatch]);
}

#[test]
fn pairings() {
    let (engine, curve) = (engine(), Curve::named("bls12-381").unwrap());
    let point = |group, scalar: u8| {
        let group = curve.group(group).unwrap().uncompressed();
        engine.mul_generator(&group, &cells(&[&[scalar]])).unwrap()
    };
    let (p, twice_p, q) = (point(Group::G1, 1), point(Group::G1, 2), point(Group::G2, 1));
    let square = first(engine.pairing(&curve, &twice_p, &q));
    assert_eq!(first(engine.pairing_product(&curve, &[(p.column(), q.column()); 2])), square);
    let value = engine.pairing(&curve, &p, &q).unwrap();
    assert_eq!(first(engine.target_pow(&curve, &value, &cells(&[&[2]]))), square);
    let infinities = cells(&[&[0; 384], &[0; 7]]);
    let verdicts = engine.pairing_check(&curve, &infinities).unwrap();
    assert_eq!([0, 1].map(|row| verdicts.status(row)), [Status::Ok, Status::PointEncoding]);

    let options = SignatureOptions::new().suite(BlsSuite::ProofOfPossession).domain_tag(b"tag");
    let (keys, text) = (engine.keygen(&curve, 2).unwrap(), Message::bytes(Column::repeated(b"m")));
    let signatures = engine.sign(&curve, &options, &keys.secret, text).unwrap();
    let joined = |rows: &Rows| cells(&[&[rows.get(0).unwrap(), rows.get(1).unwrap()].concat()]);
    let sum = engine.aggregate_signatures(&curve, &joined(&signatures)).unwrap();
    let key = engine.aggregate_keys(&curve, &joined(&keys.public)).unwrap();
    assert!(engine.verify(&curve, &options, &key, &sum, text).unwrap().all_ok());
    let verdict =
        engine.verify_aggregate(&curve, &options, &keys.public, sum.get(0).unwrap(), text);
    assert_eq!(verdict.unwrap(), Status::Ok);
}

#[test]
fn operations_by_name() {
    let (engine, curve) = (engine(), Curve::named("ed25519").unwrap());
    let public = Operation::new("public", &[("curve", "ed25519")]).unwrap();
    assert_eq!((public.inputs(), public.outputs()), (&["secret"][..], &["public"][..]));
    let secret = cells(&[&[7; 32]]);
    let expected = engine.public_key(&curve, &secret).unwrap();
    assert_eq!(public.run(&engine, &[secret.column()]).unwrap(), [expected]);
    assert!(Operation::new("public", &[("curve", "ed25519"), ("colour", "red")]).is_err());
}
