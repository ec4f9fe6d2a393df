//! Compares tunings of the GPU's kernels.
//!
//! ```text
//! tune cubins FOLDER CURVE KERNEL TUNING...   compile for an H100, to read with cuobjdump
//! tune time BENCHMARK,... TUNING...           time on the first GPU, or emulation without one
//! tune pairing CURVE TUNING...                time each kernel of a pairing, in ns a row
//! ```
//!
//! A tuning is `default`, or changes to it such as `window=5,blocks=3`. `ROWS` in the environment
//! sets the size of the batch, and `KERNELS`, such as `miller_loop,final_exponentiation`, limits
//! the changes to those kernels.

use std::error::Error;
use std::time::Instant;

use hushgrid_algebra::testing::{self, Tuning};
use hushgrid_algebra::{ColumnBuf, Curve, Device, Engine, Group, Strength};

type Outcome = Result<(), Box<dyn Error>>;

fn retune(changes: &str, mut tuning: Tuning) -> Tuning {
    for (name, value) in changes.split(',').filter_map(|change| change.split_once('=')) {
        let value: u32 = value.parse().expect("a number");
        match name {
            "threads" => tuning.threads = value,
            "blocks" => tuning.blocks = value,
            "rows" => tuning.rows = value,
            "window" => tuning.window = value,
            "inlining" => tuning.inlining = value,
            "special" => tuning.special_form = value != 0,
            "floating" => tuning.floating = value != 0,
            "lazy" => tuning.laziness = value,
            "sums" => tuning.inline_sums = value != 0,
            "sharing" => tuning.threads_per_row = value,
            "shared" => tuning.shared_value = value != 0,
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
        for source in sources.iter().filter(|source| source.name.starts_with(kernel)) {
            let start = Instant::now();
            let cubin = hushgrid_runtime::compile_cubin(source, (9, 0))?;
            let name: String =
                source.name.chars().filter(|c| c.is_alphanumeric() || *c == '_').collect();
            let path = format!("{folder}/{curve}-{name}-{changes}.cubin");
            std::fs::write(&path, cubin)?;
            std::fs::write(path.replace(".cubin", ".cu"), &source.text)?;
            println!("{path} {:.1} s", start.elapsed().as_secs_f64());
        }
    }
    Ok(())
}

fn retuned(base: &Engine, changes: &str) -> hushgrid_algebra::Result<Engine> {
    let changes = changes.to_owned();
    testing::retuned(
        base,
        move |kernel, tuning| {
            if is_chosen(kernel) { retune(&changes, tuning) } else { tuning }
        },
    )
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
    let (cpu, base, rows) =
        (Engine::new(Device::Cpu)?, base_engine()?, rows().unwrap_or(WHOLE_WAVES));
    let curve = Curve::named(name)?.uncompressed();
    let p = cpu.keygen(&curve, DISTINCT)?.public;
    let q = cpu.keygen(&curve.group(Group::G2)?, DISTINCT)?.public;
    let expected = cpu.pairing(&curve, &p, &q)?;
    let [p, q] = [p, q].map(|points| {
        ColumnBuf::from_iter((0..rows).map(|row| points.column().get(row % DISTINCT)))
    });
    for changes in tunings {
        print!("{name:14} {changes:40}");
        let engine = retuned(&base, changes)?;
        match testing::time_pairing_stages(&engine, &curve, [(&p).into(), (&q).into()]) {
            Ok((values, _))
                if (0..rows).any(|row| values.get(row) != expected.get(row % DISTINCT)) =>
            {
                print!(" wrong");
            }
            Ok((_, stages)) => stages.iter().for_each(|(kernel, seconds)| {
                print!(" {kernel} {:.1}", 1e9 * seconds / rows as f64)
            }),
            Err(error) => print!(" {error}"),
        }
        println!();
    }
    Ok(())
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
    // A one-row run of each compiles them all side by side. Failures show again below.
    std::thread::scope(|scope| {
        for (name, _, engine) in &runs {
            scope.spawn(move || bench(engine, name, Some(1)));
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
        _ => Err("the first lines of examples/tune.rs give its usage".into()),
    }
}
