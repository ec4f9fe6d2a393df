//! The four messages of a handshake: a hello each way, and then a confirmation each way.

use super::member::Ticket;
use super::pseudonym::{Pseudonym, pair};
use crate::derive::{Secret, digest, keyed, same};
use crate::{Error, Result};
use hushgrid_algebra::{Engine, Group};
use hushgrid_channel::random;
use hushgrid_channel::wire::Wire;
use ring::agreement::{self, EphemeralPrivateKey, UnparsedPublicKey, X25519};
use std::fmt;

/// The key that two members agreed. It is wiped on drop.
pub struct SessionKey(Secret);

impl SessionKey {
    /// The secret itself, which is the same on both sides.
    pub fn bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// 64 hex digits that name the key, and do not reveal it.
    pub fn fingerprint(&self) -> String {
        hex::encode(digest::<32>("hushgrid key fingerprint", &[&*self.0]))
    }
}

impl fmt::Debug for SessionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SessionKey({})", self.fingerprint())
    }
}

/// A pseudonym, and an ephemeral X25519 key.
pub struct Hello([[u8; 32]; 2]);

impl Hello {
    pub fn receive(wire: &Wire) -> Result<Self> {
        Ok(Self(bytemuck::cast(wire.receive::<64>()?)))
    }

    pub fn pseudonym(&self) -> Pseudonym {
        self.0[0]
    }

    fn send(wire: &Wire, ticket: &Ticket) -> Result<(Self, EphemeralPrivateKey)> {
        let failed = |_| Error::System("the system gave no randomness".into());
        let secret = EphemeralPrivateKey::generate(&X25519, &ring::rand::SystemRandom::new());
        let secret = secret.map_err(failed)?;
        let mut hello = Self([ticket.credential.pseudonym, [0; 32]]);
        hello.0[1].copy_from_slice(secret.compute_public_key().map_err(failed)?.as_ref());
        wire.send(&[hello.0.as_flattened()])?;
        Ok((hello, secret))
    }
}

struct Keys {
    of_connector: Secret,
    of_listener: Secret,
    session: SessionKey,
}

impl Keys {
    /// HKDF's extraction, salted with the TLS exporter, and then one HMAC for each key.
    fn derive(
        wire: &Wire,
        [connector, listener]: [&Hello; 2],
        (ours, theirs): (EphemeralPrivateKey, &Hello),
        pairing: &Secret,
    ) -> Result<Self> {
        let extract = |shared: &[u8]| {
            let parts = [&**pairing, shared, connector.0.as_flattened(), listener.0.as_flattened()];
            keyed(&*wire.binding, "hushgrid handshake 1", &parts)
        };
        let root = agreement::agree_ephemeral(
            ours,
            &UnparsedPublicKey::new(&X25519, theirs.0[1]),
            extract,
        )
        .map_err(|_| hushgrid_channel::violation("its ephemeral key has small order"))?;
        let [of_connector, of_listener, session] =
            ["connector", "listener", "session"].map(|purpose| keyed(&*root, purpose, &[]));
        Ok(Self { of_connector, of_listener, session: SessionKey(session) })
    }
}

/// A refusal is as many random bytes, so all failures look alike to the peer.
fn confirm(wire: &Wire, confirmation: &Secret, is_willing: bool) -> Result<()> {
    let noise = random::secret()?;
    wire.send(&[&**[&noise, confirmation][usize::from(is_willing)]])
}

fn is_acceptable(ticket: &Ticket, peer: &Hello) -> bool {
    let is_reflected = peer.pseudonym() == ticket.credential.pseudonym;
    !is_reflected & !ticket.header.has_revoked(&peer.pseudonym())
}

/// The connector's side. It gives `None` unless the listener is a member in good standing.
pub fn initiate(engine: &Engine, wire: &Wire, ticket: &Ticket) -> Result<Option<SessionKey>> {
    let (ours, secret) = Hello::send(wire, ticket)?;
    let theirs = Hello::receive(wire)?;
    let pairing = pair(engine, Group::G1, &[(&ticket.credential, theirs.pseudonym())])?;
    let keys = Keys::derive(wire, [&ours, &theirs], (secret, &theirs), &pairing[0])?;
    let is_willing = is_acceptable(ticket, &theirs);
    confirm(wire, &keys.of_connector, is_willing)?;
    let agreed = is_willing & same(&wire.receive::<32>()?, &*keys.of_listener);
    Ok(agreed.then_some(keys.session))
}

/// The listener's side. `pairing` lets a server compute this one's pairing along with others.
pub(crate) fn respond(
    wire: &Wire,
    theirs: &Hello,
    ticket: &Ticket,
    pairing: impl FnOnce() -> Result<Secret>,
) -> Result<Option<SessionKey>> {
    let (ours, secret) = Hello::send(wire, ticket)?;
    let keys = Keys::derive(wire, [theirs, &ours], (secret, theirs), &pairing()?)?;
    let is_willing = is_acceptable(ticket, theirs);
    let agreed = is_willing & same(&wire.receive::<32>()?, &*keys.of_connector);
    confirm(wire, &keys.of_listener, agreed)?;
    Ok(agreed.then_some(keys.session))
}
