//! Names as users spell them.

use strum::VariantArray;

use crate::{Error, Result};

/// Whether two names agree, apart from case, hyphens, underscores and spaces.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    let letters = |name: &'_ str| -> Vec<char> {
        name.chars().filter(|c| !"-_ ".contains(*c)).map(|c| c.to_ascii_lowercase()).collect()
    };
    letters(a) == letters(b)
}

pub(crate) fn find<T: Copy>(kind: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(known, _)| same_name(known, name));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|&(known, _)| known).collect();
        Error::UnknownName(format!("unknown {kind} {name:?}; choose from {}", known.join(", ")))
    })
}

/// Lets an enum be parsed from the names that it displays as, however a user spells them.
macro_rules! parsed_by_name {
    ($name:ident, $kind:literal) => {
        impl std::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(name: &str) -> crate::Result<Self> {
                crate::names::variant($kind, name)
            }
        }
    };
}
pub(crate) use parsed_by_name;

/// The variant that displays as `name`, apart from case, hyphens, underscores and spaces.
///
/// # Errors
/// If there is none. The message lists the names, and calls the enum a `kind`.
pub fn variant<T: VariantArray + Copy + Into<&'static str>>(kind: &str, name: &str) -> Result<T> {
    find(kind, name, &Vec::from_iter(T::VARIANTS.iter().map(|&value| (value.into(), value))))
}
