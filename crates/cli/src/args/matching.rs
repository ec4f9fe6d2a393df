//! The flags, progress and report of every command that matches a table with a peer's.

use super::{PeerArgs, TableArgs};
use crate::context::Context;
use crate::outcome::{Failure, Result};
use crate::progress::Progress;
use crate::units::{traffic_forecast, with_prefix};
use hushgrid::psi::{DateOrder, DecimalMark, Key, KeyRange, Options, Security, Stage, Summary};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

/// A run that sends this much is announced before it starts.
const LONG_RUN_BYTES: u64 = 10_000_000;

/// Up to here, what the allocator keeps would be a large part of `--memory`.
const TIGHT_MEMORY: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct MatchingArgs {
    #[command(flatten)]
    own: OwnArgs,
    #[command(flatten)]
    guards: GuardArgs,
    #[command(flatten)]
    pub peer: PeerArgs,
    /// The key's columns in OTHER_FILE, if it has other names for them
    #[arg(long, num_args = 1.., value_name = "COLUMN", requires = "with")]
    #[arg(help_heading = "The other side")]
    pub with_key: Vec<String>,
}

// How this side's table is read and held.
#[derive(clap::Args)]
pub struct OwnArgs {
    /// Spill to disk to stay within SIZE, as in 500M or 8G [default: 4G, or half the container's limit]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// The folder for what does not fit in --memory [default: TMPDIR]
    #[arg(long, value_name = "FOLDER")]
    temp_dir: Option<PathBuf>,
    #[command(flatten)]
    conventions: ConventionArgs,
    #[command(flatten)]
    table: TableArgs,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Guards, which stop both sides with exit 4 before anything is revealed"
)]
struct GuardArgs {
    /// Stop unless the peer's number of keys is in this range; either end may be left out
    #[arg(long, value_name = "MIN:MAX")]
    peer_keys: Option<KeyRange>,
    /// Stop unless N keys or more are shared; the larger of the two sides' values applies
    #[arg(long, value_name = "N")]
    min_shared: Option<u64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "How this side's keys are written")]
struct ConventionArgs {
    /// dmy, mdy or ymd, for dates such as 01/02/2003
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The earliest year that two digits stand for: with 1930, 29 is 2029 and 30 is 1930
    #[arg(long, value_name = "YEAR")]
    year_pivot: Option<u16>,
    /// point or comma, for numbers such as 1,234
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
    /// The calling code, such as 44, of phone numbers that have none
    #[arg(long, value_name = "CODE", value_parser = clap::value_parser!(u16).range(1..=999))]
    phone_country: Option<u16>,
    /// A cell that means "no value", such as NULL; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    null: Vec<String>,
}

fn size(text: &str) -> std::result::Result<u64, &'static str> {
    hushgrid_runtime::parse_size(text).ok_or("it is not a size such as 500M or 8G")
}

pub fn keys(columns: &[String]) -> Result<Vec<Key>> {
    columns.iter().map(|column| Ok(column.parse()?)).collect()
}

/// This side's table. In `psi --key id FILE`, the parser takes FILE for one more column of one of
/// the `lists`.
pub fn file<'a>(
    file: Option<PathBuf>,
    lists: impl IntoIterator<Item = &'a mut Vec<String>>,
    usage: &str,
) -> Result<PathBuf> {
    let lists = lists.into_iter().filter(|list| list.len() > 1);
    let is_no_file = |list: &&mut Vec<String>| {
        list.last().is_none_or(|last| last != "-" && !Path::new(last).exists())
    };
    let file = file.or_else(|| lists.min_by_key(is_no_file)?.pop().map(PathBuf::from));
    file.ok_or_else(|| Failure::input(format!("name this side's table: {usage}")))
}

impl OwnArgs {
    pub fn options(&self, keys: Vec<Key>, context: &Context) -> Result<Options> {
        let mut options = Options::new(keys);
        options.conventions.date_order = self.conventions.date_order;
        options.conventions.year_pivot = self.conventions.year_pivot;
        options.conventions.decimal_mark = self.conventions.decimal_mark;
        options.conventions.phone_country = self.conventions.phone_country;
        options.conventions.nulls.clone_from(&self.conventions.null);
        let table = self.table.read_options();
        (options.format, options.separator, options.encoding) =
            (table.format, table.separator, table.encoding);
        (options.sheet, options.no_header) = (table.sheet, table.no_header);
        options.escape_formulas = !context.args.csv_format().raw;
        options.memory = self.memory.unwrap_or(options.memory);
        if options.memory <= TIGHT_MEMORY {
            hushgrid_runtime::keep_no_freed_buffers();
        }
        if let Some(folder) = &self.temp_dir {
            if !folder.is_dir() {
                return Err(Failure::input(format!(
                    "--temp-dir: {} is no folder",
                    folder.display()
                )));
            }
            options.spill_folder.clone_from(folder);
        }
        Ok(options)
    }
}

impl MatchingArgs {
    /// As [`file`], where `--with-key` is one more list.
    pub fn file<'a>(
        &'a mut self,
        named: Option<PathBuf>,
        lists: impl IntoIterator<Item = &'a mut Vec<String>>,
        usage: &str,
    ) -> Result<PathBuf> {
        let file = file(named, lists.into_iter().chain([&mut self.with_key]), usage)?;
        if file == Path::new("-") && self.peer.with.as_ref() == Some(&file) {
            return Err(Failure::input("only one of the two tables can be standard input"));
        }
        Ok(file)
    }

    /// As [`watch`], with this side's options.
    pub fn watch<T>(
        &self,
        keys: Vec<Key>,
        context: &Context,
        run: impl FnOnce(Options) -> Result<T>,
    ) -> Result<T> {
        let mut options = self.own.options(keys, context)?;
        options.peer_keys = self.guards.peer_keys.unwrap_or(KeyRange::ANY);
        options.min_shared = self.guards.min_shared.unwrap_or(0);
        if self.peer.with.is_some() {
            // The two sides share it, as far as each keeps the least that it needs.
            options.memory = (options.memory / 2).max(options.memory.min(Options::LEAST_MEMORY));
        }
        watch(options, context, run)
    }
}

/// Gives `run` the options, and shows its progress until it has dropped them.
pub fn watch<T>(
    mut options: Options,
    context: &Context,
    run: impl FnOnce(Options) -> Result<T>,
) -> Result<T> {
    thread::scope(|scope| {
        let (steps, shown) = mpsc::channel();
        // The work can do without it.
        _ = thread::Builder::new().spawn_scoped(scope, || show_progress(context, shown));
        let estimates = steps.clone();
        options.on_progress(move |stage, done, all| _ = steps.send(Step::Work(stage, done, all)));
        options.on_estimate(move |bytes| _ = estimates.send(Step::Estimate(bytes)));
        run(options)
    })
}

enum Step {
    Work(Stage, u64, u64),
    Estimate(u64),
}

/// Each stage has a line of its own, until the last sender is dropped.
fn show_progress(context: &Context, steps: mpsc::Receiver<Step>) {
    let rows_go_to_terminal = context.args.output.is_none() && io::stdout().is_terminal();
    let mut line: Option<(Stage, Progress)> = None;
    for step in steps {
        line.take_if(|(shown, _)| !matches!(step, Step::Work(stage, ..) if stage == *shown));
        match step {
            Step::Estimate(bytes @ LONG_RUN_BYTES..) => {
                context.note(format_args!("about {}", traffic_forecast(bytes)));
            }
            Step::Work(stage, done, total) if !(rows_go_to_terminal && stage == Stage::Writing) => {
                let (_, progress) = line.get_or_insert_with(|| (stage, Progress::new(context)));
                progress.update(done, (total > 0).then_some(total));
            }
            _ => {}
        }
    }
}

/// Gives this side's warnings, and under `--with` the other's.
pub fn warn(ours: &Summary, theirs: Option<&Summary>, context: &Context) {
    let warnings = ours.warnings_beside(theirs.map_or(&[], |theirs| &theirs.warnings));
    warnings.iter().for_each(|warning| context.warn(warning));
}

/// The note on what was read, for a command whose rows have one key each.
pub fn tell_keys(summary: &Summary, context: &Context) {
    let Summary { rows, empty_keys, invalid_keys, duplicates, peer_keys, .. } = *summary;
    context.note(format_args!(
        "rows read: {rows}; empty keys: {empty_keys}; invalid keys: {invalid_keys}; \
         duplicates: {duplicates}; the peer's keys: {peer_keys}"
    ));
}

/// The last note, which follows a `start`, and the report.
pub fn tell_cost(summary: &Summary, start: &str, context: &Context) {
    let [sent, received, spilled] =
        [summary.bytes_sent, summary.bytes_received, summary.bytes_spilled].map(|bytes| {
            if bytes < 1000 { format!("{bytes} B") } else { with_prefix(bytes as f64) + "B" }
        });
    context.record("security", summary.security.to_string());
    if summary.security == Security::SemiHonest {
        let cause = summary.trusting_flag.map(|flag| format!("because of {flag}, "));
        context.note(format_args!(
            "security: semi-honest; {}this run is safe only if the peer follows the protocol",
            cause.unwrap_or_default()
        ));
    }
    context.note(format_args!(
        "{start}sent: {sent}; received: {received}; spilled: {spilled}; time: {:.2} s",
        context.seconds()
    ));
    for (key, value) in [
        ("rows", Some(summary.rows)),
        ("empty_keys", Some(summary.empty_keys)),
        ("invalid_keys", Some(summary.invalid_keys)),
        ("duplicates", Some(summary.duplicates)),
        ("peer_keys", Some(summary.peer_keys)),
        ("shared_keys", summary.shared_keys),
        ("matching_rows", summary.matching_rows),
        ("bytes_sent", Some(summary.bytes_sent)),
        ("bytes_received", Some(summary.bytes_received)),
        ("bytes_spilled", Some(summary.bytes_spilled)),
    ] {
        value.into_iter().for_each(|value| context.record(key, value));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes() {
        for text in ["1536M", "1.5G", "1.5 GiB", "1.5gb", "1610612736"] {
            assert_eq!(super::size(text), Ok(3 << 29));
        }
        assert!(["", "G", "1X", "nan"].into_iter().all(|text| super::size(text).is_err()));
    }
}
