//! This side's part in one direction of garbling, and how wires get into that direction.

use hushgrid_channel::{Stream, random};
use hushgrid_ot::{Receiver, Sender, Source};
use zeroize::Zeroizing;

use crate::Result;
use crate::labels::{self, Label, Labels};

/// What a kernel needs to know.
#[derive(Clone)]
pub struct Keys {
    /// The garbler's secret offset, which is odd. The evaluator has zero.
    pub delta: Zeroizing<Label>,
    /// The hash's key, which both sides know and no other run shares.
    pub salt: Label,
    pub is_garbler: bool,
}

impl Keys {
    pub fn fresh() -> Result<Self> {
        let delta = Zeroizing::new(random::value::<Label>()? | 1);
        Ok(Self { delta, salt: random::value()?, is_garbler: true })
    }

    pub fn evaluator(salt: Label) -> Self {
        Self { delta: Zeroizing::new(0), salt, is_garbler: false }
    }
}

/// Each direction has keys and oblivious transfers of its own.
pub(crate) struct Role<'a> {
    pub keys: Keys,
    transfer: Transfer,
    stream: Stream<'a>,
}

enum Transfer {
    Garbler(Box<dyn Sender>),
    Evaluator(Box<dyn Receiver>),
}

impl<'a> Role<'a> {
    pub fn agree(stream: Stream<'a>, ots: &dyn Source, is_garbler: bool) -> Result<Self> {
        if is_garbler {
            let keys = Keys::fresh()?;
            stream.send(&[keys.salt])?;
            Ok(Self { transfer: Transfer::Garbler(ots.sender(stream, *keys.delta)?), keys, stream })
        } else {
            let keys = Keys::evaluator(stream.receive_one()?);
            Ok(Self { transfer: Transfer::Evaluator(ots.receiver(stream)?), keys, stream })
        }
    }

    /// Labels for the wires whose values are the XOR of the two sides' `shares`: one OT each.
    pub fn import(&mut self, shares: &[bool]) -> Result<Labels> {
        match &mut self.transfer {
            Transfer::Garbler(sender) => {
                let mut zeros = sender.correlated(self.stream, shares.len())?;
                labels::flip(&mut zeros, shares, *self.keys.delta);
                Ok(zeros.into())
            }
            Transfer::Evaluator(receiver) => Ok(receiver.correlated(self.stream, shares)?.into()),
        }
    }

    /// Labels for the garbler's own inputs. The active ones need only be random, so they
    /// come from a seed, and the garbler picks its labels of zero to suit.
    pub fn garblers_inputs(&self, shares: &[bool]) -> Result<Labels> {
        let count = shares.len();
        if !self.keys.is_garbler {
            return Ok(labels::expand(self.stream.receive_one()?, count));
        }
        let seed = Zeroizing::new(random::value()?);
        self.stream.send(&[*seed])?;
        let mut zeros = labels::expand(*seed, count);
        labels::flip(&mut zeros, shares, *self.keys.delta);
        Ok(zeros)
    }
}
