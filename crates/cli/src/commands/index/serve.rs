use crate::args::seconds;
use crate::audit::AuditArgs;
use crate::context::Context;
use crate::outcome::{Answer, Result};
use crate::signals;
use hushgrid::index::{Served, Server, ServerOptions};
use hushgrid::peer::{Fingerprint, Identity};
use std::path::PathBuf;
use std::time::Duration;

/// The list's owner: answer peers' blinded keys, until SIGINT or SIGTERM
#[derive(clap::Args)]
pub struct Args {
    /// The secret of `index build`
    #[arg(long, value_name = "KEYFILE")]
    secret: PathBuf,
    /// Wait for peers on this address
    #[arg(long, value_name = "HOST:PORT")]
    listen: String,
    /// This side's key, from `hushgrid identity`
    #[arg(long, value_name = "FILE")]
    identity: PathBuf,
    /// The fingerprint of each peer that may ask, from `hushgrid identity`
    #[arg(long, required = true, num_args = 1.., value_name = "FINGERPRINT")]
    peer: Vec<Fingerprint>,
    /// Answer at most N keys for each peer in any 24 hours [default: no limit]
    #[arg(long, value_name = "N")]
    quota: Option<u64>,
    /// The file that keeps the quota's counts across restarts [default: KEYFILE.counts]
    #[arg(long, value_name = "FILE", requires = "quota")]
    counts: Option<PathBuf>,
    /// How long to wait for each message of a peer
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    _audit: AuditArgs,
}

pub fn run(args: &Args, context: &Context) -> Result<Answer> {
    let (mut options, identity) = (ServerOptions::default(), Identity::load(&args.identity)?);
    (options.quota, options.timeout) = (args.quota, args.timeout);
    options.counts.clone_from(&args.counts);
    let Args { secret, listen, peer, .. } = args;
    let server = Server::listen(&context.engine, secret, listen, &identity, peer, &options)?;

    let stop = signals::stop_flag()?;
    context.note(format_args!("listening on {}", server.local_address()));
    let served = server.serve(&stop, |warning| context.note(format_args!("warning: {warning}")));
    let Served { queries, keys, over_quota, failed_calls, .. } = served;
    context.note(format_args!(
        "queries: {queries}; keys: {keys}; over the quota: {over_quota}; failed calls: {failed_calls}"
    ));
    for (key, value) in [
        ("queries", queries),
        ("keys", keys),
        ("over_quota", over_quota),
        ("failed_calls", failed_calls),
        ("largest_batch", served.largest_batch as u64),
        ("bytes_sent", served.bytes_sent),
        ("bytes_received", served.bytes_received),
    ] {
        context.record(key, value);
    }
    Ok(Answer::Yes)
}
