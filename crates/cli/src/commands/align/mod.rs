mod search;

use crate::args::{GarblingArgs, PeerArgs};
use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::align::{Alphabet, Comparison, Gaps, Sequence, compare};
use hushgrid_programs::{check_one_stdin, parse_file, scores};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Compare a DNA or protein sequence with a peer's, without revealing it
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    method: Method,
}

#[derive(clap::Subcommand)]
enum Method {
    /// Compute the edit distance
    Edit {
        /// acgt, dna (IUPAC codes), protein or bytes
        #[arg(long, default_value = "dna")]
        alphabet: Alphabet,
        /// Compute only as far as K edits, which costs far less. If there are more, print >K and exit 1
        #[arg(long, value_name = "K")]
        max_distance: Option<u64>,
        #[command(flatten)]
        sequences: SequenceArgs,
    },
    /// Compute the Smith-Waterman score, with affine gaps
    Local {
        /// BLOSUM45, 50, 62, 80 or 90; PAM30, 70 or 250; or a file in NCBI's format [default: BLOSUM62]
        #[arg(long, conflicts_with_all = ["reward", "mismatch"])]
        matrix: Option<PathBuf>,
        /// For DNA and RNA, the score of two equal bases [default with --mismatch: 2]
        #[arg(long = "match", value_name = "SCORE")]
        reward: Option<i32>,
        /// The penalty for two unequal bases, written with either sign [default with --match: 3]
        #[arg(long, value_name = "COST", allow_negative_numbers = true)]
        mismatch: Option<i32>,
        /// A gap of length L costs this plus L times --gap-extend
        #[arg(long, default_value = "12", value_name = "COST")]
        gap_open: u32,
        /// The cost of each symbol of a gap
        #[arg(long, default_value = "7", value_name = "COST")]
        gap_extend: u32,
        #[command(flatten)]
        sequences: SequenceArgs,
    },
    Search(search::Args),
}

#[derive(clap::Args)]
struct SequenceArgs {
    /// FASTA, FASTQ or plain text, perhaps compressed; or - for standard input
    file: PathBuf,
    /// The sequence to take from a FILE that holds several: its name, its whole header, or its
    /// number from 1
    #[arg(long, value_name = "NAME")]
    record: Option<String>,
    /// The same for OTHER_FILE
    #[arg(long, value_name = "NAME", requires = "with")]
    with_record: Option<String>,
    #[command(flatten)]
    garbling: GarblingArgs,
    #[command(flatten)]
    peer: PeerArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let (comparison, sequences, bound) = match args.method {
        Method::Search(args) => return search::run(args, context),
        Method::Edit { alphabet, max_distance, sequences } => {
            let within = |most| Comparison::edit_within(alphabet, most);
            (
                max_distance.map_or_else(|| Comparison::edit(alphabet), within),
                sequences,
                max_distance,
            )
        }
        Method::Local { matrix, reward, mismatch, gap_open, gap_extend, sequences } => {
            let others = [matrix.as_deref(), sequences.peer.with.as_deref()];
            check_one_stdin(others.into_iter().flatten().chain([&*sequences.file]))?;
            let matrix = scores(matrix.as_deref(), reward, mismatch)?;
            (Comparison::local(matrix, Gaps::new(gap_open, gap_extend))?, sequences, None)
        }
    };
    let SequenceArgs { file, record, with_record, garbling, peer } = sequences;
    check_one_stdin([&*file].into_iter().chain(peer.with.as_deref()))?;
    let ours = read(&comparison, &file, record, context)?;
    let theirs = peer
        .with
        .as_deref()
        .map(|path| read(&comparison, path, with_record, context))
        .transpose()?;
    let mut output = context.output()?;
    let answer = garbling.watch(context, |options| {
        let Some(theirs) = &theirs else {
            return Ok(compare(&ours, peer.link(context)?, options)?);
        };
        let silent = garbling.options(context);
        Ok(peer
            .both_sides(
                |link| compare(&ours, link, options),
                |link| compare(theirs, link, &silent),
            )?
            .0)
    })?;
    let exceeded = bound.filter(|&most| answer > most);
    writeln!(output, "{}", exceeded.map_or(answer.to_string(), |most| format!(">{most}")))?;
    output.commit()?;
    Ok(Answer::yes_if(exceeded.is_none()))
}

fn read(
    comparison: &Comparison,
    path: &Path,
    record: Option<String>,
    context: &Context,
) -> Result<Sequence> {
    let sequence =
        parse_file(path, |file| comparison.read(file, record.as_deref()).map_err(refused))?;
    warn(context, path, sequence.warnings());
    Ok(sequence)
}

fn warn(context: &Context, path: &Path, warnings: &[String]) {
    warnings.iter().for_each(|warning| context.warn(format_args!("{} {warning}", path.display())));
}

fn refused(error: hushgrid::align::InputError) -> hushgrid::peer::Error {
    hushgrid::peer::Error::Input(error.to_string())
}
