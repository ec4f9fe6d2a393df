//! A subcommand for each declared operation.

use super::input::InputArgs;
use crate::args::{CurveArgs, KeyedCurveArgs};
use clap::builder::{NonEmptyStringValueParser, PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, value_parser};
use hushgrid_operations::declaration::{Declaration, Flag, Rule, Shape, Subject, Value};
use hushgrid_operations::{DECLARATIONS, FAMILIES, declared};
use std::path::PathBuf;

/// An operation, and the flags that it was given.
pub struct BatchCommand {
    pub(super) declared: &'static Declaration,
    pub(super) given: ArgMatches,
}

impl clap::Subcommand for BatchCommand {
    fn augment_subcommands(root: Command) -> Command {
        DECLARATIONS.iter().fold(root, add_subcommand)
    }

    fn augment_subcommands_for_update(root: Command) -> Command {
        Self::augment_subcommands(root)
    }

    fn has_subcommand(name: &str) -> bool {
        declared(name).is_ok() || FAMILIES.iter().any(|(family, _)| *family == name)
    }
}

impl clap::FromArgMatches for BatchCommand {
    fn from_arg_matches(mut given: &ArgMatches) -> Result<Self, clap::Error> {
        let mut words = Vec::new();
        while let Some((word, inner)) = given.subcommand() {
            words.push(word);
            given = inner;
        }
        let declared = declared(&words.join("-"));
        let declared = declared.map_err(|_| clap::Error::new(ErrorKind::InvalidSubcommand))?;
        Ok(Self { declared, given: given.clone() })
    }

    fn update_from_arg_matches(&mut self, given: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(given).map(|command| *self = command)
    }
}

fn add_subcommand(mut root: Command, declared: &Declaration) -> Command {
    let Some(help) = declared.help else { return root };
    for &(family, about) in FAMILIES {
        let Some((_, member)) = declared.name.split_once('-').filter(|name| name.0 == family)
        else {
            continue;
        };
        if root.find_subcommand(family).is_none() {
            let command = Command::new(family).about(about);
            root = root.subcommand(command.subcommand_required(true).arg_required_else_help(true));
        }
        let member = subcommand(member, help, declared);
        return root.mut_subcommand(family, |command| command.subcommand(member));
    }
    root.subcommand(subcommand(declared.name, help, declared))
}

fn subcommand(name: &'static str, help: &'static str, declared: &Declaration) -> Command {
    let mut command = Command::new(name);
    command = match declared.subject {
        Subject::Curve | Subject::AnyCurve => CurveArgs::augment_args(command),
        Subject::CurveOrKey => KeyedCurveArgs::augment_args(command),
        Subject::Field | Subject::File => command,
    };
    for flag in declared.each_flag() {
        if let Rule::OneOf(group) = flag.rule
            && command.get_groups().all(|known| known.get_id() != group)
        {
            command = command.group(ArgGroup::new(group).required(true));
        }
        command = command.arg(argument(flag));
    }
    if declared.shape != Shape::Counted {
        command = InputArgs::augment_args(command);
    }
    match help.split_once("\n\n") {
        Some((summary, _)) => command.about(summary).long_about(help),
        None => command.about(help).long_about(None),
    }
}

fn argument(flag: &Flag) -> Arg {
    let named = Arg::new(flag.name).long(flag.name).help(flag.help);
    let argument = match flag.value {
        Value::Switch | Value::Mode => named.action(ArgAction::SetTrue),
        Value::Text(placeholder, check) => named.value_name(placeholder).value_parser(check),
        Value::Tag => named.value_name("TEXT").value_parser(NonEmptyStringValueParser::new()),
        Value::Number(placeholder, least, most) => {
            let range = i64::from(least)..=i64::from(most);
            named.value_name(placeholder).value_parser(value_parser!(u32).range(range))
        }
        Value::Hex(_) | Value::Cell(_) => named.value_name("HEX"),
        Value::File => named.value_name("FILE"),
        Value::Points(_) => named.value_name("FILE").value_parser(value_parser!(PathBuf)),
        Value::Word(words) => {
            let words = words.iter().map(|&(word, help)| {
                help.into_iter().fold(PossibleValue::new(word), PossibleValue::help)
            });
            let positional = Arg::new(flag.name).value_name("OPERATION");
            positional.value_parser(PossibleValuesParser::new(words))
        }
    };
    match flag.rule {
        Rule::Optional => argument,
        Rule::Default(value) => argument.default_value(value),
        Rule::Required => argument.required(true),
        Rule::Needs(other) => argument.requires(other),
        Rule::Excludes(others) => argument.conflicts_with_all(others),
        Rule::OneOf(group) => argument.group(group),
    }
}
