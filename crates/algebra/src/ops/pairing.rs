//! Pairings, their products, and powers in the target group.

use super::fold::{Items, divide, fold};
use super::group::EIP_2537_PADDING;
use crate::error::invalid;
use crate::kernel::pairing_slots::line_count;
use crate::kernel::{Arithmetic, flags};
use crate::plan::{Cell, Plan};
use crate::{Column, ColumnBuf, Curve, Engine, Group, Result, Rows, Status};

/// kMostPairs in kernels/ops/pairing.h.
const MOST_PAIRS: usize = 8;

/// Lines for a point of G2 that all rows share pay for themselves from about this many rows.
const ROWS_FOR_LINES: usize = 4;

/// A pairing curve's two groups.
pub(crate) struct Groups {
    pub g1: Curve,
    pub g2: Curve,
}

impl Groups {
    pub fn of(curve: &Curve) -> Result<Self> {
        Ok(Self { g2: curve.group(Group::G2)?, g1: curve.group(Group::G1)? })
    }

    /// The length of an element of Fp12, as limbs or as it is written.
    pub fn target_bytes(&self) -> usize {
        12 * self.g1.field_bytes()
    }

    /// The lengths of a point of G1 and of G2 in Ethereum's precompiles.
    fn ethereum_bytes(&self) -> (usize, usize) {
        let number = self.g1.field_bytes().next_power_of_two();
        (2 * number, 4 * number)
    }

    /// A cell's pairs: of points that each tell their length, or else in Ethereum's encoding.
    fn pairs<'a>(&self, cell: &'a [u8]) -> Option<Vec<&'a [u8]>> {
        let self_told = |rest: &[u8]| {
            let p = self.g1.leading_point(rest)?;
            Some(p + self.g2.leading_point(rest.get(p..)?)?)
        };
        let (p, q) = self.ethereum_bytes();
        divide(cell, self_told).or_else(|| divide(cell, |_| Some(p + q)))
    }

    /// The two points of one of those pairs.
    fn points<'a>(&self, pair: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let (p, q) = self.ethereum_bytes();
        pair.split_at(self.g1.leading_point(pair).filter(|_| pair.len() != p + q).unwrap_or(p))
    }
}

/// The cells of a Miller loop, whose points earlier stages fill in. Pairs with lines come last.
pub(super) struct MillerLoop<'a> {
    groups: &'a Groups,
    g1: Cell,
    g2: Cell,
    walked: usize,
    lines: Cell,
}

impl<'a> MillerLoop<'a> {
    pub fn new(plan: &mut Plan, groups: &'a Groups, walked: usize, lines: &[&Rows]) -> Self {
        let number = groups.g1.field_bytes();
        let line = 6 * number;
        let length = lines.first().map_or(0, |lines| lines.column().get(0).len());
        let mut by_move = Vec::with_capacity(length * lines.len());
        for start in (0..length).step_by(line) {
            lines.iter().for_each(|lines| by_move.extend(&lines.column().get(0)[start..][..line]));
        }
        Self {
            groups,
            g1: plan.scratch(2 * number * (walked + lines.len())),
            g2: plan.scratch(4 * number * walked.max(1)),
            walked,
            lines: plan.constant(by_move),
        }
    }

    /// Where a pair's point goes.
    pub fn point(&self, group: &Curve, pair: usize) -> Cell {
        let (degree, number) = (group.domain.degree(), group.field_bytes());
        let points = if degree == 1 { self.g1 } else { self.g2 };
        points.part(2 * degree * number * pair, 2 * degree * number)
    }

    /// Adds the stage that reads a pair's point. The loop itself checks that a point is in G2.
    pub fn decode(&self, plan: &mut Plan, group: &Curve, pair: usize, from: Cell, flags: u32) {
        let flags = flags | flags::when(group.domain.degree() == 2, flags::ANY_ORDER);
        let cells = [self.point(group, pair), from];
        plan.compute(Arithmetic::Recode, &group.domain, &cells, flags::AS_LIMBS | flags);
    }

    pub fn run(&self, plan: &mut Plan, value: Cell) {
        let (cells, mode) = ([value, self.g1, self.g2, self.lines], flags::mode(self.walked as u8));
        plan.compute(Arithmetic::MillerLoop, &self.groups.g1.domain, &cells, mode);
    }

    /// Runs the loop, and fails the rows whose product of pairings is not one.
    pub fn check(&self, plan: &mut Plan, otherwise: Status) {
        let value = plan.scratch(self.groups.target_bytes());
        self.run(plan, value);
        plan.require_one(self.groups, value, otherwise);
    }
}

impl Plan<'_> {
    fn require_one(&mut self, groups: &Groups, value: Cell, otherwise: Status) {
        let mode = flags::mode(otherwise as u8);
        self.compute(Arithmetic::FinalExponentiation, &groups.g1.domain, &[value], mode);
    }
}

/// The Miller loop of cells that each hold this many pairs in Ethereum's encoding.
fn ethereum_loop<'a, 'b>(
    groups: &'b Groups,
    input: Column<'a>,
    pairs: usize,
) -> Result<(Plan<'a>, MillerLoop<'b>)> {
    let (p, q) = groups.ethereum_bytes();
    let mut plan = Plan::over(&[input])?;
    let (input, miller) = (plan.input(input), MillerLoop::new(&mut plan, groups, pairs, &[]));
    for pair in 0..pairs {
        miller.decode(&mut plan, &groups.g1, pair, input.part(pair * (p + q), p), 0);
        miller.decode(&mut plan, &groups.g2, pair, input.part(pair * (p + q) + p, q), 0);
    }
    Ok((plan, miller))
}

pub(crate) fn plan_target_pow<'a>(
    curve: &Curve,
    value: Column<'a>,
    exponent: Column<'a>,
) -> Result<Plan<'a>> {
    let groups = Groups::of(curve)?;
    let (mut plan, width) = (Plan::over(&[value, exponent])?, groups.target_bytes());
    plan.secret_results = true;
    let (power, exponent) = (plan.output(width), plan.scalars(curve, exponent));
    let cells = [power, exponent, plan.sized(value, width..=width, Status::NotInTarget)];
    plan.compute(Arithmetic::RaiseInTarget, &groups.g1.domain, &cells, 0);
    Ok(plan)
}

impl Engine {
    /// The lines of a point that all rows share, if it is a finite point of G2 and there are rows
    /// enough. Otherwise the general path runs, and gives each row the same verdict.
    pub(super) fn shared_lines(
        &self,
        groups: &Groups,
        point: Column,
        rows: usize,
    ) -> Result<Option<Rows>> {
        if point.rows().is_some() || rows < ROWS_FOR_LINES {
            return Ok(None);
        }
        let (mut plan, number) = (Plan::new(1), groups.g1.field_bytes());
        (plan.secret, plan.secret_results) = (true, true);
        let lines = plan.output(6 * number * line_count(groups.g1.pairing()?.0.parameters()));
        let cells = [plan.scratch(4 * number), plan.input(point)];
        plan.compute(
            Arithmetic::Recode,
            &groups.g2.domain,
            &cells,
            flags::AS_LIMBS | flags::FINITE,
        );
        plan.compute(Arithmetic::BuildLines, &groups.g1.domain, &[lines, cells[0]], 0);
        // Limbs of 32 and 64 bits are the same bytes, so the CPU's lines serve a GPU too.
        Ok(Some(self.cpu.run(&plan, 1)?.swap_remove(0)).filter(Rows::all_ok))
    }

    pub(crate) fn plan_pairing_product<'a>(
        &self,
        curve: &Curve,
        pairs: &[(Column<'a>, Column<'a>)],
    ) -> Result<Plan<'a>> {
        let groups = Groups::of(curve)?;
        if !(1..=MOST_PAIRS).contains(&pairs.len()) {
            return invalid(format!(
                "a product takes 1 to {MOST_PAIRS} pairs, not {}; a pairing check takes any number",
                pairs.len()
            ));
        }
        let mut plan = Plan::over(&Vec::from_iter(pairs.iter().flat_map(|&(p, q)| [p, q])))?;
        (plan.secret, plan.secret_results) = (true, true);
        let lines = pairs.iter().map(|&(_, q)| self.shared_lines(&groups, q, plan.rows));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let shared: Vec<_> = lines.iter().flatten().collect();
        let walked = pairs.len() - shared.len();
        let miller = MillerLoop::new(&mut plan, &groups, walked, &shared);
        let mut next = [0, walked];
        for (&(p, q), lines) in pairs.iter().zip(&lines) {
            let pair = &mut next[usize::from(lines.is_some())];
            let p = plan.input(p);
            miller.decode(&mut plan, &groups.g1, *pair, p, 0);
            if lines.is_none() {
                let q = plan.input(q);
                miller.decode(&mut plan, &groups.g2, *pair, q, 0);
            }
            *pair += 1;
        }
        let cells = [plan.scratch(groups.target_bytes()), plan.output(groups.target_bytes())];
        miller.run(&mut plan, cells[0]);
        plan.compute(Arithmetic::FinalExponentiation, &groups.g1.domain, &cells, 0);
        Ok(plan)
    }

    /// The optimal ate pairing of each row's points, in time that does not depend on valid points.
    /// A repeated point of G2 has its lines computed once.
    ///
    /// # Errors
    /// If the curve has no pairing, the columns differ in length, or the device fails.
    pub fn pairing<'a>(
        &self,
        curve: &Curve,
        g1: impl Into<Column<'a>>,
        g2: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.pairing_product(curve, &[(g1.into(), g2.into())])
    }

    /// The product of each row's pairings, of up to eight pairs of columns, with one Miller loop
    /// and one final exponentiation.
    ///
    /// # Errors
    /// As [`Engine::pairing`], or if there are no pairs or too many.
    pub fn pairing_product(&self, curve: &Curve, pairs: &[(Column, Column)]) -> Result<Rows> {
        self.run(&self.plan_pairing_product(curve, pairs)?)
    }

    /// Each element of the target group to a power, in time that does not depend on the exponent.
    ///
    /// # Errors
    /// As [`Engine::pairing`].
    pub fn target_pow<'a>(
        &self,
        curve: &Curve,
        value: impl Into<Column<'a>>,
        exponent: impl Into<Column<'a>>,
    ) -> Result<Rows> {
        self.run(&plan_target_pow(curve, value.into(), exponent.into())?)
    }

    /// Whether each row's product of pairings is one. `values` gives the Miller values of a range
    /// of the items that `owners` lists.
    pub(super) fn check_products(
        &self,
        groups: &Groups,
        (rows, owners): (usize, &[usize]),
        otherwise: Status,
        values: impl Fn(std::ops::Range<usize>) -> Result<Rows>,
    ) -> Result<Rows> {
        let width = groups.target_bytes();
        let products = fold(rows, owners, width, values, |left, right| {
            let mut plan = Plan::over(&[left, right])?;
            let cells = [plan.output(width), plan.input(left), plan.input(right)];
            plan.compute(Arithmetic::MultiplyMillerValues, &groups.g1.domain, &cells, 0);
            self.run(&plan)
        })?;
        let mut plan = Plan::new(rows);
        let product = plan.input(products.column());
        plan.require_one(groups, product, otherwise);
        let mut verdicts = self.run(&plan)?;
        verdicts.take_failures(&products);
        Ok(verdicts)
    }

    /// Ethereum's pairing check. Each cell holds any number of pairs end to end, as in EIP-197 or,
    /// on BLS12-381, EIP-2537. A row is [`Status::Ok`] if the product of its pairings is one,
    /// [`Status::NotOne`] if it is not, and has another status if its input is not valid.
    ///
    /// Unlike the precompiles, it also reads the points of BLS12-381 in Zcash's forms, compressed
    /// or not, and those of the BN curves in SEC 1's.
    ///
    /// # Errors
    /// If the curve has no pairing, or the device fails.
    pub fn pairing_check<'a>(&self, curve: &Curve, input: impl Into<Column<'a>>) -> Result<Rows> {
        let (groups, input) = (Groups::of(curve)?, input.into());
        let (p, q) = groups.ethereum_bytes();
        let width = p + q;
        let is_bls = curve.pairing()?.0.parameters().is_bls;
        // Eight compressed pairs are as long as three of EIP-2537.
        let is_padded = |row| input.get(row).starts_with(&EIP_2537_PADDING);
        if let Some(pairs) = (1..=MOST_PAIRS).find(|pairs| input.width() == Some(pairs * width))
            && (!is_bls || (0..input.rows().unwrap_or(1)).all(is_padded))
        {
            let (mut plan, miller) = ethereum_loop(&groups, input, pairs)?;
            miller.check(&mut plan, Status::NotOne);
            return self.run(&plan);
        }
        let items = Items::split(input, |cell| groups.pairs(cell));
        let lists = (items.rows, &items.owners[..]);
        let mut verdicts = self.check_products(&groups, lists, Status::NotOne, |range| {
            let points = items.items[range].iter().map(|pair| groups.points(pair));
            let p = ColumnBuf::from_iter(points.clone().map(|pair| pair.0));
            let q = ColumnBuf::from_iter(points.map(|pair| pair.1));
            let mut plan = Plan::new(p.len());
            let miller = MillerLoop::new(&mut plan, &groups, 1, &[]);
            for (group, points) in [(&groups.g1, &p), (&groups.g2, &q)] {
                let points = plan.input(points.column());
                miller.decode(&mut plan, group, 0, points, 0);
            }
            let value = plan.output(groups.target_bytes());
            miller.run(&mut plan, value);
            self.run(&plan)
        })?;
        // EIP-197 takes the empty product for one, and EIP-2537 refuses it.
        for row in (0..items.rows).filter(|&row| input.get(row).is_empty()) {
            verdicts.set_status(row, if is_bls { Status::PointEncoding } else { Status::Ok });
        }
        items.malformed.iter().for_each(|&row| verdicts.set_status(row, Status::PointEncoding));
        Ok(verdicts)
    }
}
