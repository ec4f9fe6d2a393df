//! Polynomials that are given by their values on the roots of unity, in bit-reversed order, as
//! EIP-4844's blobs are. Internal to hushgrid: no stable interface.

use std::iter::successors;

use num_bigint::BigUint;

use crate::kernel::{Arithmetic, flags};
use crate::number::to_bytes;
use crate::plan::{Cell, Plan};
use crate::{Column, Engine, Field, FieldOperation, Result, Rows, UnaryOperation};

// FieldMode in kernels/ops/field.h.
const ADD: u8 = 0;
const SUBTRACT: u8 = 1;
const MULTIPLY: u8 = 2;
const INVERT: u8 = 5;

/// The roots of unity of an order that is a power of two. Neighbours are x and −x, and the square
/// of pair j is root j.
pub struct Roots {
    field: Field,
    /// End to end.
    roots: Vec<u8>,
    /// 1/x for each pair, end to end.
    inverses: Vec<u8>,
    size_inverse: Vec<u8>,
}

/// `index` with its lowest `bits` bits in the opposite order.
pub fn bit_reversed(index: usize, bits: u32) -> usize {
    index.reverse_bits() >> (usize::BITS - bits)
}

impl Roots {
    /// The 2^`bits` roots that are powers of this `generator` of the field's non-zero elements.
    pub fn new(field: Field, generator: u8, bits: u32) -> Self {
        let (prime, size) = (field.domain.prime(), 1 << bits);
        let root = BigUint::from(generator).modpow(&((prime - 1u8) >> bits), prime);
        let powers = successors(Some(BigUint::from(1u8)), |power| Some(power * &root % prime));
        let powers = Vec::from_iter(powers.take(size).map(|power| to_bytes(&power, field.bytes())));
        let exponents = (0..size).map(|index| bit_reversed(index, bits));
        let inverses = exponents.clone().step_by(2).flat_map(|k| &powers[(size - k) % size]);
        Self {
            roots: exponents.flat_map(|k| &powers[k]).copied().collect(),
            inverses: inverses.copied().collect(),
            size_inverse: to_bytes(&(prime - ((prime - 1u8) >> bits)), field.bytes()),
            field,
        }
    }

    /// The roots, which are also the values of the polynomial x.
    pub fn column(&self) -> Column<'_> {
        Column::fixed(&self.roots, self.field.bytes()).expect("each has that width")
    }

    fn size(&self) -> usize {
        self.roots.len() / self.field.bytes()
    }

    fn apply(&self, plan: &mut Plan, mode: u8, operands: &[Cell]) -> Cell {
        let result = plan.scratch(self.field.bytes());
        self.apply_into(plan, result, mode, operands);
        result
    }

    fn apply_into(&self, plan: &mut Plan, result: Cell, mode: u8, operands: &[Cell]) {
        let cells = [&[result], operands].concat();
        plan.compute(Arithmetic::Field, &self.field.domain, &cells, flags::mode(mode));
    }

    /// Each polynomial's cell, once for each of its rows.
    fn spread(&self, cells: Column, polynomials: usize, rows_each: usize) -> Vec<u8> {
        let mut spread = Vec::with_capacity(polynomials * rows_each * self.field.bytes());
        for cell in (0..polynomials).map(|row| cells.get(row)) {
            (0..rows_each).for_each(|_| spread.extend_from_slice(cell));
        }
        spread
    }
}

/// Gives each polynomial the status of the first of its rows that failed.
fn gather_failures(of_rows: &Rows, rows_each: usize, of_polynomials: &mut Rows) {
    for row in of_rows.failed_rows() {
        if of_polynomials.status(row / rows_each).is_ok() {
            of_polynomials.set_status(row / rows_each, of_rows.status(row));
        }
    }
}

impl Engine {
    /// Each polynomial's value at its `z`, which has the field's width. `values` holds the
    /// polynomials end to end, and one with a value that is not reduced fails.
    ///
    /// Each round halves a polynomial f, and needs no inversion: f(z) = g(z²) for the g with
    /// 2g(x²) = f(x) + f(−x) + (f(x) − f(−x))·z/x. The factors of two are taken out at the end.
    #[doc(hidden)]
    pub fn evaluate(&self, roots: &Roots, values: &[u8], z: Column) -> Result<Rows> {
        let (field, width) = (&roots.field, roots.field.bytes());
        let count = values.len() / (roots.size() * width);
        let halve = |values: &[u8], z: Column, pairs: usize| {
            let inverses = roots.inverses[..pairs * width].repeat(count);
            let z = roots.spread(z, count, pairs);
            let mut plan = Plan::new(count * pairs);
            let pair = plan.input(Column::fixed(values, 2 * width)?);
            let pair = [pair.part(0, width), pair.part(width, width)];
            let ratio = [Column::fixed(&z, width)?, Column::fixed(&inverses, width)?];
            let ratio = ratio.map(|column| plan.input(column));
            let ratio = roots.apply(&mut plan, MULTIPLY, &ratio);
            let [even, odd] = [ADD, SUBTRACT].map(|mode| roots.apply(&mut plan, mode, &pair));
            let odd = roots.apply(&mut plan, MULTIPLY, &[odd, ratio]);
            let halved = plan.output(width);
            roots.apply_into(&mut plan, halved, ADD, &[even, odd]);
            self.run(&plan)
        };
        let mut pairs = roots.size() / 2;
        let (first, mut z) = (halve(values, z, pairs)?, self.square(field, z)?);
        let mut later = None;
        while pairs > 1 {
            pairs /= 2;
            let values = later.as_ref().unwrap_or(&first).raw_parts().1;
            later = Some(halve(values, z.column(), pairs)?);
            z = self.square(field, z.column())?;
        }
        let (sums, scale) = (later.as_ref().unwrap_or(&first), &roots.size_inverse);
        let mut results = self.field(field, FieldOperation::Mul, sums, Column::repeated(scale))?;
        gather_failures(&first, roots.size() / 2, &mut results);
        Ok(results)
    }

    fn square(&self, field: &Field, values: Column) -> Result<Rows> {
        self.field_unary(field, UnaryOperation::Sqr, values)
    }

    /// The values of each (f(x) − f(z))/(x − z), a row for each; and a verdict for each polynomial,
    /// which also fails if its `z` is a root.
    #[doc(hidden)]
    pub fn quotients(&self, roots: &Roots, values: &[u8], z: Column) -> Result<(Rows, Rows)> {
        let (width, size) = (roots.field.bytes(), roots.size());
        let mut y = self.evaluate(roots, values, z)?;
        let (count, spread) = (y.len(), |cells| roots.spread(cells, y.len(), size));
        let columns = [roots.roots.repeat(count), spread(z), spread(y.column())];
        let mut plan = Plan::new(count * size);
        let mut input = |cells| Column::fixed(cells, width).map(|column| plan.input(column));
        let [f, x] = [input(values)?, input(&columns[0])?];
        let [z, at_z] = [input(&columns[1])?, input(&columns[2])?];
        let above = roots.apply(&mut plan, SUBTRACT, &[f, at_z]);
        let below = roots.apply(&mut plan, SUBTRACT, &[x, z]);
        let inverse = roots.apply(&mut plan, INVERT, &[below]);
        let quotient = plan.output(width);
        roots.apply_into(&mut plan, quotient, MULTIPLY, &[above, inverse]);
        let quotients = self.run(&plan)?;
        gather_failures(&quotients, size, &mut y);
        Ok((quotients, y))
    }
}
