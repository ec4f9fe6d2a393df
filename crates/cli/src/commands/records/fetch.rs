use crate::args::{ProxyArg, seconds};
use crate::audit::AuditArgs;
use crate::commands::handshake::tell_cost;
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid::handshake::Member;
use hushgrid::records::{Token, fetch_through};
use hushgrid_tables::{ReadOptions, Reader};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use zeroize::Zeroizing;

const MOST_TOKEN_FILE_BYTES: usize = 64 << 10;

/// The clinic: fetch a token's record from a router, as CSV
#[derive(clap::Args)]
pub struct Args {
    /// A file with the token alone, or a table with one row and a `token` column; or -
    token_file: PathBuf,
    /// This member's file from `group issue`. Each look-up spends one pseudonym
    #[arg(long, value_name = "FILE")]
    credentials: PathBuf,
    /// Call the router at this address until it answers
    #[arg(long, value_name = "HOST:PORT")]
    connect: String,
    /// How long to wait for the router to come, and later for each message
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    proxy: ProxyArg,
    #[command(flatten)]
    _audit: AuditArgs,
}

pub fn run(args: &Args, context: &Context) -> Result<Answer> {
    let token = read_token(&args.token_file)?;
    let (member, mut output) = (Member::open(&args.credentials)?, context.table_output(true)?);
    let router = (&*args.connect, args.proxy.parsed()?);
    let lookup = fetch_through(&context.engine, &member, router, &token, args.timeout)?;
    tell_cost(&lookup.supply, (lookup.bytes_sent, lookup.bytes_received), context);
    context.record("rows", u8::from(lookup.record.is_some()));
    let Some(record) = lookup.record else {
        context.note("no such record");
        return Ok(Answer::No);
    };
    let mut table = Vec::new();
    context.args.csv_format().row(&mut table, &record.columns);
    context.args.csv_format().row(&mut table, &record.cells);
    output.write_all(&table)?;
    output.commit()?;
    Ok(Answer::Yes)
}

fn read_token(path: &Path) -> Result<Token> {
    // A token typed in place of its file must not be repeated in an error.
    if path.to_str().is_some_and(|text| text.parse::<Token>().is_ok()) {
        return Err(Failure::input(
            "other users can see arguments; put the token in a file, or pipe it to -",
        ));
    }
    let name = path.display().to_string();
    let bytes = hushgrid_files::read_decompressed(path, MOST_TOKEN_FILE_BYTES)?;
    let text = Zeroizing::new(hushgrid_files::text::decode(&bytes).0.into_owned());
    let parse = |text: &str| text.parse().map_err(|error| Failure::from(error).about(&name));
    if !text.as_bytes().windows(5).any(|word| word.eq_ignore_ascii_case(b"token")) {
        return parse(&text);
    }
    let reader =
        Reader::from_stream(&name, Cursor::new(bytes), &ReadOptions::requiring(["token"]))?;
    let column = reader.column("token")?;
    match &reader.collect::<std::result::Result<Vec<_>, _>>()?[..] {
        [chunk] if chunk.len() == 1 => parse(chunk.row(0).text(column)),
        _ => Err(Failure::input(format!("{name}: it must hold exactly one token"))),
    }
}
