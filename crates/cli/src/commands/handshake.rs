use crate::args::{ProxyArg, seconds};
use crate::audit::AuditArgs;
use crate::context::Context;
use crate::outcome::{Answer, Result};
use clap::ArgGroup;
use hushgrid::handshake::{Member, Outcome, Rendezvous, Supply};
use hushgrid_tables::Output;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

/// Agree on a key with a peer if both belong to one group, and otherwise reveal nothing
#[derive(clap::Args)]
#[command(group = ArgGroup::new("route").required(true).args(["listen", "connect", "with"]))]
pub struct Args {
    /// This member's file, from `hushgrid group issue`. Each handshake spends one pseudonym
    credentials: PathBuf,
    /// Wait for the peer on this address
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Call the peer at this address until it answers
    #[arg(long, value_name = "HOST:PORT")]
    connect: Option<String>,
    /// Play both sides over loopback: this one listens, and the other has OTHER_FILE
    #[arg(long, value_name = "OTHER_FILE")]
    with: Option<PathBuf>,
    /// How long to wait for the peer to come, and later for each message
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    proxy: ProxyArg,
    /// Write the agreed key itself to FILE, in hex and with mode 0600
    #[arg(long, value_name = "FILE")]
    key_out: Option<PathBuf>,
    #[command(flatten)]
    _audit: AuditArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let key_file = args.key_out.as_deref().map(|path| Output::create_private(Some(path)));
    let (key_file, mut output) = (key_file.transpose()?, context.output()?);
    let outcome = args.meet(context)?;
    tell_cost(&outcome.supply, (outcome.bytes_sent, outcome.bytes_received), context);
    let Some(key) = outcome.key else {
        context.note("no key: the two sides are not both members of one group, in good standing");
        return Ok(Answer::No);
    };
    if let Some(mut file) = key_file {
        key.bytes().iter().try_for_each(|byte| write!(file, "{byte:02x}"))?;
        writeln!(file)?;
        file.commit()?;
    }
    writeln!(output, "{}", key.fingerprint())?;
    output.commit()?;
    Ok(Answer::Yes)
}

impl Args {
    fn meet(&self, context: &Context) -> Result<Outcome> {
        let (member, engine) = (Member::open(&self.credentials)?, &context.engine);
        if let Some(other) = &self.with {
            return Ok(member.handshake_with(engine, &Member::open(other)?, self.timeout)?.0);
        }
        let rendezvous = match &self.listen {
            Some(address) => Rendezvous::listen(address, self.timeout),
            None => Rendezvous::connect(self.connect.as_deref().unwrap_or_default(), self.timeout),
        }?;
        let rendezvous =
            self.proxy.parsed()?.into_iter().try_fold(rendezvous, Rendezvous::through)?;
        if let Some(address) = rendezvous.local_address() {
            context.note(format_args!("listening on {address}"));
        }
        Ok(member.handshake(engine, rendezvous)?)
    }
}

/// Reports the bytes sent and received and the pseudonyms left, and warns if those are few.
pub fn tell_cost(supply: &Supply, (sent, received): (u64, u64), context: &Context) {
    context.record("bytes_sent", sent);
    context.record("bytes_received", received);
    context.record("pseudonyms_left", supply.left);
    if supply.is_low() {
        context.note(format_args!("warning: {supply}"));
    }
}
