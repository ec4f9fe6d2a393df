//! What a caller can ask of an intersection.

use crate::keys::{Conventions, KEY_CLEANING, Key};
use crate::{Error, Result};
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
    /// The one that should be faster, given both sides' sizes and hardware. Named `auto`.
    Auto,
    /// Diffie-Hellman, which gains from a GPU. Named `dh`.
    Dh,
    /// Oblivious transfer, which needs only AES and hashing for each key. Named `ot`.
    Ot,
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
    /// The number of shared distinct keys, and not which they are. It always uses
    /// [`Protocol::Dh`]. Named `count`.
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
}

type Observer = dyn Fn(Stage, u64, u64) + Send + Sync;

/// One side's settings. The kinds of the keys, `answer`, `reveal`, `protocol` and `curve` must be
/// the same on both sides.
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
    /// Bytes of memory to stay within, by spilling: 4 GiB by default.
    pub memory: u64,
    /// Where to spill. By default, the system's temporary folder.
    pub spill_folder: PathBuf,
    observer: Option<Arc<Observer>>,
}

impl Options {
    /// The smallest `memory`: 64 MiB.
    pub const LEAST_MEMORY: u64 = 64 << 20;

    /// The defaults, with these key columns.
    pub fn new(keys: impl IntoIterator<Item = Key>) -> Self {
        Self {
            keys: keys.into_iter().collect(),
            answer: Answer::Rows,
            reveal: Reveal::Both,
            protocol: Protocol::Auto,
            curve: CURVES[0].to_owned(),
            conventions: Conventions::default(),
            format: None,
            separator: None,
            encoding: None,
            sheet: None,
            no_header: false,
            escape_formulas: true,
            memory: 4 << 30,
            spill_folder: std::env::temp_dir(),
            observer: None,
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

    pub(crate) fn checked_curve(&self) -> Result<Curve> {
        let curve = Curve::named(&self.curve)?;
        if CURVES.iter().any(|name| Curve::named(name).is_ok_and(|known| known == curve)) {
            return Ok(curve);
        }
        Err(Error::Input(format!("psi takes the curves {}, not {}", CURVES.join(", "), self.curve)))
    }

    /// Column names stay private: only their kinds must agree.
    pub(crate) fn job(&self, curve: &Curve) -> Job {
        let kinds: Vec<_> = self.keys.iter().map(|key| key.kind.to_string()).collect();
        // As part of the job's name, it is named by releases that know no such setting too.
        Job::new(&format!("psi, with key cleaning {KEY_CLEANING}"))
            .with("--key (kinds)", kinds.join(", "))
            .with("the answer (--count, --aligned)", self.answer)
            .with("--reveal", self.reveal)
            .with("--protocol", self.protocol)
            .with("--curve", curve.name())
    }
}
