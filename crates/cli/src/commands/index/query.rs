use super::KeyedArgs;
use crate::args::{ProxyArg, matching, seconds};
use crate::audit::AuditArgs;
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::index::{Index, Query, Remote};
use hushgrid::peer::{Fingerprint, Identity};
use std::path::PathBuf;
use std::time::Duration;

/// A client: find your rows that are in a published list, without showing its server your keys
#[derive(clap::Args)]
pub struct Args {
    /// An index from `index build`; repeat the flag for further indexes with the same secret
    #[arg(long, required = true, value_name = "LIST.hgi")]
    index: Vec<PathBuf>,
    /// Call the server at this address until it answers
    #[arg(long, value_name = "HOST:PORT")]
    connect: String,
    /// This side's key, from `hushgrid identity`
    #[arg(long, value_name = "FILE")]
    identity: PathBuf,
    /// The server's fingerprint, from `hushgrid identity`
    #[arg(long, value_name = "FINGERPRINT")]
    peer: Fingerprint,
    /// How long to wait for the server to come, and later for each message
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    proxy: ProxyArg,
    #[command(flatten)]
    _audit: AuditArgs,
    #[command(flatten)]
    table: KeyedArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (engine, identity) = (&context.engine, Identity::load(&args.identity)?);
    let server = Remote::new(&args.connect, &identity, args.peer, args.timeout);
    let server = args.proxy.parsed()?.into_iter().fold(server, Remote::through);
    let mut output = context.table_output(false)?;
    let summary = args.table.watch("query", context, |file, options| {
        let query = Query::open(file, options)?;
        let indexes = args.index.iter().map(|path| Ok(Index::open(engine, path)?));
        let mut found = query.run(engine, &indexes.collect::<Result<Vec<_>>>()?, &server)?;
        matching::warn(found.summary(), None, context);
        found.write_csv(&mut output)?;
        Ok(found.summary().clone())
    })?;
    output.commit()?;
    matching::tell_keys(&summary, context);
    let [keys, rows] = [summary.shared_keys, summary.matching_rows].map(Option::unwrap_or_default);
    context.note(format_args!("shared keys: {keys}; matching rows: {rows}"));
    matching::tell_cost(&summary, "", context);
    Ok(Answer::Yes)
}
