//! The screen of BLS signatures. With a random weight w for each row, a group passes if
//!
//! e(Σ w signature, −generator) Π e(w key, H(message)) = 1.
//!
//! Every point is first checked to be in its subgroup. A row then takes a product of a point and one
//! pair of a Miller loop, in place of two pairs and a final exponentiation.

use super::options::Settings;
use super::pairing::Groups;
use super::screen::WEIGHT_BYTES;
use crate::kernel::{Arithmetic, flags};
use crate::plan::{Cell, Plan};
use crate::sums::pace::Pace;
use crate::sums::stages::{Source, Sum};
use crate::{Column, Curve, Engine, Message, Result, Status};

/// The rows whose pairs share one Miller loop, and so its squarings.
const PAIRS_PER_LOOP: usize = 4;

fn limb_bytes(group: &Curve) -> usize {
    2 * group.domain.degree() * group.field_bytes()
}

/// These in the order of the Miller loop's cells: G1's, then G2's.
fn in_order<T>(keys: &Curve, [of_keys, of_signatures]: [T; 2]) -> [T; 2] {
    if keys.domain.degree() == 1 { [of_keys, of_signatures] } else { [of_signatures, of_keys] }
}

impl Plan<'_> {
    /// A room of `items` Miller values for each group, each of so many pairs from two columns.
    fn miller_values(
        &mut self,
        groups: &Groups,
        [p, q]: [Cell; 2],
        items: usize,
        pairs: usize,
    ) -> Cell {
        let width = groups.target_bytes();
        let (values, status) = (self.room(width * items, false), self.room(items, true));
        let cells = [values.items(width), p, q];
        self.compute(Arithmetic::MillerLoop, &groups.g1.domain, &cells, flags::mode(pairs as u8))
            .across(items, 1)
            .reporting_to(status);
        values
    }

    fn multiply_values(&mut self, groups: &Groups, [left, right]: [Cell; 2], items: usize) -> Cell {
        let width = groups.target_bytes();
        let products = self.room(width * items, false);
        let cells = [products.items(width), left, right];
        self.compute(Arithmetic::MultiplyMillerValues, &groups.g1.domain, &cells, 0)
            .across(items, 1);
        products
    }
}

impl Engine {
    pub(super) fn bls_screen<'a>(
        &self,
        plan: &mut Plan<'a>,
        settings: &Settings,
        pace: &Pace,
        columns: [Column<'a>; 2],
        message: Message<'a>,
    ) -> Result<()> {
        let (keys, signatures) = (settings.curve, &settings.curve.other_group()?);
        let ([key, signature], groups) = (columns.map(|all| plan.input(all)), Groups::of(keys)?);
        let (message, weight) = (settings.signed(plan, message), plan.weights(settings)?);
        let uniform = self.expand_signed(plan, settings, [key, message])?;
        let [key_point, hashed, signature_point] =
            [keys, signatures, signatures].map(|group| plan.scratch(limb_bytes(group)));
        let finite = flags::AS_LIMBS | flags::FINITE;
        // The weight goes on the point of G1, whose products are the cheaper.
        if keys.domain.degree() == 1 {
            plan.compute(Arithmetic::Multiply, &keys.domain, &[key_point, weight, key], finite);
            plan.compute(Arithmetic::MapToPoint, &signatures.domain, &[hashed, uniform], finite);
        } else {
            plan.compute(Arithmetic::Recode, &keys.domain, &[key_point, key], finite);
            let cells = [hashed, weight, uniform];
            plan.compute(Arithmetic::MapAndMultiply, &signatures.domain, &cells, finite);
        }
        let cells = [signature_point, signature];
        plan.compute(Arithmetic::Recode, &signatures.domain, &cells, flags::AS_LIMBS);

        let products = plan.group_rows;
        let sum = Sum {
            domain: &signatures.domain,
            products,
            scalars: Some((weight, WEIGHT_BYTES)),
            refuses_unreduced: false,
            points: Source::Column(signature_point),
            windows: pace.windows(products, 8 * WEIGHT_BYTES as u32, false),
        };
        let weighed = plan.sum(pace, &sum);
        let [generator, total] = [keys, signatures]
            .map(|group| plan.room(limb_bytes(group), false).items(limb_bytes(group)));
        plan.join(&weighed, total, 0, flags::AS_LIMBS);
        let cells = [generator, plan.constant(settings.negated_generator()?)];
        plan.compute(Arithmetic::Recode, &keys.domain, &cells, flags::AS_LIMBS | flags::ANY_ORDER)
            .across(1, 1);
        let last = plan.miller_values(&groups, in_order(keys, [generator, total]), 1, 1);

        let pairs = [(key_point, keys), (hashed, signatures)]
            .map(|(points, group)| points.items(PAIRS_PER_LOOP * limb_bytes(group)));
        let (mut items, width) = (products / PAIRS_PER_LOOP, groups.target_bytes());
        let mut values = plan.miller_values(&groups, in_order(keys, pairs), items, PAIRS_PER_LOOP);
        while items > 1 {
            items /= 2;
            let halves = [0, width].map(|skip| values.items(2 * width).part(skip, width));
            values = plan.multiply_values(&groups, halves, items);
        }
        let product = plan.multiply_values(&groups, [values, last].map(|all| all.items(width)), 1);
        let (verdict, mode) = (plan.room(1, true), flags::mode(Status::Mismatch as u8));
        plan.compute(
            Arithmetic::FinalExponentiation,
            &groups.g1.domain,
            &[product.items(width)],
            mode,
        )
        .across(1, 1)
        .reporting_to(verdict);
        let passed = plan.constant([Status::Ok as u8]);
        plan.require_groups_equal([verdict, passed]);
        Ok(())
    }
}
