//! A router's two rate limits, and where it keeps their counts.

use super::RouterOptions;
use crate::handshake::pseudonym::Name;
use crate::stored::folder_of;
use crate::{Error, Result};
use hushgrid_service::allowance::{Allowance, Limit, Refill, Shortfall};
use rustix::fs::{Access, access};
use std::net::{IpAddr, Ipv6Addr};
use std::path::Path;
use std::time::{Duration, SystemTime};

const HOUR: Duration = Duration::from_secs(3600);

pub(super) struct Limits {
    counts: Allowance,
    lookups: Limit,
    failures: Limit,
    /// Why a restart will clear the counts, if it will.
    pub warning: Option<String>,
}

impl Limits {
    pub fn open(store: &Path, options: &RouterOptions) -> Result<Self> {
        if options.lookups_per_hour == 0 || options.failures_per_hour == 0 {
            return Err(Error::Input("a rate limit must be 1 or more".into()));
        }
        let hourly = |name, most: u32| Limit {
            name,
            most: most.into(),
            period: HOUR,
            refill: Refill::Steady,
        };
        let usual = Allowance::beside(store);
        // A store may be served from a folder that is only read.
        let is_read_only = access(folder_of(&usual), Access::WRITE_OK).is_err();
        let path = options.counts.as_ref().or((!is_read_only).then_some(&usual));
        Ok(Self {
            counts: path.map(|path| Allowance::open(path)).transpose()?.unwrap_or_default(),
            lookups: hourly("hushgrid look-ups", options.lookups_per_hour),
            failures: hourly("hushgrid failed handshakes", options.failures_per_hour),
            warning: path.is_none().then(|| {
                "the store's folder cannot be written, so a restart will clear the rate counts; \
                 name a file for them with --counts"
                    .to_owned()
            }),
        })
    }

    pub fn take_lookup(&self, member: &Name) -> Result<Option<Shortfall>> {
        self.counts.take(&self.lookups, &member.0, 1, SystemTime::now())
    }

    pub fn check_failures(&self, caller: IpAddr) -> Result<Option<Shortfall>> {
        self.counts.check(&self.failures, &network_of(caller), SystemTime::now())
    }

    pub fn charge_failure(&self, caller: IpAddr) -> Result<()> {
        self.counts.charge(&self.failures, &network_of(caller), SystemTime::now())
    }
}

/// An IPv6 host can pick any address of its /64, so that counts as one.
fn network_of(address: IpAddr) -> [u8; 16] {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).octets(),
        IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_cannot_be_written_brings_a_warning_and_the_limits_still_hold() {
        let (folder, member) = (tempfile::tempdir().unwrap(), Name::new("a").unwrap());
        let options = RouterOptions { lookups_per_hour: 1, ..RouterOptions::default() };
        // Root can write to any folder that is there.
        let limits = Limits::open(&folder.path().join("absent/store"), &options).unwrap();
        assert_eq!([(); 2].map(|()| limits.take_lookup(&member).unwrap().is_none()), [true, false]);
        assert!(limits.warning.is_some());
        assert!(Limits::open(&folder.path().join("store"), &options).unwrap().warning.is_none());
    }

    #[test]
    fn a_network_is_an_address_or_a_64() {
        let network = |text: &str| network_of(text.parse().unwrap());
        assert_eq!(network("2001:db8::1"), network("2001:db8::ffff:2"));
        assert_ne!(network("2001:db8::1"), network("2001:db8:0:1::1"));
        assert_ne!(network("::ffff:192.0.2.1"), network("::ffff:192.0.2.2"));
    }
}
