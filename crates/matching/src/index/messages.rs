//! What a server and a caller say to each other.
//!
//! | Caller | Server |
//! |---|---|
//! | | greeting: the publisher's two keys |
//! | the number of its keys | verdict |
//! | each batch's blinded keys, without waiting | each batch's answer and its proof |

use super::secret::Publisher;
use crate::{Error, Result};
use hushgrid_channel::violation;
use hushgrid_service::allowance::Shortfall;
use std::ops::Range;

pub(super) const PROTOCOL: &str = "hushgrid-index/1";
/// One proof covers this many keys, and the last batch has what is left.
pub(super) const BATCH_KEYS: u64 = 1 << 13;

pub(super) type Greeting = [u8; 64];

/// A code, the quota, what is left of it, and the seconds to wait. All are zero to go on.
pub(super) type Verdict = [[u8; 8]; 4];
pub(super) const GO_ON: Verdict = [[0; 8]; 4];
const OVER_QUOTA: u64 = 1;

pub(super) fn greeting(publisher: Publisher) -> Greeting {
    bytemuck::cast([publisher.oprf_key, publisher.verifier])
}

/// The numbers of each batch's keys.
pub(super) fn batches(keys: u64) -> impl Iterator<Item = Range<u64>> {
    (0..keys).step_by(BATCH_KEYS as usize).map(move |start| start..keys.min(start + BATCH_KEYS))
}

pub(super) fn over_quota(quota: u64, shortfall: Shortfall) -> Verdict {
    [OVER_QUOTA, quota, shortfall.left, shortfall.seconds().into()].map(u64::to_le_bytes)
}

/// For a query of so many `keys`.
pub(super) fn check_verdict(verdict: Verdict, keys: u64) -> Result<()> {
    match verdict.map(u64::from_le_bytes) {
        [0, 0, 0, 0] => Ok(()),
        [OVER_QUOTA, quota, left, seconds] if quota > 0 && left <= quota && left < keys => {
            let advice = if keys > quota {
                "ask for fewer".to_owned()
            } else {
                format!("ask for fewer, or try again in {seconds} s")
            };
            Err(Error::Guard(format!(
                "this query has {keys} key(s), and {left} are left of the server's quota of {quota} \
                 a day; {advice}"
            )))
        }
        _ => Err(violation("it sent an unknown verdict")),
    }
}
