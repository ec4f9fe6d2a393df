use hushgrid_algebra::Device;
use hushgrid_channel::Link;
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Party, Program};
use hushgrid_garble::Processor;
use hushgrid_programs::{Options, Protocol, Schedule, Summary, run};
use std::time::Duration;

pub const TIMEOUT: Duration = Duration::from_secs(60);

pub fn options(schedule: Schedule, threads: usize) -> Options {
    let mut options = Options::default();
    (options.schedule, options.threads) = (schedule, Some(threads));
    options.protocol = Protocol::Garble;
    options
}

/// The best CPU kernel, and the GPU or else its emulation. A unit test shows that the other CPU
/// kernels give the same bytes.
pub fn processors() -> Vec<Processor> {
    let gpu = hushgrid_testkit::gpu(Processor::open(Device::Cuda(0)));
    vec![Processor::on_cpu().swap_remove(0), gpu.unwrap_or_else(Processor::emulated_gpu)]
}

pub fn together<A, B: Send>(a: impl FnOnce() -> A, b: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let b = scope.spawn(b);
        (a(), b.join().unwrap())
    })
}

/// Runs a program on random inputs, and checks what each side learns against the clear result.
pub fn check_over(
    links: (Link, Link),
    program: &Program,
    options: [&Options; 2],
    dice: &mut Dice,
) -> Summary {
    let inputs = [Party::A, Party::B].map(|party| dice.bits(program.input_bits(party)));
    let clear = program.circuit().evaluate(&program.merge(&inputs[0], &inputs[1]));
    let side = |party: Party, link| {
        let options = options[party as usize];
        let (outputs, summary) =
            run(program, party, &inputs[party as usize], link, options).unwrap();
        assert!(outputs == program.revealed(party, &clear), "party {party}, {}", options.schedule);
        summary
    };
    together(|| side(Party::A, links.0), || side(Party::B, links.1)).0
}

pub fn check(program: &Program, options: [&Options; 2], dice: &mut Dice) -> Summary {
    check_over(Link::loopback(TIMEOUT).unwrap(), program, options, dice)
}
