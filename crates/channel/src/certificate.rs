//! What is wrong with a certificate, in words that say how to mend it.

use rustls::{AlertDescription, CertificateError};

pub(crate) const KEY_KINDS: &str = "Ed25519, P-256, P-384 or RSA";
const UNKNOWN_ISSUER: &str = "is self-signed, or comes from an authority that is not in";

/// Completes "the certificate ...", if the fault lies in the certificate whoever checks it.
pub(crate) fn flaw(error: &CertificateError) -> Option<String> {
    use CertificateError as E;
    Some(match error {
        E::Other(other) => match other.0.downcast_ref()? {
            webpki::Error::UnsupportedCertVersion => {
                "is X.509 version 1; issue it again with a subjectAltName, which makes it version 3"
                    .into()
            }
            webpki::Error::CaUsedAsEndEntity => {
                "is an authority's (CA:TRUE), as a self-signed one is by default; have an \
                 authority issue one with CA:FALSE, or use fingerprints"
                    .into()
            }
            _ => return None,
        },
        E::InvalidPurpose | E::InvalidPurposeContext { .. } => {
            "is not for this side of a link; its extendedKeyUsage needs clientAuth to connect, and \
             serverAuth to listen"
                .into()
        }
        E::UnsupportedSignatureAlgorithmContext { .. }
        | E::UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => format!(
            "relies on a key or hash that is not supported, such as P-521 or SHA-1; every key of its \
             chain must be {KEY_KINDS}, and sign with SHA-256 or SHA-384"
        ),
        E::Expired | E::ExpiredContext { .. } => "has expired".into(),
        E::NotValidYet | E::NotValidYetContext { .. } => "is not valid yet".into(),
        _ => return None,
    })
}

/// Why this side refused the peer's certificate.
pub(crate) fn refusal(error: &CertificateError) -> String {
    match (flaw(error), error) {
        (Some(flaw), _) => format!("its certificate is not accepted: it {flaw}"),
        (_, CertificateError::UnknownIssuer) => {
            format!("its certificate is not accepted: it {UNKNOWN_ISSUER} this side's --ca")
        }
        // A pinned key has no certificate.
        (_, CertificateError::Other(why)) if !why.0.is::<webpki::Error>() => why.to_string(),
        _ => format!("its certificate is not accepted: {error}"),
    }
}

/// Why the peer refused this side, whose own check of its certificate found `flaw`.
pub(crate) fn refused(alert: AlertDescription, flaw: Option<&str>) -> Option<String> {
    use AlertDescription as A;
    let cause = match (alert, flaw) {
        (A::HandshakeFailure | A::NoApplicationProtocol | A::ProtocolVersion, _) => return None,
        (A::UnknownCA, _) => &format!("{UNKNOWN_ISSUER} the peer's --ca"),
        (_, flaw) => flaw?,
    };
    Some(format!("it refused this side, whose certificate {cause}"))
}
