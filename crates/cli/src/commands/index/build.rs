use super::KeyedArgs;
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::index::{Built, List, QUERY_KEYS};
use std::path::PathBuf;

/// The list's owner: write an index of a table's keys, which may be published
#[derive(clap::Args)]
pub struct Args {
    /// The secret that `index serve` needs too. It is made if it is not there
    #[arg(long, value_name = "KEYFILE")]
    secret: PathBuf,
    /// The most keys in one query; each doubling adds a bit to each key of the index
    #[arg(long, value_name = "N", default_value_t = QUERY_KEYS)]
    query_keys: u64,
    #[command(flatten)]
    table: KeyedArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let index = context.output_file("the index")?;
    let built = args.table.watch("build", context, |file, options| {
        let list = List::open(file, options)?.for_queries_of(args.query_keys)?;
        Ok(list.build(&context.engine, &args.secret, index)?)
    })?;
    built.warnings.iter().for_each(|warning| context.warn(warning));
    if built.is_secret_new {
        context.note(format_args!("made the secret {}; keep it private", args.secret.display()));
    }
    let Built { rows, empty_keys, invalid_keys, duplicates, keys, bytes, bytes_spilled, .. } =
        built;
    context.note(format_args!(
        "rows read: {rows}; empty keys: {empty_keys}; invalid keys: {invalid_keys}; \
         duplicates: {duplicates}\nkeys in the index: {keys}; bytes: {bytes}; time: {:.2} s",
        context.seconds()
    ));
    for (key, value) in [
        ("rows", rows),
        ("empty_keys", empty_keys),
        ("invalid_keys", invalid_keys),
        ("duplicates", duplicates),
        ("keys", keys),
        ("bytes", bytes),
        ("bytes_spilled", bytes_spilled),
    ] {
        context.record(key, value);
    }
    Ok(Answer::Yes)
}
