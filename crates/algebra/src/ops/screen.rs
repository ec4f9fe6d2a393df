//! Checking signatures in groups, by one equation for each. kernels/msm/signatures.h has the method.
//!
//! A screen can only accept. Every row that it leaves in doubt goes through the check of single
//! signatures, which alone gives reasons. It serves only the schemes whose single check accepts
//! exactly what the equation does: BIP-340, BLS, and Ed25519 under its cofactored rules.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::options::Settings;
use super::signatures::gather;
use super::{ed25519, schnorr};
use crate::engine::Load;
use crate::engine::executor::Executor;
use crate::kernel::{Arithmetic, KernelId, Plain, flags};
use crate::plan::{Cell, Plan};
use crate::sums::pace::Pace;
use crate::sums::stages::{self, Source, Sum};
use crate::{
    Column, ColumnBuf, Curve, Ed25519Rules, Engine, Message, Result, Rows, Scheme, Status,
};

/// kWeightBytes in kernels/msm/signatures.h.
pub(super) const WEIGHT_BYTES: usize = 16;

/// An item adds up this many shares of the generator's scalar.
const SHARES_PER_ITEM: usize = 32;

/// A screen takes about half the time of single checks, so it gains while at most one group in this
/// many has to be checked again.
const GROUPS_PER_FAILURE: usize = 3;

/// The rows that the CPU works out again, the first time that a GPU screens. Their secrets, of bytes
/// that are all the row's number, are below every order.
const TRIAL_ROWS: usize = 64;

/// How a batch is divided on one device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Screening {
    pub pace: Pace,
    /// The fewest and the most rows in a group.
    groups: (usize, usize),
    /// This many rows are checked singly, to learn whether a batch has many bad ones.
    probe: usize,
    /// A screen of fewer rows would be slower than single checks.
    fewest: usize,
}

/// The rows of a batch, wherever they are.
pub(crate) trait Signed {
    /// The verdicts on a range of rows: final ones, or else those of a screen.
    fn check(&self, rows: Range<usize>, screen: Option<(&Pace, usize)>) -> Result<Rows>;

    /// The final verdicts on some rows, which are in order.
    fn check_again(&self, rows: &[usize]) -> Result<Vec<Status>>;
}

impl Screening {
    /// `None` if these signatures cannot be screened, or are faster with their one key's table.
    pub fn of(settings: &Settings, shares_key: bool, executor: &Executor) -> Option<Self> {
        if !settings.can_screen() || (shares_key && settings.scheme != Scheme::Bls) {
            return None;
        }
        let pace = executor.pace(&settings.signature_group().ok()?.domain);
        let (groups, probe, fewest) = match (settings.scheme, pace.is_gpu) {
            (Scheme::Bls, true) => ((256, 256), pace.workers / 2, 2 * pace.workers),
            (_, true) => ((4096, 4096), pace.workers, pace.workers),
            (Scheme::Bls, false) => ((32, 256), 256.max(pace.workers), pace.workers),
            (_, false) => ((256, 1024), 512.max(pace.workers), 8 * pace.workers),
        };
        Some(Self { pace, groups, probe, fewest })
    }

    /// On a CPU, each thread needs a group of its own.
    fn group_rows(&self, rows: usize) -> usize {
        let share = if self.pace.is_gpu { rows } else { rows * 32 / self.pace.workers };
        1 << share.clamp(self.groups.0, self.groups.1).ilog2()
    }
}

impl Settings<'_> {
    fn can_screen(&self) -> bool {
        match self.scheme {
            Scheme::Schnorr | Scheme::Bls => true,
            // ZIP-215 accepts all that RFC 8032's rule does, and its other rows are checked singly.
            Scheme::Ed25519 => matches!(self.rules, Ed25519Rules::Rfc8032 | Ed25519Rules::Zip215),
            Scheme::Ecdsa | Scheme::Sm2 => false,
        }
    }

    pub(crate) fn signature_group(&self) -> Result<Curve> {
        if self.scheme == Scheme::Bls { self.curve.other_group() } else { Ok(self.curve.clone()) }
    }
}

/// The kernels that screens on this curve use, besides those of its sums and its single checks.
pub(super) fn kernels(curve: &Curve) -> Vec<KernelId> {
    let own: &[_] = match curve.default_scheme() {
        Some(Scheme::Ed25519) => &[Arithmetic::WeighEd25519, Arithmetic::AddScalars],
        Some(Scheme::Bls) => &[],
        _ if curve.is("secp256k1") => &[Arithmetic::WeighSchnorr, Arithmetic::AddScalars],
        _ => return vec![],
    };
    let own = own.iter().map(|&kernel| KernelId::Arithmetic(kernel, curve.domain.clone()));
    own.chain([KernelId::Plain(Plain::RequireGroupsEqual)]).collect()
}

impl Plan<'_> {
    /// A fresh random weight for each row.
    pub(super) fn weights(&mut self, settings: &Settings) -> Result<Cell> {
        self.hedge(settings.curve, settings.scheme, WEIGHT_BYTES, &[])
    }

    /// Fails every row of each group whose two cells differ.
    pub(super) fn require_groups_equal(&mut self, cells: [Cell; 2]) {
        let mode = flags::mode(self.group_rows.ilog2() as u8);
        self.step(KernelId::Plain(Plain::RequireGroupsEqual), &cells, mode);
    }

    /// Adds the check of R + eP = sG over each group, given each row's key, signature and challenge.
    fn screen_equations(&mut self, settings: &Settings, pace: &Pace, row: [Cell; 3]) -> Result<()> {
        let (curve, group) = (settings.curve, self.group_rows);
        let (weigh, entry_bytes, cofactor_bits) = match settings.scheme {
            Scheme::Ed25519 => (Arithmetic::WeighEd25519, 96, 3),
            _ => (Arithmetic::WeighSchnorr, 64, 0),
        };
        let [points, scalars, shares] = [2 * entry_bytes, 64, 32].map(|width| self.scratch(width));
        let cells = [&[points, scalars, shares, self.weights(settings)?], &row[..]].concat();
        self.compute(weigh, &curve.domain, &cells, flags::FINITE);

        let bits = curve.domain.order().bits() as u32 - u32::from(cofactor_bits == 0);
        let sum = Sum {
            domain: &curve.domain,
            products: 2 * group,
            scalars: Some((scalars, 32)),
            refuses_unreduced: false,
            points: Source::Column(points),
            // Half of the scalars are half as long.
            windows: pace.windows(3 * group / 2, bits, false),
        };
        let width = curve.point_bytes();
        let sides = [(); 2].map(|()| self.room(width, true));
        let weighed = self.sum(pace, &sum);
        self.join(&weighed, sides[0].items(width), cofactor_bits, curve.mode());

        let items = group / SHARES_PER_ITEM;
        let (parts, total) = (self.room(32 * items, false), self.room(32, false));
        let cells = [parts.items(32), shares.items(32 * SHARES_PER_ITEM)];
        self.compute(Arithmetic::AddScalars, &curve.domain, &cells, 0).across(items, 1);
        let cells = [total.items(32), parts.items(32 * items)];
        let doublings = flags::mode(cofactor_bits as u8);
        self.compute(Arithmetic::AddScalars, &curve.domain, &cells, doublings).across(1, 1);
        self.multiply_generator(curve, sides[1].items(width), total.items(32), curve.mode());
        self.last_step().across(1, 1);
        self.require_groups_equal(sides);
        Ok(())
    }
}

impl Engine {
    /// A plan whose rows succeed only if their signatures are valid, in groups of so many rows.
    pub(crate) fn plan_screen<'a>(
        &self,
        settings: &Settings,
        columns @ [public, signature]: [Column<'a>; 2],
        message: Message<'a>,
        (pace, group_rows): (&Pace, usize),
        rows: usize,
    ) -> Result<Plan<'a>> {
        settings.check_message(message)?;
        let mut plan = Plan::over(&[public, signature, message.column()])?;
        // The stages are laid out for all the rows, of which these may be a sample.
        (plan.rows_in_all, plan.group_rows) = (rows, group_rows);
        match settings.scheme {
            Scheme::Bls => self.bls_screen(&mut plan, settings, pace, columns, message)?,
            Scheme::Schnorr => {
                let row = schnorr::challenged(&mut plan, settings, columns, message);
                plan.screen_equations(settings, pace, row)?;
            }
            _ => {
                let row = ed25519::challenged(&mut plan, columns, message)?;
                plan.screen_equations(settings, pace, row)?;
            }
        }
        Ok(plan)
    }

    /// Checks a GPU's kernels for a screen. A caller's rows cannot show both that it refuses and that
    /// it accepts, so it first gets signatures of the engine's own: out of order, and then in order.
    pub(crate) fn prove_screen(
        &self,
        executor: &Executor,
        settings: &Settings,
        plan: &Plan,
    ) -> Result<()> {
        if std::ptr::eq(executor, &self.cpu) || executor.has_proven(&plan.kernels()) {
            return Ok(());
        }
        let group = settings.signature_group()?;
        self.prove_sums(executor, &group)?;
        let on_cpu = |plan: Plan| self.cpu.run(&plan, TRIAL_ROWS).map(|mut rows| rows.remove(0));
        let secrets = ColumnBuf::from_iter((1..=TRIAL_ROWS as u8).map(|row| [row; 32]));
        let keys = on_cpu(Plan::of_public_keys(settings.curve, secrets.column())?)?;
        let key = |row| match settings.scheme {
            Scheme::Schnorr => &keys.column().get(row)[1..33],
            _ => keys.column().get(row),
        };
        let keys = ColumnBuf::from_iter((0..TRIAL_ROWS).map(key));
        let message = Message::Bytes(keys.column());
        let signatures = on_cpu(self.plan_sign(settings, secrets.column(), message)?)?;
        let screen = (&executor.pace(&group.domain), plan.group_rows);
        for shift in [1, 0] {
            let order = Vec::from_iter((0..TRIAL_ROWS).map(|row| (row + shift) % TRIAL_ROWS));
            let signatures = gather(signatures.column(), &order);
            let columns = [keys.column(), signatures.column()];
            let trial = self.plan_screen(settings, columns, message, screen, plan.rows_in_all)?;
            self.prove(executor, &trial, TRIAL_ROWS)?;
        }
        self.prove(executor, plan, TRIAL_ROWS)
    }

    /// The verdicts on all rows. It screens while few groups turn out to have a bad row. A large batch
    /// starts with single checks to find that out, and a small one goes by the batch before it.
    pub(crate) fn screened(
        &self,
        how: &Screening,
        rows: usize,
        signed: &impl Signed,
    ) -> Result<Rows> {
        let mut verdicts = Vec::with_capacity(rows);
        let mut is_clean = rows < 8 * how.probe && self.last_batch_was_clean.load(Relaxed);
        while verdicts.len() < rows {
            let (done, left) = (verdicts.len(), rows - verdicts.len());
            let probes = done == 0 && !is_clean && left >= how.probe + how.fewest;
            let slices = left.div_ceil(64 * how.probe);
            let range = done..done + if probes { how.probe } else { left.div_ceil(slices) };
            let group = how.group_rows(range.len());
            let screens = is_clean && range.len() >= how.fewest;
            let found = signed.check(range.clone(), screens.then_some((&how.pace, group)))?;
            verdicts.extend_from_slice(found.raw_parts().0);
            let failed = Vec::from_iter(found.failed_rows().map(|row| done + row));
            if screens && !failed.is_empty() {
                for (&row, status) in failed.iter().zip(signed.check_again(&failed)?) {
                    verdicts[row] = status as u8;
                }
            }
            let groups = verdicts[range].chunks(how.groups.1);
            let spoiled = groups.clone().filter(|group| group.iter().fold(0, |a, b| a | b) != 0);
            is_clean = spoiled.count() * GROUPS_PER_FAILURE <= groups.len();
        }
        self.last_batch_was_clean.store(is_clean, Relaxed);
        Ok(Rows::new(verdicts, vec![], 0, false))
    }

    /// Each row's verdict as the kernels give it, by a screen where that is faster.
    pub(super) fn verify_rows(
        &self,
        settings: &Settings,
        columns: [Column; 2],
        message: Message,
    ) -> Result<Rows> {
        let rows = Plan::over(&[columns[0], columns[1], message.column()])?.rows;
        let shares_key = columns[0].rows().is_none();
        if Screening::of(settings, shares_key, &self.cpu).is_none() || rows < SHARES_PER_ITEM {
            return self.run(&self.plan_verify(settings, columns, message)?);
        }
        let first = |column: Column<'_>| gather(column, &[0]);
        let sample = [columns[0], columns[1], message.column()].map(first);
        let sample_message = message.with(sample[2].column());
        let single =
            self.plan_verify(settings, [(&sample[0]).into(), (&sample[1]).into()], sample_message)?;
        let mut load = Load { rows, ..single.load() };
        load.kernels.extend(kernels(settings.curve));
        load.kernels.extend(stages::kernels(&settings.signature_group()?.domain));
        self.on_some_device(&load, |executor| {
            let how = Screening::of(settings, shares_key, executor).expect("as on the CPU");
            self.screened(
                &how,
                rows,
                &OnHost { engine: self, executor, settings, columns, message },
            )
        })
    }
}

struct OnHost<'a> {
    engine: &'a Engine,
    executor: &'a Executor,
    settings: &'a Settings<'a>,
    columns: [Column<'a>; 2],
    message: Message<'a>,
}

impl Signed for OnHost<'_> {
    fn check(&self, rows: Range<usize>, screen: Option<(&Pace, usize)>) -> Result<Rows> {
        let Self { engine, executor, settings, .. } = *self;
        let columns = self.columns.map(|column| column.slice(rows.clone()));
        let message = self.message.with(self.message.column().slice(rows.clone()));
        let plan = match screen {
            Some(screen) => engine.plan_screen(settings, columns, message, screen, rows.len()),
            None => engine.plan_verify(settings, columns, message),
        }?;
        if screen.is_some() {
            for card in engine.cards_for(executor, &plan.load())? {
                engine.prove_screen(card, settings, &plan)?;
            }
        }
        Ok(engine.run_on(executor, &plan, &plan.load())?.swap_remove(0))
    }

    fn check_again(&self, rows: &[usize]) -> Result<Vec<Status>> {
        let [public, signatures, messages] =
            [self.columns[0], self.columns[1], self.message.column()].map(|all| gather(all, rows));
        let (columns, message) =
            ([public.column(), signatures.column()], self.message.with(messages.column()));
        let plan = self.engine.plan_verify(self.settings, columns, message)?;
        let verdicts = self.engine.run_on(self.executor, &plan, &plan.load())?.swap_remove(0);
        Ok((0..rows.len()).map(|row| verdicts.status(row)).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::Device;

    /// Rows of which the chosen ones are bad. It counts those that are screened, and checked singly.
    struct Stream<F>(F, Cell<[usize; 2]>);

    impl<F: Fn(usize) -> bool> Stream<F> {
        fn count(&self, kind: usize, rows: usize) {
            let mut counts = self.1.get();
            counts[kind] += rows;
            self.1.set(counts);
        }
    }

    impl<F: Fn(usize) -> bool> Signed for Stream<F> {
        fn check(&self, rows: Range<usize>, screen: Option<(&Pace, usize)>) -> Result<Rows> {
            self.count(screen.is_none().into(), rows.len());
            let rows = Vec::from_iter(rows);
            let groups = rows.chunks(screen.map_or(1, |(_, group)| group));
            let status =
                |group: &[usize]| vec![group.iter().any(|&row| self.0(row)).into(); group.len()];
            Ok(Rows::new(groups.flat_map(status).collect(), vec![], 0, false))
        }

        fn check_again(&self, rows: &[usize]) -> Result<Vec<Status>> {
            self.count(1, rows.len());
            Ok(rows.iter().map(|&row| Status::from_code(self.0(row).into())).collect())
        }
    }

    #[test]
    fn screening_stops_while_many_rows_are_bad() {
        let engine = Engine::with_threads(Device::Cpu, Some(1)).unwrap();
        let pace = engine.cpu.pace(&Curve::named("ed25519").unwrap().domain);
        let how = Screening { pace, groups: (64, 64), probe: 256, fewest: 128 };
        let counts = |rows: usize, is_bad: fn(usize) -> bool| {
            let stream = Stream(is_bad, Cell::default());
            let verdicts = engine.screened(&how, rows, &stream).unwrap();
            assert!((0..rows).all(|row| verdicts.status(row).is_ok() != is_bad(row)));
            stream.1.get()
        };
        assert_eq!(counts(10_000, |_| false), [10_000 - 256, 256]);
        assert_eq!(counts(200, |_| false), [200, 0]);
        assert_eq!(counts(10_000, |row| row % 100 == 99), [0, 10_000]);
        assert_eq!(counts(200, |_| false), [0, 200]);
        assert_eq!(counts(10_000, |row| row == 5000), [10_000 - 256, 256 + 64]);
        let [screened, _] = counts(1_000_000, |row| row > 1000 && row % 100 == 0);
        assert!((1..=64 * 256).contains(&screened));
    }
}
