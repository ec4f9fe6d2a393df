//! Private record look-up.
//!
//! A [`Provider`] seals a table into a store, and a [`Router`] serves it to the members of its
//! [group](crate::handshake). One who holds a [`Token`] can [`fetch`] that record. The router learns
//! who asked, and for which bucket of at least k records, but not for which record.
//!
//! ```no_run
//! use hushgrid::records::{Token, fetch};
//! use hushgrid::{Device, Engine, handshake::Member};
//! use std::time::Duration;
//!
//! let (engine, member) = (Engine::new(Device::Cpu)?, Member::open("clinic.cred")?);
//! let token: Token = std::fs::read_to_string("token.txt")?.parse()?;
//! match fetch(&engine, &member, "127.0.0.1:7400", &token, Duration::from_secs(30))?.record {
//!     Some(record) => println!("{:?}: {:?}", record.columns, record.cells),
//!     None => println!("the store has no such record"),
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hushgrid_members::records::{
    Lookup, Provider, Record, Router, RouterOptions, SealOptions, Sealed, Served, Token, fetch,
    fetch_through,
};
