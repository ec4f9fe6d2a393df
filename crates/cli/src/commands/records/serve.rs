use crate::args::seconds;
use crate::audit::AuditArgs;
use crate::context::Context;
use crate::outcome::{Answer, Result};
use crate::signals;
use hushgrid::handshake::Member;
use hushgrid::records::{Router, RouterOptions, Served};
use std::path::PathBuf;
use std::time::Duration;

/// The router: serve a store to the members of a group, until SIGINT or SIGTERM
#[derive(clap::Args)]
pub struct Args {
    /// The store from `records seal`
    store: PathBuf,
    /// The router's own file from `group issue`. Each look-up spends one pseudonym
    #[arg(long, value_name = "FILE")]
    credentials: PathBuf,
    /// Wait for clinics on this address
    #[arg(long, value_name = "HOST:PORT")]
    listen: String,
    /// Allow each member N look-ups at once, and then N an hour
    #[arg(long, value_name = "N", default_value_t = RouterOptions::default().lookups_per_hour)]
    rate_limit: u32,
    /// Allow each address N handshakes that lead to no look-up at once, and then N an hour
    #[arg(long, value_name = "N", default_value_t = RouterOptions::default().failures_per_hour)]
    failure_limit: u32,
    /// The file that keeps both limits' counts across restarts [default: STORE.counts]
    #[arg(long, value_name = "FILE")]
    counts: Option<PathBuf>,
    /// The longest that one call may last [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    _audit: AuditArgs,
}

pub fn run(args: &Args, context: &Context) -> Result<Answer> {
    let mut options = RouterOptions::default();
    (options.lookups_per_hour, options.failures_per_hour) = (args.rate_limit, args.failure_limit);
    options.timeout = args.timeout.unwrap_or(options.timeout);
    options.counts.clone_from(&args.counts);
    let member = Member::open(&args.credentials)?;
    let router = Router::listen(&context.engine, &args.store, member, &args.listen, &options)?;

    let stop = signals::stop_flag()?;
    context.note(format_args!("listening on {}", router.local_address()));
    let Served { lookups, failed_calls, largest_batch, bytes_sent, bytes_received, .. } =
        router.serve(&stop, |warning| context.note(format_args!("warning: {warning}")));
    context.note(format_args!("look-ups: {lookups}; failed calls: {failed_calls}"));
    for (key, value) in [
        ("lookups", lookups),
        ("failed_calls", failed_calls),
        ("largest_batch", largest_batch as u64),
        ("bytes_sent", bytes_sent),
        ("bytes_received", bytes_received),
    ] {
        context.record(key, value);
    }
    Ok(Answer::Yes)
}
