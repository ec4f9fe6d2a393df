//! The kinds of parallelism in a garbled run.

use hushgrid_channel::{Error, unknown_name};
use strum::{Display, EnumString, VariantNames};

/// Which parallelism a run uses. Both sides must choose the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum Schedule {
    /// `auto`: each of those below, wherever the circuit gains from it.
    #[default]
    Auto,
    /// `serial`: one thread and one stream.
    Serial,
    /// `fine`: the gates of a wide level in parallel.
    Fine,
    /// `coarse`: independent sub-circuits in parallel.
    Coarse,
    /// `wavefront`: the anti-diagonals of a recurrence in parallel.
    Wavefront,
    /// `swap`: all three, and each party garbles half of every parallel region.
    Swap,
}

impl Schedule {
    #[doc(hidden)]
    pub const ALL: [Self; 6] =
        [Self::Auto, Self::Serial, Self::Fine, Self::Coarse, Self::Wavefront, Self::Swap];

    pub(crate) fn allows(self, parallelism: Self) -> bool {
        self == parallelism || matches!(self, Self::Auto | Self::Swap)
    }
}
