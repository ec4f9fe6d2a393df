//! The CPU's kernels that take eight rows at a time. They exist where the lanes gain.

use std::ffi::CStr;

use hushgrid_runtime::Entry;

use super::Domain;
use super::host::Find;

/// Eight lanes take about as long as this many rows one by one.
pub(crate) const FEWEST_ROWS: usize = 3;

#[cfg(target_arch = "x86_64")]
pub(super) fn family(domain: &Domain, limbs: usize) -> Option<Find> {
    use std::ffi::c_char;

    use crate::curve::pairing::PairingCurve::{AltBn128, Bls12381, Nogami};

    unsafe extern "C" {
        fn hg_find_octets4(name: *const c_char) -> Option<Entry>;
        fn hg_find_octets6(name: *const c_char) -> Option<Entry>;
        fn hg_find_octets8(name: *const c_char) -> Option<Entry>;
        fn hg_find_octets25519(name: *const c_char) -> Option<Entry>;
        fn hg_find_octets_bn(name: *const c_char) -> Option<Entry>;
        fn hg_find_octets_bls(name: *const c_char) -> Option<Entry>;
    }

    Some(match (domain, limbs) {
        (Domain::Curve25519, _) => hg_find_octets25519,
        (Domain::Pairing(curve, _), _) => match curve {
            AltBn128 | Nogami => hg_find_octets_bn,
            Bls12381 => hg_find_octets_bls,
        },
        (_, 4) => hg_find_octets4,
        (_, 6) => hg_find_octets6,
        (_, 8) => hg_find_octets8,
        _ => return None,
    })
}

/// A kernel of kernels/octet/sums.h.
#[cfg(target_arch = "x86_64")]
pub(super) fn of_sums(name: &CStr, domain: &Domain, limbs: usize) -> Option<Entry> {
    unsafe extern "C" {
        fn hg_find_octet_sums4(name: *const std::ffi::c_char, is_g2: bool) -> Option<Entry>;
        fn hg_find_octet_sums6(name: *const std::ffi::c_char, is_g2: bool) -> Option<Entry>;
    }

    let find = match limbs {
        4 => hg_find_octet_sums4,
        6 => hg_find_octet_sums6,
        _ => return None,
    };
    // SAFETY: the function only compares the string, which ends in a NUL.
    unsafe { find(name.as_ptr(), domain.degree() == 2) }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn of_sums(_: &CStr, _: &Domain, _: usize) -> Option<Entry> {
    None
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn family(_: &Domain, _: usize) -> Option<Find> {
    None
}
