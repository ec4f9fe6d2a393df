//! Oblivious transfer (OT). Internal to hushgrid: no stable interface.
//!
//! A protocol asks a [`Source`] for a sender or a receiver of correlated OTs, and need not know how
//! they are made. One pair serves one direction. Its calls must come in the same order and with the
//! same counts on both sides. [`Checked`] and [`vole`] hold against a peer that cheats, and the rest
//! against one that follows the protocol.

mod base;
mod checked;
pub mod field;
#[cfg(feature = "testing")]
mod ideal;
pub mod planes;
pub mod silent;
mod small_vole;
mod softspoken;
pub mod symmetric;
pub mod vole;

pub use checked::Checked;
#[cfg(feature = "testing")]
pub use ideal::Ideal;
pub use silent::Silent;
pub use softspoken::SoftSpoken;

use hushgrid_channel::{Result, Stream};
use zeroize::Zeroizing;

/// Secret 128-bit strings.
pub type Blocks = Zeroizing<Vec<u128>>;

/// A way of making correlated OTs.
pub trait Source: Sync {
    /// Sets up the side that holds `delta`, which must be secret and random but for its low bit.
    /// [`Silent`] needs that bit set.
    fn sender(&self, stream: Stream<'_>, delta: u128) -> Result<Box<dyn Sender>>;

    /// Sets up the side that chooses.
    fn receiver(&self, stream: Stream<'_>) -> Result<Box<dyn Receiver>>;
}

/// The side that holds Δ, and both labels of each OT.
pub trait Sender: Send {
    /// Δ.
    fn delta(&self) -> u128;

    /// Gives `count` random labels q. The receiver gets q, or q ⊕ Δ where it chose `true`.
    fn correlated(&mut self, stream: Stream<'_>, count: usize) -> Result<Blocks>;
}

/// The side that chooses one label of each OT.
pub trait Receiver: Send {
    /// The other half of [`Sender::correlated`].
    fn correlated(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Blocks>;
}
