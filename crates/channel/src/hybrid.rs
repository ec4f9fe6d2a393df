//! The key exchange X25519MLKEM768, which holds for as long as either of its halves does.
//!
//! Each share, and the secret, is ML-KEM's part and then X25519's.

use ml_kem::{Decapsulate, DecapsulationKey, Encapsulate, EncapsulationKey, Kem, MlKem768};
use ml_kem::{KeyExport, TryKeyInit};
use rustls::crypto::ring::kx_group::X25519;
use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup, PeerMisbehaved};
use zeroize::Zeroizing;

#[derive(Debug)]
pub(crate) struct X25519MlKem768;

struct Offered {
    lattice: DecapsulationKey<MlKem768>,
    curve: Box<dyn ActiveKeyExchange>,
    share: Vec<u8>,
}

impl SupportedKxGroup for X25519MlKem768 {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let ((lattice, public), curve) = (MlKem768::generate_keypair(), X25519.start()?);
        let share = [&public.to_bytes(), curve.pub_key()].concat();
        Ok(Box::new(Offered { lattice, curve, share }))
    }

    fn start_and_complete(&self, share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let (key, point) = share.split_last_chunk::<32>().ok_or_else(invalid_share)?;
        let key = EncapsulationKey::<MlKem768>::new_from_slice(key).map_err(|_| invalid_share())?;
        let ((capsule, secret), curve) = (key.encapsulate(), X25519.start_and_complete(point)?);
        Ok(CompletedKeyExchange {
            group: self.name(),
            pub_key: [&capsule, &curve.pub_key[..]].concat(),
            secret: [&Zeroizing::new(secret), curve.secret.secret_bytes()].concat().into(),
        })
    }

    fn name(&self) -> NamedGroup {
        NamedGroup::X25519MLKEM768
    }
}

impl ActiveKeyExchange for Offered {
    fn complete(self: Box<Self>, share: &[u8]) -> Result<SharedSecret, Error> {
        let (capsule, point) = share.split_last_chunk::<32>().ok_or_else(invalid_share)?;
        let secret = self.lattice.decapsulate_slice(capsule).map_err(|_| invalid_share())?;
        Ok([&Zeroizing::new(secret), self.curve.complete(point)?.secret_bytes()].concat().into())
    }

    fn pub_key(&self) -> &[u8] {
        &self.share
    }

    fn group(&self) -> NamedGroup {
        NamedGroup::X25519MLKEM768
    }
}

fn invalid_share() -> Error {
    PeerMisbehaved::InvalidKeyShare.into()
}

#[test]
fn two_sides_agree_on_the_hybrid() {
    use crate::{Credentials, tls::Tls};
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let own = Credentials::anonymous("test").unwrap();
    let group = |socket: std::net::TcpStream, session| {
        let end = std::time::Instant::now() + crate::link::HANDSHAKE_TIME;
        let tls = Tls::handshake(socket, session, end).unwrap();
        Ok(tls.inspect(|session| session.negotiated_key_exchange_group().unwrap().name()))
    };
    let socket = std::net::TcpStream::connect(port.local_addr().unwrap()).unwrap();
    let groups = crate::threads::both(
        || group(port.accept().unwrap().0, own.server()?),
        || group(socket, own.client("peer")?),
    );
    assert_eq!(groups.unwrap(), (NamedGroup::X25519MLKEM768, NamedGroup::X25519MLKEM768));
}
