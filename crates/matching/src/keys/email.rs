//! Email keys.

use super::{NoKey, Spelled, text};

/// What is left around an address that was copied from a list.
const LIST_MARKS: [char; 15] =
    [' ', ',', ';', '.', '"', '\'', '<', '>', '[', ']', '(', ')', '“', '”', '•'];

/// Appends the bare address in folded text, with an international domain in its own script.
pub(super) fn spell(folded: &str, out: &mut String) -> Spelled {
    let address =
        if is_bare(folded) { folded.trim_end_matches('.') } else { bare_address(folded)? };
    let (user, domain) = address.split_once('@').ok_or(NoKey::Invalid)?;
    if user.is_empty() || domain.is_empty() || domain.contains('@') {
        return Err(NoKey::Invalid);
    }
    if domain.is_ascii() && !domain.contains("xn--") {
        out.push_str(address);
    } else {
        let (in_script, verdict) = idna::domain_to_unicode(domain);
        out.extend([user, "@", &text::folded(if verdict.is_ok() { &in_script } else { domain })]);
    }
    Ok(())
}

/// The address in `Name <address>`, `address (Name)` or `mailto:address`.
fn bare_address(cell: &str) -> Result<&str, NoKey> {
    let mut address = cell;
    if let Some((name, rest)) = cell.split_once('<') {
        let (inside, after) = rest.split_once('>').unwrap_or((rest, ""));
        // A name may be an address too, but not a list of them.
        if after.contains('@')
            || name.contains('@') && name.trim_matches(LIST_MARKS).contains([',', ';'])
        {
            return Err(NoKey::Invalid);
        }
        address = inside;
    } else if let Some((before, comment)) = cell.split_once('(')
        && before.contains('@')
        && !comment.contains('@')
    {
        address = before;
    }
    address = address.trim_matches(LIST_MARKS);
    address = ["- ", "* "].iter().find_map(|mark| address.strip_prefix(mark)).unwrap_or(address);
    if let Some(link) = address.strip_prefix("mailto:") {
        address =
            link.split_once('?').map_or(link, |(address, _)| address).trim_matches(LIST_MARKS);
    }
    Ok(address)
}

pub(super) fn user(address: &str) -> &str {
    address.split_once('@').map_or(address, |(user, _)| user)
}

/// The address within a cell, in the case in which it was written.
pub(super) fn written(cell: &str) -> &str {
    if is_bare(cell) { cell } else { bare_address(cell).unwrap_or(cell) }
}

fn is_bare(cell: &str) -> bool {
    cell.bytes().fold(true, |all, byte| {
        all & (byte.is_ascii_alphanumeric() | matches!(byte, b'@' | b'.' | b'_' | b'-' | b'+'))
    })
}
