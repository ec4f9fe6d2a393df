//! A group's authority: its secret, and the roster of its members.

use super::member::{self, MOST_PSEUDONYMS};
use super::pseudonym::{NAME_BYTES, Name, TracingKey, mint};
use super::revocation::{self, MOST_REVOKED};
use crate::derive::{Secret, Signer, keyed};
use crate::stored::{self, Format, Parsed, unusable};
use crate::{Error, Result};
use hushgrid_algebra::Engine;
use hushgrid_channel::random;
use hushgrid_files::{create_secret, replace_secret};
use std::collections::HashMap;
use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use zeroize::Zeroizing;

const FORMAT: Format = Format { magic: b"hushgrid-grp", what: "a group's authority" };
const FILE_NAME: &str = "authority";
const MOST_MEMBERS: usize = 100_000;
const MEMBER_BYTES: usize = NAME_BYTES + 1;

/// The keeper of a group, which lives in a folder. It can trace its members, and pose as any.
#[derive(Clone, Debug)]
pub struct Authority {
    folder: PathBuf,
}

/// A line of an authority's roster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Enrolment {
    /// The member's name.
    pub name: String,
    /// Whether it was revoked.
    pub is_revoked: bool,
}

struct State {
    seed: Secret,
    /// Each name, and whether it is revoked.
    members: Vec<(Name, bool)>,
}

impl Authority {
    /// Makes a group in `folder`, which is made if need be. A group that is there is never replaced.
    pub fn create(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
            .map_err(|e| unusable(folder, e))?;
        let state = State { seed: random::secret()?, members: Vec::new() };
        if !create_secret(&folder.join(FILE_NAME), &state.encode()).map_err(stored::refused)? {
            return Err(unusable(folder, "it holds a group already"));
        }
        Self::open(folder)
    }

    /// Opens the group in `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        if !folder.join(FILE_NAME).exists() {
            return Err(unusable(folder, "it holds no group; `hushgrid group new` makes one"));
        }
        let authority = Self { folder: folder.to_owned() };
        authority.state().map(|_| authority)
    }

    /// Writes `count` single-use credentials to `file`, with mode 0600, and gives the member's name.
    ///
    /// A known `member` gets more credentials, and `None` enrols a new one as `member-N`. The file
    /// knows of all revocations so far. It replaces older credentials, but no other kind of file.
    pub fn issue(
        &self,
        engine: &Engine,
        member: Option<&str>,
        count: u32,
        file: impl AsRef<Path>,
    ) -> Result<String> {
        if !(1..=MOST_PSEUDONYMS).contains(&count) {
            return Err(Error::Input(format!("the count must be from 1 to {MOST_PSEUDONYMS}")));
        }
        let output = member::create(file.as_ref())?;
        // The name is on the roster first, so no credential exists that cannot be revoked.
        let (state, name, _) = self.change(|state| state.enrol(member))?;
        let (secret, key) = (state.group_secret(), Zeroizing::new(state.tracing_key(&name)));
        let header = member::Header::new(state.signer().verifier(), name, count, state.revoked());
        member::write(output, &header, |count| mint(engine, &secret, (&name, &key), count))?;
        Ok(name.to_string())
    }

    /// Revokes these members for good, and writes the signed list of all who are revoked to `list`.
    /// It takes effect for each other member once that one [applies](super::Member::apply) it.
    pub fn revoke(&self, members: &[&str], list: impl AsRef<Path>) -> Result<()> {
        stored::check_replaceable(list.as_ref(), &revocation::FORMAT)?;
        let (state, (), _lock) = self.change(|state| state.revoke(members))?;
        revocation::write(list.as_ref(), &state.signer(), &state.revoked())
    }

    /// The roster, in the order of enrolment.
    pub fn members(&self) -> Result<Vec<Enrolment>> {
        let enrolment =
            |(name, is_revoked): (Name, _)| Enrolment { name: name.to_string(), is_revoked };
        Ok(self.state()?.members.into_iter().map(enrolment).collect())
    }

    fn state(&self) -> Result<State> {
        stored::read(&self.folder.join(FILE_NAME), (MOST_MEMBERS + 1) * MEMBER_BYTES, State::parse)
    }

    /// Edits the state on disk. Other editors wait until the returned lock is dropped.
    fn change<T>(&self, edit: impl FnOnce(&mut State) -> Result<T>) -> Result<(State, T, File)> {
        let lock =
            File::open(&self.folder).and_then(|lock| stored::lock_file(&lock).map(|()| lock));
        let lock = lock.map_err(|error| unusable(&self.folder, error))?;
        let mut state = self.state()?;
        let outcome = edit(&mut state)?;
        replace_secret(&self.folder.join(FILE_NAME), &state.encode())?;
        Ok((state, outcome, lock))
    }
}

impl State {
    fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut fields = FORMAT.open_checked(bytes)?;
        let (seed, mut members) = (fields.array()?.into(), Vec::new());
        while !fields.0.is_empty() {
            members.push((Name(fields.array()?), fields.array()? != [0]));
        }
        Ok(Self { seed, members })
    }

    fn encode(&self) -> Zeroizing<Vec<u8>> {
        let mut bytes = FORMAT.start(self.seed.len() + self.members.len() * MEMBER_BYTES);
        bytes.extend(*self.seed);
        for &(name, is_revoked) in &self.members {
            bytes.extend(name.0.into_iter().chain([is_revoked.into()]));
        }
        stored::append_checksum(&mut bytes);
        bytes
    }

    fn place(&self, name: Name) -> Option<usize> {
        self.members.iter().position(|member| member.0 == name)
    }

    fn enrol(&mut self, name: Option<&str>) -> Result<Name> {
        let mut number = self.members.len();
        let name = loop {
            number += 1;
            let candidate = Name::new(name.unwrap_or(&format!("member-{number}")))?;
            if name.is_some() || self.place(candidate).is_none() {
                break candidate;
            }
        };
        match self.place(name) {
            Some(place) if self.members[place].1 => {
                return Err(Error::Input(format!("{name} is revoked; enrol it under a new name")));
            }
            Some(_) => {}
            None if self.members.len() < MOST_MEMBERS => self.members.push((name, false)),
            None => {
                return Err(Error::Input(format!("a group has at most {MOST_MEMBERS} members")));
            }
        }
        Ok(name)
    }

    fn revoke(&mut self, names: &[&str]) -> Result<()> {
        let mut roster: HashMap<_, _> =
            self.members.iter_mut().map(|(name, is_revoked)| (*name, is_revoked)).collect();
        for name in names {
            **roster.get_mut(&Name::new(name)?).ok_or_else(|| {
                Error::Input(format!(
                    "the group has no member {name}; `hushgrid group show` lists them"
                ))
            })? = true;
        }
        if self.members.iter().filter(|member| member.1).count() > MOST_REVOKED {
            return Err(Error::Input(format!("a group can revoke at most {MOST_REVOKED} members")));
        }
        Ok(())
    }

    fn group_secret(&self) -> Secret {
        let mut secret = keyed(&*self.seed, "hushgrid group secret", &[]);
        // Every number of 254 bits is below the order.
        secret[0] &= 0x3f;
        secret
    }

    fn signer(&self) -> Signer {
        Signer::new(&keyed(&*self.seed, "hushgrid group signer", &[]))
    }

    fn tracing_key(&self, name: &Name) -> TracingKey {
        *keyed(&*self.seed, "hushgrid tracing key", &[&name.0])
    }

    fn revoked(&self) -> Vec<TracingKey> {
        let revoked = self.members.iter().filter(|member| member.1);
        revoked.map(|(name, _)| self.tracing_key(name)).collect()
    }
}

#[test]
fn the_roster_and_the_revocations_have_limits() {
    let names = Vec::from_iter((1..MOST_MEMBERS).map(|number| format!("m{number}")));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let members = names.iter().map(|name| (Name::new(name).unwrap(), false)).collect();
    let group = crate::testing::Group::new();
    let state = State { seed: random::secret().unwrap(), members };
    replace_secret(&group.path(FILE_NAME), &state.encode()).unwrap();

    let issue = || group.1.issue(&crate::testing::ENGINE, None, 1, group.path("member"));
    assert_eq!(issue().unwrap(), "member-100000");
    assert!(issue().unwrap_err().to_string().contains("at most 100000 members"));
    let revoke = |count| group.1.revoke(&names[names.len() - count..], group.path("list"));
    revoke(MOST_REVOKED).unwrap();
    assert!(revoke(MOST_REVOKED + 1).unwrap_err().to_string().contains("at most 10000 members"));
}
