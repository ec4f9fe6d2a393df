//! The flags of every two-party command: where the peer is, and how to know it.

use crate::audit::AuditArgs;
use crate::context::Context;
use crate::outcome::{Failure, Result};
use clap::ArgGroup;
use hushgrid::peer::{Credentials, Fingerprint, Identity, Link, Proxy};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    next_help_heading = "The other side",
    group = ArgGroup::new("route").required(true).args(["listen", "connect", "with"]),
)]
pub struct PeerArgs {
    /// Wait for the peer on this address
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Call the peer at this address until it answers
    #[arg(long, value_name = "HOST:PORT")]
    connect: Option<String>,
    /// Play both sides over loopback: this one listens, and the other has OTHER_FILE
    #[arg(long, value_name = "OTHER_FILE", conflicts_with_all = ["identity", "cert"])]
    pub with: Option<PathBuf>,
    /// This side's key, from `hushgrid identity`
    #[arg(long, value_name = "FILE", requires = "peer", conflicts_with = "cert")]
    identity: Option<PathBuf>,
    /// The peer's fingerprint, which `hushgrid identity` printed on its side
    #[arg(long, value_name = "FINGERPRINT", requires = "identity")]
    peer: Option<Fingerprint>,
    /// This side's PEM certificate chain, in place of --identity
    #[arg(long, value_name = "FILE", requires_all = ["tls_key", "ca"])]
    cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    tls_key: Option<PathBuf>,
    /// The PEM authorities that certify the peer
    #[arg(long, value_name = "FILE", requires = "cert")]
    ca: Option<PathBuf>,
    /// A name that the peer's certificate must hold [default: the host of --connect; else any]
    #[arg(long, value_name = "NAME", requires = "cert")]
    peer_name: Option<String>,
    /// How long to wait for the peer to come, and later for any sign of life
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
    /// Use at most N TCP connections; the smaller of the two sides' values applies
    #[arg(long, value_name = "N", default_value = "17")]
    connections: NonZeroUsize,
    #[command(flatten)]
    proxy: ProxyArg,
    #[command(flatten)]
    _audit: AuditArgs,
}

#[derive(clap::Args)]
pub struct ProxyArg {
    /// Make the calls of --connect through this HTTP proxy; it may hold USER:PASSWORD@
    #[arg(long, value_name = "http://HOST:PORT")]
    proxy: Option<String>,
}

impl ProxyArg {
    /// It is parsed here, since clap's message would repeat the password.
    pub fn parsed(&self) -> Result<Option<Proxy>> {
        Ok(self.proxy.as_deref().map(str::parse).transpose()?)
    }
}

pub fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds.and_then(|s| Duration::try_from_secs_f64(s).ok()).ok_or("it is not a positive number")
}

impl PeerArgs {
    /// The way to the peer of `--listen` or `--connect`.
    pub fn link(&self, context: &Context) -> Result<Link> {
        let link = self.direct_link(context)?.connections(self.connections);
        let link = link.noting_meeting(&context.has_met);
        let link = self.proxy.parsed()?.into_iter().try_fold(link, Link::through)?;
        if context.args.quiet {
            return Ok(link);
        }
        let warn = |text: &str| drop(writeln!(io::stderr(), "warning: {text}"));
        Ok(link.on_warning(warn).on_stranger(move |who| warn(&format!("turned away {who}"))))
    }

    /// Finds a fault in the credentials, for a command that reads at length before it links.
    pub fn check(&self) -> Result<()> {
        self.credentials().map(drop)
    }

    fn direct_link(&self, context: &Context) -> Result<Link> {
        let Some(address) = &self.listen else {
            let address = self.connect.as_deref().unwrap_or_default();
            return Ok(Link::connect(address, self.credentials()?, self.timeout)?);
        };
        let credentials = self.credentials()?;
        let warning = credentials.listeners_warning();
        let link = Link::listen(address, credentials, self.timeout)?;
        if let Some(address) = link.local_address() {
            context.note(format_args!("listening on {address}"));
        }
        if let Some(warning) = warning {
            context.warn(warning);
        }
        Ok(link)
    }

    /// Plays both sides, for `--with`.
    pub fn both_sides<A, B: Send>(
        &self,
        ours: impl FnOnce(Link) -> hushgrid::peer::Result<A>,
        theirs: impl FnOnce(Link) -> hushgrid::peer::Result<B> + Send,
    ) -> Result<(A, B)> {
        if self.proxy.parsed()?.is_some() {
            return Err(Failure::input("--proxy goes with --connect"));
        }
        Ok(Link::play_both(self.timeout, |link| ours(link.connections(self.connections)), theirs)?)
    }

    fn credentials(&self) -> Result<Credentials> {
        if let (Some(identity), Some(peer)) = (&self.identity, self.peer) {
            return Ok(Credentials::pinned(&Identity::load(identity)?, peer));
        }
        let (Some(cert), Some(key), Some(ca)) = (&self.cert, &self.tls_key, &self.ca) else {
            return Err(Failure::input(
                "both sides must be authenticated: run `hushgrid identity FILE` on each, and pass \
                 --identity FILE --peer FINGERPRINT; or pass --cert, --tls-key and --ca",
            ));
        };
        Ok(Credentials::certified(cert, key, ca, self.peer_name.as_deref())?)
    }
}

impl From<hushgrid::peer::Error> for Failure {
    fn from(error: hushgrid::peer::Error) -> Self {
        match error {
            hushgrid::peer::Error::Output(error) => error.into(),
            hushgrid::peer::Error::Guard(_) => Self::Guard(error.to_string()),
            _ if error.is_peer_or_device_failure() => Self::Device(error.to_string()),
            _ => Self::Input(error.to_string()),
        }
    }
}
