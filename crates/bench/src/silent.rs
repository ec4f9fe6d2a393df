//! Silent OT with no link: whole rounds of Ferret into correlated OTs, which stay where they are made.

use std::sync::Arc;
use std::time::Instant;

use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::random;
use hushgrid_ot::silent::{Batch, Ferret, Form, Processor};
use hushgrid_runtime::{Gpu, Site};

use crate::{Family, Measurement, Result, Run, bad_input, wrong_result};

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["ot/silent"],
    claims: |name| name.starts_with("ot/"),
    run: Run::Alone(run),
};

const RUNS: usize = 5;
/// The outputs of a large round that the next does not spend.
const ROUND: usize = 15_007_744;

fn device_failure(error: hushgrid_runtime::Error) -> crate::Error {
    crate::Error::Engine(error.into())
}

/// `ot/silent` takes the fastest kernel, and `ot/aesni` and the like that one. The figure is the
/// slower side's, with the small first round included.
fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Result<Vec<Measurement>> {
    let threads = engine.install(rayon::current_num_threads);
    let ordinal =
        if let Ok(Device::Cuda(ordinal)) = engine.device_used().parse() { ordinal } else { 0 };
    let processor = match &name["ot/".len()..] {
        "silent" if engine.has_gpu() => {
            Processor::gpu(&Arc::new(Gpu::open(ordinal).map_err(device_failure)?))?
        }
        "silent" => Processor::cpu(threads)?,
        kernel => (Processor::on_cpu(threads)?.into_iter().find(|it| it.name() == kernel))
            .ok_or_else(|| bad_input(format!("there is no benchmark {name:?}; try ot/silent")))?,
    };
    let (device, scope, rounds) = match processor.site() {
        Site::Host => (Device::Cpu, "host", 2 * threads),
        Site::Card(_) => (Device::Cuda(ordinal), "resident", 64),
    };
    let (rows, mut batches) = (rows.unwrap_or(rounds * ROUND), [None, None]);
    let mut times =
        (0..RUNS).map(|_| time(&processor, rows, &mut batches)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let (name, device, scope, seconds) =
        (name.into(), device.to_string(), scope.into(), times[RUNS / 2]);
    Ok(vec![Measurement {
        name,
        device,
        scope,
        value: rows as f64 / seconds,
        unit: "OT/s",
        rows,
        seconds,
        note: None,
    }])
}

/// It checks every output of the last round, which depends on all the rounds before.
fn time(processor: &Processor, count: usize, batches: &mut [Option<Batch>; 2]) -> Result<f64> {
    let ([salt, delta], mut noise) =
        (random::value::<[u128; 2]>()?.map(|x| x | 1), vec![0u128; Ferret::BASE]);
    random::fill(&mut noise)?;
    let mut sides = Vec::new();
    for (side, spare) in batches.iter_mut().enumerate() {
        let base = Vec::from_iter(noise.iter().map(|x| x & !1 ^ (delta * (x & side as u128))));
        let (own, base) =
            ((side == 0).then_some(delta), base.first_chunk().expect("it is that long"));
        let ferret = Ferret::new(processor, salt, own, base, count as u64, Form::Labels)?;
        let batch = ferret.batch(spare.take())?;
        sides.push((spare.insert(batch), ferret, 0.0));
    }
    while let blocks @ 1.. = sides[0].1.message_blocks() {
        let mut message = vec![0; blocks];
        for (batch, ferret, seconds) in &mut sides {
            let start = Instant::now();
            ferret.round(&mut message, batch)?;
            *seconds += start.elapsed().as_secs_f64();
        }
    }
    let commands = processor.site().commands(false).map_err(device_failure)?;
    let mut labels = [(); 2].map(|()| vec![0u128; sides[0].0.count]);
    for ((batch, ..), labels) in sides.iter().zip(&mut labels) {
        commands.read(&batch.memory, bytemuck::cast_slice_mut(labels)).map_err(device_failure)?;
    }
    let holds =
        labels[0].iter().zip(&labels[1]).all(|(q, t)| *q != 0 && *t == q ^ (delta * (t & 1)));
    if holds {
        Ok(f64::max(sides[0].2, sides[1].2))
    } else {
        Err(wrong_result("the OTs are not correlated"))
    }
}
