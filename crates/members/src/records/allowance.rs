//! Rate limits: so many at once, and then as many in each period.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

pub(super) struct Allowance<Key> {
    /// What one use costs, and how much may be owed before the next is refused.
    cost: Duration,
    credit: Duration,
    /// When each key will have paid off what it used. Those that have are dropped.
    clear_at: Mutex<HashMap<Key, Instant>>,
}

impl<Key: Hash + Eq> Allowance<Key> {
    /// `uses` is not zero.
    pub fn new(uses: u32, period: Duration) -> Self {
        let cost = period / uses;
        Self { cost, credit: cost * (uses - 1), clear_at: Mutex::default() }
    }

    /// How long until the key may have another use, if not now.
    pub fn wait(&self, key: &Key, now: Instant) -> Option<Duration> {
        self.wait_in(&self.clear_at.lock(), key, now)
    }

    /// Counts a use if one is allowed, and otherwise gives the wait.
    pub fn take(&self, key: Key, now: Instant) -> Result<(), Duration> {
        let mut clear_at = self.clear_at.lock();
        self.wait_in(&clear_at, &key, now).map_or(Ok(()), Err)?;
        self.charge_in(&mut clear_at, key, now);
        Ok(())
    }

    /// Counts a use that has happened. Any beyond the limit lengthen the wait.
    pub fn charge(&self, key: Key, now: Instant) {
        self.charge_in(&mut self.clear_at.lock(), key, now);
    }

    fn wait_in(
        &self,
        clear_at: &HashMap<Key, Instant>,
        key: &Key,
        now: Instant,
    ) -> Option<Duration> {
        let owed = clear_at.get(key)?.saturating_duration_since(now);
        (owed > self.credit).then(|| owed - self.credit)
    }

    fn charge_in(&self, clear_at: &mut HashMap<Key, Instant>, key: Key, now: Instant) {
        if clear_at.len() == clear_at.capacity() {
            clear_at.retain(|_, time| *time > now);
        }
        let time = clear_at.entry(key).or_insert(now);
        *time = now.max(*time) + self.cost;
    }
}

/// An IPv6 host can pick any address of its /64, so that counts as one.
pub(super) fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn uses_come_back_with_time_and_debts_are_kept() {
        let (allowance, start) = (Allowance::new(3, 30 * SECOND), Instant::now());
        let taken = [0; 4].map(|key| allowance.take(key, start));
        assert_eq!(taken, [Ok(()), Ok(()), Ok(()), Err(10 * SECOND)]);
        assert!((1..1000).all(|other| allowance.take(other, start).is_ok()));
        let later = start + 10 * SECOND;
        assert_eq!([0; 2].map(|key| allowance.take(key, later)), [Ok(()), Err(10 * SECOND)]);
        allowance.charge(0, later);
        assert_eq!(allowance.wait(&0, later), Some(20 * SECOND));
        let idle = start + 3600 * SECOND;
        assert_eq!((0..9).filter(|_| allowance.take(0, idle).is_ok()).count(), 3);
    }

    #[test]
    fn a_network_is_an_address_or_a_64() {
        let network = |text: &str| network_of(text.parse().unwrap());
        assert_eq!(network("2001:db8::1"), network("2001:db8::ffff:2"));
        assert_ne!(network("2001:db8::1"), network("2001:db8:0:1::1"));
        assert_ne!(network("::ffff:192.0.2.1"), network("::ffff:192.0.2.2"));
    }
}
