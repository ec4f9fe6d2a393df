//! Garbled circuits and alignment. Their rows are AND gates.

use super::{Family, Measurement};
use crate::outcome::Result;
use hushgrid_algebra::{Device, Engine};
use hushgrid_garble::{Options, bench};

pub const FAMILY: Family = Family {
    usual: || bench::USUAL.to_vec(),
    claims: |name| bench::OPERATIONS.iter().any(|operation| name.starts_with(operation)),
    run,
};

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    let figures = bench::run(name, rows, &options(engine))?;
    Ok(figures.into_iter().map(|figure| measurement(name, figure)).collect())
}

pub fn options(engine: &Engine) -> Options {
    let mut options = Options::default();
    options.threads = Some(engine.install(rayon::current_num_threads));
    options.device = match engine.device_used().parse() {
        Ok(chosen @ Device::Cuda(_)) => chosen,
        _ if engine.has_gpu() => Device::Auto,
        _ => Device::Cpu,
    };
    options
}

pub fn measurement(name: &str, figure: bench::Figure) -> Measurement {
    Measurement {
        name: name.to_owned(),
        device: figure.device.to_string(),
        scope: figure.scope,
        value: figure.value,
        unit: figure.unit,
        rows: figure.and_gates as usize,
        seconds: figure.seconds,
    }
}
