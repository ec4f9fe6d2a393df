//! Batch elliptic-curve cryptography on the CPU or an NVIDIA GPU.
//!
//! An [`Engine`] runs one operation on whole columns of byte cells, and gives [`Rows`]: a result
//! and a [`Status`] for each row. A bad row has its own status and never affects another. An
//! [`Error`] means that the batch as a whole could not run. Every device gives the same answers.
//!
//! ```
//! use hushgrid::{ColumnBuf, Curve, Device, Engine, Message, SignatureOptions};
//!
//! let engine = Engine::new(Device::Auto)?;
//! let (curve, options) = (Curve::named("p256")?, SignatureOptions::new());
//!
//! let keys = engine.keygen(&curve, 3)?;
//! let sent = ColumnBuf::from_iter(["pay 10", "pay 20", "pay 30"]);
//! let signatures = engine.sign(&curve, &options, keys.secret.column(), Message::bytes(&sent))?;
//!
//! let received = ColumnBuf::from_iter(["pay 10", "pay 99", "pay 30"]);
//! let (public, message) = (keys.public.column(), Message::bytes(&received));
//! let verdicts = engine.verify(&curve, &options, public, signatures.column(), message)?;
//!
//! let valid: Vec<bool> = (0..3).map(|row| verdicts.status(row).is_ok()).collect();
//! assert_eq!(valid, [true, false, true]);
//! # Ok::<(), hushgrid::Error>(())
//! ```
//!
//! # Columns
//!
//! A [`Column`] borrows cells of one width or of many, and a [`ColumnBuf`] owns them.
//! [`Column::repeated`] is one value for all rows, and selects the faster paths for one key, one
//! scalar or one point.
//!
//! # Sums, proofs and key files
//!
//! [`Engine::points`] validates points once, for [`Engine::msm`] and [`Engine::verify_signers`].
//! KZG, Groth16, tokens, Ethereum's transactions and key files are reached by name, through
//! [`Operation`].
//!
//! # Devices
//!
//! [`Device::Auto`] takes the GPU when there is one and the batch is large enough to gain. Make one
//! engine and share it between threads, as it keeps compiled kernels, tables and buffers. Building
//! needs no CUDA toolkit; [`survey`] tells what was found at run time, and how to mend what was not.
#![forbid(unsafe_code)]

pub mod align;
pub mod handshake;
pub mod index;
pub mod linkage;
pub mod measure;
pub mod peer;
pub mod program;
pub mod psi;
pub mod queue;
pub mod records;

pub use hushgrid_algebra::{
    BlsSuite, Column, ColumnBuf, Curve, Device, Ed25519Rules, Engine, Error, Field, FieldOperation,
    Group, Hash, Keys, Message, Points, Profile, Recovered, Result, Rows, Scheme, SignatureFormat,
    SignatureOptions, Status, Strength, Survey, UnaryOperation, survey,
};
pub use hushgrid_operations::Operation;
