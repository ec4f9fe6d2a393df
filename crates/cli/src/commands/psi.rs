use crate::args::{PeerArgs, TableArgs};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use crate::progress::Progress;
use crate::units::with_prefix;
use hushgrid::psi::{
    self, DateOrder, DecimalMark, Format, Intersection, Key, Options, Party, Protocol, Reveal,
    Stage, Summary,
};
use hushgrid_tables::Writer;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

/// Find the rows whose key a peer has too, and show it no other key
#[derive(clap::Args)]
pub struct Args {
    /// A table, a folder of its parts, or - for standard input
    file: Option<PathBuf>,
    /// The key's columns, which must all match: `--key a --key b` means both, not either.
    /// KIND is text (the default), exact, name, id, email, phone, date, number, email-sha256 or
    /// phone-sha256
    #[arg(long, required = true, num_args = 1.., value_name = "COLUMN[:KIND]")]
    key: Vec<String>,
    /// Print only the number of shared distinct keys; neither side learns which they are
    #[arg(long, conflicts_with = "aligned")]
    count: bool,
    /// Write the rows in the same order on both sides; rows that repeat a key come last
    #[arg(long)]
    aligned: bool,
    /// Who learns the answer: both, listener or connector
    #[arg(long, default_value = "both", value_name = "SIDE")]
    reveal: Reveal,
    /// auto, dh or ot
    #[arg(long, default_value = "auto")]
    protocol: Protocol,
    /// The curve of dh: ristretto255, p256 or sm2
    #[arg(long, default_value = "ristretto255", value_name = "NAME")]
    curve: String,
    /// Spill to disk to stay within SIZE, as in 500M or 8G
    #[arg(long, default_value = "4G", value_name = "SIZE", value_parser = size)]
    memory: u64,
    /// Where to spill [default: TMPDIR]
    #[arg(long, value_name = "FOLDER")]
    temp_dir: Option<PathBuf>,
    #[command(flatten)]
    conventions: ConventionArgs,
    #[command(flatten)]
    peer: PeerArgs,
    #[command(flatten)]
    table: TableArgs,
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

pub fn run(mut args: Args, context: &Context) -> Result<Answer> {
    let (start, file) = (Instant::now(), args.take_file()?);
    let mut output = context.table_output(false)?;
    let summary = thread::scope(|scope| {
        let (steps, shown) = mpsc::channel();
        scope.spawn(|| show_progress(context, shown));
        let mut options = args.options(context)?;
        options.on_progress(move |stage, done, total| _ = steps.send((stage, done, total)));
        let mut shared = args.intersect(&file, options, context)?;
        // The other formats have no bare values.
        let is_csv = Writer::format_of(context.args.output.as_deref()) == Format::Csv;
        let header = if is_csv { "" } else { "count\n" };
        match (shared.summary().matching_rows, shared.summary().shared_keys) {
            (Some(_), _) => shared.write_csv(&mut output)?,
            (None, Some(count)) => writeln!(output, "{header}{count}")?,
            (None, None) => {}
        }
        Ok::<_, Failure>(shared.summary().clone())
    })?;
    // An empty file would read as "nothing is shared" on a side that was not told.
    if summary.shared_keys.is_some() {
        output.commit()?;
    }
    tell(&summary, start, context);
    Ok(Answer::Yes)
}

impl Args {
    /// In `psi --key id FILE`, the parser takes FILE for one more column.
    fn take_file(&mut self) -> Result<PathBuf> {
        let file = self.file.take().or_else(|| self.key.pop().map(PathBuf::from));
        file.filter(|_| !self.key.is_empty())
            .ok_or_else(|| Failure::input("name this side's table: hushgrid psi FILE --key ..."))
    }

    fn options(&self, context: &Context) -> Result<Options> {
        let keys: std::result::Result<Vec<Key>, _> = self.key.iter().map(|k| k.parse()).collect();
        let mut options = Options::new(keys?);
        options.answer = match (self.count, self.aligned) {
            (true, _) => psi::Answer::Count,
            (_, true) => psi::Answer::AlignedRows,
            _ => psi::Answer::Rows,
        };
        (options.reveal, options.protocol) = (self.reveal, self.protocol);
        options.curve.clone_from(&self.curve);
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
        options.memory = self.memory;
        if self.peer.with.is_some() {
            // The two sides share it, as far as each keeps the least that it needs.
            options.memory = (self.memory / 2).max(self.memory.min(Options::LEAST_MEMORY));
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

    fn intersect(&self, file: &Path, options: Options, context: &Context) -> Result<Intersection> {
        let stdin = Path::new("-");
        if file == stdin && self.peer.with.as_deref() == Some(stdin) {
            return Err(Failure::input("only one of the two tables can be standard input"));
        }
        let (ours, engine) = (Party::open(file, options)?, &context.engine);
        let Some(other_file) = &self.peer.with else {
            let ours = ours.intersect(engine, self.peer.link(context)?)?;
            ours.summary().warnings.iter().for_each(|warning| context.warn(warning));
            return Ok(ours);
        };
        let theirs = Party::open(other_file, self.options(context)?)?;
        let (ours, theirs) = self.peer.both_sides(
            |link| ours.intersect(engine, link),
            |link| theirs.intersect(engine, link),
        )?;
        let warnings = ours.summary().warnings_beside(&theirs.summary().warnings);
        warnings.iter().for_each(|warning| context.warn(warning));
        Ok(ours)
    }
}

/// Each stage has a line of its own, until the last sender is dropped.
fn show_progress(context: &Context, steps: mpsc::Receiver<(Stage, u64, u64)>) {
    let rows_go_to_terminal = context.args.output.is_none() && io::stdout().is_terminal();
    let mut line: Option<(Stage, Progress)> = None;
    for (stage, done, total) in steps {
        line.take_if(|(shown, _)| *shown != stage);
        if !(rows_go_to_terminal && stage == Stage::Writing) {
            let (_, progress) = line.get_or_insert_with(|| (stage, Progress::new(context)));
            progress.update(done, (total > 0).then_some(total));
        }
    }
}

fn tell(summary: &Summary, start: Instant, context: &Context) {
    let Summary { rows, empty_keys, invalid_keys, duplicates, peer_keys, protocol, .. } = *summary;
    context.note(format_args!(
        "rows read: {rows}; empty keys: {empty_keys}; invalid keys: {invalid_keys}; \
         duplicates: {duplicates}; the peer's keys: {peer_keys}"
    ));
    context.note(match (summary.shared_keys, summary.matching_rows) {
        (Some(keys), Some(rows)) => format!("shared keys: {keys}; matching rows: {rows}"),
        (Some(keys), None) => format!("shared keys: {keys}"),
        (None, _) => "only the peer learns the matches, so nothing is written".to_owned(),
    });
    let [sent, received, spilled] =
        [summary.bytes_sent, summary.bytes_received, summary.bytes_spilled].map(|bytes| {
            if bytes < 1000 { format!("{bytes} B") } else { with_prefix(bytes as f64) + "B" }
        });
    context.note(format_args!(
        "protocol: {protocol}; sent: {sent}; received: {received}; spilled: {spilled}; time: {:.2} s",
        start.elapsed().as_secs_f64()
    ));
    context.record("protocol", protocol.to_string());
    for (key, value) in [
        ("rows", Some(rows)),
        ("empty_keys", Some(empty_keys)),
        ("invalid_keys", Some(invalid_keys)),
        ("duplicates", Some(duplicates)),
        ("peer_keys", Some(peer_keys)),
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
