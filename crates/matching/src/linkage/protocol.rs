//! Linking rows under several rules, without showing which of them matched.
//!
//! 1. The connector gives each of its rows a token: its place in a secret order.
//! 2. For each rule, circuit PSI gives shares of a flag and a token for each of the listener's bins.
//! 3. The listener knows each bin's row, and a network moves the shares there.
//! 4. The rules run from last to first, and each row's flag selects its token over the one so far.
//! 5. The tokens are opened to the listener, which tells the connector the set of them.
//!
//! Every rule is padded to the number of rows, so neither blanks nor repeats show.

use super::fields::Fields;
use super::{MOST_ROWS, Rules};
use crate::on_shares::{Computer, Network, Word, bit, random_blocks, shuffled};
use crate::protocols::COUNT_BYTES;
use crate::protocols::circuit_psi::{EMPTY, Keys, Layout, Matcher, Shape};
use crate::terms::{Proposal, Terms};
use crate::{Options, Result, Stage};
use hushgrid_algebra::Engine;
use hushgrid_channel::{Channel, violation};
use hushgrid_ot::Source;

/// What a side holds for each row, beside its shelf. Working space is a quarter of the memory, and
/// this may take as much again and two fifths more.
const ROW_BYTES: u64 = 64;
/// The rows that are selected together.
const STEP_ROWS: usize = 1 << 20;

/// A row's link: its number among all links, from 1, and its rule, from 1. Zero is none.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub id: u32,
    pub rule: u16,
}

pub(super) struct Linked {
    pub rows: Vec<Found>,
    pub shows_rule: bool,
    pub peer_rows: u64,
    pub device: String,
}

/// A row's shares are one word: the flag, the token above it, and perhaps the rule above that.
struct Plan {
    terms: Terms,
    layout: Layout,
    network: Network,
    token_bits: u32,
    shows_rule: bool,
}

impl Plan {
    fn agree(channel: &Channel, fields: &Fields, rules: &Rules, options: &Options) -> Result<Self> {
        let (rows, memory) = (fields.rows as u64, &fields.shelf.memory);
        let proposal = Proposal::send(channel, options, memory, rows, rules.show_rule.into())?;
        let terms = proposal.settle(channel, "rows")?;
        let Terms { peer_keys, working_bytes, .. } = terms;
        if peer_keys > MOST_ROWS {
            return Err(violation("it has more rows than linkage takes"));
        }
        let (receiver_keys, sender_keys) =
            if terms.listens { (rows, peer_keys) } else { (peer_keys, rows) };
        let token_bits = sender_keys.next_power_of_two().ilog2();
        let (sets, widths) =
            (rules.rules.len() as u64, vec![(1 + token_bits as usize).div_ceil(8)]);
        let layout =
            Layout::new(Shape { receiver_keys, sender_keys, sets, widths, led: 0, working_bytes });
        terms.need(layout.needed_bytes().max(ROW_BYTES * rows.max(peer_keys) * 5 / 7))?;
        let network = Network { size: layout.all_bins(), copies: 1 };
        let shows_rule = rules.show_rule && terms.peer_wish == 1;
        Ok(Self { terms, layout, network, token_bits, shows_rule })
    }

    fn rows(&self) -> usize {
        self.layout.shape.receiver_keys as usize
    }

    fn width_with_rule(&self) -> [usize; 1] {
        [self.layout.shape.widths[0] + usize::from(self.shows_rule)]
    }

    fn traffic(&self) -> u64 {
        let products = (self.network.switches() + 2 * self.rows()) as u64;
        let each = 100 * self.layout.shape.widths[0] as u64 + 31;
        self.layout.traffic() + self.layout.shape.sets * products * each / 100
    }
}

pub(super) fn link(
    (engine, channel, ots): (&Engine, &Channel, &dyn Source),
    fields: &Fields,
    rules: &Rules,
    options: &Options,
) -> Result<Linked> {
    let plan @ Plan { terms, layout, .. } = &Plan::agree(channel, fields, rules, options)?;
    options.foretell(plan.traffic());
    let (count, all) = (rules.rules.len(), terms.keys + terms.peer_keys);
    options.report(Stage::Matching, 0, all);
    let mut matcher = Matcher::start(engine, channel, ots, (terms.listens, terms.salt), layout)?;
    matcher
        .computer
        .foresee_products(terms.listens, count * (plan.network.switches() + plan.rows()));
    matcher.computer.foresee_products(!terms.listens, count * plan.rows());
    let tokens = shuffled(if terms.listens { 0 } else { fields.rows })?;
    let mut best = vec![0u64; plan.rows()];
    for rule in (0..count).rev() {
        let mut hits = try_rule(&mut matcher, plan, fields.keys(engine, rules, rule)?, &tokens)?;
        let label =
            ((rule as u64) << (1 + plan.token_bits)).times(terms.listens && plan.shows_rule);
        for (best, hits) in best.chunks_mut(STEP_ROWS).zip(hits.chunks_mut(STEP_ROWS)) {
            let flags = flags_of(hits);
            for (hit, best) in hits.iter_mut().zip(&*best) {
                *hit = *hit & ((2 << plan.token_bits) - 1) ^ label ^ best;
            }
            matcher.computer.select(&flags, (&plan.width_with_rule(), 0), hits)?;
            best.iter_mut().zip(hits).for_each(|(best, change)| *best ^= *change);
        }
        options.report(Stage::Matching, all * (count - rule) as u64 / count as u64, all);
    }
    let computer = &mut matcher.computer;
    if terms.min_shared > 0 {
        let linked = computer.count(&flags_of(&best), best.len(), COUNT_BYTES)?;
        if !computer.reaches(linked, COUNT_BYTES, terms.min_shared)? {
            return Err(terms.too_few("of the listener's rows link"));
        }
    }
    let rows = reveal(computer, plan, best, &tokens)?;
    let (shows_rule, device) = (plan.shows_rule, computer.device());
    Ok(Linked { rows, shows_rule, peer_rows: terms.peer_keys, device })
}

fn flags_of(shares: &[u64]) -> Vec<u64> {
    let word = |shares: &[u64]| shares.iter().rev().fold(0, |word, share| word << 1 | share & 1);
    shares.chunks(64).map(word).collect()
}

/// Shares of each of the listener's rows' flag and token under one rule.
fn try_rule(
    matcher: &mut Matcher<'_>,
    plan @ Plan { layout, network, .. }: &Plan,
    keyed: super::fields::Keyed,
    tokens: &[u32],
) -> Result<Vec<u64>> {
    let leads = matcher.computer.leads;
    let load = |bucket| {
        let mut keys = Keys::default();
        keyed.each(layout.partitions(bucket), |digest, rows| {
            if let &[row] = rows {
                keys.digests.push(digest);
                keys.labels.push(row);
                keys.cells.extend(tokens.get(row as usize).map(|&token| u64::from(token) << 1));
            }
        });
        // Random keys fill the bucket, so that its time does not show the blanks and repeats.
        let room = if leads { layout.receiver_capacity } else { layout.sender_capacity };
        keys.digests.extend(random_blocks(room.saturating_sub(keys.digests.len()))?);
        keys.labels.resize(keys.digests.len(), EMPTY);
        keys.cells.resize(if leads { 0 } else { keys.digests.len() }, 0);
        Ok(keys)
    };
    let (mut shares, mut targets) = (Vec::with_capacity(network.size), Vec::new());
    targets.reserve(if leads { network.size } else { 0 });
    for buckets in layout.batches() {
        let matches = matcher.run(buckets, load)?;
        let cells = matches.cells.iter().enumerate();
        shares.extend(cells.map(|(bin, cell)| cell & !1 | u64::from(bit(&matches.flags, bin))));
        targets.extend(matches.labels);
    }
    drop(keyed);
    let engine = matcher.computer.engine;
    let routes = leads.then(|| engine.install(|| network.route(completed(targets))));
    matcher.computer.permute(*network, routes.as_ref(), &layout.shape.widths, &mut shares)?;
    shares.truncate(plan.rows());
    Ok(shares)
}

/// Sends the empty bins, whose flags are clear, to the places that no key's bin goes to.
fn completed(mut targets: Vec<u32>) -> Vec<u32> {
    let mut is_taken = vec![false; targets.len()];
    targets.iter().filter(|&&row| row != EMPTY).for_each(|&row| is_taken[row as usize] = true);
    let free = (0..).zip(is_taken).filter(|&(_, is_taken)| !is_taken);
    let empty = targets.iter_mut().filter(|row| **row == EMPTY);
    empty.zip(free).for_each(|(row, (place, _))| *row = place);
    targets
}

fn reveal(
    computer: &Computer<'_>,
    plan: &Plan,
    best: Vec<u64>,
    tokens: &[u32],
) -> Result<Vec<Found>> {
    let (leads, stream) = (computer.leads, computer.stream());
    let Shape { sender_keys, sets, .. } = plan.layout.shape;
    let opened = computer.reveal(&plan.width_with_rule(), &{ best }, [leads, !leads])?;
    let parts = |word: u64| {
        let token = (word >> 1 & ((1 << plan.token_bits) - 1)) as usize;
        (word & 1 == 1).then_some((token, (word >> (1 + plan.token_bits)) as u8 as u16 + 1))
    };
    // For each token, the first rule by which any row links to it; without the rules, just a one.
    let mut firsts = vec![0u16; sender_keys as usize];
    if let Some(opened) = &opened {
        for (token, rule) in opened.iter().filter_map(|&word| parts(word)) {
            let first = firsts.get_mut(token).ok_or_else(|| violation("it has no such row"))?;
            *first = if *first == 0 { rule } else { rule.min(*first) };
        }
        stream.send(&firsts)?;
    } else {
        stream.receive_into(&mut firsts)?;
    }
    if firsts.iter().any(|&rule| u64::from(rule) > sets) {
        return Err(violation("it named a rule that there is not"));
    }
    let number = |count: &mut u32, &rule: &u16| {
        *count += u32::from(rule > 0);
        Some(if rule > 0 { *count } else { 0 })
    };
    let ids = Vec::from_iter(firsts.iter().scan(0, number));
    let found = |(token, rule): (usize, u16)| Found { id: ids[token], rule };
    Ok(match opened {
        Some(opened) => {
            opened.iter().map(|&word| parts(word).map(found).unwrap_or_default()).collect()
        }
        None => {
            tokens.iter().map(|&token| found((token as usize, firsts[token as usize]))).collect()
        }
    })
}
