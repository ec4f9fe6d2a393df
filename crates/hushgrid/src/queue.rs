//! Gathering single requests from many threads into batches, for use inside a service.
//!
//! ```
//! use hushgrid::queue::{Limits, Queue};
//! use hushgrid::{Device, Engine, Operation};
//! use std::sync::Arc;
//!
//! let engine = Arc::new(Engine::new(Device::Cpu)?);
//! let sign = Operation::new("sign", &[("curve", "ed25519")])?;
//! let queue = Queue::new(engine, sign, Limits::default())?;
//!
//! // In asynchronous code, use `try_submit`, and await the ticket.
//! let answer = queue.submit(&[&[7; 32], b"pay 10"])?.wait()?;
//! assert_eq!(answer.get(0).map(<[u8]>::len), Some(64));
//! # Ok::<(), hushgrid::Error>(())
//! ```

pub use hushgrid_operations::queue::{Answer, Limits, Queue, Refusal, Ticket};
