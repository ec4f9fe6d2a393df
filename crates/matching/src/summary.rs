//! What a run counted, and what its user should be told.

use crate::options::{Answer, Options, Protocol, Security};
use crate::storage::key_set::{KeySet, Marks};
use crate::tables::census::Census;
use hushgrid_channel::Traffic;
use std::sync::atomic::Ordering::Relaxed;

/// One side's account of an intersection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Rows read.
    pub rows: u64,
    /// Rows with an empty or null key cell. They never match.
    pub empty_keys: u64,
    /// Rows with a key cell that is not of its kind. They never match.
    pub invalid_keys: u64,
    /// Rows whose key an earlier row has too.
    pub duplicates: u64,
    /// The peer's number of distinct keys.
    pub peer_keys: u64,
    /// Distinct keys that both sides have, if this side learns that.
    pub shared_keys: Option<u64>,
    /// This side's rows with such a key, if it learns them.
    pub matching_rows: Option<u64>,
    /// The protocol that ran: never `Auto`.
    pub protocol: Protocol,
    /// What the run held against.
    pub security: Security,
    /// The flag, if any, for which it is not [`Security::Malicious`].
    #[doc(hidden)]
    pub trusting_flag: Option<&'static str>,
    /// Where the oblivious transfers of `measure` or `linkage` were made: `cpu` or `cuda:N`.
    pub device: String,
    /// Bytes sent, with TLS's overhead.
    pub bytes_sent: u64,
    /// Bytes received, likewise.
    pub bytes_received: u64,
    /// Bytes written to temporary files.
    pub bytes_spilled: u64,
    /// Sentences for the user about what may not be as expected: lost or doubtful matches, or a
    /// guessed encoding. Show them.
    pub warnings: Vec<String>,
}

impl Summary {
    /// These warnings, and then the other side's, for a program that plays both.
    #[doc(hidden)]
    pub fn warnings_beside(&self, theirs: &[String]) -> Vec<String> {
        let is_news = |warning: &&String| !self.warnings.contains(warning);
        let theirs =
            theirs.iter().filter(is_news).map(|warning| format!("on the other side, {warning}"));
        self.warnings.iter().cloned().chain(theirs).collect()
    }

    pub(crate) fn new(census: &Census, keys: &KeySet, peer_keys: u64, protocol: Protocol) -> Self {
        Self { protocol, ..Self::of(census, (keys.len(), keys.merged_by_case), peer_keys) }
    }

    pub(crate) fn of(census: &Census, (keys, merged_by_case): (u64, u64), peer_keys: u64) -> Self {
        let mut warnings = Vec::new();
        if let Some(first) = &census.first_invalid {
            warnings
                .push(format!("{first}; rows like this never match ({} in all)", census.invalid));
        }
        warnings.extend(census.doubts(keys));
        if merged_by_case > 0 {
            warnings.push(format!(
                "folding letter case merged different spellings of {merged_by_case} key(s); \
                 if case matters, use --key COLUMN:exact"
            ));
        }
        Self {
            rows: census.rows,
            empty_keys: census.empty,
            invalid_keys: census.invalid,
            duplicates: census.keyed_rows() - keys,
            peer_keys,
            shared_keys: None,
            matching_rows: None,
            protocol: Protocol::Ot,
            security: Security::SemiHonest,
            trusting_flag: None,
            device: "cpu".into(),
            bytes_sent: 0,
            bytes_received: 0,
            bytes_spilled: 0,
            warnings,
        }
    }

    /// `min_shared` is the larger of the two sides'.
    pub(crate) fn state_security(&mut self, options: &Options, min_shared: u64) {
        self.trusting_flag = options.trusting_flag();
        if self.trusting_flag.is_none() && min_shared > 0 {
            self.trusting_flag = Some("the peer's --min-shared");
            self.warnings.push(
                "the peer's --min-shared made this run safe only if the peer follows the protocol; \
                 --security malicious refuses such a peer"
                    .into(),
            );
        }
        self.security = self.trusting_flag.map_or(Security::Malicious, |_| Security::SemiHonest);
    }

    /// Says what to try if both sides have keys, and this one learned that none is shared.
    pub(crate) fn advise(&mut self, census: &Census, options: &Options) {
        if self.shared_keys != Some(0) || self.peer_keys == 0 || census.keyed_rows() == 0 {
            return;
        }
        let mut advice =
            vec!["check that both sides name columns that hold the same thing".to_owned()];
        if options.keys.len() > 1 {
            advice.push(
                "a row matches only if all of its key columns do, in the peer's order".into(),
            );
        }
        advice.extend(census.advice(false));
        self.warnings.push(format!("nothing is shared; {}", advice.join("; ")));
    }

    /// `marks` is `None` on a side that does not learn the answer.
    pub(crate) fn conclude(
        &mut self,
        protocol: Protocol,
        options: &Options,
        marks: Option<&Marks>,
        traffic: Traffic,
        spilled: u64,
    ) {
        let counting = options.answer == Answer::Count;
        (self.bytes_sent, self.bytes_received) = (traffic.sent, traffic.received);
        self.bytes_spilled = spilled;
        self.protocol = protocol;
        self.shared_keys = marks.map(|marks| marks.keys.load(Relaxed));
        self.matching_rows = marks.filter(|_| !counting).map(|marks| marks.rows.count());
        if options.protocol == Protocol::Ot && protocol == Protocol::Dh {
            self.warnings
                .push("the dh protocol was used: counting by ot needs more --memory".into());
        }
        if let (Answer::AlignedRows, Some(keys), Some(rows)) =
            (options.answer, self.shared_keys, self.matching_rows)
            && rows > keys
        {
            self.warnings.push(format!(
                "the first {keys} row(s) line up with the peer's; the last {} repeat their keys",
                rows - keys
            ));
        }
    }
}
