//! Matching the column names a caller wants to those in a file.

use crate::options::ReadOptions;
use crate::source::Table;
use hushgrid_files::Fault;
use unicode_normalization::UnicodeNormalization;

/// The spelling under which names are compared: `Message Hex` is `message_hex`.
pub(crate) fn fold(name: &str) -> String {
    name.trim()
        .to_lowercase()
        .nfc()
        .map(|c| if c.is_whitespace() || c == '-' { '_' } else { c })
        .collect()
}

/// The names of columns that have no header.
pub(crate) fn numbered(width: usize) -> Vec<String> {
    (1..=width).map(|number| number.to_string()).collect()
}

/// Fails if a required column is missing, or if any named column is there twice.
pub(crate) fn check(table: &dyn Table, options: &ReadOptions) -> Result<(), Fault> {
    options.required.iter().try_for_each(|name| column(table, name).map(drop))?;
    options.optional.iter().try_for_each(|name| find_column(table, name).map(drop))
}

pub(crate) fn column(table: &dyn Table, name: &str) -> Result<usize, Fault> {
    find_column(table, name)?.ok_or_else(|| table.at_header(missing(table.names(), name)))
}

pub(crate) fn find_column(table: &dyn Table, name: &str) -> Result<Option<usize>, Fault> {
    find(table.names(), name).map_err(|fault| table.at_header(fault))
}

fn find(names: &[String], wanted: &str) -> Result<Option<usize>, Fault> {
    let folded = fold(wanted);
    let mut matches: Vec<usize> = (0..names.len()).filter(|&i| fold(&names[i]) == folded).collect();
    // `first name` and `first_name` can still be told apart by asking for one of them.
    let same_but_for_case = |&i: &usize| names[i].to_lowercase() == wanted.to_lowercase();
    if matches.iter().any(same_but_for_case) {
        matches.retain(same_but_for_case);
    }
    match matches[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        [first, second, ..] => Err(Fault::new(format!(
            "columns {} and {} are both named {wanted:?}; rename one",
            first + 1,
            second + 1
        ))),
    }
}

fn missing(names: &[String], wanted: &str) -> Fault {
    const NAMES_SHOWN: usize = 50;
    const CHARS_SHOWN: usize = 40;
    let mut found: Vec<String> = names
        .iter()
        .take(NAMES_SHOWN)
        .map(|name| match name.char_indices().nth(CHARS_SHOWN) {
            Some((cut, _)) => format!("{:?}...", &name[..cut]),
            None => format!("{name:?}"),
        })
        .collect();
    if names.len() > NAMES_SHOWN {
        found.push(format!("and {} more", names.len() - NAMES_SHOWN));
    }
    let found = if found.is_empty() { "none".to_owned() } else { found.join(", ") };
    // Names are words, so this row may well be data.
    let is_data =
        |cell: &String| cell.contains('@') || cell.starts_with(|c: char| c.is_ascii_digit());
    let seems_headless = wanted.parse::<usize>().is_ok() || names.iter().any(is_data);
    let advice = match seems_headless && names != numbered(names.len()) {
        true => "; if the file has no header, give --no-header, and its columns are 1, 2, ...",
        false => "",
    };
    Fault::new(format!("there is no column {wanted:?}; found {found}{advice}"))
}
