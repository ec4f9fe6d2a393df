//! The sizes and guards that the sides tell each other before anything else.

use crate::storage::key_set::MOST_ROWS;
use crate::storage::memory::Memory;
use crate::{Error, Options, Result};
use hushgrid_channel::{Channel, Side, random, violation};
use hushgrid_ot::symmetric::hash;
use std::fmt;
use std::str::FromStr;

/// How many keys a peer may bring. Parses from `MIN:MAX`, of which either may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyRange {
    least: u64,
    most: u64,
}

impl KeyRange {
    /// Any number.
    pub const ANY: Self = Self { least: 0, most: u64::MAX };

    /// Both ends are included.
    pub fn new(least: u64, most: u64) -> Result<Self> {
        if least > most {
            return Err(Error::Input(format!("no number is between {least} and {most}")));
        }
        Ok(Self { least, most })
    }

    fn contains(self, keys: u64) -> bool {
        (self.least..=self.most).contains(&keys)
    }
}

impl FromStr for KeyRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let end = |end: &str, open| if end.is_empty() { Some(open) } else { end.parse().ok() };
        let ends = text.split_once(':');
        let ends = ends.and_then(|(a, b)| end(a.trim(), 0).zip(end(b.trim(), u64::MAX)));
        let (least, most) = ends.ok_or_else(|| {
            Error::Input(format!("{text:?} is not MIN:MAX, as in 1000:50000, 1000: or :50000"))
        })?;
        Self::new(least, most)
    }
}

impl fmt::Display for KeyRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |end: u64, open| if end == open { String::new() } else { end.to_string() };
        write!(f, "{}:{}", end(self.least, 0), end(self.most, u64::MAX))
    }
}

/// What this side has said. The peer's answer is on its way.
pub(crate) struct Proposal([u64; 8]);

/// What both sides know once they have heard each other.
pub(crate) struct Terms {
    pub listens: bool,
    pub keys: u64,
    pub peer_keys: u64,
    /// The smaller of the two sides'.
    pub working_bytes: u64,
    /// The larger of the two sides'.
    pub min_shared: u64,
    /// One more number from the peer, whose meaning is the job's.
    pub peer_wish: u64,
    /// Fresh from both sides.
    pub salt: u128,
}

impl Proposal {
    /// It has a stream of its own, so other first messages can share its round trip.
    const STREAM: usize = 1;

    pub fn send(
        channel: &Channel,
        options: &Options,
        memory: &Memory,
        keys: u64,
        wish: u64,
    ) -> Result<Self> {
        let (KeyRange { least, most }, [a, b]) = (options.peer_keys, random::value()?);
        let ours = [keys, least, most, options.min_shared, memory.working(), wish, a, b];
        channel.stream(Self::STREAM).send(&[ours]).map(|()| Self(ours))
    }

    /// Hears the peer, and applies both sides' `--peer-keys`. The `unit` is what was counted.
    pub fn settle(self, channel: &Channel, unit: &str) -> Result<Terms> {
        let (ours, theirs) = (self.0, channel.stream(Self::STREAM).receive_one::<[u64; 8]>()?);
        let (keys, peer_keys, listens) = (ours[0], theirs[0], channel.side() == Side::Listener);
        if peer_keys > MOST_ROWS {
            return Err(violation("it described itself with impossible numbers"));
        }
        let [wanted, peer_wants] = [ours, theirs].map(|s| KeyRange { least: s[1], most: s[2] });
        if !wanted.contains(peer_keys) {
            return Err(Error::Guard(format!(
                "the peer has {peer_keys} {unit}, which is outside --peer-keys {wanted}"
            )));
        }
        if !peer_wants.contains(keys) {
            return Err(Error::Guard(format!(
                "this side has {keys} {unit}, which is outside the peer's --peer-keys {peer_wants}"
            )));
        }
        Ok(Terms {
            listens,
            keys,
            peer_keys,
            min_shared: ours[3].max(theirs[3]),
            working_bytes: ours[4].min(theirs[4]),
            peer_wish: theirs[5],
            salt: hash(&[bytemuck::bytes_of(&if listens {
                [ours, theirs]
            } else {
                [theirs, ours]
            })]),
        })
    }
}

impl Terms {
    /// Fails on both sides unless each has this much working space.
    pub fn need(&self, working_bytes: u64) -> Result<()> {
        if working_bytes <= self.working_bytes {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{} keys here and {} at the peer need --memory {}M or more on both sides, and twice \
             that under --with",
            self.keys,
            self.peer_keys,
            Memory::limit_for(working_bytes).div_ceil(1 << 20)
        )))
    }

    /// The error for an answer of no from the test of `min_shared`.
    pub fn too_few(&self, what: &str) -> Error {
        Error::Guard(format!("fewer than {} {what} (--min-shared)", self.min_shared))
    }
}

/// Runs a step whose refusals both sides reach alike. After one the channel is finished, so that the
/// peer reports its own verdict and not a lost connection.
pub(crate) fn in_step<T>(
    channel: Channel,
    step: impl FnOnce(&Channel) -> Result<T>,
) -> Result<(Channel, T)> {
    match step(&channel) {
        Err(verdict @ (Error::Guard(_) | Error::Mismatch(_) | Error::Input(_))) => {
            _ = channel.finish();
            Err(verdict)
        }
        outcome => Ok((channel, outcome?)),
    }
}

/// The most bytes in a name that goes to the peer: a column's, or a group's.
pub(crate) const MOST_NAME_BYTES: usize = 1000;

/// Fails if a column's name is too long to tell the peer.
pub(crate) fn check_name(name: &str) -> Result<()> {
    if name.len() <= MOST_NAME_BYTES {
        return Ok(());
    }
    let start = String::from_iter(name.chars().take(40));
    Err(Error::Input(format!("the name of column {start:?}... has over {MOST_NAME_BYTES} bytes")))
}

/// Text in exactly `room` bytes. UTF-8 never has the byte that fills the rest.
pub(crate) fn padded(text: &str, room: usize) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(room, 0xff);
    bytes
}

/// Undoes [`padded`], for bytes from the peer.
pub(crate) fn unpadded(bytes: &[u8]) -> Result<String> {
    let text = bytes.split(|&byte| byte == 0xff).next().unwrap_or_default();
    String::from_utf8(text.to_vec()).map_err(|_| violation("it sent a name that is not text"))
}

/// Sends a message and receives the peer's, of any sizes. The listener goes first.
pub(crate) fn in_turn<T>(
    channel: &Channel,
    send: impl FnOnce() -> Result<()>,
    receive: impl FnOnce() -> Result<T>,
) -> Result<T> {
    match channel.side() {
        Side::Listener => send().and_then(|()| receive()),
        Side::Connector => receive().and_then(|theirs| send().map(|()| theirs)),
    }
}

/// Tells the peer some columns' names, and gives so many of its own.
pub(crate) fn swap_names(channel: &Channel, ours: &[String], count: usize) -> Result<Vec<String>> {
    let stream = channel.stream(0);
    let ours = Vec::from_iter(ours.iter().flat_map(|name| padded(name, MOST_NAME_BYTES)));
    let theirs =
        in_turn(channel, || stream.send(&ours), || stream.receive(count * MOST_NAME_BYTES));
    theirs?.chunks(MOST_NAME_BYTES).map(unpadded).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_parse_with_either_end_left_out() {
        for text in ["5:9", "5:", ":9", ":", "7:7"] {
            assert_eq!(text.parse::<KeyRange>().unwrap().to_string(), text);
        }
        assert!(
            ["", "5", "9:5", "-1:", "a:b", "1:2:3"].iter().all(|t| t.parse::<KeyRange>().is_err())
        );
    }
}
