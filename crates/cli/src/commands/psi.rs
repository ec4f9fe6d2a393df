use crate::args::matching::{self, MatchingArgs};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::psi::{self, Format, Intersection, Options, Party, Protocol, Reveal, Security};
use hushgrid_tables::Writer;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Find the rows that you share with a peer, without revealing the others
#[derive(clap::Args)]
pub struct Args {
    /// A table, a folder of its parts, or - for standard input
    file: Option<PathBuf>,
    /// The key's columns, which must all match; to match on any of several keys, use `linkage`.
    /// KIND says how a column is compared: text (the default), exact, name, id, email, phone, date,
    /// number, email-sha256, phone-sha256, soundex or prefixN
    #[arg(long, required = true, num_args = 1.., value_name = "COLUMN[:KIND]")]
    key: Vec<String>,
    /// Print only the number of shared distinct keys; neither side learns which they are
    #[arg(long, conflicts_with = "aligned")]
    count: bool,
    /// Write the rows in the same order on both sides; rows that repeat a key come last
    #[arg(long)]
    aligned: bool,
    /// Give the peer these columns of the matching rows; it writes them as peer.COLUMN
    #[arg(long, num_args = 1.., value_name = "COLUMN", conflicts_with_all = ["count", "aligned"])]
    send: Vec<String>,
    /// Who learns the answer: both, listener or connector
    #[arg(long, default_value = "both", value_name = "SIDE")]
    reveal: Reveal,
    /// auto, dh (Diffie-Hellman) or ot (oblivious transfer)
    #[arg(long, default_value = "auto")]
    protocol: Protocol,
    /// The kind of peer to be secure against: malicious, or semi-honest, which follows the protocol
    /// [default: malicious, unless --count, --min-shared or --protocol dh rules it out]
    #[arg(long)]
    security: Option<Security>,
    /// The curve for --protocol dh: ristretto255, p256 or sm2
    #[arg(long, default_value = "ristretto255", value_name = "NAME")]
    curve: String,
    #[command(flatten)]
    matching: MatchingArgs,
}

pub fn run(mut args: Args, context: &Context) -> Result<Answer> {
    let (lists, usage) = ([&mut args.key, &mut args.send], "hushgrid psi FILE --key ...");
    let file = args.matching.file(args.file.take(), lists, usage)?;
    let mut output = context.table_output(false)?;
    let summary = args.matching.watch(matching::keys(&args.key)?, context, |options| {
        let mut shared = args.intersect(&file, options, context)?;
        // The other formats have no bare values.
        let is_csv = Writer::format_of(context.args.output.as_deref()) == Format::Csv;
        let header = if is_csv { "" } else { "count\n" };
        match (shared.summary().matching_rows, shared.summary().shared_keys) {
            (Some(_), _) => shared.write_csv(&mut output)?,
            (None, Some(count)) => writeln!(output, "{header}{count}")?,
            (None, None) => {}
        }
        Ok(shared.summary().clone())
    })?;
    // An empty file would read as "nothing is shared" on a side that was not told.
    if summary.shared_keys.is_some() {
        output.commit()?;
    }
    matching::tell_keys(&summary, context);
    context.note(match (summary.shared_keys, summary.matching_rows) {
        (Some(keys), Some(rows)) => format!("shared keys: {keys}; matching rows: {rows}"),
        (Some(keys), None) => format!("shared keys: {keys}"),
        (None, _) => "only the peer learns the matches, so nothing is written".to_owned(),
    });
    context.record("protocol", summary.protocol.to_string());
    matching::tell_cost(&summary, &format!("protocol: {}; ", summary.protocol), context);
    Ok(Answer::Yes)
}

impl Args {
    fn intersect(
        &self,
        file: &Path,
        mut options: Options,
        context: &Context,
    ) -> Result<Intersection> {
        options.answer = match (self.count, self.aligned) {
            (true, _) => psi::Answer::Count,
            (_, true) => psi::Answer::AlignedRows,
            _ => psi::Answer::Rows,
        };
        (options.reveal, options.protocol) = (self.reveal, self.protocol);
        options.security = self.security;
        options.curve.clone_from(&self.curve);
        let (MatchingArgs { peer, with_key, .. }, engine) = (&self.matching, &context.engine);
        let Some(other_file) = &peer.with else {
            options.send.clone_from(&self.send);
            let ours = Party::open(file, options)?.intersect(engine, peer.link(context)?)?;
            matching::warn(ours.summary(), None, context);
            return Ok(ours);
        };
        let (mut other_options, ours) =
            (options.for_other_side(with_key)?, Party::open(file, options)?);
        let (ours, others) = ours.sending_own(&self.send)?;
        other_options.send = others;
        let theirs = Party::open(other_file, other_options)?;
        let (ours, theirs) = peer.both_sides(
            |link| ours.intersect(engine, link),
            |link| theirs.intersect(engine, link),
        )?;
        matching::warn(ours.summary(), Some(theirs.summary()), context);
        Ok(ours)
    }
}
