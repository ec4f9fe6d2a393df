//! The η_T pairing and its fields, and binary fields.

use hushgrid_algebra::foreign::Call;
use hushgrid_algebra::prepared::Prepared;
use hushgrid_algebra::{Column, ColumnBuf, Device, Engine, Rows, Strength};
use hushgrid_small_fields::{Basis, BinaryField, EtaCurve, Layout, TernaryField};

use crate::stopwatch::Stopwatch;
use crate::{Family, Figures, Measurement, Result, bad_input, wrong_result};

pub(crate) const FAMILY: Family = Family {
    usual: || {
        vec![
            "pairing/eta97",
            "pairing/eta193",
            "pairing/eta509",
            "field-mul/onb233",
            "field-mul/eta97",
            "field-mul/eta193",
            "field-mul/eta509",
        ]
    },
    claims: |name| {
        ["pairing/eta", "layouts/", "field-mul/onb", "field-mul/eta"]
            .iter()
            .any(|o| name.starts_with(o))
    },
    run: crate::Run::Alone(run),
};

/// The products in a row of `field-mul`.
const CHAIN_LENGTH: u8 = 255;

/// The rows that the CPU works out again by another route.
const SAMPLE_ROWS: usize = 16;

/// Default batches on a GPU are whole waves of a card with this many multiprocessors: an H100.
const MULTIPROCESSORS: usize = 132;

/// Runs `pairing/CURVE`, `pairing/CURVE-LAYOUT`, `layouts/CURVE` for all three, `field-mul/CURVE`
/// for its field, or `field-mul/onbM`.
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
        ("field-mul", curve) if curve.starts_with("eta") => {
            ternary_mul(engine, name, &lookup(curve)?.field(), rows)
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

fn field_mul(engine: &Engine, name: &str, field: &BinaryField, rows: Option<usize>) -> Figures {
    let blocks = field.degree().div_ceil(256) as usize;
    let rows = rows.unwrap_or(usual_chains(engine) / (blocks * blocks));
    let elements = random_elements(2 * rows, field.bytes(), field.degree())?;
    let [a, b] = halves(&elements, field.bytes())?;
    let mul = |cpu: &Engine, a: Column, b: Column| field.mul(cpu, a, b);
    time_chain(engine, name, &field.chain(CHAIN_LENGTH, a, b), [a, b], mul)
}

fn ternary_mul(engine: &Engine, name: &str, field: &TernaryField, rows: Option<usize>) -> Figures {
    let rows =
        rows.unwrap_or(usual_chains(engine) / (field.degree() as usize).div_ceil(256).pow(2));
    let bits = (f64::from(field.degree()) * 3f64.log2()) as u32;
    let elements = random_elements(2 * rows, field.bytes(), bits)?;
    let [a, b] = halves(&elements, field.bytes())?;
    let mul = |cpu: &Engine, a: Column, b: Column| field.mul(cpu, a, b);
    time_chain(engine, name, &field.chain(CHAIN_LENGTH, a, b), [a, b], mul)
}

fn usual_chains(engine: &Engine) -> usize {
    if engine.has_gpu() { MULTIPROCESSORS * 3072 } else { cpu_threads() * 2048 }
}

/// Numbers of so many `bits`, each in `width` bytes.
fn random_elements(count: usize, width: usize, bits: u32) -> Result<Vec<u8>> {
    let (mut elements, spare_bits) = (random_bytes(count * width)?, 8 * width as u32 - bits);
    elements.iter_mut().step_by(width).for_each(|top| *top = top.unbounded_shr(spare_bits));
    Ok(elements)
}

fn halves(elements: &[u8], width: usize) -> Result<[Column<'_>; 2]> {
    let (a, b) = elements.split_at(elements.len() / 2);
    Ok([Column::fixed(a, width).map_err(bad_input)?, Column::fixed(b, width).map_err(bad_input)?])
}

/// For a sample, the CPU follows the chain one product at a time.
fn time_chain(
    engine: &Engine,
    name: &str,
    chain: &Call,
    [a, b]: [Column; 2],
    mul: impl Fn(&Engine, Column, Column) -> hushgrid_algebra::Result<Rows>,
) -> Figures {
    let (results, measurements) = time(engine, name, chain, CHAIN_LENGTH.into())?;
    let (cpu, b) = (Engine::new(Device::Cpu)?, sample(b));
    let mut earlier = mul(&cpu, sample(a).column(), b.column())?;
    let mut known = mul(&cpu, b.column(), earlier.column())?;
    for _ in 2..CHAIN_LENGTH {
        (known, earlier) = (mul(&cpu, earlier.column(), known.column())?, known);
    }
    require(name, matches_sample(&results, &known))?;
    Ok(measurements)
}
