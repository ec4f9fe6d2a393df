//! The source of the GPU's kernels: one module for each operation and curve.

use hushgrid_runtime::{Code, Source};

use super::constants::{Form, Layout};
use super::{Arithmetic, Domain, KernelId};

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
    /// Whether point formulas have their products inlined.
    pub inline_products: bool,
    /// Whether point formulas are inlined in their callers.
    pub inline_formulas: bool,
    /// Whether a prime of special form gets its own reduction.
    pub special_form: bool,
}

pub(crate) fn limbs(domain: &Domain) -> usize {
    (domain.bits().div_ceil(32) as usize).max(4)
}

impl Tuning {
    pub(crate) fn of(id: &KernelId) -> Self {
        let mut tuning = Self {
            threads: 128,
            blocks: 4,
            rows: 1,
            window: 4,
            inline_products: true,
            inline_formulas: false,
            special_form: true,
        };
        let KernelId::Arithmetic(operation, domain) = id else { return tuning };
        let limbs = limbs(domain);
        tuning.inline_products = limbs <= 8 || *operation == Arithmetic::FieldChain;
        tuning.blocks = match limbs {
            ..=8 => 4,
            9..=12 => 3,
            _ => 2,
        };
        tuning.rows = match operation {
            Arithmetic::Add | Arithmetic::Recode | Arithmetic::Field => 8,
            Arithmetic::Sign | Arithmetic::MultiplyFixed => 4,
            _ => 1,
        };
        tuning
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
    let (codec, map, group_header) = if is_edwards {
        ("Codec25519".into(), "Elligator".into(), "ops/curve25519.h")
    } else {
        (format!("Sec1<{limbs}>"), format!("Swu<{limbs}>"), "curve/sec1.h")
    };
    let on_points = |function| (vec![group_header, "curve/swu.h", "ops/points.h"], function);
    let on_limbs = |header| (vec![header], format!("{name}<{limbs}>"));
    match operation {
        A::Field | A::FieldChain => on_limbs("ops/field.h"),
        A::Add if is_edwards => on_points(format!("add_edwards<{codec}>")),
        A::Add => on_limbs("ops/add.h"),
        A::Sign => on_limbs("ops/sign.h"),
        A::Verify | A::Recover => on_limbs("ops/verify.h"),
        A::SchnorrMask | A::SchnorrRespond | A::SchnorrVerify => on_limbs("ops/schnorr.h"),
        A::MapToPoint => on_points(format!("recode_points<{codec}, {map}>")),
        A::MapAndMultiply => on_points(format!("multiply_points<{codec}, {map}>")),
        _ => on_points(format!("{name}<{codec}>")),
    }
}

pub(crate) fn source(id: &KernelId, tuning: &Tuning) -> Source {
    let Tuning { threads, blocks, rows, window, inline_products, .. } = tuning;
    let formula = if tuning.inline_formulas { "HG_INLINE" } else { "HG_CALLED" };
    let mut text = format!(
        "#define HG_THREADS {threads}\n#define HG_BLOCKS {blocks}\n#define HG_ROWS {rows}\n\
         #define HG_WINDOW {window}\n#define HG_INLINE_PRODUCTS {inline_products}\n\
         #define HG_FORMULA {formula}\n#include \"core/block.h\"\n"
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
            let block = Layout { limb_bits: 32, limbs, form, use_adx: false }.block(domain);
            let words: Vec<_> = block.iter().map(|word| format!("{word:#x}")).collect();
            text += &format!(
                "namespace hg {{ HG_FOLDED u32 kConstants[] = {{{}}}; }}\n",
                words.join(",")
            );
            instantiation(*operation, domain, id.name())
        }
        KernelId::Hashing(_, hash) => (vec!["ops/rfc6979.h"], format!("{}<{hash:?}>", id.name())),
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
