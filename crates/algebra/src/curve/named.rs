//! The curves that have names.

use std::sync::{Arc, LazyLock};

use super::pairing::{Encoding, Group, PairingCurve};
use super::weierstrass::Weierstrass;
use super::{Curve, Form};
use crate::kernel::Domain;
use crate::names::same_name;
use crate::number::hex;
use crate::{Error, Result};

struct Entry {
    names: Vec<&'static str>,
    curve: Curve,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries: Vec<_> = include_str!("named.txt").split("\n\n").skip(1).map(parse).collect();
    let domain = Arc::new(Domain::Curve25519);
    for (names, oid, form) in [
        (vec!["ristretto255", "ristretto"], None, Form::Ristretto255),
        (vec!["x25519", "curve25519"], Some("1.3.101.110"), Form::X25519),
        (vec!["ed25519", "edwards25519"], Some("1.3.101.112"), Form::Ed25519),
    ] {
        let curve = Curve { name: names[0].into(), oid, form, domain: domain.clone() };
        entries.push(Entry { names, curve });
    }
    for (names, curve, encoding) in [
        (vec!["bls12-381"], PairingCurve::Bls12381, Encoding::Zcash),
        (vec!["alt-bn128", "bn128"], PairingCurve::AltBn128, Encoding::Bare),
        (vec!["bn254-nogami"], PairingCurve::Nogami, Encoding::Sec1),
    ] {
        let (form, domain) = (Form::Pairing(encoding), Domain::Pairing(curve, Group::G1).into());
        entries
            .push(Entry { curve: Curve { name: names[0].into(), oid: None, form, domain }, names });
    }
    entries
});

fn parse(paragraph: &'static str) -> Entry {
    let mut lines = paragraph.lines();
    let mut line = || lines.next().expect("eight lines for each curve");
    let mut names: Vec<_> = line().split(' ').collect();
    let oid = names.pop();
    let [p, a, b, gx, gy, n, cofactor] = [(); 7].map(|()| hex(line()));
    let parameters = Weierstrass { p, a, b, generator: (gx, gy), n, cofactor };
    Entry { curve: Curve::of_weierstrass(names[0], oid, parameters), names }
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().map(|entry| entry.names[0])
}

pub(super) fn by_name(name: &str) -> Result<Curve> {
    let found = ENTRIES.iter().find(|entry| entry.names.iter().any(|known| same_name(known, name)));
    found.map(|entry| entry.curve.clone()).ok_or_else(|| {
        Error::UnknownName(if same_name(name, "bn254") {
            "bn254 names two different curves: alt-bn128 (Ethereum's) and bn254-nogami (mcl's)"
                .into()
        } else {
            format!(
                "unknown curve {name:?}; choose from {}",
                names().collect::<Vec<_>>().join(", ")
            )
        })
    })
}

pub(super) fn by_oid(oid: &str) -> Result<Curve> {
    let found = ENTRIES.iter().find(|entry| entry.curve.oid == Some(oid));
    found
        .map(|entry| entry.curve.clone())
        .ok_or_else(|| Error::UnknownName(format!("no supported curve has the identifier {oid}")))
}

#[cfg(test)]
mod tests {
    use super::super::custom;
    use super::*;

    #[test]
    fn every_named_curve_passes_the_checks_for_users_curves() {
        let curves: Vec<_> = ENTRIES.iter().filter_map(|entry| entry.curve.weierstrass()).collect();
        assert_eq!(curves.len(), 15 + 14 + 1);
        for curve in curves {
            custom::validate(curve).unwrap();
            assert_eq!(custom::weakness(curve).is_none(), curve.p.bits() >= 224, "{curve:?}");
        }
    }
}
