//! Engines, seeded numbers and cells.

use std::sync::LazyLock;

use hushgrid_algebra::{ColumnBuf, Device, Engine, Rows, Status, testing};
use num_bigint::BigUint;

pub static CPU: LazyLock<Engine> = LazyLock::new(|| Engine::new(Device::Cpu).unwrap());

/// A GPU if there is one, or else the GPU's source on the host.
pub static DEVICE: LazyLock<Engine> = LazyLock::new(|| {
    hushgrid_testkit::gpu(Engine::new(Device::Cuda(0)))
        .unwrap_or_else(|| testing::emulated_engine().unwrap())
});

pub fn engines() -> [&'static Engine; 2] {
    [&CPU, &DEVICE]
}

/// Numbers below `bound`, from a linear congruential generator's high bytes.
pub fn seeded(mut state: u64, bound: &BigUint, count: usize) -> Vec<BigUint> {
    let mut byte = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        state.to_be_bytes()[0]
    };
    let mut bytes = || (0..bound.bits() / 8 + 8).map(|_| byte()).collect::<Vec<_>>();
    (0..count).map(|_| BigUint::from_bytes_be(&bytes()) % bound).collect()
}

pub fn cells(numbers: &[BigUint]) -> ColumnBuf {
    numbers.iter().map(BigUint::to_bytes_be).collect()
}

#[track_caller]
pub fn numbers(rows: hushgrid_algebra::Result<Rows>) -> Vec<BigUint> {
    results(&rows.unwrap()).iter().map(|cell| BigUint::from_bytes_be(cell)).collect()
}

#[track_caller]
pub fn results(rows: &Rows) -> Vec<Vec<u8>> {
    assert!(rows.all_ok(), "{:?}", statuses(rows));
    (0..rows.len()).map(|row| rows.column().get(row).to_vec()).collect()
}

pub fn statuses(rows: &Rows) -> Vec<Status> {
    (0..rows.len()).map(|row| rows.status(row)).collect()
}

pub fn pairwise<T>(a: &[BigUint], b: &[BigUint], f: impl Fn(&BigUint, &BigUint) -> T) -> Vec<T> {
    a.iter().zip(b).map(|(a, b)| f(a, b)).collect()
}
