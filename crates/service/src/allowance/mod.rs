//! Limits on what each caller may use, which hold across restarts, crashes and processes.
//!
//! Each use is a debt that lapses at a known time. It is on the disk before it is granted.

mod books;
mod journal;
#[cfg(test)]
mod tests;

use crate::Result;
use crate::derive::digest;
use books::{Books, Debt};
use journal::Journal;
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Uses within this share of a period lapse together, which bounds a caller's debts.
const STEPS_IN_PERIOD: u64 = 1440;

/// When uses come back.
#[derive(Clone, Copy, Debug)]
pub enum Refill {
    /// One at a time, evenly: so many at once, and then as many in each period.
    Steady,
    /// Each a whole period after it was made, so that no stretch of that length holds more.
    AfterPeriod,
}

/// How much one caller may use.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// What is counted. Limits of different names can share a file.
    pub name: &'static str,
    /// One at least.
    pub most: u64,
    /// The time in which that many come back.
    pub period: Duration,
    /// How they do.
    pub refill: Refill,
}

/// Why a use was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    /// What the caller may still use now.
    pub left: u64,
    /// How long until there is enough, or `None` if it asked for more than the limit.
    pub wait: Option<Duration>,
}

impl Shortfall {
    /// The wait in whole seconds, or zero if none would help.
    pub fn seconds(&self) -> u32 {
        self.wait.map_or(0, |wait| wait.as_secs_f64().ceil() as u32)
    }
}

/// What callers have used. The default one is kept only in memory.
#[derive(Default)]
pub struct Allowance(Mutex<(Books, Option<Journal>)>);

impl Allowance {
    /// Where a server of `file` keeps its counts: beside it, whatever link led there.
    pub fn beside(file: &Path) -> PathBuf {
        let mut name = file.canonicalize().unwrap_or_else(|_| file.into()).into_os_string();
        name.push(".counts");
        name.into()
    }

    /// Keeps the counts in a file, which is made if it is not there. Servers may share one.
    pub fn open(path: &Path) -> Result<Self> {
        let (mut books, mut journal) = (Books::default(), Journal::new(path));
        journal.update(&mut books, nanoseconds(SystemTime::now()), |_| None)?;
        Ok(Self(Mutex::new((books, Some(journal)))))
    }

    /// Counts `amount` uses if they are all allowed, and otherwise none.
    pub fn take(
        &self,
        limit: &Limit,
        caller: &[u8],
        amount: u64,
        now: SystemTime,
    ) -> Result<Option<Shortfall>> {
        self.settle(limit, caller, amount, now, |is_allowed| is_allowed)
    }

    /// What stands against one more use. Nothing is counted.
    pub fn check(
        &self,
        limit: &Limit,
        caller: &[u8],
        now: SystemTime,
    ) -> Result<Option<Shortfall>> {
        self.settle(limit, caller, 1, now, |_| false)
    }

    /// Counts a use that has happened. Any beyond the limit lengthen the wait.
    pub fn charge(&self, limit: &Limit, caller: &[u8], now: SystemTime) -> Result<()> {
        self.settle(limit, caller, 1, now, |_| true).map(drop)
    }

    fn settle(
        &self,
        limit: &Limit,
        caller: &[u8],
        amount: u64,
        now: SystemTime,
        counts: impl FnOnce(bool) -> bool,
    ) -> Result<Option<Shortfall>> {
        let (debtor, now, mut shortfall) = (digest(limit.name, &[caller]), nanoseconds(now), None);
        let decide = |books: &mut Books| {
            let account = books.account(debtor, now);
            shortfall = account.shortfall(limit.most, amount, now);
            let lapses = limit.lapse(amount, now, account.last_lapse());
            (amount > 0 && counts(shortfall.is_none())).then_some(Debt { debtor, amount, lapses })
        };
        let written = match &mut *self.0.lock() {
            (books, Some(journal)) => journal.update(books, now, decide)?,
            (books, None) => {
                decide(books).into_iter().for_each(|debt| books.add(debt));
                None
            }
        };
        // No lock is held, so callers who come together wait for the disk together.
        written.map_or(Ok(()), |written| written.sync())?;
        Ok(shortfall)
    }
}

impl Limit {
    /// When a debt lapses that is made now, after others of which the last lapses at `last`.
    fn lapse(&self, amount: u64, now: u64, last: u64) -> u64 {
        let period = self.period.as_nanos() as u64;
        match self.refill {
            Refill::Steady => {
                now.max(last).saturating_add(amount.saturating_mul(period / self.most))
            }
            Refill::AfterPeriod => (now + period).next_multiple_of(period / STEPS_IN_PERIOD),
        }
    }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64
}
