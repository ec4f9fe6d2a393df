//! Linking the rows of two tables that agree under any of several rules. Neither side learns which
//! rule matched.
//!
//! The guards and the reading of the table are set by [`psi::Options`](crate::psi::Options).
//!
//! ```
//! use hushgrid::linkage::{Party, Rules};
//! use hushgrid::{Device, Engine, peer::Link, psi::Options};
//! use std::time::Duration;
//!
//! let engine = Engine::new(Device::Cpu)?;
//! let fields = ["name:soundex".parse()?, "born:date".parse()?, "town".parse()?];
//! let party = |csv: &'static str| {
//!     let rules = Rules::agreeing(2, &fields)?;
//!     Party::from_stream(&engine, "example", csv.as_bytes(), Options::new([]), rules)
//! };
//! let ours = party("name,born,town\nSmith,1970-01-13,Leeds\nJones,1981-05-24,York\n")?;
//! let theirs = party("name,born,town\nSmyth,1970-01-13,Hull\nPatel,1990-02-02,York\n")?;
//! let (mut linked, _) = Link::play_both(
//!     Duration::from_secs(30),
//!     |link| ours.link(&engine, link),
//!     |link| theirs.link(&engine, link),
//! )?;
//!
//! let mut csv = Vec::new();
//! linked.write_csv(&mut csv)?;
//! assert_eq!(csv, b"link_id,name,born,town\n1,Smith,1970-01-13,Leeds\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hushgrid_matching::linkage::{Check, Linkage, LinkedRow, Party, RuleCheck, Rules};
