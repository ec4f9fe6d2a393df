//! Where a circuit meets a two-party protocol: inputs go in, and XOR shares come out.

use zeroize::Zeroizing;

use crate::{Circuit, Party, Program};

/// One side's bits. With the other side's, each XORs to a wire's value.
pub type Shares = Zeroizing<Vec<bool>>;

/// A run of a circuit's inputs, as one side sees it.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// This side knows them.
    Own(&'a [bool]),
    /// The peer knows so many.
    Peers(usize),
    /// Neither side knows them, and these are this side's shares.
    Shared(&'a [bool]),
}

/// One side of a protocol that computes circuits, and reveals nothing.
pub trait Backend {
    /// Why it stopped.
    type Error;

    /// Gives this side's shares of the outputs. Both sides make the same calls in the same order.
    ///
    /// # Panics
    /// Unless `inputs` cover the circuit's inputs.
    fn compute(&mut self, circuit: &Circuit, inputs: &[Input]) -> Result<Shares, Self::Error>;
}

impl Input<'_> {
    /// The number of wires.
    pub fn width(&self) -> usize {
        match *self {
            Self::Own(bits) | Self::Shared(bits) => bits.len(),
            Self::Peers(width) => width,
        }
    }

    /// This side's shares. An input is shared as itself and zero.
    pub fn shares(&self) -> impl Iterator<Item = bool> {
        let (known, zeros): (&[bool], _) = match *self {
            Self::Own(bits) | Self::Shared(bits) => (bits, 0),
            Self::Peers(width) => (&[], width),
        };
        known.iter().copied().chain(std::iter::repeat_n(false, zeros))
    }
}

impl Program {
    /// The inputs as `party` sees them, given its own `bits`.
    ///
    /// # Panics
    /// If there are too few.
    pub fn inputs_of<'a>(&self, party: Party, mut bits: &'a [bool]) -> Vec<Input<'a>> {
        let input = |port: &crate::Port<Party>| match port.owner == party {
            true => Input::Own(bits.split_off(..port.width).expect("a bit for each input")),
            false => Input::Peers(port.width),
        };
        self.inputs().iter().map(input).collect()
    }
}
