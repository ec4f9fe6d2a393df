//! What the sides tell each other about their columns, and the sizes that follow from it.

use super::decimal::{Clip, LIMIT, MOST_DIGITS};
use super::{MOST_GROUPS, MOST_SUMS, Party};
use crate::on_shares::{Computer, Grouping};
use crate::protocols::COUNT_BYTES;
use crate::protocols::circuit_psi::{Layout, Shape};
use crate::terms::{MOST_NAME_BYTES, Proposal, Terms, swap_names};
use crate::{Error, Result};
use hushgrid_channel::{Channel, Stream, violation};

/// A sum's share, whatever its cells hold.
pub(super) const SUM_BYTES: usize = 16;
/// Groups' names are padded to a power of two, and to this at least.
const LEAST_NAME_BYTES: usize = 64;

/// One side's question, without its names.
#[derive(Clone, Copy)]
struct Outline {
    clip: Option<Clip>,
    sums: u64,
    /// Zero on a side that does not group.
    slots: u64,
    name_bytes: u64,
    min_group: u64,
    places: [u8; MOST_SUMS],
}

/// A column of the answer.
pub(super) struct Sum {
    pub name: String,
    pub places: u32,
    clip: Option<Clip>,
}

/// The same on both sides, but for `terms` and `groups_here`.
pub(super) struct Agreement {
    pub terms: Terms,
    /// The listener's, and the connector's.
    pub sums: [Vec<Sum>; 2],
    pub group_by: Option<String>,
    pub groups_here: bool,
    pub slots: usize,
    pub name_bytes: usize,
    /// A lone total is shown even if it is of no keys, unless more than one was asked for.
    pub min_group: u64,
    /// The scale of each column's noise, the count's first. It is empty without noise.
    pub scales: Vec<f64>,
}

impl Outline {
    fn of(Party { question, heading, .. }: &Party) -> Self {
        let longest = heading.slots.iter().flatten().map(String::len).max().unwrap_or(0);
        let mut places = [0; MOST_SUMS];
        places.iter_mut().zip(heading.places(question.clip)).for_each(|(to, p)| *to = p as u8);
        Self {
            clip: question.clip,
            sums: heading.sums.len() as u64,
            slots: heading.group_by.as_ref().map_or(0, |_| heading.slots.len() as u64),
            name_bytes: longest.next_power_of_two().max(LEAST_NAME_BYTES) as u64,
            min_group: question.min_group,
            places,
        }
    }

    /// Sends it, and gives the peer's.
    fn exchange(self, stream: Stream<'_>) -> Result<Self> {
        let Clip { low, high, places } = self.clip.unwrap_or(Clip { low: 1, high: 0, places: 0 });
        stream.send(&[[self.sums, self.slots, self.name_bytes, self.min_group, places.into()]])?;
        stream.send(&[[low, high]]).and_then(|()| stream.send(&[self.places]))?;
        let [sums, slots, name_bytes, min_group, clip_places] = stream.receive_one::<[u64; 5]>()?;
        let ([low, high], places) =
            (stream.receive_one()?, stream.receive_one::<[u8; MOST_SUMS]>()?);
        let is_power = |value: u64, most: usize| {
            value.is_power_of_two() && value <= most.next_power_of_two() as u64
        };
        if sums > MOST_SUMS as u64
            || slots > 0 && !is_power(slots, MOST_GROUPS)
            || !is_power(name_bytes, MOST_NAME_BYTES)
            || places.map(u64::from).iter().chain([&clip_places]).any(|&p| p > MOST_DIGITS.into())
        {
            return Err(violation("it described its columns with impossible numbers"));
        }
        let clip = (low <= high).then_some(Clip { low, high, places: clip_places as u32 });
        Ok(Self { clip, sums, slots, name_bytes, min_group, places })
    }

    /// Its sums, and its column to group by.
    fn named(&self, mut names: Vec<String>) -> (Vec<Sum>, Option<String>) {
        let group_by = (self.slots > 0).then(|| names.pop()).flatten();
        let sum =
            |(name, places): (String, u8)| Sum { name, places: places.into(), clip: self.clip };
        (names.into_iter().zip(self.places).map(sum).collect(), group_by)
    }
}

impl Agreement {
    /// `keys` is how many this side declares.
    pub fn reach(channel: &Channel, party: &Party, keys: u64) -> Result<Self> {
        let Party { options, heading, ledger, question, .. } = party;
        let proposal = Proposal::send(channel, options, &ledger.shelf.memory, keys, 0)?;
        let (terms, ours) = (proposal.settle(channel, "keys")?, Outline::of(party));
        let theirs = ours.exchange(channel.stream(0))?;
        if ours.slots > 0 && theirs.slots > 0 {
            return Err(Error::Mismatch("both have --group-by, and only one may".into()));
        }
        for (asks, sums) in [(ours, theirs), (theirs, ours)] {
            let is_kept = |clip| sums.clip.is_some_and(|own| own.is_like(clip));
            if let Some(clip) =
                asks.clip.filter(|&c| asks.sums == 0 && sums.sums > 0 && !is_kept(c))
            {
                return Err(Error::Mismatch(format!(
                    "one has --clip {clip} and no --sum, so the side that sums needs the same --clip"
                )));
            }
        }
        let names = heading.sums.iter().map(|(name, _)| name).chain(&heading.group_by);
        let names = Vec::from_iter(names.cloned());
        let peer_names = swap_names(channel, &names, (theirs.sums + theirs.slots.min(1)) as usize)?;
        let ((own, own_group), (peers, peer_group)) = (ours.named(names), theirs.named(peer_names));
        let (group_by, min_group) =
            (own_group.or(peer_group), ours.min_group.max(theirs.min_group));
        let sums = if terms.listens { [own, peers] } else { [peers, own] };
        Ok(Self {
            scales: question.epsilon.map_or(Ok(Vec::new()), |epsilon| scales(epsilon, &sums))?,
            min_group: if group_by.is_none() && min_group == 1 { 0 } else { min_group },
            groups_here: ours.slots > 0,
            slots: ours.slots.max(theirs.slots).max(1) as usize,
            name_bytes: if ours.slots > 0 { ours } else { theirs }.name_bytes as usize,
            terms,
            sums,
            group_by,
        })
    }

    /// The cells in a row of totals: the count, and the sums.
    pub fn widths(&self) -> Vec<usize> {
        [vec![COUNT_BYTES], vec![SUM_BYTES; self.sums[0].len() + self.sums[1].len()]].concat()
    }

    pub fn layout_if(&self, listener_receives: bool) -> Layout {
        let Terms { keys, peer_keys, listens, working_bytes, .. } = self.terms;
        let (receiver_keys, sender_keys) =
            if listens == listener_receives { (keys, peer_keys) } else { (peer_keys, keys) };
        let led = 1 + self.sums[usize::from(!listener_receives)].len();
        let working_bytes = working_bytes.saturating_sub(self.group_bytes());
        let widths = self.widths();
        Layout::new(Shape { receiver_keys, sender_keys, sets: 1, widths, led, working_bytes })
    }

    /// The side that groups must know its bins' keys. Otherwise the cheaper way is taken.
    pub fn listener_receives(&self) -> bool {
        match self.group_by {
            Some(_) => self.groups_here == self.terms.listens,
            None => self.traffic(&self.layout_if(true)) <= self.traffic(&self.layout_if(false)),
        }
    }

    /// The working space for the groups' totals, markers and names.
    fn group_bytes(&self) -> u64 {
        (self.slots * (96 + 112 * self.widths().len())) as u64
    }

    pub fn layout(&self) -> Result<Layout> {
        let layout = self.layout_if(self.listener_receives());
        self.terms.need(layout.needed_bytes() + self.group_bytes()).map(|()| layout)
    }

    pub fn grouping_products(&self, layout: &Layout) -> usize {
        let groupings =
            layout.batches().map(|all| Grouping::new(self.slots, all.len() * layout.bins));
        groupings.map(Grouping::products).sum()
    }

    /// About the bytes of a run, both ways together.
    pub fn traffic(&self, layout: &Layout) -> u64 {
        let row = self.widths().iter().sum::<usize>() + 1;
        let sent = layout.shape.widths[layout.shape.led..].iter().sum::<usize>();
        let products = layout.all_bins() + self.grouping_products(layout);
        let groups = self.slots * (4 * row + 100 + self.name_bytes);
        let noise = self.slots as u64 * Computer::noise_bytes(&self.scales);
        layout.traffic() + noise + (products * row + layout.all_bins() * sent + groups) as u64
    }
}

/// One key moves the count by one, and a sum by its larger bound. The columns share epsilon equally.
fn scales(epsilon: f64, sums: &[Vec<Sum>; 2]) -> Result<Vec<f64>> {
    let each = (1 + sums[0].len() + sums[1].len()) as f64 / epsilon;
    let scale = |sum: &Sum| {
        let bounds = sum.clip.and_then(|clip| clip.in_units(sum.places));
        let (low, high) =
            bounds.ok_or_else(|| violation("it sums with noise and without bounds"))?;
        match low.abs().max(high.abs()) as f64 * each {
            scale if Computer::largest_noise(scale) < LIMIT as f64 => Ok(scale),
            _ => Err(Error::Input(format!(
                "the noise for {:?} would have more than {MOST_DIGITS} digits; narrow --clip, \
                 raise --epsilon, or round the column",
                sum.name
            ))),
        }
    };
    std::iter::once(Ok(each)).chain(sums.iter().flatten().map(scale)).collect()
}
