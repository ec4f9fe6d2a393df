//! Which security a run has, and that neither side can lower the other's unseen.

use crate::support::*;
use hushgrid_channel::{Error, Link};
use hushgrid_matching::{Answer, Options, Party, Protocol, Security, Summary};

type Change = fn(&mut Options);

const TRUSTING: [Change; 3] = [
    |options| options.answer = Answer::Count,
    |options| options.protocol = Protocol::Dh,
    |options| options.min_shared = 1,
];

fn changed(security: Option<Security>, change: Change) -> Options {
    let mut options = options(&["id"], Protocol::Auto);
    options.security = security;
    change(&mut options);
    options
}

fn outcomes(sides: [Options; 2]) -> [Result<Summary, Error>; 2] {
    let links = Link::loopback(LONG).unwrap();
    let side = |options, link| play(party("id\na\nb\n", options), link).map(|it| it.summary);
    together(|| side(&sides[0], links.0), || side(&sides[1], links.1)).into()
}

#[test]
fn the_default_holds_against_a_cheater_wherever_the_flags_allow() {
    let ran = |security, change| {
        let [summary, _] =
            outcomes([(); 2].map(|()| changed(security, change))).map(Result::unwrap);
        assert!(summary.warnings.is_empty());
        summary
    };
    for security in [None, Some(Security::Malicious)] {
        let summary = ran(security, |_| {});
        assert_eq!((summary.security, summary.protocol), (Security::Malicious, Protocol::Ot));
    }
    assert_eq!(ran(Some(Security::SemiHonest), |_| {}).security, Security::SemiHonest);
    for change in TRUSTING {
        assert_eq!(ran(None, change).security, Security::SemiHonest);
        let asked = changed(Some(Security::Malicious), change);
        let refusal = Party::from_stream("table", &b"id\na\n"[..], asked).err().unwrap();
        assert!(refusal.to_string().contains("leave out --security malicious"), "{refusal}");
    }
}

#[test]
fn a_peer_that_wants_less_is_refused_or_named() {
    let (usual, guarded) = (changed(None, |_| {}), changed(None, TRUSTING[2]));
    for sides in [
        [usual.clone(), changed(Some(Security::SemiHonest), |_| {})],
        [changed(Some(Security::Malicious), |_| {}), guarded.clone()],
    ] {
        for outcome in outcomes(sides) {
            assert!(matches!(outcome, Err(Error::Mismatch(text)) if text.contains("--security")));
        }
    }
    let [summary, _] = outcomes([usual, guarded]).map(Result::unwrap);
    assert_eq!(summary.security, Security::SemiHonest);
    assert!(summary.warnings[0].starts_with("the peer's --min-shared"));
}
