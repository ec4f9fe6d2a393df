//! Pseudonyms, the credentials that go with them, and the pairing that two credentials share.

use super::revocation::NO_KEYS;
use crate::derive::{Secret, digest, same};
use crate::{Error, Result};
use hushgrid_algebra::{Column, Curve, Engine, Group};
use hushgrid_channel::random;
use std::fmt;
use std::hint::black_box;
use subtle::ConstantTimeEq;
use zeroize::{Zeroize, Zeroizing};

pub(super) const G1_TAG: &[u8] =
    b"HUSHGRID-HANDSHAKE-V01-CS01-with-BLS12381G1_XMD:SHA-256_SSWU_RO_";
pub(super) const G2_TAG: &[u8] =
    b"HUSHGRID-HANDSHAKE-V01-CS01-with-BLS12381G2_XMD:SHA-256_SSWU_RO_";

pub(crate) const NAME_BYTES: usize = 64;

/// A commitment to the member's name, then a mark that only its [`TracingKey`] can recognise.
/// Without that key or the [`Opening`], it is 32 random bytes.
pub(crate) type Pseudonym = [u8; 32];
pub(crate) type Opening = [u8; 16];
pub(crate) type TracingKey = [u8; 32];

/// A member's name, padded with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(pub [u8; NAME_BYTES]);

impl Name {
    pub fn new(text: &str) -> Result<Self> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        let starts_well = text.starts_with(|c: char| c.is_ascii_alphanumeric());
        if !(starts_well && text.len() <= NAME_BYTES && text.chars().all(is_plain)) {
            return Err(Error::Input(format!(
                "{text:?} cannot be a member's name: it takes 1 to {NAME_BYTES} ASCII letters and \
                 digits, with `.`, `_` or `-` after the first"
            )));
        }
        let mut name = [0; NAME_BYTES];
        name[..text.len()].copy_from_slice(text.as_bytes());
        Ok(Self(name))
    }

    /// Whether the authority issued `pseudonym`, if it issued it at all, to this member.
    pub fn owns(&self, pseudonym: &Pseudonym, opening: &Opening) -> bool {
        same(&self.commitment(opening), &pseudonym[..16])
    }

    fn commitment(&self, opening: &Opening) -> [u8; 16] {
        digest("hushgrid member name", &[opening, &self.0])
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.split(|&byte| byte == 0).next().unwrap_or_default().escape_ascii().fmt(f)
    }
}

fn mark(key: &TracingKey, commitment: &[u8]) -> [u8; 16] {
    digest("hushgrid member mark", &[key, commitment])
}

/// Whether one of the keys traces the pseudonym. The longest list's worth is always tried, so the
/// time tells neither which key it was nor how many there are, which would tell the group.
pub(super) fn is_traced(pseudonym: &Pseudonym, keys: &[TracingKey]) -> bool {
    let (commitment, found) = pseudonym.split_at(16);
    let found: u128 = bytemuck::pod_read_unaligned(found);
    let count = |keys: &[TracingKey]| {
        let is_match = |key| {
            let difference = bytemuck::cast::<_, u128>(mark(key, commitment)) ^ found;
            (difference as u64 | (difference >> 64) as u64).ct_eq(&0)
        };
        keys.iter().map(|key| u32::from(is_match(black_box(key)).unwrap_u8())).sum::<u32>()
    };
    black_box(count(&NO_KEYS[keys.len()..]));
    count(keys) != 0
}

/// What one handshake spends. With the group's secret s, the points are s·H1 and s·H2 of the
/// pseudonym.
pub(crate) struct Credential {
    pub pseudonym: Pseudonym,
    pub opening: Opening,
    pub g1: [u8; 48],
    pub g2: [u8; 96],
}

impl Drop for Credential {
    fn drop(&mut self) {
        [&mut self.opening[..], &mut self.g1, &mut self.g2].into_iter().for_each(Zeroize::zeroize);
    }
}

fn group(group: Group) -> Result<Curve> {
    Ok(Curve::named("bls12-381")?.group(group)?)
}

fn column(pseudonyms: &[Pseudonym]) -> Column<'_> {
    Column::fixed(pseudonyms.as_flattened(), size_of::<Pseudonym>()).expect("cells are whole")
}

pub(super) fn mint(
    engine: &Engine,
    group_secret: &Secret,
    (name, key): (&Name, &TracingKey),
    count: usize,
) -> Result<Vec<Credential>> {
    let mut openings = Zeroizing::new(vec![Opening::default(); count]);
    random::fill(&mut openings)?;
    let pseudonyms = Vec::from_iter(openings.iter().map(|opening| -> Pseudonym {
        let commitment = name.commitment(opening);
        bytemuck::cast([commitment, mark(key, &commitment)])
    }));
    let certify = |which, tag| -> Result<_> {
        Ok(engine.hash_and_blind(&group(which)?, tag, &**group_secret, column(&pseudonyms))?)
    };
    let (g1, g2) = (certify(Group::G1, G1_TAG)?, certify(Group::G2, G2_TAG)?);
    let credential = |row| {
        let (g1, g2) = (g1.get(row)?.try_into().ok()?, g2.get(row)?.try_into().ok()?);
        Some(Credential { pseudonym: pseudonyms[row], opening: openings[row], g1, g2 })
    };
    let credentials: Option<_> = (0..count).map(credential).collect();
    credentials.ok_or_else(|| Error::System("the group's secret gave no credential".into()))
}

/// For each credential and peer, a hash of e(H1(connector), H2(listener))^s. This side's points
/// are those in the group `own`: G1 for a connector, and G2 for a listener.
pub(crate) fn pair(
    engine: &Engine,
    own: Group,
    meetings: &[(&Credential, Pseudonym)],
) -> Result<Vec<Secret>> {
    let is_connector = own == Group::G1;
    let (other, tag, width) =
        if is_connector { (Group::G2, G2_TAG, 48) } else { (Group::G1, G1_TAG, 96) };
    let peers = Vec::from_iter(meetings.iter().map(|meeting| meeting.1));
    let theirs = engine.hash_to_curve(&group(other)?, tag, column(&peers))?;
    let mut points = Zeroizing::new(Vec::with_capacity(width * meetings.len()));
    for (credential, _) in meetings {
        points.extend(if is_connector { &credential.g1[..] } else { &credential.g2 });
    }
    let ours = Column::fixed(&points, width).expect("cells are whole");
    let (g1, g2) = if is_connector { (ours, theirs.column()) } else { (theirs.column(), ours) };
    let values = engine.pairing(&group(Group::G1)?, g1, g2)?;
    let shared = |row| match values.get(row) {
        Some(value) => Ok(digest("hushgrid handshake pairing", &[value]).into()),
        None => Err(Error::Input(format!("a credential is unusable: {}", values.status(row)))),
    };
    (0..meetings.len()).map(shared).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Instant;

    #[test]
    fn the_time_of_a_check_does_not_follow_the_length_of_the_list() {
        let full = vec![[7; 32]; NO_KEYS.len()];
        let time = |keys: &[TracingKey]| {
            let start = Instant::now();
            assert!(!is_traced(&[1; 32], keys));
            start.elapsed()
        };
        // The quickest of many runs in turn is the one that nothing disturbed.
        let runs = Vec::from_iter((0..40).map(|_| [time(&[]), time(&full)]));
        let [none, most] = [0, 1].map(|list| runs.iter().map(|run| run[list]).min().unwrap());
        assert!(most < 2 * none && none < 2 * most, "{none:?} {most:?}");
    }

    #[test]
    fn the_padding_traces_nobody() {
        let marked_by = |key| bytemuck::cast([[1; 16], mark(key, &[1; 16])]);
        assert!(!is_traced(&marked_by(&NO_KEYS[0]), &[[7; 32]]));
        assert!(is_traced(&marked_by(&[7; 32]), &[[6; 32], [7; 32]]));
    }
}
