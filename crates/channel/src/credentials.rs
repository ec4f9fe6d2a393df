//! Who this side is and whom it trusts, as TLS configurations.

use crate::Side;
use crate::certificate::{self, KEY_KINDS};
use crate::hybrid::X25519MlKem768;
use crate::identity::{read_certificates, read_private_key, unusable};
use crate::pinning::Pin;
use crate::tls::tls_error;
use crate::{Error, Result};
use crate::{Fingerprint, Identity};
use rustls::client::{
    AlwaysResolvesClientRawPublicKeys, Resumption, verify_server_cert_signed_by_trust_anchor,
    verify_server_name,
};
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::{ServerName, UnixTime};
use rustls::server::{AlwaysResolvesServerRawPublicKeys, ParsedCertificate, WebPkiClientVerifier};
use rustls::{
    ClientConfig, ClientConnection, ConfigBuilder, Connection, RootCertStore, ServerConfig,
    ServerConnection, WantsVerifier,
};
use std::io;
use std::path::Path;
use std::sync::Arc;

/// The second name is the first release's. It is offered only to tell such a peer our version.
pub(crate) const ALPN: [&[u8]; 2] = [b"hushgrid/2", b"hushgrid"];

/// This side's key and the rule by which it recognises its peer.
#[derive(Clone)]
pub struct Credentials {
    client: Arc<ClientConfig>,
    server: Arc<ServerConfig>,
    peer_name: PeerName,
    /// What a peer would find wrong with this side's certificate. TLS tells only that it refused.
    flaw_as_listener: Option<Arc<str>>,
    flaw_as_connector: Option<Arc<str>>,
}

#[derive(Clone)]
enum PeerName {
    /// A pinned key has no name.
    Irrelevant,
    /// The listener's must be the host connected to, and the connector's may be any.
    Host,
    Exactly(ServerName<'static>),
}

impl Credentials {
    /// Proves `identity`, and accepts only the key whose fingerprint is `peer`.
    pub fn pinned(identity: &Identity, peer: Fingerprint) -> Self {
        Self::with_raw_keys(identity, Some(vec![peer]), &ALPN)
    }

    /// Shows a throwaway key and accepts any, so the protocol must authenticate the peer itself.
    pub(crate) fn anonymous(protocol: &str) -> Result<Self> {
        Ok(Self::with_raw_keys(&Identity::generate()?, None, &[protocol.as_bytes()]))
    }

    pub(crate) fn with_raw_keys(
        identity: &Identity,
        peers: Option<Vec<Fingerprint>>,
        alpn: &[&[u8]],
    ) -> Self {
        let (provider, client, server) = builders();
        let algorithms = provider.signature_verification_algorithms;
        let pin = Arc::new(Pin { expected: peers, algorithms });
        let key = || Arc::clone(&identity.key);
        let client = client
            .dangerous()
            .with_custom_certificate_verifier(pin.clone())
            .with_client_cert_resolver(Arc::new(AlwaysResolvesClientRawPublicKeys::new(key())));
        let server = server
            .with_client_cert_verifier(pin)
            .with_cert_resolver(Arc::new(AlwaysResolvesServerRawPublicKeys::new(key())));
        Self::new(client, server, PeerName::Irrelevant, alpn)
    }

    /// Presents a certificate chain, and accepts a peer certified by one of `authorities`. All
    /// three are PEM files.
    ///
    /// The peer's certificate must hold `peer_name`. Without one, the listener's must hold the host
    /// that is connected to, and a listener accepts anyone whom the authorities have certified.
    pub fn certified(
        chain: &Path,
        key: &Path,
        authorities: &Path,
        peer_name: Option<&str>,
    ) -> Result<Self> {
        let (certificates, secret) = (read_certificates(chain)?, read_private_key(key)?);
        let mut roots = RootCertStore::empty();
        for authority in read_certificates(authorities)? {
            roots.add(authority).map_err(|error| unusable(authorities, error))?;
        }
        let roots = Arc::new(roots);
        let (provider, client, server) = builders();
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.clone(), provider.clone())
            .build()
            .map_err(|error| unusable(authorities, error))?;
        if provider.key_provider.load_private_key(secret.clone_key()).is_err() {
            let cause =
                format!("the key is not {KEY_KINDS}; P-521 and other curves are not supported");
            return Err(unusable(key, cause));
        }
        let (own, others) = certificates.split_first().expect("a chain is never empty");
        let parsed = ParsedCertificate::try_from(own).map_err(|error| match flaw(&error) {
            Some(flaw) => unusable(chain, format!("the certificate {flaw}")),
            None => unusable(chain, error),
        })?;
        let (now, algorithms) = (UnixTime::now(), provider.signature_verification_algorithms.all);
        let as_listener =
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, others, now, algorithms);
        let flaw_as_listener = as_listener.err().as_ref().and_then(flaw);
        let flaw_as_connector =
            verifier.verify_client_cert(own, others, now).err().as_ref().and_then(flaw);
        let unfit = |error| unusable(key, format!("it does not fit {}: {error}", chain.display()));
        let client = client
            .with_root_certificates(roots)
            .with_client_auth_cert(certificates.clone(), secret.clone_key())
            .map_err(unfit)?;
        let server = server
            .with_client_cert_verifier(verifier)
            .with_single_cert(certificates, secret)
            .map_err(unfit)?;
        let peer_name = peer_name.map(server_name).transpose()?;
        let peer_name = peer_name.map_or(PeerName::Host, PeerName::Exactly);
        Ok(Self {
            flaw_as_listener,
            flaw_as_connector,
            ..Self::new(client, server, peer_name, &ALPN)
        })
    }

    fn new(
        mut client: ClientConfig,
        mut server: ServerConfig,
        peer_name: PeerName,
        alpn: &[&[u8]],
    ) -> Self {
        // Every connection proves both keys afresh.
        client.resumption = Resumption::disabled();
        server.send_tls13_tickets = 0;
        client.enable_sni = false;
        client.alpn_protocols = alpn.iter().map(|name| name.to_vec()).collect();
        server.alpn_protocols = client.alpn_protocols.clone();
        Self {
            client: Arc::new(client),
            server: Arc::new(server),
            peer_name,
            flaw_as_listener: None,
            flaw_as_connector: None,
        }
    }

    /// What a listener with these credentials should be warned of.
    #[doc(hidden)]
    pub fn listeners_warning(&self) -> Option<&'static str> {
        matches!(self.peer_name, PeerName::Host).then_some(
            "anyone whom the authorities of --ca have certified can be the peer; name the one that \
             you mean with --peer-name",
        )
    }

    /// Why the peer refused this side's certificate, if that is what happened.
    pub(crate) fn why_refused(&self, side: Side, error: &io::Error) -> Option<String> {
        let rustls::Error::AlertReceived(alert) = tls_error(error)? else { return None };
        let flaw =
            if side == Side::Listener { &self.flaw_as_listener } else { &self.flaw_as_connector };
        certificate::refused(*alert, flaw.as_deref())
    }

    pub(crate) fn client(&self, host: &str) -> Result<Connection> {
        let name = match &self.peer_name {
            PeerName::Irrelevant => server_name("peer")?,
            PeerName::Host => server_name(host)?,
            PeerName::Exactly(name) => name.clone(),
        };
        Ok(ClientConnection::new(self.client.clone(), name).map_err(cannot_start)?.into())
    }

    pub(crate) fn server(&self) -> Result<Connection> {
        Ok(ServerConnection::new(self.server.clone()).map_err(cannot_start)?.into())
    }

    /// TLS itself checks only the listener's name.
    pub(crate) fn check_connector(
        &self,
        tls: &Connection,
    ) -> std::result::Result<(), rustls::Error> {
        let PeerName::Exactly(name) = &self.peer_name else { return Ok(()) };
        let certificate = tls.peer_certificates().and_then(<[_]>::first);
        let certificate = certificate.ok_or(rustls::Error::NoCertificatesPresented)?;
        verify_server_name(&ParsedCertificate::try_from(certificate)?, name)
    }
}

impl std::fmt::Debug for Credentials {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}

fn builders() -> (
    Arc<CryptoProvider>,
    ConfigBuilder<ClientConfig, WantsVerifier>,
    ConfigBuilder<ServerConfig, WantsVerifier>,
) {
    const SUPPORTED: &str = "ring's provider has TLS 1.3";
    #[allow(deprecated, reason = "the post-quantum key exchange that ring lacks is added here")]
    let mut provider = ring::default_provider();
    provider.kx_groups.insert(0, &X25519MlKem768);
    let provider = Arc::new(provider);
    let versions = &[&rustls::version::TLS13];
    let client = ClientConfig::builder_with_provider(provider.clone());
    let server = ServerConfig::builder_with_provider(provider.clone());
    (
        provider,
        client.with_protocol_versions(versions).expect(SUPPORTED),
        server.with_protocol_versions(versions).expect(SUPPORTED),
    )
}

fn flaw(error: &rustls::Error) -> Option<Arc<str>> {
    let rustls::Error::InvalidCertificate(why) = error else { return None };
    certificate::flaw(why).map(Arc::from)
}

fn server_name(name: &str) -> Result<ServerName<'static>> {
    ServerName::try_from(name.to_owned())
        .map_err(|_| Error::Input(format!("{name:?} is neither a host name nor an IP address")))
}

fn cannot_start(error: rustls::Error) -> Error {
    Error::System(format!("cannot start TLS: {error}"))
}
