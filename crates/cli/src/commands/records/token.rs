use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::records::Provider;
use std::io::Write;
use std::path::PathBuf;
use zeroize::Zeroizing;

/// The provider: write the access tokens of some records
#[derive(clap::Args)]
pub struct Args {
    /// The store from `records seal`
    store: PathBuf,
    /// The records' keys, as the table spells them
    #[arg(required = true, value_name = "KEY")]
    keys: Vec<String>,
    /// The key with which the store was sealed
    #[arg(long, value_name = "FILE")]
    provider: PathBuf,
}

pub fn run(args: &Args, context: &Context) -> Result<Answer> {
    let (provider, mut output) = (Provider::load(&args.provider)?, context.table_output(true)?);
    let (format, mut table, mut missing) =
        (context.args.csv_format(), Zeroizing::new(Vec::new()), 0);
    format.row(&mut table, ["key", "token", "status"]);
    for key in &args.keys {
        let (token, is_there) = provider.token(&context.engine, &args.store, key)?;
        let status = if is_there { "ok" } else { "no such record" };
        format.row(&mut table, [key.trim(), &Zeroizing::new(token.to_string()), status]);
        missing += usize::from(!is_there);
    }
    output.write_all(&table)?;
    output.commit()?;
    context.record("rows", args.keys.len());
    context.record("failed_rows", missing);
    Ok(Answer::yes_if(missing == 0))
}
