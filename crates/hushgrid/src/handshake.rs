//! Secret handshakes: members of one group agree a key, and anyone else learns nothing.
//!
//! An [`Authority`] issues a file of single-use credentials to each [`Member`]. Two of them meet at
//! a [`Rendezvous`], and each gets an [`Outcome`]. Errors are those of [`peer`](crate::peer).
//!
//! ```
//! use hushgrid::handshake::{Authority, Member};
//! use hushgrid::{Device, Engine};
//! use std::time::Duration;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = |name: &str| folder.path().join(name);
//! let engine = Engine::new(Device::Cpu)?;
//! let authority = Authority::create(path("group"))?;
//! authority.issue(&engine, Some("north"), 10, path("north.cred"))?;
//! authority.issue(&engine, Some("south"), 10, path("south.cred"))?;
//!
//! let (north, south) = (Member::open(path("north.cred"))?, Member::open(path("south.cred"))?);
//! let (ours, theirs) = north.handshake_with(&engine, &south, Duration::from_secs(30))?;
//! assert_eq!(ours.key.unwrap().bytes(), theirs.key.unwrap().bytes());
//! assert_eq!(ours.supply.left, 9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hushgrid_members::handshake::{
    Authority, Enrolment, Member, Outcome, Rendezvous, SessionKey, Supply,
};
