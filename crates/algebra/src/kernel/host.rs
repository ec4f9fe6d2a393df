//! The kernels that were compiled for the CPU.

use std::ffi::{CStr, CString, c_char};

use hushgrid_runtime::{Code, Entry};

use super::constants::{Form, Layout};
use super::{Domain, KernelId, octets};
use crate::curve::pairing::Group;
use crate::curve::pairing::PairingCurve::{AltBn128, Bls12381, Nogami};

pub(super) type Find = unsafe extern "C" fn(name: *const c_char) -> Option<Entry>;

unsafe extern "C" {
    fn hg_find_limbs3(name: *const c_char) -> Option<Entry>;
    fn hg_find_limbs4(name: *const c_char) -> Option<Entry>;
    fn hg_find_limbs6(name: *const c_char) -> Option<Entry>;
    fn hg_find_limbs8(name: *const c_char) -> Option<Entry>;
    fn hg_find_limbs9(name: *const c_char) -> Option<Entry>;
    fn hg_find_curve25519(name: *const c_char) -> Option<Entry>;
    fn hg_find_bn_g1(name: *const c_char) -> Option<Entry>;
    fn hg_find_bn_g2(name: *const c_char) -> Option<Entry>;
    fn hg_find_bls_g1(name: *const c_char) -> Option<Entry>;
    fn hg_find_bls_g2(name: *const c_char) -> Option<Entry>;
    fn hg_find_sums(name: *const c_char, family: *const c_char) -> Option<Entry>;
    fn hg_find_plain(name: *const c_char) -> Option<Entry>;
    fn hg_find_hashing(name: *const c_char, hash: *const c_char) -> Option<Entry>;
}

/// A prime goes to the smallest family that holds it, which keeps the build short.
const FAMILIES: [(usize, Find); 5] = [
    (3, hg_find_limbs3),
    (4, hg_find_limbs4),
    (6, hg_find_limbs6),
    (8, hg_find_limbs8),
    (9, hg_find_limbs9),
];

fn family(domain: &Domain) -> (usize, Find) {
    let holds = |&(limbs, _): &(usize, Find)| 64 * limbs as u64 >= domain.bits();
    let family: (usize, Find) = match domain {
        Domain::Curve25519 => (4, hg_find_curve25519),
        // Each curve is named, so that a new one does not compile until it is given its kernels.
        Domain::Pairing(curve, group) => match (curve, group) {
            (Bls12381, Group::G1) => (6, hg_find_bls_g1),
            (Bls12381, Group::G2) => (6, hg_find_bls_g2),
            (AltBn128 | Nogami, Group::G1) => (4, hg_find_bn_g1),
            (AltBn128 | Nogami, Group::G2) => (4, hg_find_bn_g2),
        },
        _ => FAMILIES.into_iter().find(holds).expect("primes are checked for size"),
    };
    assert!(holds(&family), "a curve was given kernels that are too narrow for its prime");
    family
}

/// A kernel of kernels/host/sums.cpp.
fn of_sums(name: &CStr, domain: &Domain) -> Option<Entry> {
    let family = match domain {
        Domain::Curve25519 => "curve25519".into(),
        Domain::Pairing(Bls12381, _) => format!("bls_g{}", domain.degree()),
        Domain::Pairing(AltBn128 | Nogami, _) => format!("bn_g{}", domain.degree()),
        _ => format!("limbs{}", family(domain).0),
    };
    // SAFETY: the function only compares the strings, which end in a NUL.
    unsafe { hg_find_sums(name.as_ptr(), CString::new(family).ok()?.as_ptr()) }
}

pub(crate) fn limb_bytes(domain: &Domain) -> usize {
    8 * family(domain).0
}

/// The instructions that a CPU's kernels may use. Each set takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Instructions {
    /// Those that every processor has.
    Portable,
    /// MULX, ADX and AVX2.
    Adx,
    /// AVX-512 with IFMA, on eight rows at a time.
    Ifma,
}

impl Instructions {
    /// The most that this processor has.
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("adx")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("avx2")
        {
            let has_ifma = is_x86_feature_detected!("avx512ifma")
                && is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512dq");
            return if has_ifma { Self::Ifma } else { Self::Adx };
        }
        Self::Portable
    }
}

/// The kernel's form that takes eight rows at a time, if it has one and may use it.
pub(crate) fn in_octets(id: &KernelId, instructions: Instructions) -> Option<Entry> {
    let (KernelId::Arithmetic(_, domain), Instructions::Ifma) = (id, instructions) else {
        return None;
    };
    let (limbs, name) = (family(domain).0, CString::new(id.name()).ok()?);
    // SAFETY: the function only compares the string, which ends in a NUL.
    unsafe { octets::family(domain, limbs)?(name.as_ptr()) }
        .or_else(|| octets::of_sums(&name, domain, limbs))
}

pub(crate) fn code(id: &KernelId, instructions: Instructions) -> Code {
    let text = |text: String| CString::new(text).expect("names have no NUL");
    let name = text(id.name().into());
    let (entry, constants) = match id {
        KernelId::Arithmetic(_, domain) => {
            let (limbs, find) = family(domain);
            // The CPU has no special code for these three.
            let form = match Form::of(domain.prime()) {
                Form::P192 | Form::P224 | Form::P384 => Form::Montgomery,
                form => form,
            };
            let layout =
                Layout { limb_bits: 64, limbs, form, use_adx: instructions >= Instructions::Adx };
            // SAFETY: the function only compares the string, which ends in a NUL.
            let entry = in_octets(id, instructions).or_else(|| unsafe { find(name.as_ptr()) });
            (entry.or_else(|| of_sums(&name, domain)), layout.block(domain))
        }
        KernelId::Hashing(_, hash) => {
            let hash = text(format!("{hash:?}"));
            // SAFETY: the function only compares the strings, which end in a NUL.
            (unsafe { hg_find_hashing(name.as_ptr(), hash.as_ptr()) }, vec![])
        }
        // SAFETY: the function only compares the string, which ends in a NUL.
        KernelId::Plain(_) => (unsafe { hg_find_plain(name.as_ptr()) }, vec![]),
        KernelId::Foreign(_) => unreachable!("a foreign kernel brings its own code"),
    };
    Code::Host { entry: entry.expect("plans use only kernels that their curve has"), constants }
}
