//! The GPU's double-precision arithmetic modulo 2²⁵⁵ − 19, at the edges of its bounds, which no
//! choice of points reaches.

use hushgrid_algebra::{Column, testing};
use hushgrid_runtime::{Code, Cpu, Gpu, Job, Kernel, Stage};
use num_bigint::{BigInt, Sign};
use num_integer::Integer;

use crate::support::engines::{CPU, GPU};
use crate::support::{Seeded, curve};

const ROWS: usize = 20_000;
const LARGEST_DIGIT: i64 = (1 << 50) + (1 << 16);

const KERNEL: &str = "
HG_INLINE void check(const Batch& batch, const Lane& lane) {
  using namespace floating;
  const auto* digits = reinterpret_cast<const i64*>(batch.cells[1].at(lane.row(0)));
  Number<1> a, b;
  for (int i = 0; i < kDigits; ++i) {
    a.digit[i] = digits[i] * kUnit;
    b.digit[i] = digits[kDigits + i] * kUnit;
  }
  const auto big = (a + a) * (b + b);
  const Number<1> results[] = {
      (a * b).carried(), squared(a).carried(), squared(a + a).carried(),
      (big + big + big + big).carried(), (a * b - big - big - big).carried(),
      (number_of(canonical(a)) * (b + b)).carried(), wide_of(canonical(b)).carried()};
  for (int i = 0; i < 7; ++i) {
    store_little_endian(batch.cells[0].at(lane.row(0)) + 32 * i, canonical(results[i]).limbs);
  }
}
HG_KERNEL(check)";

fn kernel() -> std::sync::Arc<Kernel> {
    let small = |tuning| testing::Tuning { threads: 64, rows: 1, ..tuning };
    let mut source = testing::sources(&curve("ristretto255"), small).swap_remove(0);
    source.text.truncate(source.text.find("HG_KERNEL").unwrap());
    source.text += KERNEL;
    // SAFETY: the kernel reads ten digits and writes seven numbers, as the job's columns allow.
    unsafe { Kernel::new(Code::Device { source, block_threads: 64, rows_per_thread: 1 }) }
}

#[test]
fn products_are_exact_for_the_largest_digits() {
    let edges = [LARGEST_DIGIT, -LARGEST_DIGIT, LARGEST_DIGIT - 1, 1 << 50, -(1 << 50), 0, 1, -1];
    let dice = Seeded(51).arrays::<8>(10 * ROWS);
    // The first rows have every pattern of signs on the largest digits.
    let digit = |(index, bytes): (usize, &[u8; 8])| match (index / 10, i64::from_le_bytes(*bytes)) {
        (row @ ..1024, _) => edges[row >> (index % 10) & 1],
        (row, random) if row % 2 == 0 => edges[random as usize % edges.len()],
        (_, random) => random % LARGEST_DIGIT,
    };
    let digits = Vec::from_iter(dice.iter().enumerate().map(digit));
    let bytes = Vec::from_iter(digits.iter().flat_map(|digit| digit.to_le_bytes()));
    let mut job = Job::new(ROWS);
    let cells = vec![job.output(7 * 32), job.input(Column::fixed(&bytes, 80).unwrap())];
    job.stage(Stage { kernel: kernel(), cells, tables: vec![], flags: 0 });
    let outcome = match *GPU {
        Some(_) => Gpu::open(0).unwrap().run(&job),
        None => Cpu::emulating_gpu(None).unwrap().run(&job),
    };

    let prime = (BigInt::from(1) << 255) - 19;
    let number = |digits: &[i64]| digits.iter().rev().fold(BigInt::ZERO, |sum, d| (sum << 51) + d);
    for (digits, found) in digits.chunks(10).zip(outcome.unwrap().outputs[0].chunks(7 * 32)) {
        let (a, b) = (number(&digits[..5]), number(&digits[5..]));
        let (ab, aa) = (&a * &b, &a * &a);
        let expected: [BigInt; 7] = [&ab * 1, &aa * 1, aa * 4, &ab * 16, &ab * -11, ab * 2, b];
        let found = found.chunks(32).map(|bytes| BigInt::from_bytes_le(Sign::Plus, bytes));
        assert!(found.eq(expected.map(|value| value.mod_floor(&prime))), "{digits:?}");
    }
}

#[test]
fn a_gpu_with_slow_doubles_gives_the_same_products() {
    let on_integers = |_: &str, tuning| testing::Tuning { floating: false, ..tuning };
    let engine = testing::retuned(GPU.as_ref().unwrap_or(&CPU), on_integers).unwrap();
    let curve = curve("ristretto255");
    let (keys, others) = (CPU.keygen(&curve, 70).unwrap(), CPU.keygen(&curve, 70).unwrap());
    assert_eq!(engine.mul_generator(&curve, &keys.secret).unwrap(), keys.public);
    assert_eq!(
        engine.mul(&curve, &keys.secret, &others.public).unwrap(),
        CPU.mul(&curve, &others.secret, &keys.public).unwrap()
    );
}
