use super::{SequenceArgs, read, refused, warn};
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid::align::{
    Alphabet, Collection, Comparison, Hit, Options, Sequence, Summary, search, serve_search,
};
use hushgrid::peer::Link;
use hushgrid::program::Party;
use hushgrid_circuit::align::Search;
use hushgrid_programs::{check_one_stdin, parse_file};
use std::io::Write;
use std::path::Path;

/// Find the records in party b's collection nearest to party a's sequence. Lengths are revealed
#[derive(clap::Args)]
pub struct Args {
    /// a has one sequence and gets the answer; b has a collection, in FASTA or FASTQ
    #[arg(long, value_parser = hushgrid_programs::party)]
    party: Party,
    /// How many records to give; the same on both sides
    #[arg(long, default_value = "1", value_name = "K")]
    top: usize,
    /// acgt, dna (IUPAC codes), protein or bytes
    #[arg(long, default_value = "dna")]
    alphabet: Alphabet,
    #[command(flatten)]
    sequences: SequenceArgs,
}

enum Side {
    Query(Sequence),
    Records(Collection),
}

impl Side {
    fn play(
        &self,
        top: usize,
        link: Link,
        options: &Options,
    ) -> hushgrid::peer::Result<(Vec<Hit>, Summary)> {
        match self {
            Self::Query(sequence) => search(sequence, top, link, options),
            Self::Records(collection) => {
                Ok((Vec::new(), serve_search(collection, top, link, options)?))
            }
        }
    }
}

pub fn run(Args { party, top, alphabet, sequences }: Args, context: &Context) -> Result<Answer> {
    let SequenceArgs { file, record, with_record, garbling, peer } = sequences;
    Search::check_top(top)?;
    check_one_stdin([&*file].into_iter().chain(peer.with.as_deref()))?;
    if party == Party::B && context.args.output.is_some() {
        return Err(Failure::input("only party a gets the answer, so party b has nothing for -o"));
    }
    let side = |party, path: &Path, record: Option<String>| match (party, record) {
        (Party::A, record) => {
            read(&Comparison::edit(alphabet), path, record, context).map(Side::Query)
        }
        (Party::B, Some(_)) => Err(Failure::input(
            "party b's file is searched whole, so no record of it can be chosen",
        )),
        (Party::B, None) => {
            let collection =
                parse_file(path, |file| Collection::read(alphabet, file).map_err(refused))?;
            warn(context, path, collection.warnings());
            Ok(Side::Records(collection))
        }
    };
    let ours = side(party, &file, record)?;
    let theirs =
        peer.with.as_deref().map(|path| side(party.peer(), path, with_record)).transpose()?;
    let output = (party == Party::A).then(|| context.table_output(false)).transpose()?;
    let hits = garbling.watch(context, |options| {
        let play = |link| ours.play(top, link, options);
        let Some(theirs) = &theirs else { return Ok(play(peer.link(context)?)?) };
        let silent = garbling.options(context);
        Ok(peer.both_sides(play, |link| theirs.play(top, link, &silent))?.0)
    })?;
    if let Some(mut output) = output {
        let (format, mut table) = (context.args.csv_format(), Vec::new());
        format.row(&mut table, ["rank", "record", "distance"]);
        for (rank, hit) in (1..).zip(hits) {
            let cells = [rank, hit.record as u64, hit.distance].map(|number| number.to_string());
            format.row(&mut table, cells.each_ref().map(String::as_str));
        }
        output.write_all(&table)?;
        output.commit()?;
    }
    Ok(Answer::Yes)
}
