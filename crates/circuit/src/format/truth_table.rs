//! Any function of three bits, in the fewest ANDs: 0, 1 or 2, by its degree.

use crate::{Builder, Wire};

/// Bit `i` of `table` is the output when the inputs, least significant first, spell `i`.
pub(super) fn build(builder: &mut Builder, table: u8, [x, y, z]: [Wire; 3]) -> Wire {
    // Bit m of `terms` says that the product of the inputs in the set m is a term of the sum.
    let mut terms = table;
    for (shift, lower) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        terms ^= (terms & lower) << shift;
    }
    let term = |set: u8| Wire::constant(terms >> set & 1 == 1);
    let (xy, xz, yz) = (term(3), term(5), term(6));
    let mut linear = [term(1), term(2), term(4)];
    let mut sum = vec![term(0)];
    let mut adjust = |builder: &mut Builder, input: usize, a, b| {
        let both = builder.and(a, b);
        linear[input] = builder.xor(linear[input], both);
    };
    if term(7) == Wire::ONE {
        // (x + yz)(y + xz)(z + xy), with those names as coefficients, has every term of degree 2 and 3.
        let factors = [(x, yz), (y, xz), (z, xy)].map(|(input, shift)| builder.xor(input, shift));
        let pair = builder.and(factors[0], factors[1]);
        sum.push(builder.and(pair, factors[2]));
        sum.push(Wire::constant([xy, xz, yz] == [Wire::ONE; 3]));
        adjust(builder, 0, xy, xz);
        adjust(builder, 1, xy, yz);
        adjust(builder, 2, xz, yz);
    } else if xy == Wire::ONE {
        let shifts = [yz, xz].map(|coefficient| builder.and(coefficient, z));
        let factors = (builder.xor(x, shifts[0]), builder.xor(y, shifts[1]));
        sum.push(builder.and(factors.0, factors.1));
        adjust(builder, 2, xz, yz);
    } else {
        let partners = [builder.and(xz, x), builder.and(yz, y)];
        let partner = builder.parity(&partners);
        sum.push(builder.and(partner, z));
    }
    sum.extend([x, y, z].into_iter().zip(linear).map(|(input, used)| builder.and(input, used)));
    builder.parity(&sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_is_right_and_minimal() {
        let mut by_cost = [0; 3];
        for table in 0..=u8::MAX {
            let (mut builder, [bits]) = Builder::with_words([3]);
            let output = build(&mut builder, table, [bits[0], bits[1], bits[2]]);
            let circuit = builder.finish([output]).unwrap();
            for row in 0..8 {
                let inputs = [0, 1, 2].map(|bit| row >> bit & 1 == 1);
                assert_eq!(circuit.evaluate(&inputs), [table >> row & 1 == 1], "{table} {row}");
            }
            by_cost[circuit.and_gates() as usize] += 1;
        }
        assert_eq!(by_cost, [16, 112, 128]);
    }
}
