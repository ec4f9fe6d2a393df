//! Each gadget against its meaning in the clear, and what the protocols' tests share.

use super::*;
use hushgrid_algebra::Device;
use hushgrid_channel::memory::play_tapped;
use hushgrid_ot::Ideal;
use parking_lot::Mutex;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

pub(crate) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let gpu = hushgrid_testkit::gpu(Engine::new(Device::Cuda(0)));
    gpu.unwrap_or_else(|| Engine::new(Device::Cpu).unwrap())
});

/// Every frame's sender, stream and bytes, in the order of each stream.
pub(crate) struct Transcript(Vec<(usize, usize, Vec<u8>)>);

impl Transcript {
    pub fn sizes(&self) -> Vec<(usize, usize, usize)> {
        self.0.iter().map(|(side, stream, bytes)| (*side, *stream, bytes.len())).collect()
    }

    pub fn holds(&self, text: &str) -> bool {
        self.0.iter().any(|(.., bytes)| bytes.windows(text.len()).any(|w| w == text.as_bytes()))
    }

    /// Of the frames that `are_secret`, given their sender, stream and size: each is balanced, and
    /// no eight bytes come twice, as they would after a pad, a triple or a seed was used again.
    #[track_caller]
    pub fn assert_random(&self, are_secret: impl Fn(usize, usize, usize) -> bool) {
        let (mut seen, mut count) = (HashSet::new(), 0);
        let frames = self.0.iter().filter(|(side, stream, b)| are_secret(*side, *stream, b.len()));
        for (side, stream, bytes) in frames {
            let ones = bytes.iter().map(|byte| f64::from(byte.count_ones())).sum::<f64>();
            let deviations =
                (ones - 4.0 * bytes.len() as f64).abs() / (2.0 * bytes.len() as f64).sqrt();
            let place = format!("{} bytes from side {side} on stream {stream}", bytes.len());
            assert!(deviations < 7.0, "{place} are biased");
            // A query starts with its store's public seed, and the VOLE's set-up ends in zeros.
            assert!(
                bytes[16..bytes.len() - 16].chunks_exact(8).all(|word| seen.insert(word)),
                "{place} repeat others"
            );
            count += 1;
        }
        assert!(count > 0);
    }
}

/// Plays two sides in memory against an ideal OT. Each is told whether it listens.
pub(crate) fn overhear<T: Send>(
    side: impl Fn(&Channel, &Ideal, bool) -> T + Sync,
) -> ([T; 2], Transcript) {
    let (ots, frames) = (Ideal::default(), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&frames);
    let tap = move |side, stream, frame: &mut [u8]| {
        log.lock().push((side as usize, stream, frame.to_vec()));
    };
    let outcomes = play_tapped(tap, |c| Ok(side(c, &ots, true)), |c| Ok(side(c, &ots, false)));
    let mut frames = std::mem::take(&mut *frames.lock());
    frames.sort_by_key(|&(side, stream, _)| (side, stream));
    (outcomes.unwrap().into(), Transcript(frames))
}

fn compute<T: Send>(work: impl Fn(&mut Computer<'_>) -> Result<T> + Sync) -> ([T; 2], Transcript) {
    overhear(|channel, ots, leads| {
        let appetite = Appetite { ands: 0, working_bytes: 0 };
        work(&mut Computer::start(&ENGINE, channel, ots, (leads, 5), appetite).unwrap()).unwrap()
    })
}

/// The follower's shares, and the leader's.
fn split<W: Word>(values: impl IntoIterator<Item = W>) -> [Vec<W>; 2] {
    let values = Vec::from_iter(values);
    let masks = Vec::from_iter(random_blocks(values.len()).unwrap().into_iter().map(W::of));
    [values.iter().zip(&masks).map(|(value, &mask)| value.minus(mask)).collect(), masks]
}

fn joined<W: Word>([a, b]: [Vec<W>; 2], widths: &[usize]) -> Vec<W> {
    a.iter()
        .zip(b)
        .zip(widths.iter().cycle())
        .map(|((a, b), &width)| a.plus(b).cut(width))
        .collect()
}

fn bits(planes: [Vec<u64>; 2], count: usize) -> Vec<bool> {
    let plane = joined(planes, &[8]);
    (0..count).map(|row| bit(&plane, row)).collect()
}

#[test]
fn equality_looks_at_each_bit_that_counts_and_no_other() {
    for width in [1, 2, 47, 64, 77] {
        let theirs = random_blocks(9000).unwrap();
        let ours =
            Vec::from_iter(theirs.iter().zip(0..).map(|(value, row)| value ^ 1 << (row % 90)));
        let (flags, _) = compute(|c| c.equal(if c.leads { &ours } else { &theirs }, width));
        assert_eq!(bits(flags, 9000), Vec::from_iter((0..9000).map(|row| row % 90 >= width)));
    }
}

#[test]
fn a_comparison_is_exact_at_its_bound() {
    let values = [-(1 << 37), -1, 0, 1, 99, 100, 101, 1 << 32, (1i128 << 38) - 1];
    let shares = split(values.map(|value| value as u128));
    for bound in [0, 1, 100, 1 << 32, u64::MAX] {
        let (flags, _) = compute(|c| c.at_least(&shares[usize::from(c.leads)], 5, bound));
        assert_eq!(bits(flags, values.len()), values.map(|value| value >= bound.into()));
    }
}

#[test]
fn a_network_of_any_size_takes_each_row_to_its_target() {
    let sizes = (1..=40).chain([127, 129, 9001]).map(|size| (size, 1)).chain([(2, 5), (64, 3)]);
    let cases = Vec::from_iter(sizes.map(|(size, copies)| {
        let targets = Vec::from_iter((0..copies).flat_map(|_| shuffled(size).unwrap()));
        (Network { size, copies }, split(targets.iter().map(|&t| u64::from(t))), targets)
    }));
    let ([ours, theirs], _) = compute(|computer| {
        let permute = |(network, shares, targets): &(Network, [Vec<u64>; 2], Vec<u32>)| {
            let routes = computer.leads.then(|| network.route(targets.clone()));
            let mut rows = shares[usize::from(computer.leads)].clone();
            computer.permute(*network, routes.as_ref(), &[3], &mut rows).map(|()| rows)
        };
        cases.iter().map(permute).collect::<Result<Vec<_>>>()
    });
    for ((network, ..), shares) in cases.iter().zip(ours.into_iter().zip(theirs)) {
        let expected = (0..network.size as u64).cycle().take(network.size * network.copies);
        assert_eq!(joined(shares.into(), &[3]), Vec::from_iter(expected));
    }
}

#[test]
fn selected_rows_add_up_by_group() {
    let widths = [5, 16];
    for (groups, rows) in [(1, 70), (2, 1), (4, 1000), (256, 100), (128, 7000)] {
        let (values, random) = (random_blocks(2 * rows).unwrap(), random_blocks(rows).unwrap());
        // Squaring crowds some groups and leaves others empty.
        let labels =
            Vec::from_iter(random.iter().map(|&r| (r as u8 as u32).pow(2) * groups / 65536));
        let flags = Vec::from_iter(random.iter().map(|&r| (r >> 64) as u64));
        let mut expected = vec![0u128; 2 * groups as usize];
        for cell in (0..2 * rows).filter(|cell| bit(&flags, cell / 2)) {
            let total = &mut expected[2 * labels[cell / 2] as usize + cell % 2];
            *total = total.plus(values[cell]).cut(widths[cell % 2]);
        }
        let (flags, cells) = (split(flags), split(values));
        let (totals, _) = compute(|computer| {
            let side = usize::from(computer.leads);
            let (mut cells, mut totals) = (cells[side].clone(), vec![0; expected.len()]);
            computer.select(&flags[side], (&widths, 0), &mut cells)?;
            computer.add_by_group(&widths, (cells, &labels[..side * rows]), &mut totals)?;
            Ok(totals)
        });
        assert_eq!(joined(totals, &widths), expected);
    }
}

#[test]
fn zeros_go_in_and_only_noise_crosses_the_link() {
    // Enough for several orders of labels, and for silent rounds of both forms.
    let rows = 40_000;
    let (_, transcript) = compute(|computer| {
        let flags = computer.equal(&vec![0; rows], 12)?;
        let (mut cells, network) = (vec![0u128; 2 * rows], Network { size: rows, copies: 1 });
        computer.select(&flags, (&[8, 8], 0), &mut cells)?;
        let routes = computer.leads.then(|| network.route((0..rows as u32).collect()));
        computer.permute(network, routes.as_ref(), &[8], &mut vec![0u64; rows])
    });
    // The last word of some flips is not full.
    transcript.assert_random(|_, _, bytes| bytes >= 1000);
}

#[test]
fn noise_is_discrete_laplace_and_a_share_says_nothing_of_it() {
    const DRAWS: usize = 20_000;
    let scales = [0.7, 6.0];
    let (shares, _) = compute(|computer| {
        let mut rows = vec![0; 2 * DRAWS];
        computer.add_noise(&scales, &mut rows).map(|()| rows)
    });
    let noise = Vec::from_iter(joined(shares.clone(), &[16]).into_iter().map(|n| n as i128));
    for (column, scale) in scales.into_iter().enumerate() {
        let (ratio, edge) = ((-1.0 / scale).exp(), (5.0 * scale) as i128);
        let chi_squared = (-edge..=edge).map(|k| {
            let share = ratio.powi(k.abs() as i32) / (1.0 + ratio);
            let expected =
                DRAWS as f64 * if k.abs() == edge { share } else { share * (1.0 - ratio) };
            let seen = noise[column..].iter().step_by(2).filter(|&&n| n.clamp(-edge, edge) == k);
            (seen.count() as f64 - expected).powi(2) / expected
        });
        // A true sample exceeds this with a chance under e^-18 (Laurent and Massart, 2000).
        let (found, freedom) = (chi_squared.sum::<f64>(), 2.0 * edge as f64);
        assert!(found < freedom + 2.0 * (18.0 * freedom).sqrt() + 36.0, "{scale}: {found}");
    }
    for (own, place) in shares.iter().flat_map(|own| [0, 1, 127].map(|place| (own, place))) {
        let alike = own.iter().zip(&noise).filter(|&(&s, &n)| (s ^ n as u128) >> place & 1 == 0);
        assert!(alike.count().abs_diff(DRAWS) < 700);
    }
}
