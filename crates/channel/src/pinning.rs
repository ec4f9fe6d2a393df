//! Accepts the raw public keys (RFC 7250) that have given fingerprints.

use crate::Fingerprint;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{CertificateError, DigitallySignedStruct, DistinguishedName, OtherError};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Pin {
    /// `None` takes any key, for protocols that authenticate inside the connection.
    pub expected: Option<Vec<Fingerprint>>,
    pub algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug, thiserror::Error)]
#[error("its fingerprint is {found}, not {expected}")]
struct WrongKey {
    found: Fingerprint,
    expected: String,
}

impl Pin {
    fn check(&self, key: &CertificateDer<'_>) -> Result<(), rustls::Error> {
        let found = Fingerprint::of(key);
        let expected = match self.expected.as_deref().filter(|known| !known.contains(&found)) {
            None => return Ok(()),
            Some([only]) => format!("the expected {only}"),
            Some(known) => format!("one of the {} expected", known.len()),
        };
        Err(CertificateError::Other(OtherError(Arc::new(WrongKey { found, expected }))).into())
    }
}

/// The methods that rustls's two verifier traits both declare.
macro_rules! proof_of_possession {
    () => {
        fn verify_tls12_signature(
            &self,
            _: &[u8],
            _: &CertificateDer<'_>,
            _: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, rustls::Error> {
            Err(rustls::PeerIncompatible::Tls12NotOffered.into())
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            key: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, rustls::Error> {
            let key = key.as_ref().into();
            verify_tls13_signature_with_raw_key(message, &key, signature, &self.algorithms)
        }

        fn supported_verify_schemes(&self) -> Vec<rustls::SignatureScheme> {
            self.algorithms.supported_schemes()
        }

        fn requires_raw_public_keys(&self) -> bool {
            true
        }
    };
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        self.check(key).map(|()| ServerCertVerified::assertion())
    }

    proof_of_possession!();
}

impl ClientCertVerifier for Pin {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        self.check(key).map(|()| ClientCertVerified::assertion())
    }

    proof_of_possession!();
}
