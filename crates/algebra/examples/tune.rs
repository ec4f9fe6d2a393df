//! Compares tunings of the GPU's kernels.
//!
//! ```text
//! tune cubins FOLDER CURVE KERNEL TUNING...   compile for an H100, to read with cuobjdump
//! tune time BENCHMARK,... TUNING...           time on the first GPU, or emulation without one
//! ```
//!
//! A tuning is `default`, or changes to it such as `window=5,blocks=3`. `ROWS` in the environment
//! sets the size of the batch, and `KERNELS`, such as `miller_loop,final_exponentiation`, limits
//! the changes to those kernels.

use std::error::Error;
use std::time::Instant;

use hushgrid_algebra::testing::{self, Tuning};
use hushgrid_algebra::{Curve, Device, Engine, Strength, bench};

type Outcome = Result<(), Box<dyn Error>>;

fn retune(changes: &str, mut tuning: Tuning) -> Tuning {
    for (name, value) in changes.split(',').filter_map(|change| change.split_once('=')) {
        let value: u32 = value.parse().expect("a number");
        match name {
            "threads" => tuning.threads = value,
            "blocks" => tuning.blocks = value,
            "rows" => tuning.rows = value,
            "window" => tuning.window = value,
            "products" => tuning.inline_products = value != 0,
            "special" => tuning.special_form = value != 0,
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

fn time(names: &str, tunings: &[String]) -> Outcome {
    let base = Engine::new(Device::Cuda(0)).or_else(|_| Engine::new(Device::Cpu))?;
    let mut runs = vec![];
    for name in names.split(',') {
        for changes in tunings {
            let owned = changes.clone();
            runs.push((
                name,
                changes,
                testing::retuned(&base, move |kernel, tuning| {
                    if is_chosen(kernel) { retune(&owned, tuning) } else { tuning }
                })?,
            ));
        }
    }
    // A one-row run of each compiles them all side by side. Failures show again below.
    std::thread::scope(|scope| {
        for (name, _, engine) in &runs {
            scope.spawn(move || bench::run(engine, name, Some(1)));
        }
    });
    for (name, changes, engine) in runs {
        print!("{name:24} {changes:40}");
        match bench::run(
            &engine,
            name,
            std::env::var("ROWS").ok().and_then(|rows| rows.parse().ok()),
        ) {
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
        _ => Err(
            "usage: tune cubins FOLDER CURVE KERNEL TUNING... | tune time BENCHMARK,... TUNING..."
                .into(),
        ),
    }
}
