//! Counts and sums over the keys that two tables share. Neither side learns which those are.
//!
//! The keys, the guards and the reading of the table are set by [`psi::Options`](crate::psi::Options).
//!
//! ```
//! use hushgrid::measure::{Party, Question};
//! use hushgrid::{Device, Engine, peer::Link, psi::Options};
//! use std::time::Duration;
//!
//! let engine = Engine::new(Device::Cpu)?;
//! let party = |csv: &'static str, question| {
//!     Party::from_stream(&engine, "example", csv.as_bytes(), Options::new(["id".parse()?]), question)
//! };
//! let (mut grouping, mut summing) = (Question::default(), Question::default());
//! grouping.group_by = Some("campaign".into());
//! summing.sums = vec!["spend".into()];
//! let advertiser = party("id,campaign\na,spring\nb,spring\nc,autumn\n", grouping)?;
//! let shop = party("id,spend\na,9.99\nb,5\nb,0.01\nz,70\n", summing)?;
//! let (learned, _) = Link::play_both(
//!     Duration::from_secs(30),
//!     |link| advertiser.measure(&engine, link),
//!     |link| shop.measure(&engine, link),
//! )?;
//!
//! let mut csv = Vec::new();
//! learned.write_csv(&mut csv)?;
//! assert_eq!(csv, b"campaign,count,spend\nspring,2,15.00\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hushgrid_matching::measure::{Clip, Decimal, Measurement, Party, Question, Total};
