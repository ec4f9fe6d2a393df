//! How fast a link is: as a user states it, and as the two sides measure it.

use crate::threads::both;
use crate::{Error, Result, Stream, violation};
use std::str::FromStr;
use std::time::{Duration, Instant};

const MOST_PROBES: usize = 32;
/// Ends the probing, in place of a size.
const DONE: u64 = u64::MAX;

/// A link's rate each way, and its round trip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speed {
    /// Bytes a second.
    pub rate: f64,
    /// Seconds.
    pub round_trip: f64,
}

impl FromStr for Speed {
    type Err = Error;

    /// Takes `RATE,ROUND_TRIP`, as in `1Gbit,20ms`.
    fn from_str(text: &str) -> Result<Self> {
        let quantity = |text: &str, units: &[(&str, f64)]| {
            let text = text.trim().trim_end_matches("/s").to_ascii_lowercase();
            let scaled = |&(unit, worth): &(&str, f64)| {
                Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * worth)
            };
            units.iter().find_map(scaled)
        };
        let parsed = text.split_once(',').and_then(|(rate, round_trip)| {
            let bits = quantity(rate, &[("gbit", 1e9), ("mbit", 1e6), ("kbit", 1e3)])?;
            let round_trip = quantity(round_trip, &[("ms", 1e-3), ("us", 1e-6), ("s", 1.0)])?;
            let is_sane = (1e4..=1e13).contains(&bits) && (0.0..=2.0).contains(&round_trip);
            is_sane.then_some(Self { rate: bits / 8.0, round_trip })
        });
        parsed.ok_or_else(|| {
            Error::Input(format!(
                "{text:?} is not RATE,ROUND_TRIP, as in 1Gbit,20ms, with at least 10kbit and at most 2s"
            ))
        })
    }
}

impl Speed {
    /// The largest probe.
    pub const MOST_PROBE_BYTES: usize = 16 << 20;

    /// Times probes, while the peer [`answer`](Self::answer)s them. The first has `first_bytes`. Each
    /// next is four times as large, for as long as `is_worth` says so of its size and of the seconds
    /// that all would then have taken. TCP starts slowly, so small probes find too low a rate.
    pub fn measure(
        stream: Stream<'_>,
        first_bytes: usize,
        mut is_worth: impl FnMut(Self, usize, f64) -> bool,
    ) -> Result<Self> {
        let (start, mut bytes) = (Instant::now(), first_bytes);
        let mut speed = Self::probe(stream, bytes)?;
        // A busy machine can only lose time, and on a short link more tries cost nothing.
        for _ in (0..8).take_while(|_| start.elapsed() < Duration::from_millis(15)) {
            speed.round_trip = speed.round_trip.min(Self::probe(stream, 0)?.round_trip);
        }
        while 4 * bytes <= Self::MOST_PROBE_BYTES {
            bytes *= 4;
            let seconds =
                start.elapsed().as_secs_f64() + speed.round_trip + bytes as f64 / speed.rate;
            if !is_worth(speed, bytes, seconds) {
                break;
            }
            let next = Self::probe(stream, bytes)?;
            speed = Self {
                rate: next.rate.max(speed.rate / 2.0),
                round_trip: next.round_trip.min(speed.round_trip),
            };
        }
        stream.send(&[DONE]).map(|()| speed)
    }

    fn probe(stream: Stream<'_>, bytes: usize) -> Result<Self> {
        let (filling, start) = (vec![0u8; bytes], Instant::now());
        stream.send(&[bytes as u64])?;
        let echo = || stream.receive_one::<u8>().map(|_| start.elapsed().as_secs_f64());
        let round_trip = if bytes == 0 { echo()? } else { both(echo, || stream.send(&filling))?.0 };
        let nanoseconds = stream.receive_one::<u64>()?.max(1);
        Ok(Self { rate: (1e9 * bytes as f64 / nanoseconds as f64).max(1.0), round_trip })
    }

    /// The other half of [`measure`](Self::measure).
    pub fn answer(stream: Stream<'_>) -> Result<()> {
        for _ in 0..MOST_PROBES {
            let mut filling = match stream.receive_one::<u64>()? {
                DONE => return Ok(()),
                bytes if bytes <= Self::MOST_PROBE_BYTES as u64 => vec![0u8; bytes as usize],
                _ => break,
            };
            let start = Instant::now();
            stream.send(&[0u8])?;
            stream.receive_into(&mut filling)?;
            stream.send(&[start.elapsed().as_nanos() as u64])?;
        }
        Err(violation("it probes the link for too long"))
    }
}

#[test]
fn speeds_are_read_with_their_units() {
    let read = |text: &str| text.parse::<Speed>().ok().map(|it| (it.rate, it.round_trip));
    assert_eq!(read("1Gbit,20ms"), Some((125e6, 0.02)));
    assert_eq!(read(" 2.5 mbit/s , 1s"), Some((312_500.0, 1.0)));
    assert_eq!(read("80kbit,0us"), Some((10_000.0, 0.0)));
    for text in
        ["1Gbit", "1GB,20ms", "1Gbit,20", "0Mbit,1ms", "1Gbit,-1ms", "NaNGbit,1ms", "1Gbit,3s"]
    {
        assert_eq!(read(text), None, "{text}");
    }
}
