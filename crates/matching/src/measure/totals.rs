//! The answer.

use super::agreement::Agreement;
use super::{Decimal, Party};
use crate::tables::output::write;
use crate::{Error, Result, Summary};
use hushgrid_channel::Traffic;
use hushgrid_tables::CsvFormat;
use std::io::Write;

/// The figures of one group, or of all shared keys.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Total {
    /// The group's name, if a side groups.
    pub group: Option<String>,
    /// Its shared distinct keys. Noise can make this negative.
    pub count: i64,
    /// The listener's sums, and then the connector's.
    pub sums: Vec<Decimal>,
}

/// What one side learned.
pub struct Measurement {
    summary: Summary,
    columns: Vec<String>,
    places: Vec<u32>,
    totals: Option<Vec<Total>>,
    format: CsvFormat,
}

impl Measurement {
    pub(super) fn new(
        party: &Party,
        agreement: &Agreement,
        totals: Option<Vec<Total>>,
        device: String,
    ) -> Self {
        let sums = || agreement.sums.iter().flatten();
        // The count keeps its name, whatever the others are called.
        let mut columns = vec!["count".to_owned()];
        for name in agreement.group_by.iter().chain(sums().map(|sum| &sum.name)) {
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            let mut names = std::iter::once(name.clone()).chain(numbered);
            columns.extend(names.find(|name| !columns.contains(name)));
        }
        columns.swap(0, usize::from(agreement.group_by.is_some()));
        let mut summary = Summary { device, ..party.summary(agreement.terms.peer_keys) };
        if agreement.scales.is_empty() && agreement.min_group <= 1 {
            let counts = totals.as_ref().map(|all| all.iter().map(|total| total.count as u64));
            summary.shared_keys = counts.map(|counts| counts.fold(0, u64::saturating_add));
            summary.advise(&party.census, &party.options);
        }
        let format = CsvFormat { raw: !party.options.escape_formulas };
        Self { summary, columns, places: sums().map(|sum| sum.places).collect(), totals, format }
    }

    pub(super) fn after(mut self, Traffic { sent, received }: Traffic) -> Self {
        (self.summary.bytes_sent, self.summary.bytes_received) = (sent, received);
        self
    }

    /// Counts and warnings. It has `shared_keys` only if the totals add up to that.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The group's column if there is one, `count`, and the sums. A name that repeats is numbered.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The decimal places of each sum.
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// The groups in the order of their names; or `None` on a side that does not learn them.
    pub fn totals(&self) -> Option<&[Total]> {
        self.totals.as_deref()
    }

    /// Writes the columns' names and the totals. It fails if this side did not learn them.
    pub fn write_csv(&self, out: &mut dyn Write) -> Result<()> {
        let totals =
            self.totals().ok_or(Error::Input("this side does not learn the totals".into()))?;
        let mut bytes = Vec::new();
        self.format.row(&mut bytes, &self.columns);
        for Total { group, count, sums } in totals {
            let figures =
                [count.to_string()].into_iter().chain(sums.iter().map(Decimal::to_string));
            self.format.row(&mut bytes, group.iter().cloned().chain(figures));
        }
        write(out, &bytes)
    }
}
