//! The debts that have not lapsed, in memory. Times are nanoseconds since 1970.

use super::Shortfall;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

/// A hash of a limit's name and a caller's.
pub(super) type Debtor = [u8; 32];

#[derive(Clone, Copy)]
pub(super) struct Debt {
    pub debtor: Debtor,
    pub amount: u64,
    pub lapses: u64,
}

#[derive(Default)]
pub(super) struct Account {
    /// Amounts by the time when they lapse.
    debts: BTreeMap<u64, u128>,
    owed: u128,
}

impl Account {
    fn forgive(&mut self, now: u64) {
        while let Some(debt) = self.debts.first_entry().filter(|debt| *debt.key() <= now) {
            self.owed -= debt.remove();
        }
    }

    pub fn last_lapse(&self) -> u64 {
        self.debts.last_key_value().map_or(0, |(&lapses, _)| lapses)
    }

    pub fn shortfall(&self, most: u64, amount: u64, now: u64) -> Option<Shortfall> {
        let left = u128::from(most).saturating_sub(self.owed) as u64;
        if amount <= left {
            return None;
        }
        let mut wanted = self.owed + u128::from(amount);
        let enough = self.debts.iter().find(|&(_, debt)| {
            wanted -= debt;
            wanted <= most.into()
        });
        Some(Shortfall { left, wait: enough.map(|(lapses, _)| Duration::from_nanos(lapses - now)) })
    }
}

#[derive(Default)]
pub(super) struct Books(HashMap<Debtor, Account>);

impl Books {
    pub fn account(&mut self, debtor: Debtor, now: u64) -> &Account {
        // Before the table grows, so that callers who have left take no room.
        if self.0.len() == self.0.capacity() {
            self.forgive(now);
            self.0.reserve(self.0.len());
        }
        let account = self.0.entry(debtor).or_default();
        account.forgive(now);
        account
    }

    pub fn add(&mut self, debt: Debt) {
        let account = self.0.entry(debt.debtor).or_default();
        *account.debts.entry(debt.lapses).or_default() += u128::from(debt.amount);
        account.owed += u128::from(debt.amount);
    }

    pub fn forgive(&mut self, now: u64) {
        self.0.retain(|_, account| {
            account.forgive(now);
            !account.debts.is_empty()
        });
    }

    pub fn debts(&self) -> impl Iterator<Item = Debt> {
        self.0.iter().flat_map(|(&debtor, account)| {
            account.debts.iter().map(move |(&lapses, &amount)| Debt {
                debtor,
                amount: amount.try_into().unwrap_or(u64::MAX),
                lapses,
            })
        })
    }
}
