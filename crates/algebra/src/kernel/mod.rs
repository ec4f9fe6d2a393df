//! From an operation and its parameters to code that an executor can run.

mod chain;
mod constants;
pub(crate) mod device;
pub(crate) mod flags;
pub(crate) mod host;
pub(crate) mod octets;
pub(crate) mod pairing_slots;
mod seed_chain;

use std::sync::{Arc, LazyLock};

use num_bigint::BigUint;

use crate::Hash;
use crate::curve::pairing::{Group, PairingCurve};
use crate::curve::weierstrass::Weierstrass;
use crate::foreign::ForeignKernel;
use crate::number::{hex, power_of_two};

static PRIME_25519: LazyLock<BigUint> = LazyLock::new(|| power_of_two(255) - 19u8);
static ORDER_25519: LazyLock<BigUint> =
    LazyLock::new(|| power_of_two(252) + hex("14def9dea2f79cd65812631a5cf5d3ed"));

/// The numbers that a kernel computes with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Domain {
    Field(BigUint),
    Weierstrass(Weierstrass),
    Curve25519,
    Pairing(PairingCurve, Group),
}

impl Domain {
    pub fn prime(&self) -> &BigUint {
        match self {
            Self::Field(prime) => prime,
            Self::Weierstrass(curve) => &curve.p,
            Self::Curve25519 => &PRIME_25519,
            Self::Pairing(curve, _) => &curve.parameters().g1.p,
        }
    }

    /// The modulus of scalars. A bare field has its own prime here.
    pub fn order(&self) -> &BigUint {
        match self {
            Self::Field(prime) => prime,
            Self::Weierstrass(curve) => &curve.n,
            Self::Curve25519 => &ORDER_25519,
            Self::Pairing(curve, _) => &curve.parameters().g1.n,
        }
    }

    /// How many numbers make a coordinate.
    pub fn degree(&self) -> usize {
        if let Self::Pairing(_, Group::G2) = self { 2 } else { 1 }
    }

    /// The size of the larger modulus.
    pub fn bits(&self) -> u64 {
        self.prime().bits().max(self.order().bits())
    }

    /// The bits of a scalar that windows must cover.
    pub fn scalar_bits(&self) -> u64 {
        if *self == Self::Curve25519 { 256 } else { self.order().bits() }
    }
}

/// The kernels that compute in a field or on a curve. kernels/ops/ and kernels/msm/ say what cells
/// each takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "their headers describe each")]
pub enum Arithmetic {
    Field,
    FieldChain,
    Recode,
    MapToPoint,
    Multiply,
    MapAndMultiply,
    MultiplyVar,
    MultiplyFixed,
    BuildComb,
    Add,
    Sign,
    Verify,
    Recover,
    SchnorrMask,
    SchnorrRespond,
    SchnorrVerify,
    Ed25519Respond,
    Ed25519Verify,
    X25519,
    BuildLines,
    MillerLoop,
    MultiplyMillerValues,
    FinalExponentiation,
    RaiseInTarget,
    VerifyOfFew,
    MillerLoopOfFew,
    FinalExponentiationOfFew,
    LoadPoints,
    CutScalars,
    SumRuns,
    SumAffineRuns,
    SumCarries,
    WeighBuckets,
    JoinWindows,
    WeighSchnorr,
    WeighEd25519,
    AddScalars,
}

/// The kernels that know no curve. kernels/msm/ says what cells each takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Plain {
    SortTiles,
    ReserveRanges,
    WeaveChains,
    RequireGroupsEqual,
}

/// The kernels that hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hashing {
    Digest,
    ExpandMessage,
    Rfc6979,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum KernelId {
    Arithmetic(Arithmetic, Arc<Domain>),
    /// The hash is a single one: a double hash is two stages.
    Hashing(Hashing, Hash),
    Plain(Plain),
    Foreign(Arc<ForeignKernel>),
}

impl Arithmetic {
    /// The name that the CPU's entry goes by, and about how many field products a row takes on a
    /// 256-bit curve.
    fn describe(self) -> (&'static str, u32) {
        match self {
            Self::Field => ("field_arithmetic", 8),
            Self::FieldChain => ("field_chain", 4096),
            Self::Recode => ("recode_points", 30),
            Self::MapToPoint => ("map_to_points", 650),
            Self::Multiply => ("multiply_points", 2500),
            Self::MapAndMultiply => ("map_and_multiply", 3100),
            Self::MultiplyVar => ("multiply_points_var", 2200),
            Self::MultiplyFixed => ("multiply_fixed", 700),
            Self::BuildComb => ("build_comb", 2000),
            Self::Add => ("add_points", 30),
            Self::Sign => ("sign", 750),
            Self::Verify | Self::VerifyOfFew => ("verify", 2500),
            Self::Recover => ("recover", 2800),
            Self::SchnorrMask => ("schnorr_mask", 8),
            Self::SchnorrRespond => ("schnorr_respond", 10),
            Self::SchnorrVerify => ("schnorr_verify", 2500),
            Self::Ed25519Respond => ("ed25519_respond", 12),
            Self::Ed25519Verify => ("ed25519_verify", 3300),
            Self::X25519 => ("x25519", 2600),
            Self::BuildLines => ("build_lines", 2500),
            Self::MillerLoop | Self::MillerLoopOfFew => ("miller_loop", 9000),
            Self::MultiplyMillerValues => ("multiply_miller_values", 60),
            Self::FinalExponentiation | Self::FinalExponentiationOfFew => {
                ("final_exponentiation", 7500)
            }
            Self::RaiseInTarget => ("raise_in_target", 12_000),
            Self::LoadPoints => ("load_points", 10),
            // A product's whole share of a sum is counted here.
            Self::CutScalars => ("cut_scalars", 200),
            Self::SumRuns => ("sum_runs", 0),
            Self::SumAffineRuns => ("sum_affine_runs", 0),
            Self::SumCarries => ("sum_carries", 0),
            Self::WeighBuckets => ("weigh_buckets", 0),
            Self::JoinWindows => ("join_windows", 0),
            Self::WeighSchnorr => ("weigh_schnorr", 550),
            Self::WeighEd25519 => ("weigh_ed25519", 550),
            Self::AddScalars => ("add_scalars", 8),
        }
    }
}

impl KernelId {
    /// What to run in its place on so many rows. Few rows leave a GPU with threads to spare for each.
    pub fn for_rows(&self, rows: usize) -> Self {
        /// With eight threads each, they give every scheduler of an H100 about one warp.
        const FEW_ROWS: usize = 2048;
        let Self::Arithmetic(operation, domain) = self else { return self.clone() };
        let operation = match operation {
            Arithmetic::Verify if rows <= 2 * FEW_ROWS => Arithmetic::VerifyOfFew,
            Arithmetic::MillerLoop if rows <= FEW_ROWS => Arithmetic::MillerLoopOfFew,
            Arithmetic::FinalExponentiation if rows <= FEW_ROWS => {
                Arithmetic::FinalExponentiationOfFew
            }
            other => *other,
        };
        Self::Arithmetic(operation, domain.clone())
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Arithmetic(operation, _) => operation.describe().0,
            Self::Hashing(Hashing::Digest, _) => "digest",
            Self::Hashing(Hashing::ExpandMessage, _) => "expand_message",
            Self::Hashing(Hashing::Rfc6979, _) => "rfc6979",
            Self::Plain(Plain::SortTiles) => "sort_tiles",
            Self::Plain(Plain::ReserveRanges) => "reserve_ranges",
            Self::Plain(Plain::WeaveChains) => "weave_chains",
            Self::Plain(Plain::RequireGroupsEqual) => "require_groups_equal",
            Self::Foreign(kernel) => kernel.name,
        }
    }

    /// The work of a row, in 256-bit field products.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Arithmetic(operation, domain) => {
                let products = operation.describe().1;
                let extension = if domain.degree() == 2 { 3.0 } else { 1.0 };
                let scale = domain.bits() as f64 / 256.0;
                f64::from(products) * extension * scale.powi(if products > 100 { 3 } else { 2 })
            }
            Self::Hashing(Hashing::Digest, _) => 30.0,
            Self::Hashing(Hashing::ExpandMessage, _) => 120.0,
            Self::Hashing(Hashing::Rfc6979, _) => 600.0,
            Self::Plain(_) => 0.0,
            Self::Foreign(kernel) => kernel.cost,
        }
    }
}
