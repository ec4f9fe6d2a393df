use hushgrid_channel::{Channel, Result, Side, memory};
use hushgrid_circuit::{Backend, Circuit, Input, Party};
use hushgrid_ot::Ideal;
use hushgrid_share::{Processor, Setup, Sharing, Spent};

/// The CPU, and the GPU or else its emulation.
pub fn processors() -> [Processor; 2] {
    let gpu = hushgrid_testkit::gpu(Processor::gpu(0));
    [Processor::cpu(2).unwrap(), gpu.unwrap_or_else(|| Processor::emulated_gpu().unwrap())]
}

pub fn xor(a: &[bool], b: &[bool]) -> Vec<bool> {
    a.iter().zip(b).map(|(a, b)| a ^ b).collect()
}

/// Computes each circuit on the two sides' shares, and checks it against the clear result. Triples
/// are ordered ahead for the first alone.
pub fn play(
    jobs: &[(&Circuit, [Vec<bool>; 2])],
    processors: [&Processor; 2],
    tap: impl Fn(Side, usize, &mut [u8]) + Send + Sync + 'static,
) -> Result<Spent> {
    let ots = &Ideal::default();
    let side = |channel: &Channel, party: Party| {
        let setup =
            Setup { channel, party, ots, processor: processors[party as usize], count: &|_| {} };
        Sharing::during(setup, jobs[0].0.and_gates(), |sharing| {
            let outputs = jobs.iter().map(|(circuit, shares)| {
                sharing.compute(circuit, &[Input::Shared(&shares[party as usize])])
            });
            Ok((outputs.collect::<Result<Vec<_>>>()?, sharing.spent()))
        })
    };
    let (a, b) = memory::play_tapped(tap, |a| side(a, Party::A), |b| side(b, Party::B))?;
    for (index, (circuit, [ours, theirs])) in jobs.iter().enumerate() {
        assert!(
            xor(&a.0[index], &b.0[index]) == circuit.evaluate(&xor(ours, theirs)),
            "circuit {index}"
        );
    }
    Ok(a.1)
}
