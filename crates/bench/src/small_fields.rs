//! The η_T pairing and binary fields.

use hushgrid_algebra::foreign::Call;
use hushgrid_algebra::prepared::Prepared;
use hushgrid_algebra::{Column, ColumnBuf, Device, Engine, Rows, Strength};
use hushgrid_small_fields::{Basis, BinaryField, EtaCurve, Layout};

use crate::stopwatch::Stopwatch;
use crate::{Family, Measurement, Result, bad_input, wrong_result};

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["pairing/eta97", "pairing/eta193", "pairing/eta509", "field-mul/onb233"],
    claims: |name| ["pairing/eta", "layouts/", "field-mul/onb"].iter().any(|o| name.starts_with(o)),
    run: crate::Run::Alone(run),
};

/// The products in a row of `field-mul`.
const CHAIN_LENGTH: u8 = 255;

/// The rows that the CPU works out again by another route.
const SAMPLE_ROWS: usize = 16;

/// Default batches on a GPU are whole waves of a card with this many multiprocessors: an H100.
const MULTIPROCESSORS: usize = 132;

/// Runs `pairing/CURVE`, `pairing/CURVE-LAYOUT`, `layouts/CURVE` for all three, or `field-mul/onbM`.
fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    let unknown = || bad_input(format!("unknown benchmark {name:?}"));
    let lookup = |name: &str| EtaCurve::lookup(name, Strength::AllowInsecure);
    let in_layout = |curve: &str, layout: Layout| {
        let curve = lookup(curve)?;
        if !engine.has_gpu() {
            let problem =
                format!("{name} compares layouts of a GPU's threads, and no GPU is in use");
            return Err(bad_input(problem));
        }
        pairing(engine, &format!("pairing/{}-{layout}", curve.name()), curve, layout, rows)
    };
    match name.split_once('/').ok_or_else(unknown)? {
        ("pairing", subject) => match subject.split_once('-') {
            Some((curve, layout)) => in_layout(curve, layout.parse()?),
            None => pairing(engine, name, lookup(subject)?, Layout::default(), rows),
        },
        ("layouts", curve) => {
            let each = Layout::ALL.into_iter().map(|layout| in_layout(curve, layout));
            Ok(each.collect::<Result<Vec<_>>>()?.concat())
        }
        ("field-mul", subject) => {
            let degree = subject.strip_prefix("onb").and_then(|digits| digits.parse().ok());
            let field = BinaryField::new(degree.ok_or_else(unknown)?, Basis::Reordered)?;
            field_mul(engine, name, &field, rows)
        }
        _ => Err(unknown()),
    }
}

/// Times a call in GPU memory, or on the CPU. Gives the results that every run gave.
fn time(
    engine: &Engine,
    name: &str,
    call: &Call,
    operations_per_row: usize,
) -> Result<(Rows, Vec<Measurement>)> {
    let mut watch = Stopwatch::new(engine, name, None);
    (watch.operations_per_row, watch.times_copies) = (operations_per_row, false);
    Ok((watch.time(&Prepared::foreign(engine, call)?)?, watch.measurements))
}

fn random_bytes(count: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    hushgrid_channel::random::fill(&mut bytes)?;
    Ok(bytes)
}

fn require(name: &str, holds: bool) -> Result<()> {
    holds.then_some(()).ok_or_else(|| wrong_result(format!("{name} failed its check")))
}

/// Rows from all over a column.
fn sample(column: Column) -> ColumnBuf {
    let rows = column.rows().unwrap_or(1);
    (0..rows).rev().step_by(rows.div_ceil(SAMPLE_ROWS) | 1).map(|row| column.get(row)).collect()
}

fn matches_sample(results: &Rows, known: &Rows) -> bool {
    let found = sample(results.column());
    results.all_ok() && (0..known.len()).all(|row| known.get(row) == Some(found.column().get(row)))
}

fn cpu_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Row i pairs point i with point n − 1 − i. The pairing is symmetric, so every row has a twin to
/// agree with; and for a sample, the CPU works out e(aG, Q) as e(G, aQ).
fn pairing(
    engine: &Engine,
    name: &str,
    curve: EtaCurve,
    layout: Layout,
    rows: Option<usize>,
) -> Result<Vec<Measurement>> {
    let (curve, field) = (curve.clone().with_layout(layout), curve.field());
    let rows = rows.unwrap_or_else(|| {
        let wave = MULTIPROCESSORS * curve.rows_in_flight();
        let scale = 509 / field.degree() as usize;
        if engine.has_gpu() { wave * scale } else { cpu_threads() * 32 * scale * scale }
    });
    let (generator, scalars) =
        (Column::repeated(curve.generator()), random_bytes(rows * field.bytes())?);
    let scalars = Column::fixed(&scalars, field.bytes()).map_err(bad_input)?;
    let p = curve.mul(engine, scalars, generator)?;
    let q: Vec<_> = (0..rows).rev().flat_map(|row| p.column().get(row)).copied().collect();
    let q = Column::fixed(&q, curve.generator().len()).map_err(bad_input)?;
    let (results, measurements) = time(engine, name, &curve.pairing_call(p.column(), q), 1)?;

    let cpu = Engine::new(Device::Cpu)?;
    let known = curve.pairing(&cpu, generator, &curve.mul(&cpu, &sample(scalars), &sample(q))?)?;
    let is_symmetric = (0..rows).all(|row| results.get(row) == results.get(rows - 1 - row));
    require(name, p.all_ok() && is_symmetric && matches_sample(&results, &known))?;
    Ok(measurements)
}

/// For a sample, the CPU follows the chain one product at a time.
fn field_mul(
    engine: &Engine,
    name: &str,
    field: &BinaryField,
    rows: Option<usize>,
) -> Result<Vec<Measurement>> {
    let blocks = field.degree().div_ceil(256) as usize;
    let usual = if engine.has_gpu() { MULTIPROCESSORS * 3072 } else { cpu_threads() * 2048 };
    let (rows, width) = (rows.unwrap_or(usual / (blocks * blocks)), field.bytes());
    let mut elements = random_bytes(2 * rows * width)?;
    let spare_bits = 8 * width as u32 - field.degree();
    elements.iter_mut().step_by(width).for_each(|top| *top >>= spare_bits);
    let (a, b) = elements.split_at(rows * width);
    let (a, b) =
        (Column::fixed(a, width).map_err(bad_input)?, Column::fixed(b, width).map_err(bad_input)?);
    let (results, measurements) =
        time(engine, name, &field.chain(CHAIN_LENGTH, a, b), CHAIN_LENGTH.into())?;

    let (cpu, b) = (Engine::new(Device::Cpu)?, sample(b));
    let mut earlier = field.mul(&cpu, &sample(a), &b)?;
    let mut known = field.mul(&cpu, &b, &earlier)?;
    for _ in 2..CHAIN_LENGTH {
        (known, earlier) = (field.mul(&cpu, &earlier, &known)?, known);
    }
    require(name, matches_sample(&results, &known))?;
    Ok(measurements)
}
