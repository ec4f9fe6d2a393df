use crate::args::matching::{self, MatchingArgs};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command};
use hushgrid::linkage::{Linkage, Party, Rules};
use hushgrid::psi::{Options, Source};
use std::io::Write;
use std::path::PathBuf;

/// Link your rows to a peer's in spite of typos, without revealing the others
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("rules").required(true).args(["rule", "agree"]),
    mut_group("route", |route| route.arg("check")),
    mut_arg("with_key", |arg| arg.help("OTHER_FILE's names for the rules' columns, as first named")),
    mut_arg("peer_keys", |arg| arg.help("Stop unless the peer's number of rows is in this range")),
    mut_arg("min_shared", |arg| arg.help("Stop unless N or more of the listener's rows link")),
)]
pub struct Args {
    /// A table, a folder of its parts, or - for standard input
    file: Option<PathBuf>,
    #[command(flatten)]
    rule: RuleArgs,
    /// In place of --rule: link rows that agree in any T of the --fields
    #[arg(long, value_name = "T", requires = "fields")]
    agree: Option<usize>,
    /// The columns for --agree
    #[arg(long, num_args = 1.., value_name = "COLUMN[:KIND]", conflicts_with = "rule")]
    fields: Vec<String>,
    /// Add the column `rule`, with the rule that linked each row. The peer must pass this too
    #[arg(long)]
    show_rule: bool,
    /// Without a peer, estimate how many rows each rule can link, and how many it links falsely
    #[arg(long)]
    check: bool,
    /// How many strangers --check assumes in the peer's table [default: as many as FILE has rows]
    #[arg(long, value_name = "N", conflicts_with_all = ["listen", "connect", "with"])]
    peer_rows: Option<u64>,
    #[command(flatten)]
    matching: MatchingArgs,
}

/// The columns after each `--rule`. A derived parser would run them all together.
struct RuleArgs(Vec<Vec<String>>);

impl clap::FromArgMatches for RuleArgs {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let rules = matches.get_occurrences::<String>("rule").into_iter().flatten();
        Ok(Self(rules.map(|columns| columns.cloned().collect()).collect()))
    }

    fn update_from_arg_matches(
        &mut self,
        new: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(new).map(|rules| *self = rules)
    }
}

impl clap::Args for RuleArgs {
    fn augment_args(command: Command) -> Command {
        let rule = Arg::new("rule").long("rule").action(ArgAction::Append).num_args(1..);
        command.arg(rule.value_name("COLUMN[:KIND]").help(
            "Columns that link two rows if they all match; repeat it for each rule, the surest \
             first. KIND is as in `hushgrid psi --help`",
        ))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

pub fn run(mut args: Args, context: &Context) -> Result<Answer> {
    let lists = args.rule.0.iter_mut().rev().chain([&mut args.fields]);
    let file = args.matching.file(args.file.take(), lists, "hushgrid linkage FILE --rule ...")?;
    let rules = args.rule.0.iter().map(|rule| matching::keys(rule));
    let mut rules = match args.agree {
        Some(agree) => Rules::agreeing(agree, &matching::keys(&args.fields)?)?,
        None => Rules::new(rules.collect::<Result<Vec<_>>>()?)?,
    };
    rules.show_rule = args.show_rule;
    let (mut output, engine) = (context.table_output(false)?, &context.engine);
    let summary = args.matching.watch(Vec::new(), context, |options| {
        if args.check {
            let party = Party::open(engine, file, options, rules)?;
            return check(&party, args.peer_rows, &mut output, context).map(|()| None);
        }
        let mut linked = args.link(file, options, rules, context)?;
        linked.write_csv(&mut output)?;
        Ok(Some(linked.summary().clone()))
    })?;
    output.commit()?;
    if let Some(summary) = summary {
        let (rows, peer_rows) = (summary.rows, summary.peer_keys);
        let linked = summary.matching_rows.unwrap_or_default();
        context.note(format_args!("rows read: {rows}; the peer's: {peer_rows}; linked: {linked}"));
        context.record("device", &*summary.device);
        matching::tell_cost(&summary, "", context);
    }
    Ok(Answer::Yes)
}

fn check(
    party: &Party,
    peer_rows: Option<u64>,
    out: &mut impl Write,
    context: &Context,
) -> Result<()> {
    let check = party.check(&context.engine, peer_rows.unwrap_or(party.rows()))?;
    let (format, mut table) = (context.args.csv_format(), Vec::new());
    format.row(&mut table, ["rule", "columns", "rows", "coverage", "repeats", "false_links"]);
    for (number, rule) in (1..).zip(&check.rules) {
        let line =
            format.start_row(&mut table).number(number).text(&rule.columns).number(rule.rows);
        let line = line.text(&format!("{:.4}", rule.coverage)).number(rule.repeats);
        line.text(&format!("{:.3}", rule.false_links)).end();
    }
    check.warnings.iter().for_each(|warning| context.warn(warning));
    context.record("rows", party.rows());
    context.record("false_links", check.false_links);
    Ok(out.write_all(&table)?)
}

impl Args {
    fn link(
        &self,
        file: PathBuf,
        options: Options,
        rules: Rules,
        context: &Context,
    ) -> Result<Linkage> {
        let (MatchingArgs { peer, with_key, .. }, engine) = (&self.matching, &context.engine);
        let Some(other_file) = &peer.with else {
            peer.check()?;
            let ours =
                Party::open(engine, file, options, rules)?.link(engine, peer.link(context)?)?;
            matching::warn(ours.summary(), None, context);
            return Ok(ours);
        };
        let sources = [file, other_file.clone()].map(Source::Path);
        let (ours, theirs) = Party::pair(engine, sources, options, rules, with_key)?;
        let (ours, theirs) =
            peer.both_sides(|link| ours.link(engine, link), |link| theirs.link(engine, link))?;
        matching::warn(ours.summary(), Some(theirs.summary()), context);
        Ok(ours)
    }
}
