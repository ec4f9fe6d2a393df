use crate::args::matching::{self, MatchingArgs};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::measure::{Clip, Measurement, Party, Question};
use hushgrid::psi::{Options, Reveal, Source};
use std::path::PathBuf;

/// Count and add up the rows that you share with a peer, and learn only the totals
#[derive(clap::Args)]
pub struct Args {
    /// A table, a folder of its parts, or - for standard input
    file: Option<PathBuf>,
    /// The key's columns, which must all match. KIND is as in `hushgrid psi --help`
    #[arg(long, required = true, num_args = 1.., value_name = "COLUMN[:KIND]")]
    key: Vec<String>,
    /// This side's columns to add up over the shared keys
    #[arg(long, num_args = 1.., value_name = "COLUMN")]
    sum: Vec<String>,
    /// Give totals for each value of this side's COLUMN; only one side may
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
    /// Leave out groups with fewer shared keys; the larger of the two sides' values applies
    #[arg(long, default_value = "1", value_name = "N")]
    min_group: u64,
    /// Limit what one key adds to each of this side's sums
    #[arg(long, value_name = "LOW:HIGH", allow_hyphen_values = true)]
    clip: Option<Clip>,
    /// Add noise for differential privacy; the same on both sides. A side that sums needs --clip
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    epsilon: Option<f64>,
    /// Who learns the totals: both, listener or connector
    #[arg(long, default_value = "both", value_name = "SIDE")]
    reveal: Reveal,
    #[command(flatten)]
    matching: MatchingArgs,
}

pub fn run(mut args: Args, context: &Context) -> Result<Answer> {
    let (lists, usage) = ([&mut args.key, &mut args.sum], "hushgrid measure FILE --key ...");
    let file = args.matching.file(args.file.take(), lists, usage)?;
    let mut output = context.table_output(false)?;
    let keys = matching::keys(&args.key)?;
    let found =
        args.matching.watch(keys, context, |options| args.measure(file, options, context))?;
    matching::tell_keys(found.summary(), context);
    if let Some(totals) = found.totals() {
        found.write_csv(&mut output)?;
        output.commit()?;
        context.record("groups", totals.len());
    } else {
        context.note("only the peer learns the totals, so nothing is written");
    }
    context.record("device", &*found.summary().device);
    matching::tell_cost(found.summary(), "", context);
    Ok(Answer::Yes)
}

impl Args {
    fn measure(
        &self,
        file: PathBuf,
        mut options: Options,
        context: &Context,
    ) -> Result<Measurement> {
        let mut question = Question::default();
        (question.sums, question.group_by) = (self.sum.clone(), self.group_by.clone());
        (question.min_group, question.clip) = (self.min_group, self.clip);
        (question.epsilon, options.reveal) = (self.epsilon, self.reveal);
        let (MatchingArgs { peer, with_key, .. }, engine) = (&self.matching, &context.engine);
        let Some(other_file) = &peer.with else {
            peer.check()?;
            let ours = Party::open(engine, file, options, question)?;
            let ours = ours.measure(engine, peer.link(context)?)?;
            matching::warn(ours.summary(), None, context);
            return Ok(ours);
        };
        let other = (Source::Path(other_file.clone()), options.for_other_side(with_key)?);
        let (ours, theirs) = Party::pair(engine, [(Source::Path(file), options), other], question)?;
        let (ours, theirs) = peer
            .both_sides(|link| ours.measure(engine, link), |link| theirs.measure(engine, link))?;
        matching::warn(ours.summary(), Some(theirs.summary()), context);
        Ok(ours)
    }
}
