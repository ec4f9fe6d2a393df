//! What a caller can ask of an intersection.

use crate::keys::{Conventions, KEY_CLEANING, Key};
use crate::sending::MOST_COLUMNS;
use crate::{Error, KeyRange, Result};
use hushgrid_algebra::Curve;
use hushgrid_channel::unknown_name;
use hushgrid_channel::{Job, Side};
use hushgrid_tables::{Encoding, Format, Separator};
use std::path::PathBuf;
use std::sync::Arc;
use strum::{Display, EnumString, VariantNames};

/// The curves of the `dh` protocol, by a name that `Curve::named` takes.
const CURVES: [&str; 3] = ["ristretto255", "p256", "sm2"];

/// How the keys are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum Protocol {
    /// `Ot`, or under [`Security::SemiHonest`] the one that should be faster. Named `auto`.
    Auto,
    /// Diffie-Hellman, which gains from a GPU. Named `dh`.
    Dh,
    /// Oblivious transfer, which needs only AES and hashing for each key. Named `ot`.
    Ot,
}

/// What a run holds against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum Security {
    /// A peer that cheats. Named `malicious`.
    Malicious,
    /// A peer that follows the protocol. Named `semi-honest`.
    SemiHonest,
}

/// Who learns the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum Reveal {
    /// Both sides. Named `both`.
    Both,
    /// Only the side that listens. Named `listener`.
    Listener,
    /// Only the side that connects. Named `connector`.
    Connector,
}

/// What is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum Answer {
    /// One's own matching rows, in input order. Named `rows`.
    Rows,
    /// The first row of each shared key, in the same order on both sides; then any further
    /// rows of those keys, in input order. Named `aligned`.
    #[strum(serialize = "aligned")]
    AlignedRows,
    /// The number of shared distinct keys, and not which they are. Named `count`.
    Count,
}

/// A part of the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum Stage {
    /// The first pass over the table, counted in rows, of which the total is an estimate. Named `reading`.
    Reading,
    /// The protocol, counted in both sides' keys. Named `matching`.
    Matching,
    /// The second pass, counted like the first. Named `writing`.
    Writing,
}

impl Reveal {
    pub(crate) fn includes(self, side: Side) -> bool {
        match self {
            Self::Both => true,
            Self::Listener => side == Side::Listener,
            Self::Connector => side == Side::Connector,
        }
    }

    /// Whether this side learns the answer, and whether its peer does.
    pub(crate) fn learners(self, side: Side) -> [bool; 2] {
        [self.includes(side), self == Self::Both || !self.includes(side)]
    }
}

type Observer = dyn Fn(Stage, u64, u64) + Send + Sync;

/// One side's settings. The kinds of the keys, `answer`, `reveal`, `protocol`, `security` and `curve`
/// must be the same on both sides.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The columns that make a row's key. They are paired with the peer's by position.
    pub keys: Vec<Key>,
    /// What is learned: rows by default.
    pub answer: Answer,
    /// Who learns it: both by default.
    pub reveal: Reveal,
    /// Chosen automatically by default.
    pub protocol: Protocol,
    /// By default `Malicious`, unless the options of either side rule that out. If it is asked for,
    /// such options are refused.
    pub security: Option<Security>,
    /// For `dh`: `ristretto255` (the default), `p256` or `sm2`.
    pub curve: String,
    /// How this side's file writes dates, numbers, phone numbers and nulls.
    pub conventions: Conventions,
    /// Overrides the format that is found from the table's content.
    pub format: Option<Format>,
    /// Likewise for the separator.
    pub separator: Option<Separator>,
    /// Likewise for the encoding.
    pub encoding: Option<Encoding>,
    /// A workbook's sheet, by name or by number from 1. By default, the first that has rows.
    pub sheet: Option<String>,
    /// Whether the first row is data. The columns are then `1`, `2`, ...
    pub no_header: bool,
    /// Whether an output cell that a spreadsheet would run gets a leading `'`. It does by default.
    pub escape_formulas: bool,
    /// Bytes of memory to stay within, by spilling: by default 4 GiB, or half of what the
    /// container allows if that is less.
    pub memory: u64,
    /// Where to spill. By default, the system's temporary folder.
    pub spill_folder: PathBuf,
    /// The run stops unless the peer's number of keys is in this range. Any will do by default.
    pub peer_keys: KeyRange,
    /// The run stops unless so many keys are shared, and reveals only that. The larger of the two
    /// sides' values holds.
    pub min_shared: u64,
    /// This side's columns that the peer gets beside its matching rows.
    pub send: Vec<String>,
    observer: Option<Arc<Observer>>,
    on_estimate: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl Options {
    /// The other half is for the file cache, a GPU's driver and the caller.
    fn default_memory() -> u64 {
        (hushgrid_runtime::memory_limit() / 2).clamp(Self::LEAST_MEMORY, 4 << 30)
    }

    /// The smallest `memory`: 64 MiB.
    pub const LEAST_MEMORY: u64 = 64 << 20;

    /// The defaults, with these key columns.
    pub fn new(keys: impl IntoIterator<Item = Key>) -> Self {
        Self {
            keys: keys.into_iter().collect(),
            answer: Answer::Rows,
            reveal: Reveal::Both,
            protocol: Protocol::Auto,
            security: None,
            curve: CURVES[0].to_owned(),
            conventions: Conventions::default(),
            format: None,
            separator: None,
            encoding: None,
            sheet: None,
            no_header: false,
            escape_formulas: true,
            memory: Self::default_memory(),
            spill_folder: std::env::temp_dir(),
            peer_keys: KeyRange::ANY,
            min_shared: 0,
            send: Vec::new(),
            observer: None,
            on_estimate: None,
        }
    }

    /// Has `observer` called, from any thread, with the stage, the work done and the stage's total,
    /// which is 0 if it is unknown.
    pub fn on_progress(&mut self, observer: impl Fn(Stage, u64, u64) + Send + Sync + 'static) {
        self.observer = Some(Arc::new(observer));
    }

    pub(crate) fn report(&self, stage: Stage, done: u64, total: u64) {
        if let Some(observer) = &self.observer {
            observer(stage, done, total);
        }
    }

    /// Has `observer` told about how many bytes will cross the link, both ways together, before
    /// they do. It is told again before any sent columns.
    pub fn on_estimate(&mut self, observer: impl Fn(u64) + Send + Sync + 'static) {
        self.on_estimate = Some(Arc::new(observer));
    }

    pub(crate) fn foretell(&self, bytes: u64) {
        self.on_estimate.iter().for_each(|observer| observer(bytes));
    }

    /// The same for the other table of a program that plays both sides, which reports nothing. That
    /// table's key columns are `names`, if there are any. One without a kind has this side's.
    #[doc(hidden)]
    pub fn for_other_side(&self, names: &[String]) -> Result<Self> {
        let mut other = Self { observer: None, on_estimate: None, ..self.clone() };
        // The guard is this side's own.
        other.peer_keys = KeyRange::ANY;
        if !names.is_empty() && names.len() != self.keys.len() {
            let count = self.keys.len();
            return Err(Error::Input(format!("--with-key needs {count} column(s), as --key has")));
        }
        for (key, name) in other.keys.iter_mut().zip(names) {
            *key = if name.contains(':') { name.parse()? } else { Key::new(name, key.kind) };
        }
        Ok(other)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let refusal = if self.keys.is_empty() {
            "name at least one key column".to_owned()
        } else if self.memory < Self::LEAST_MEMORY {
            format!("--memory must be at least {} MiB", Self::LEAST_MEMORY >> 20)
        } else if self.send.len() > MOST_COLUMNS {
            format!("--send takes at most {MOST_COLUMNS} columns")
        } else if !self.send.is_empty() && self.answer != Answer::Rows {
            "--send goes with neither --count nor --aligned".to_owned()
        } else if !self.send.is_empty() && self.reveal != Reveal::Both {
            "--send needs --reveal both: a side must know the matches to send their rows, and its \
             peer learns them from those rows"
                .to_owned()
        } else if let (Some(Security::Malicious), Some(flag)) =
            (self.security, self.trusting_flag())
        {
            format!(
                "{flag} needs a peer that follows the protocol, so leave out --security malicious"
            )
        } else {
            return self.conventions.check();
        };
        Err(Error::Input(refusal))
    }

    /// The flag, if any, that rules out security against a peer that cheats.
    pub(crate) fn trusting_flag(&self) -> Option<&'static str> {
        let flags = [
            (self.answer == Answer::Count, "--count"),
            (self.protocol == Protocol::Dh, "--protocol dh"),
            (self.security == Some(Security::SemiHonest), "--security semi-honest"),
            (self.min_shared > 0, "--min-shared"),
        ];
        flags.into_iter().find_map(|(is_set, flag)| is_set.then_some(flag))
    }

    /// Leaves out `min_shared`, in which the two sides may differ.
    pub(crate) fn agreed_security(&self) -> Security {
        match self.trusting_flag() {
            None | Some("--min-shared") => Security::Malicious,
            Some(_) => Security::SemiHonest,
        }
    }

    pub(crate) fn kinds(&self) -> String {
        Vec::from_iter(self.keys.iter().map(|key| key.kind.to_string())).join(", ")
    }

    pub(crate) fn checked_curve(&self) -> Result<Curve> {
        let curve = Curve::named(&self.curve)?;
        if CURVES.iter().any(|name| Curve::named(name).is_ok_and(|known| known == curve)) {
            return Ok(curve);
        }
        Err(Error::Input(format!("psi takes the curves {}, not {}", CURVES.join(", "), self.curve)))
    }

    /// Column names stay private: only their kinds must agree.
    pub(crate) fn job(&self, curve: &Curve) -> Job {
        // As part of the job's name, it is named by releases that know no such setting too.
        Job::new(&format!("psi, with key cleaning {KEY_CLEANING}"))
            .with("--key (kinds)", self.kinds())
            .with("the answer (--count, --aligned)", self.answer)
            .with("--reveal", self.reveal)
            .with("--protocol", self.protocol)
            .with("--security", self.agreed_security())
            .with("--curve", curve.name())
    }
}
