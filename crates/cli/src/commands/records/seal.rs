use crate::args::TableArgs;
use crate::context::Context;
use crate::outcome::{Answer, Result};
use crate::progress::Progress;
use hushgrid::records::{Provider, SealOptions, Sealed};
use std::path::PathBuf;

/// The provider: seal a table into the store -o FILE, for a router to serve
#[derive(clap::Args)]
pub struct Args {
    /// A table, or - for standard input
    file: PathBuf,
    /// The column that names each record
    #[arg(long, value_name = "COLUMN")]
    key: String,
    /// The provider's key, which is made if there is none. Keep it from the router
    #[arg(long, value_name = "FILE")]
    provider: PathBuf,
    /// The fewest records among which each look-up hides
    #[arg(short, long = "among", value_name = "K", default_value_t = SealOptions::new("").k)]
    k: u32,
    /// Also write every record's key and token to FILE, with mode 0600
    #[arg(long, value_name = "FILE")]
    tokens: Option<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let store = context.output_file("the store")?;
    let (mut options, table) = (SealOptions::new(args.key), args.table.read_options());
    (options.k, options.tokens) = (args.k, args.tokens);
    (options.format, options.separator, options.encoding) =
        (table.format, table.separator, table.encoding);
    (options.sheet, options.no_header) = (table.sheet, table.no_header);
    options.escape_formulas = !context.args.raw;
    let progress = Progress::new(context);
    options.on_progress(move |done, total| progress.update(done, Some(total)));

    let provider = Provider::load_or_create(&args.provider)?;
    let Sealed { records, buckets, fewest, bucket_bytes, warnings, .. } =
        provider.seal(&context.engine, &args.file, store, &options)?;
    drop(options);
    warnings.iter().for_each(|warning| context.warn(warning));
    context.note(format_args!(
        "records: {records}; buckets: {buckets}, each of {bucket_bytes} bytes and {fewest} records or more"
    ));
    if fewest < args.k {
        context.note(format_args!("warning: the table has fewer than k = {} records", args.k));
    }
    context.record("rows", records);
    context.record("buckets", buckets);
    context.record("bucket_bytes", bucket_bytes);
    Ok(Answer::Yes)
}
