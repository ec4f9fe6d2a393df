use crate::args::{GarblingArgs, PeerArgs};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid::align::compare;
use hushgrid::align::{Alphabet, Comparison, Gaps, Matrix, Sequence};
use hushgrid_programs::{check_one_stdin, parse_file};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Compare a sequence with a peer's, and show it nothing but the answer and the length
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    method: Method,
}

#[derive(clap::Subcommand)]
enum Method {
    /// The edit distance
    Edit {
        /// acgt, dna (IUPAC codes), protein or bytes
        #[arg(long, default_value = "dna")]
        alphabet: Alphabet,
        #[command(flatten)]
        sequences: SequenceArgs,
    },
    /// The Smith-Waterman score, with affine gaps
    Local {
        /// BLOSUM62, or a file in NCBI's format
        #[arg(long, default_value = "BLOSUM62")]
        matrix: PathBuf,
        /// A gap of length L costs this plus L times --gap-extend
        #[arg(long, default_value = "12", value_name = "COST")]
        gap_open: u32,
        /// The cost of each symbol of a gap
        #[arg(long, default_value = "7", value_name = "COST")]
        gap_extend: u32,
        #[command(flatten)]
        sequences: SequenceArgs,
    },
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
    let (comparison, sequences) = match args.method {
        Method::Edit { alphabet, sequences } => (Comparison::edit(alphabet), sequences),
        Method::Local { matrix, gap_open, gap_extend, sequences } => {
            check_one_stdin(
                [&*matrix, &*sequences.file].into_iter().chain(sequences.peer.with.as_deref()),
            )?;
            (Comparison::local(load_matrix(&matrix)?, Gaps::new(gap_open, gap_extend))?, sequences)
        }
    };
    let SequenceArgs { file, record, with_record, garbling, peer } = sequences;
    check_one_stdin([&*file].into_iter().chain(peer.with.as_deref()))?;
    let read = |path: &Path, record: Option<String>| {
        let sequence =
            parse_file(path, |file| comparison.read(file, record.as_deref()).map_err(refused));
        for warning in sequence.iter().flat_map(Sequence::warnings) {
            context.warn(format_args!("{} {warning}", path.display()));
        }
        sequence
    };
    let ours = read(&file, record)?;
    let theirs = peer.with.as_deref().map(|path| read(path, with_record)).transpose()?;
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
    writeln!(output, "{answer}")?;
    output.commit()?;
    Ok(Answer::Yes)
}

fn load_matrix(name: &Path) -> Result<Matrix> {
    if name.as_os_str().eq_ignore_ascii_case("BLOSUM62") {
        return Ok(Matrix::blosum62());
    }
    let matrix = parse_file(name, |file| Matrix::parse(file).map_err(refused));
    matrix.map_err(|error| Failure::from(error).about("--matrix"))
}

fn refused(error: hushgrid::align::InputError) -> hushgrid::peer::Error {
    hushgrid::peer::Error::Input(error.to_string())
}
