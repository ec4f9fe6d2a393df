//! Choosing, for each top-level step of a circuit, how to compute it.
//!
//! Party a measures the link, plans, and tells party b. The plan follows from the circuit, the link
//! and the two sides' hardware, and never from an input.

mod agreement;
mod cost;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};

use hushgrid_channel::Speed;
use hushgrid_circuit::{Circuit, Profile, Profiler, Shallower, Step};
use hushgrid_garble::{BYTES_PER_AND, Schedule, swaps};
use hushgrid_share::Tapes;

use crate::Protocol;
pub(crate) use agreement::agree;
use cost::{Means, Shape, shared_bytes};

/// Swapping smaller regions pays if a mebibyte takes this many seconds, as at 1 Gbit/s.
const SLOW_MEBIBYTE: f64 = 0.008;
/// Looking closer at a step takes time too, so it must stand to gain this many seconds.
const LEAST_GAIN: f64 = 0.002;

/// So does looking at sharing at all, so a circuit that garbles within this is garbled.
const QUICK_SECONDS: f64 = 0.15;

/// How one step is computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    Garbled,
    Shared,
    /// Shared, with shallow gadgets.
    Shallow,
}

/// Whether a side can share on a GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Card {
    None,
    /// If that is faster.
    Optional,
    /// The user has asked for it.
    Required,
}

/// One side's hardware.
#[derive(Clone, Copy)]
pub(crate) struct Offer {
    pub threads: usize,
    pub card: Card,
}

/// The same on both sides.
#[derive(Debug, PartialEq)]
pub(crate) struct Plan {
    pub methods: Vec<Method>,
    /// Whether smaller garbled regions are swapped too.
    pub link_is_slow: bool,
    /// Whether a side that may share on a GPU does.
    pub uses_gpu: bool,
}

/// Plans one circuit, for any link.
pub(crate) struct Planner<'a> {
    circuit: &'a Circuit,
    regions: Vec<Region<'a>>,
    tools: RefCell<(Profiler, Shallower, Tapes)>,
    /// So many circuits like it share the time of opening a GPU.
    batches: usize,
}

/// A top-level step, and what has been worked out about it.
struct Region<'a> {
    step: &'a Step,
    profile: OnceCell<Profile>,
    shared: OnceCell<Shape>,
    shallow_step: OnceCell<Step>,
    shallow: OnceCell<Shape>,
}

impl Plan {
    fn garbled(circuit: &Circuit) -> Self {
        Self {
            methods: vec![Method::Garbled; circuit.steps().len()],
            link_is_slow: false,
            uses_gpu: false,
        }
    }
}

impl<'a> Planner<'a> {
    pub fn new(circuit: &'a Circuit) -> Self {
        let region = |step| {
            let (profile, shared, shallow_step, shallow) = Default::default();
            Region { step, profile, shared, shallow_step, shallow }
        };
        Self {
            circuit,
            regions: circuit.steps().iter().map(region).collect(),
            tools: RefCell::default(),
            batches: 1,
        }
    }

    pub fn one_of(self, batches: usize) -> Self {
        Self { batches: batches.max(1), ..self }
    }

    fn profile<'r>(&self, region: &'r Region) -> &'r Profile {
        region.profile.get_or_init(|| self.tools.borrow_mut().0.step(region.step))
    }

    /// A step that cannot be made shallow within the limits on gates stays as it is.
    fn step<'r>(&self, region: &'r Region, method: Method) -> &'r Step {
        let make =
            || self.tools.borrow_mut().1.step(region.step).unwrap_or_else(|_| region.step.clone());
        if method == Method::Shallow { region.shallow_step.get_or_init(make) } else { region.step }
    }

    fn shape<'r>(&self, region: &'r Region, method: Method) -> &'r Shape {
        if method == Method::Shallow { &region.shallow } else { &region.shared }.get_or_init(|| {
            let step = self.step(region, method);
            let (profiler, _, tapes) = &mut *self.tools.borrow_mut();
            Shape::new(step, &profiler.step(step), tapes.passes(step))
        })
    }

    /// The steps that a plan runs.
    pub fn steps(&self, plan: &Plan) -> Vec<Step> {
        self.regions
            .iter()
            .zip(&plan.methods)
            .map(|(region, &method)| self.step(region, method).clone())
            .collect()
    }

    /// About the bytes that a plan sends, both ways together.
    pub fn bytes(&self, plan: &Plan) -> u64 {
        let (mut garbled, mut shared, mut exchanges) = (0u64, 0, 0u64);
        for (region, &method) in self.regions.iter().zip(&plan.methods) {
            if method == Method::Garbled {
                garbled += region.step.and_gates();
            } else {
                let shape = self.shape(region, method);
                (shared, exchanges) =
                    (shared + shape.ands, exchanges.saturating_add(shape.exchanges));
            }
        }
        (garbled * BYTES_PER_AND).saturating_add(shared_bytes(shared, exchanges))
    }

    /// The plan that should be fastest, and its seconds.
    pub fn plan(&self, protocol: Protocol, link: Speed, offers: [Offer; 2]) -> (Plan, f64) {
        let link_is_slow = f64::from(1 << 20) / link.rate + link.round_trip > SLOW_MEBIBYTE;
        let has_choice = offers.iter().any(|offer| offer.card == Card::Optional);
        let plans = [false, true].into_iter().filter(|&gpu| has_choice || !gpu).map(|uses_gpu| {
            let side = |Offer { threads, card }| {
                (threads, card == Card::Required || uses_gpu && card == Card::Optional)
            };
            let means = Means { link, sides: offers.map(side) };
            let (methods, seconds) = self.choose(protocol, &means, link_is_slow, uses_gpu);
            (Plan { methods, link_is_slow, uses_gpu }, seconds)
        });
        plans.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a plan without a GPU")
    }

    /// The better way to share a region, and its seconds, which are only a bound where it could
    /// never beat `rival`.
    fn sharing(&self, region: &Region, means: &Means, rival: f64) -> (Method, f64) {
        let (ands, profile) = (region.step.and_gates(), self.profile(region));
        let at_best = |ands, exchanges| means.shared(&Shape { ands, exchanges, visits: 0 });
        let quick = means.shared(&Shape::new(region.step, profile, 1));
        // Shallow gadgets leave about the logarithm of a chain of 64, for more ANDs.
        let may_gain =
            quick.min(rival) - at_best(ands + ands / 8, profile.depth() / 12) > LEAST_GAIN;
        let seconds = |method| (method, means.shared(self.shape(region, method)));
        let plain = if quick < rival { seconds(Method::Shared) } else { (Method::Shared, quick) };
        may_gain
            .then(|| seconds(Method::Shallow))
            .filter(|shallow| shallow.1 < plain.1)
            .unwrap_or(plain)
    }

    /// The cheapest path through the steps, where changing protocol has a price (Viterbi, 1967).
    fn choose(
        &self,
        protocol: Protocol,
        means: &Means,
        link_is_slow: bool,
        opens_gpu: bool,
    ) -> (Vec<Method>, f64) {
        let garbled = Vec::from_iter(self.regions.iter().map(|region| {
            let is_swapped = swaps(region.step, Schedule::Auto, link_is_slow);
            means.garbled(region.step, self.profile(region).depth(), is_swapped)
        }));
        let openings = if opens_gpu { 1.0 / self.batches as f64 } else { 0.0 };
        let set_ups =
            [means.garbling_set_up(), means.sharing_set_up(self.circuit.and_gates(), openings)];
        let inputs = means.import(self.circuit.inputs() / 2);
        let all_garbled = (
            vec![Method::Garbled; garbled.len()],
            set_ups[0] + inputs + garbled.iter().sum::<f64>(),
        );
        if protocol == Protocol::Garble
            || protocol == Protocol::Auto && all_garbled.1 <= set_ups[1].max(QUICK_SECONDS)
        {
            return all_garbled;
        }
        let shared = Vec::from_iter(self.regions.iter().zip(&garbled).map(|(region, garbled)| {
            let rival =
                if protocol == Protocol::Share { f64::INFINITY } else { garbled + means.import(0) };
            self.sharing(region, means, rival)
        }));
        let all_shared = (
            shared.iter().map(|it| it.0).collect(),
            set_ups[1] + shared.iter().map(|it| it.1).sum::<f64>(),
        );
        if protocol == Protocol::Share {
            return all_shared;
        }
        // The best seconds so far if the last step is garbled or shared, and whether it changed.
        let (mut best, mut changes) = ([f64::INFINITY, 0.0], Vec::new());
        for (index, region) in self.regions.iter().enumerate() {
            let wires = region.step.operands().iter().map(|wires| wires.len()).sum();
            let changed = [best[1] + means.import(wires), best[0] + means.exchange()];
            changes.push([0, 1].map(|side| changed[side] < best[side]));
            best = [
                best[0].min(changed[0]) + garbled[index],
                best[1].min(changed[1]) + shared[index].1,
            ];
        }
        let (mut side, mut methods) = (usize::from(best[1] < best[0]), Vec::new());
        let seconds = set_ups[0] + set_ups[1] + best[side];
        for (index, changed) in changes.iter().enumerate().rev() {
            methods.push([Method::Garbled, shared[index].0][side]);
            side ^= usize::from(changed[side]);
        }
        methods.reverse();
        [all_garbled, all_shared, (methods, seconds)]
            .into_iter()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .expect("there are three")
    }
}
