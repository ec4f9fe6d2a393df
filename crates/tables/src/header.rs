//! Matching the column names a caller wants to those in a file.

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

pub(crate) fn find(names: &[String], wanted: &str) -> Result<Option<usize>, Fault> {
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

pub(crate) fn missing(names: &[String], wanted: &str) -> Fault {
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
    Fault::new(format!("there is no column {wanted:?}; found {found}"))
}
