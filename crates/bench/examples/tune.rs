//! Compares tunings of the GPU's kernels.
//!
//! ```text
//! tune cubins FOLDER CURVE KERNEL TUNING...   compile for an H100, to read with cuobjdump
//! tune time BENCHMARK,... TUNING...           time on the first GPU, or emulation without one
//! tune pairing CURVE TUNING...                time each kernel of a pairing, in ns a row
//! tune sum CURVE[/g2] TERMS[xSUMS] TUNING...  time each kernel of multi-scalar multiplications, in ms
//! tune screen CURVE GROUP TUNING...           time each kernel of a screen of signatures, in ns a row
//! ```
//!
//! A tuning is `default`, or changes to it such as `window=5,blocks=3`. `ROWS` in the environment
//! sets the size of the batch, and `KERNELS`, such as `miller_loop,final_exponentiation`, limits
//! the changes to those kernels.

use std::error::Error;
use std::time::Instant;

use hushgrid_algebra::card::Signing;
use hushgrid_algebra::testing::{self, Pace, Timed, Tuning};
use hushgrid_algebra::{
    ColumnBuf, Curve, Device, Engine, Group, Message, Rows, SignatureOptions, Strength,
};

type Outcome = Result<(), Box<dyn Error>>;

/// A batch of this many rows takes the kernels of a large one.
const LARGE: usize = 8192;

fn settings(changes: &str) -> impl Iterator<Item = (&str, u32)> {
    let pairs = changes.split(',').filter_map(|change| change.split_once('='));
    pairs.map(|(name, value)| (name, value.parse().expect("a number")))
}

fn repace(changes: &str, mut pace: Pace) -> Pace {
    for (name, value) in settings(changes) {
        match name {
            "width" => pace.window = Some(value),
            "affine" => pace.affine_from = if value != 0 { 0 } else { usize::MAX },
            "chains" => (pace.most_chains, pace.inversion_cost) = (value as usize, f64::MAX),
            "waves" => pace.workers *= value as usize,
            "spans" => pace.span_bits = value,
            _ => {}
        }
    }
    pace
}

fn retune(changes: &str, mut tuning: Tuning) -> Tuning {
    for (name, value) in settings(changes) {
        match name {
            "threads" => tuning.threads = value,
            "blocks" => tuning.blocks = value,
            "rows" => tuning.rows = value,
            "window" => tuning.window = value,
            "inlining" => tuning.inlining = value,
            "special" => tuning.special_form = value != 0,
            "split" => tuning.splits = value != 0,
            "public" => tuning.public_data = value != 0,
            "differences" => tuning.differences = value != 0,
            "floating" => tuning.floating = value != 0,
            "lazy" => tuning.laziness = value,
            "sums" => tuning.inline_sums = value != 0,
            "halves" => tuning.inline_halves = value != 0,
            "sharing" => tuning.threads_per_row = value,
            "shared" => tuning.shared_value = value != 0,
            "width" | "affine" | "chains" | "waves" | "spans" => {}
            _ => panic!("unknown setting {name}"),
        }
    }
    tuning
}

fn is_chosen(kernel: &str) -> bool {
    std::env::var("KERNELS").map_or(true, |names| names.split(',').any(|name| name == kernel))
}

fn write_cubins(folder: &str, curve: &str, kernel: &str, tunings: &[String]) -> Outcome {
    let parameters = Curve::lookup(curve, Strength::AllowInsecure)?;
    for changes in tunings {
        let sources = testing::sources(&parameters, |tuning| retune(changes, tuning));
        let chosen = sources.iter().filter(|source| source.name.starts_with(kernel));
        // A function has a second kernel if it has one for small batches.
        for (number, source) in chosen.enumerate() {
            let start = Instant::now();
            let cubin = hushgrid_runtime::compile_cubin(source, (9, 0))?;
            let name: String =
                source.name.chars().filter(|c| c.is_alphanumeric() || *c == '_').collect();
            let path = format!("{folder}/{curve}-{number}-{name}-{changes}.cubin");
            std::fs::write(&path, cubin)?;
            std::fs::write(path.replace(".cubin", ".cu"), &source.text)?;
            println!("{path} {:.1} s", start.elapsed().as_secs_f64());
        }
    }
    Ok(())
}

fn retuned(base: &Engine, changes: &str) -> hushgrid_algebra::Result<Engine> {
    let (of_kernels, of_sums) = (changes.to_owned(), changes.to_owned());
    let mut engine = testing::retuned(base, move |kernel, tuning| {
        if is_chosen(kernel) { retune(&of_kernels, tuning) } else { tuning }
    })?;
    testing::repace(&mut engine, move |pace| repace(&of_sums, pace));
    Ok(engine)
}

/// Prints each tuning's time in each run of like stages, times `scale`. `run` is told whether it is
/// only to compile the kernels, which all tunings do side by side.
fn compare_stages(
    tunings: &[String],
    scale: f64,
    is_right: impl Fn(&Rows) -> bool,
    run: impl Fn(&Engine, bool) -> hushgrid_algebra::Result<Timed> + Sync,
) -> Outcome {
    let base = base_engine()?;
    let engines = tunings.iter().map(|changes| retuned(&base, changes));
    let engines = engines.collect::<Result<Vec<_>, _>>()?;
    std::thread::scope(|scope| engines.iter().for_each(|on| drop(scope.spawn(|| run(on, true)))));
    for (changes, engine) in tunings.iter().zip(engines) {
        print!("{changes:40}");
        match run(&engine, false) {
            Ok((results, _)) if !is_right(&results) => print!(" wrong"),
            Ok((_, stages)) => {
                let total = |stages: &[(&str, f64)]| {
                    scale * stages.iter().map(|stage| stage.1).sum::<f64>()
                };
                print!(" {:.2} =", total(&stages));
                for like in stages.chunk_by(|a, b| a.0 == b.0) {
                    print!(" {} {:.2}", like[0].0, total(like));
                }
            }
            Err(error) => print!(" {error}"),
        }
        println!();
    }
    Ok(())
}

fn time_sums(name: &str, size: &str, tunings: &[String]) -> Outcome {
    let (name, group) = name.split_once('/').unwrap_or((name, "g1"));
    let (terms, sums) = size.split_once('x').unwrap_or((size, "1"));
    let (terms, sums): (usize, usize) = (terms.parse()?, sums.parse()?);
    let (base, curve) = (base_engine()?, Curve::named(name)?.group(group.parse()?)?.uncompressed());
    let keys = base.keygen(&curve, terms)?.public;
    let scalars = hushgrid_algebra::prepared::random_secrets(&base, &curve, terms * sums)?;
    let points = base.points(&curve, &keys)?;
    let expected = base.msm(&points, &scalars)?;
    compare_stages(
        tunings,
        1e3,
        |sums| *sums == expected,
        |engine, compiles| {
            // Each engine's tables are freed with its own set.
            let count = if compiles { terms.min(1 << 12) } else { terms };
            let points = base.points(&curve, keys.column().slice(0..count))?;
            testing::time_sum_stages(engine, &points, scalars.column().slice(0..count * sums))
        },
    )
}

fn time_screen(name: &str, group: usize, tunings: &[String]) -> Outcome {
    let (base, curve, rows) = (base_engine()?, Curve::named(name)?, rows().unwrap_or(1 << 18));
    let (options, keys) = (SignatureOptions::new(), base.keygen(&curve, rows)?);
    let messages = keys.secret.column();
    let signatures = base.sign(&curve, &options, &keys.secret, Message::Bytes(messages))?;
    let (how, columns) =
        (Signing(curve, options, false), [keys.public.column(), signatures.column(), messages]);
    compare_stages(tunings, 1e9 / rows as f64, Rows::all_ok, |engine, compiles| {
        let columns = columns.map(|all| all.slice(0..if compiles { group } else { rows }));
        testing::time_screen_stages(engine, &how, columns, group)
    })
}

fn base_engine() -> hushgrid_algebra::Result<Engine> {
    Engine::new(Device::Cuda(0)).or_else(|_| Engine::new(Device::Cpu))
}

fn rows() -> Option<usize> {
    std::env::var("ROWS").ok().and_then(|rows| rows.parse().ok())
}

/// The CPU makes the points, and the answers that every tuning must give.
fn time_pairing(name: &str, tunings: &[String]) -> Outcome {
    /// Fills an H100's 132 multiprocessors a whole number of times under each usual tuning.
    const WHOLE_WAVES: usize = 132 * 768;
    const DISTINCT: usize = 2048;
    let (cpu, rows) = (Engine::new(Device::Cpu)?, rows().unwrap_or(WHOLE_WAVES));
    let curve = Curve::named(name)?.uncompressed();
    let p = cpu.keygen(&curve, DISTINCT)?.public;
    let q = cpu.keygen(&curve.group(Group::G2)?, DISTINCT)?.public;
    let expected = cpu.pairing(&curve, &p, &q)?;
    let [p, q] = [p, q].map(|points| {
        ColumnBuf::from_iter((0..rows).map(|row| points.column().get(row % DISTINCT)))
    });
    let is_right =
        |values: &Rows| (0..rows).all(|row| values.get(row) == expected.get(row % DISTINCT));
    compare_stages(tunings, 1e9 / rows as f64, is_right, |engine, compiles| {
        let columns = [&p, &q]
            .map(|all| all.column().slice(0..if compiles { rows.min(LARGE) } else { rows }));
        testing::time_pairing_stages(engine, &curve, columns)
    })
}

fn bench(
    engine: &Engine,
    name: &str,
    rows: Option<usize>,
) -> hushgrid_channel::Result<Vec<hushgrid_bench::Measurement>> {
    hushgrid_bench::select(&[name.into()])?[0].run(engine, rows)
}

fn time(names: &str, tunings: &[String]) -> Outcome {
    let base = base_engine()?;
    let mut runs = vec![];
    for name in names.split(',') {
        for changes in tunings {
            runs.push((name, changes, retuned(&base, changes)?));
        }
    }
    // A short run of each compiles them all side by side. Failures show again below.
    std::thread::scope(|scope| {
        for (name, _, engine) in &runs {
            scope.spawn(move || {
                bench(engine, name, Some(rows().map_or(LARGE, |rows| rows.min(LARGE))))
            });
        }
    });
    for (name, changes, engine) in runs {
        print!("{name:24} {changes:40}");
        match bench(&engine, name, rows()) {
            Ok(figures) => figures
                .iter()
                .for_each(|figure| print!(" {} {:.4} M/s", figure.scope, figure.value / 1e6)),
            Err(error) => print!(" {error}"),
        }
        println!();
    }
    Ok(())
}

fn main() -> Outcome {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, folder, curve, kernel, tunings @ ..] if command == "cubins" => {
            write_cubins(folder, curve, kernel, tunings)
        }
        [command, names, tunings @ ..] if command == "time" => time(names, tunings),
        [command, curve, tunings @ ..] if command == "pairing" => time_pairing(curve, tunings),
        [command, curve, size, tunings @ ..] if command == "sum" => time_sums(curve, size, tunings),
        [command, curve, group, tunings @ ..] if command == "screen" => {
            time_screen(curve, group.parse()?, tunings)
        }
        _ => Err("the first lines of examples/tune.rs give its usage".into()),
    }
}
