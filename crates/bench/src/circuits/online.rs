//! Both parties over TLS, from the first handshake to the last output.

use std::time::Instant;

use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::Link;
use hushgrid_circuit::align::{Alphabet, Collection, Comparison, MAX_RECORDS, plain};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Party, Program, samples};
use hushgrid_programs::{Options, Protocol, Security, Summary, compare, run, search, serve_search};

use super::{DUAL, RUNS, check, median};
use crate::{Measurement, Result, Route, bad_input};

/// Of a query and of each record, as a short read has.
const SEARCHED_BASES: usize = 150;
const NEAREST: usize = 5;

/// No further run starts after this many seconds.
const PATIENCE: f64 = 40.0;

/// The two parties of one benchmark. Each measurement is a time, and then the bytes that were sent.
pub(super) struct Pair<'a> {
    pub name: String,
    pub options: Options,
    route: &'a Route,
}

impl<'a> Pair<'a> {
    /// A GPU that was asked for is opened now, outside the time.
    pub fn new(engine: &Engine, name: &str, route: &'a Route, protocol: Protocol) -> Result<Self> {
        let mut options = Options::default();
        (options.protocol, options.threads) =
            (protocol, Some(engine.install(rayon::current_num_threads)));
        if name.ends_with(DUAL) {
            options.security = Security::DualExecution;
        }
        options.device = match engine.device_used().parse() {
            Ok(chosen @ Device::Cuda(_)) => chosen,
            _ if engine.has_gpu() => Device::Auto,
            _ => Device::Cpu,
        };
        if let Device::Cuda(_) = options.device {
            options.processor =
                (protocol != Protocol::Share).then(|| options.open_processor()).transpose()?;
            options.sharing =
                (protocol != Protocol::Garble).then(|| options.open_sharing(true)).transpose()?;
        }
        Ok(Self { name: name.to_owned(), options, route })
    }

    fn measure<T: PartialEq + Send>(
        &self,
        expected: [T; 2],
        side: impl Fn(Party, Link) -> Result<(T, Summary)> + Sync,
    ) -> Result<Vec<Measurement>> {
        let mut runs = Vec::<(f64, Summary)>::new();
        while runs.len() < RUNS && runs.iter().map(|run| run.0).sum::<f64>() < PATIENCE {
            let start = Instant::now();
            let (a, b) =
                self.route.play_both(|link| side(Party::A, link), |link| side(Party::B, link))?;
            runs.push((start.elapsed().as_secs_f64(), a.1));
            check([a.0, b.0] == expected)?;
        }
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (count, (seconds, summary)) = (runs.len(), runs.swap_remove(runs.len() / 2));
        let Summary { protocol, rounds, device, and_gates, .. } = summary;
        let mut time = median(&self.name, device, self.route.scope(), and_gates, vec![seconds]);
        let (name, value) =
            (format!("{}:sent", self.name), (summary.bytes_sent + summary.bytes_received) as f64);
        let sent = Measurement { name, value, unit: "B", ..time.clone() };
        let fewer = if count < RUNS { format!("; median of {count}") } else { String::new() };
        time.note = Some(format!("{protocol}, {rounds} rounds{fewer}"));
        Ok(vec![time, sent])
    }

    fn on_random_inputs(
        &self,
        program: &Program,
        dice: &mut Dice,
        evaluate: impl Fn(&[bool]) -> Vec<bool>,
    ) -> Result<Vec<Measurement>> {
        let inputs = [Party::A, Party::B].map(|party| dice.bits(program.input_bits(party)));
        let clear = evaluate(&program.merge(&inputs[0], &inputs[1]));
        self.measure(
            [Party::A, Party::B].map(|party| program.revealed(party, &clear)),
            |party, link| run(program, party, &inputs[party as usize], link, &self.options),
        )
    }

    pub fn program(&self, program: &Program, dice: &mut Dice) -> Result<Vec<Measurement>> {
        self.on_random_inputs(program, dice, |inputs| program.circuit().evaluate(inputs))
    }

    /// So many of [`samples::lane`]. The clear result takes 64 at a time, or it would be the slower.
    pub fn lanes(&self, count: usize, dice: &mut Dice) -> Result<Vec<Measurement>> {
        let (lane, program) = (samples::lane(), samples::lanes_program(count).map_err(bad_input)?);
        self.on_random_inputs(&program, dice, |inputs| {
            let (shared, each) = inputs.split_at(lane.inputs() - samples::LANE_OWN_INPUTS);
            let some_lanes = |each: &[bool]| {
                let own = Vec::from_iter(each.chunks(samples::LANE_OWN_INPUTS));
                let word = |wire: usize| {
                    own.iter().rev().fold(0, |word, bits| word << 1 | u64::from(bits[wire]))
                };
                let shared = shared.iter().map(|&bit| u64::from(bit).wrapping_neg());
                let words =
                    lane.evaluate_words(&Vec::from_iter(shared.chain((0..own[0].len()).map(word))));
                Vec::from_iter(
                    (0..own.len()).flat_map(|at| words.iter().map(move |word| word >> at & 1 == 1)),
                )
            };
            each.chunks(64 * samples::LANE_OWN_INPUTS).flat_map(some_lanes).collect()
        })
    }

    pub fn search(&self, records: usize, dice: &mut Dice) -> Result<Vec<Measurement>> {
        let mut record = || [&b">\n"[..], &dice.picks(b"ACGT", SEARCHED_BASES), b"\n"].concat();
        let query = Comparison::edit(Alphabet::Acgt).read(&record(), None).map_err(bad_input)?;
        let file = Vec::from_iter((0..records.min(MAX_RECORDS + 1)).flat_map(|_| record()));
        let collection = Collection::read(Alphabet::Acgt, &file).map_err(bad_input)?;
        self.measure(
            [plain::search(query.codes(), &collection, NEAREST), Vec::new()],
            |party, link| match party {
                Party::A => search(&query, NEAREST, link, &self.options),
                Party::B => {
                    Ok((Vec::new(), serve_search(&collection, NEAREST, link, &self.options)?))
                }
            },
        )
    }

    pub fn alignment(
        &self,
        comparison: &Comparison,
        length: usize,
        dice: &mut Dice,
    ) -> Result<Vec<Measurement>> {
        comparison.program([length; 2]).map_err(bad_input)?;
        let letters = Vec::from_iter(
            (b'A'..=b'Z').filter(|&letter| comparison.read(&[letter], None).is_ok()),
        );
        let [a, b] = [(); 2]
            .map(|()| comparison.read(&dice.picks(&letters, length), None).map_err(bad_input));
        let sequences = [a?, b?];
        let expected = plain::compare(comparison, sequences[0].codes(), sequences[1].codes());
        self.measure([expected; 2], |party, link| {
            compare(&sequences[party as usize], link, &self.options)
        })
    }
}
