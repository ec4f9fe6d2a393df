//! Finding each of a command's inputs, in a flag or in a column of the table.

use super::notation::{Notation, parse_choice};
use crate::args::TableArgs;
use crate::outcome::{Failure, Result};
use hushgrid_operations::Role;
use hushgrid_tables::{ReadOptions, Reader};
use std::path::PathBuf;
use zeroize::Zeroizing;

/// Small enough to stay in a core's cache from reading to decoding.
const CHUNK_BYTES: usize = 2 << 20;
const CHUNK_ROWS: usize = 16_384;

/// Something that a command needs for each row.
pub enum Input {
    /// Exactly one of these columns.
    OneOf(Vec<Role>),
    /// One of these columns, or none.
    AtMostOneOf(Vec<Role>),
    /// One value for all rows.
    Fixed(Role, Zeroizing<Vec<u8>>),
}

impl Input {
    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Fixed(..))
    }

    fn roles_in_table(&self) -> &[Role] {
        match self {
            Self::OneOf(roles) | Self::AtMostOneOf(roles) => roles,
            Self::Fixed(..) => &[],
        }
    }
}

/// An input that comes from the table.
#[derive(Clone, Copy)]
pub struct Source {
    pub role: Role,
    /// Its column's place in the table.
    pub index: usize,
    /// What `--as` says of it.
    pub notation: Option<Notation>,
}

/// Where the inputs were found.
#[derive(Default)]
pub struct Layout {
    pub columns: Vec<Source>,
    pub fixed: Vec<(Role, Zeroizing<Vec<u8>>)>,
}

impl Layout {
    pub fn has(&self, role: Role) -> bool {
        let fixed = self.fixed.iter().map(|(role, _)| role);
        self.columns.iter().map(|source| &source.role).chain(fixed).any(|found| *found == role)
    }
}

/// A command's open file, if it has one, and where its inputs are.
pub struct Table {
    pub reader: Option<Reader>,
    pub layout: Layout,
}

#[derive(clap::Args)]
pub struct InputArgs {
    /// A CSV, TSV, JSON Lines, Parquet or Excel table, a folder of its parts, or - for standard input
    file: Option<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
    /// Read an input from another column, as in `signature=sig`; or choose one, as in `digest`
    #[arg(long = "column", value_name = "INPUT[=COLUMN]")]
    columns: Vec<String>,
    /// How a column is written: hex (the default for text), base64, base64url, base58 or decimal
    #[arg(long = "as", value_name = "COLUMN=NOTATION", value_parser = parse_choice)]
    notations: Vec<(String, Notation)>,
}

impl InputArgs {
    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// The flags for a second table, which has only this input.
    pub(super) fn only_for(self, role: Role, file: &std::path::Path) -> Self {
        Self { file: Some(file.into()), ..self.keeping(role, true) }
    }

    /// The flags that are then left for the first.
    pub(super) fn not_for(self, role: Role) -> Self {
        self.keeping(role, false)
    }

    fn keeping(mut self, role: Role, its_own: bool) -> Self {
        let names = [role.name.to_owned(), self.name(role).to_owned()];
        self.notations.retain(|(column, _)| names.contains(column) == its_own);
        self.columns.retain(|flag| (flag.split('=').next() == Some(role.name)) == its_own);
        self
    }

    /// Opens the table, if there is one, and finds the inputs.
    pub(super) fn open(&self, inputs: Vec<Input>) -> Result<Table> {
        self.check_column_flags(&inputs)?;
        let inputs: Vec<_> = inputs.into_iter().map(|input| self.narrow(input)).collect();
        let open = |file| Reader::open(file, &self.read_options(&inputs));
        let reader = self.file.as_ref().map(open).transpose()?;
        let mut layout = Layout::default();
        for input in inputs {
            match (input, &reader) {
                (Input::Fixed(role, value), _) => layout.fixed.push((role, value)),
                (Input::AtMostOneOf(_), None) => {}
                (Input::AtMostOneOf(roles), Some(reader)) => {
                    layout.columns.extend(self.find_one(reader, &roles)?);
                }
                (Input::OneOf(roles), Some(reader)) => {
                    layout.columns.push(self.find_one(reader, &roles)?.ok_or_else(|| {
                        let cause = format!("there is no column {}", self.quoted(&roles, " or "));
                        Failure::input(cause).about(reader.name())
                    })?);
                }
                (Input::OneOf(roles), None) => {
                    return Err(Failure::input(format!(
                        "give a FILE, or - for standard input, with the column {}",
                        self.quoted(&roles, " or ")
                    )));
                }
            }
        }
        for (column, notation) in &self.notations {
            self.set_notation(&mut layout.columns, reader.as_ref(), column, *notation)?;
        }
        match &reader {
            Some(reader) if layout.columns.is_empty() => {
                Err(Failure::input("the flags give every input, so leave the file out")
                    .about(reader.name()))
            }
            _ => Ok(Table { reader, layout }),
        }
    }

    /// `column` is the name of an input, or else of the column that holds one.
    fn set_notation(
        &self,
        sources: &mut [Source],
        reader: Option<&Reader>,
        column: &str,
        notation: Notation,
    ) -> Result<()> {
        let names = Vec::from_iter(sources.iter().map(|source| source.role.name));
        let index = reader.map(|reader| reader.find_column(column)).transpose()?.flatten();
        let is_meant = |source: &&mut Source| match names.contains(&column) {
            true => source.role.name == column,
            false => Some(source.index) == index,
        };
        match sources
            .iter_mut()
            .filter(is_meant)
            .map(|source| source.notation = Some(notation))
            .count()
        {
            0 => Err(Failure::input(format!(
                "--as: this command reads {names:?}, and not {column:?}"
            ))),
            _ => Ok(()),
        }
    }

    /// Each `--column` flag, as an input's name and a column's.
    fn column_flags(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.columns.iter().map(|flag| flag.split_once('=').unwrap_or((flag, flag)))
    }

    fn check_column_flags(&self, inputs: &[Input]) -> Result<()> {
        let known: Vec<_> =
            inputs.iter().flat_map(Input::roles_in_table).map(|role| role.name).collect();
        match self.column_flags().find(|(input, _)| !known.contains(input)) {
            None => Ok(()),
            Some((unknown, _)) => Err(Failure::input(format!(
                "--column: no input is called {unknown:?}; this command reads {known:?}"
            ))),
        }
    }

    fn chosen_name(&self, role: Role) -> Option<&str> {
        self.column_flags().rfind(|(input, _)| *input == role.name).map(|(_, column)| column)
    }

    fn name(&self, role: Role) -> &str {
        self.chosen_name(role).unwrap_or(role.name)
    }

    /// A column that the user names must be there, and rules out its alternatives.
    fn narrow(&self, input: Input) -> Input {
        let roles = input.roles_in_table().iter().copied();
        let chosen: Vec<_> = roles.filter(|&role| self.chosen_name(role).is_some()).collect();
        if chosen.is_empty() { input } else { Input::OneOf(chosen) }
    }

    fn read_options(&self, inputs: &[Input]) -> ReadOptions {
        let mut options = ReadOptions {
            only_named_columns: true,
            chunk_rows: CHUNK_ROWS,
            chunk_bytes: CHUNK_BYTES,
            ..self.table.read_options()
        };
        for input in inputs {
            let names = match input {
                Input::OneOf(roles) if roles.len() == 1 => &mut options.required,
                _ => &mut options.optional,
            };
            names.extend(input.roles_in_table().iter().map(|&role| self.name(role).to_owned()));
        }
        options
    }

    fn find(&self, reader: &Reader, role: Role) -> Result<Option<Source>> {
        Ok(reader.find_column(self.name(role))?.map(|index| Source { role, index, notation: None }))
    }

    fn find_one(&self, reader: &Reader, roles: &[Role]) -> Result<Option<Source>> {
        let found = roles.iter().filter_map(|&role| self.find(reader, role).transpose());
        let found: Vec<_> = found.collect::<Result<_>>()?;
        let cause = match found[..] {
            [] | [_] => return Ok(found.first().copied()),
            [first, ..] => format!(
                "the columns {} are alternatives; choose one, as in `--column {}`",
                self.quoted(&Vec::from_iter(found.iter().map(|source| source.role)), " and "),
                first.role.name
            ),
        };
        Err(Failure::input(cause).about(reader.name()))
    }

    fn quoted(&self, roles: &[Role], joint: &str) -> String {
        Vec::from_iter(roles.iter().map(|&role| format!("{:?}", self.name(role)))).join(joint)
    }
}
