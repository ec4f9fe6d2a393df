//! Reaching the other side of a two-party job, over mutually authenticated TLS 1.3.
//!
//! ```no_run
//! use hushgrid::peer::{Credentials, Identity, Link};
//! use std::time::Duration;
//!
//! let identity = Identity::load_or_create("clinic.key")?;
//! println!("tell the other side: {}", identity.fingerprint());
//! let peer = std::fs::read_to_string("registry.fingerprint")?.parse()?;
//! let credentials = Credentials::pinned(&identity, peer);
//! let link = Link::listen("0.0.0.0:7400", credentials, Duration::from_secs(120))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hushgrid_channel::{Audit, Credentials, Fingerprint, Identity, Intent, Link, Proxy};
pub use hushgrid_channel::{Error, Result};
