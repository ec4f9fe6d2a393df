//! Names as users spell them.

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

/// Defines a public enum that parses from, and displays as, the given names.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident, $kind:literal {
        $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, std::hash::Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl std::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(name: &str) -> crate::Result<Self> {
                crate::names::find($kind, name, &[$(($text, Self::$variant)),*])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $text,)*
                })
            }
        }
    };
}
pub(crate) use named_enum;
