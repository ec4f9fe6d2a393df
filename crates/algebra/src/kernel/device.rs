//! The source of the GPU's kernels: one module for each operation and curve.

use hushgrid_runtime::{Code, Source};

use super::constants::{Form, Layout};
use super::{Arithmetic, Domain, KernelId, Plain};

const HEADERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// The choices that change a kernel's speed and not its answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Threads in a block, which share an inversion.
    pub threads: u32,
    /// Blocks that must fit on a multiprocessor, which limits registers.
    pub blocks: u32,
    /// Rows for each thread.
    pub rows: u32,
    /// The window of variable-base multiplication, 4 to 6 bits.
    pub window: u32,
    /// Where the innermost loop has its products inlined: 0 nowhere, 1 in doublings, 2 in additions too.
    /// In a pairing, 1 inlines squares.
    pub inlining: u32,
    /// Whether a prime of special form gets its own reduction.
    pub special_form: bool,
    /// Whether a curve with an endomorphism splits its scalars in two.
    pub splits: bool,
    /// Whether faster methods may branch on points and scalars. Only for kernels whose data are all public.
    pub public_data: bool,
    /// Whether the group law reduces a difference of two products once.
    pub differences: bool,
    /// Whether Curve25519's inner loops run on the double-precision units.
    pub floating: bool,
    /// How high in a pairing's tower reduction is put off: 0 nowhere, 1 in Fp2, 2 in Fp6 too.
    /// Threads that share a row always put it off to Fp6.
    pub laziness: u32,
    /// Whether sums in Fp2 are inlined.
    pub inline_sums: bool,
    /// Whether products in Fp6 are inlined.
    pub inline_halves: bool,
    /// Whether a pairing's running value lives in shared memory. Blocks must then be small.
    pub shared_value: bool,
    /// Threads for each row: 1; 4 for a verification; 2 or 8 for a Miller loop or a final exponentiation; all for a sort.
    pub threads_per_row: u32,
}

pub(crate) fn limbs(domain: &Domain) -> usize {
    (domain.bits().div_ceil(32) as usize).max(4)
}

impl Tuning {
    pub(crate) fn of(id: &KernelId) -> Self {
        use Arithmetic as A;
        let usual = Self {
            threads: 256,
            blocks: 2,
            rows: 1,
            window: 4,
            inlining: 0,
            special_form: true,
            splits: true,
            public_data: false,
            differences: true,
            floating: true,
            laziness: 1,
            inline_sums: false,
            inline_halves: false,
            shared_value: false,
            threads_per_row: 1,
        };
        if *id == KernelId::Plain(Plain::SortTiles) {
            return Self { threads: 512, threads_per_row: 512, ..usual };
        }
        let KernelId::Arithmetic(operation, domain) = id else { return usual };
        let (is_small, is_edwards) = (limbs(domain) <= 8, **domain == Domain::Curve25519);
        // Larger numbers need every register that a thread may have.
        let usual = Self { blocks: if limbs(domain) <= 12 { 2 } else { 1 }, ..usual };
        let public_data = matches!(
            operation,
            A::Verify
                | A::VerifyOfFew
                | A::Recover
                | A::SchnorrVerify
                | A::WeighSchnorr
                | A::SumRuns
                | A::SumAffineRuns
        );
        let usual = Self { public_data, ..usual };
        // The tower's values outgrow the registers, and fewer threads keep them in the cache.
        let tower = Self { threads: 128, blocks: 2, ..usual };
        let form = Form::of(domain.prime());
        // No other prime's doubling is short enough to gain by inlining.
        let variable_base = Self { inlining: (form == Form::Secp256k1).into(), ..usual };
        let shared = Self { blocks: 1, inline_sums: true, ..usual };
        match operation {
            A::RaiseInTarget | A::MultiplyMillerValues => tower,
            // The warps of one block stay close together in the code, and share its fetching.
            A::MillerLoop | A::FinalExponentiation => {
                let threads = if is_small { 512 } else { 384 };
                // Only a barrier, which the Miller loop has, lets code outgrow the cache at no cost.
                let inline_halves = *operation == A::MillerLoop;
                let inlining = (!inline_halves).into();
                Self { threads, threads_per_row: 2, inlining, inline_halves, ..shared }
            }
            A::VerifyOfFew => Self { threads: 128, blocks: 1, threads_per_row: 4, ..usual },
            A::MillerLoopOfFew | A::FinalExponentiationOfFew => {
                Self { threads: 128, threads_per_row: 8, inlining: 1, ..shared }
            }
            _ if domain.degree() == 2 => tower,
            A::SumRuns | A::SumAffineRuns => {
                // Affine chains of 12 limbs would spill from 128 registers.
                let is_cramped = *operation == A::SumAffineRuns && !is_small && usual.blocks == 2;
                let blocks = if is_cramped { 3 } else { 2 * usual.blocks };
                Self { threads: 128, blocks, inlining: if is_small { 2 } else { 0 }, ..usual }
            }
            // These have few items, which small blocks spread over more multiprocessors.
            A::SumCarries | A::WeighBuckets | A::JoinWindows | A::AddScalars => {
                Self { threads: 64, blocks: 4 * usual.blocks, ..usual }
            }
            A::Recode if matches!(**domain, Domain::Pairing(..)) => usual,
            A::FieldChain => Self { threads: 128, blocks: 2 * usual.blocks, inlining: 2, ..usual },
            A::Add | A::Recode | A::Field => {
                Self { threads: 128, blocks: 2 * usual.blocks, rows: 8, ..usual }
            }
            // Additions alone fit the instruction cache. With doublings, only Edwards's formulas do.
            A::Sign | A::MultiplyFixed => {
                Self { rows: 4, inlining: if is_small { 2 } else { 0 }, ..usual }
            }
            _ if is_edwards => Self { inlining: 2, ..usual },
            // Their reductions leave the multiplier idle, and a fifth warp fills some of that time.
            A::Verify if matches!(form, Form::P256 | Form::Sm2) => {
                Self { threads: 128, blocks: 5, window: 5, ..usual }
            }
            // A public scalar reads one table entry and not all, so its table can be larger.
            A::Verify | A::Recover | A::SchnorrVerify => Self { window: 5, ..variable_base },
            _ => variable_base,
        }
    }
}

/// The headers that an operation needs, and its function.
fn instantiation(
    operation: Arithmetic,
    domain: &Domain,
    name: &str,
) -> (Vec<&'static str>, String) {
    use Arithmetic as A;
    let limbs = limbs(domain).to_string();
    let is_edwards = *domain == Domain::Curve25519;
    let (codec, map, group_header) = match domain {
        Domain::Curve25519 => ("Codec25519".into(), "Elligator".into(), "ops/curve25519.h"),
        Domain::Pairing(_, group) => (
            format!("PairingCodec<{group:?}<{limbs}>>"),
            format!("SubgroupMap<{group:?}<{limbs}>>"),
            "pairing/codec.h",
        ),
        _ => (format!("Sec1<{limbs}>"), format!("Swu<{limbs}>"), "curve/sec1.h"),
    };
    let on_points = |function| (vec![group_header, "curve/swu.h", "ops/add.h"], function);
    let on_limbs = |header| (vec![header], format!("{name}<{limbs}>"));
    let of_sums = |header| (vec![group_header, header], format!("{name}<{codec}>"));
    match operation {
        A::Field | A::FieldChain => on_limbs("ops/field.h"),
        A::Add if is_edwards => on_points(format!("add_edwards<{codec}>")),
        A::BuildLines
        | A::MillerLoop
        | A::MillerLoopOfFew
        | A::FinalExponentiationOfFew
        | A::MultiplyMillerValues
        | A::FinalExponentiation
        | A::RaiseInTarget => on_limbs("ops/pairing.h"),
        A::Sign => on_limbs("ops/sign.h"),
        A::Verify | A::VerifyOfFew | A::Recover => on_limbs("ops/verify.h"),
        A::SchnorrMask | A::SchnorrRespond | A::SchnorrVerify => on_limbs("ops/schnorr.h"),
        A::LoadPoints | A::CutScalars => of_sums("msm/cut.h"),
        A::SumRuns | A::SumCarries => of_sums("msm/runs.h"),
        A::SumAffineRuns => {
            (vec![group_header, "msm/affine_runs.h"], format!("{name}<{codec}::G>"))
        }
        A::WeighBuckets | A::JoinWindows => of_sums("msm/buckets.h"),
        A::WeighSchnorr => on_limbs("msm/signatures.h"),
        A::WeighEd25519 | A::AddScalars => of_sums("msm/signatures.h"),
        A::MapToPoint => on_points(format!("recode_points<{codec}, {map}>")),
        A::MapAndMultiply => on_points(format!("multiply_points<{codec}, {map}>")),
        _ => on_points(format!("{name}<{codec}>")),
    }
}

pub(crate) fn source(id: &KernelId, tuning: &Tuning) -> Source {
    let Tuning { threads, blocks, rows, window, inlining, public_data, differences, .. } = tuning;
    let Tuning { laziness, inline_sums, inline_halves, shared_value, threads_per_row, .. } = tuning;
    let number_bytes = if let KernelId::Arithmetic(_, domain) = id { 4 * limbs(domain) } else { 0 };
    let mut text = format!(
        "#define HG_THREADS {threads}\n#define HG_BLOCKS {blocks}\n#define HG_ROWS {rows}\n\
         #define HG_WINDOW {window}\n#define HG_INLINING {inlining}\n\
         #define HG_PUBLIC_DATA {public_data}\n#define HG_DIFFERENCES {differences}\n\
         #define HG_LAZINESS {laziness}\n#define HG_INLINE_SUMS {inline_sums}\n\
         #define HG_INLINE_HALVES {inline_halves}\n\
         #define HG_SHARED_VALUE {shared_value}\n#define HG_THREADS_PER_ROW {threads_per_row}\n\
         #define HG_NUMBER_BYTES {number_bytes}\n#include \"core/block.h\"\n"
    );
    let (headers, function) = match id {
        KernelId::Arithmetic(operation, domain) => {
            let limbs = limbs(domain);
            // A special reduction is written for its prime's own number of limbs.
            let fits = domain.prime().bits().div_ceil(32) == limbs as u64;
            let form = if fits && tuning.special_form {
                Form::of(domain.prime())
            } else {
                Form::Montgomery
            };
            let floats = tuning.floating && form == Form::Curve25519;
            if floats && **domain == Domain::Curve25519 {
                text += "#define HG_FLOATING 1\n";
            }
            let block = Layout { limb_bits: 32, limbs, form, use_adx: false }
                .block_with(domain, tuning.splits);
            let words: Vec<_> = block.iter().map(|word| format!("{word:#x}")).collect();
            text += &format!(
                "namespace hg {{ HG_FOLDED u32 kConstants[] = {{{}}}; }}\n",
                words.join(",")
            );
            instantiation(*operation, domain, id.name())
        }
        KernelId::Hashing(_, hash) => (vec!["ops/rfc6979.h"], format!("{}<{hash:?}>", id.name())),
        KernelId::Plain(_) => (vec!["msm/sort.h", "msm/verdicts.h"], id.name().into()),
        KernelId::Foreign(_) => unreachable!("a foreign kernel brings its own code"),
    };
    text.extend(headers.iter().map(|header| format!("#include \"{header}\"\n")));
    text += &format!("using namespace hg;\nHG_KERNEL({function})\n");
    Source { name: function, text, headers: HEADERS }
}

pub(crate) fn code(id: &KernelId, tuning: &Tuning) -> Code {
    Code::Device {
        source: source(id, tuning),
        block_threads: tuning.threads,
        rows_per_thread: tuning.rows,
    }
}

/// A kernel that has no curve, and no counterpart on the CPU.
fn standing_alone(header: &str, name: &str, threads_per_row: u32) -> Code {
    let text = format!(
        "#define HG_THREADS 256\n#define HG_BLOCKS 2\n#define HG_ROWS 1\n\
         #define HG_THREADS_PER_ROW {threads_per_row}\n\
         #include \"core/block.h\"\n#include \"{header}\"\nHG_KERNEL(hg::{name})\n"
    );
    let source = Source { name: name.into(), text, headers: HEADERS };
    Code::Device { source, block_threads: 256, rows_per_thread: 1 }
}

pub(crate) fn publishing() -> Code {
    standing_alone("ops/publish.h", "publish", 1)
}

/// Its 256 threads take one row.
pub(crate) fn probe() -> Code {
    standing_alone("ops/probe.h", "time_multipliers", 256)
}
