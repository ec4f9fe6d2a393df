//! `--audit`, for any command that has the flag. The line is made from the parsed arguments.

use crate::outcome::Result;
use clap::{Arg, ArgAction, ArgMatches, Command};
use hushgrid::peer::{Audit, Intent};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The first of these that a command has is its input, and likewise for its peer.
const INPUTS: [&str; 5] = ["file", "input", "token_file", "store", "credentials"];
const PEERS: [&str; 3] = ["peer", "peer_name", "connect"];

#[derive(clap::Args)]
pub struct AuditArgs {
    /// Append a line of JSON about this run to FILE, even if it fails
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,
}

pub fn begin(mut command: &Command, mut matches: &ArgMatches) -> Result<Option<Audit>> {
    let mut words = Vec::new();
    while let Some((name, inner)) = matches.subcommand() {
        words.push(name);
        (command, matches) = (command.find_subcommand(name).unwrap_or(command), inner);
    }
    let path = |id: &str| matches.try_get_one::<PathBuf>(id).ok().flatten().map(PathBuf::as_path);
    let Some(log) = path("audit") else { return Ok(None) };
    let ids = || matches.ids().map(|id| id.as_str()).filter(|&id| id != "audit");
    let text = |id: &str| matches.try_get_raw(id).ok()??.next_back()?.to_str();
    // A table that is named after a list of columns is parsed as the last of them.
    let stray = || ids().filter(|id| path(id).is_none()).filter_map(text).map(Path::new);
    let input = INPUTS.into_iter().find_map(path).or_else(|| stray().find(|path| path.exists()));
    let is_setting =
        |arg: &&Arg| arg.get_id() == "program" || path(arg.get_id().as_str()).is_none();
    let settings = command.get_arguments().filter(is_setting);
    let intent = Intent {
        command: &words.join(" "),
        peer: PEERS.into_iter().find_map(text),
        settings: settings.filter_map(|arg| setting(arg, matches)).collect(),
        input,
        files: ids().filter_map(path).collect(),
    };
    Ok(Some(Audit::begin(log, intent)?))
}

fn setting(arg: &Arg, matches: &ArgMatches) -> Option<(String, Value)> {
    let id = arg.get_id().as_str();
    let uses = matches.get_raw_occurrences(id)?;
    let uses = Vec::from_iter(uses.map(|words| Vec::from_iter(words.map(|w| w.to_string_lossy()))));
    let value = match arg.get_action() {
        ArgAction::SetTrue => Some(true).filter(|_| matches.get_flag(id))?.into(),
        _ if id == "rule" => uses.into(),
        ArgAction::Append => uses.concat().into(),
        _ => uses.concat().pop().map(|word| word.parse().map_or(word.into(), Value::Number))?,
    };
    Some((id.to_owned(), value))
}
