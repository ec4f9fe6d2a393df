//! The file of a trusted setup: c-kzg's text, or the JSON of Ethereum's specifications.

use hushgrid_algebra::polynomial::bit_reversed;
use hushgrid_algebra::{ColumnBuf, Result};
use serde_json::Value;

use super::{BLOB_BITS, BLOB_NUMBERS, POINT_BYTES};
use crate::refuse;

/// The points that EIP-4844 needs, not yet validated.
pub(super) struct Setup {
    /// In the order of a blob's numbers.
    pub lagrange: ColumnBuf,
    /// The generator of G2, and τ times it.
    pub g2: [Vec<u8>; 2],
}

impl Setup {
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        let json: Value;
        let (lagrange, g2) = if text.trim_start().starts_with('{') {
            json = serde_json::from_str(text)
                .map_err(|error| refuse(file, format!("this is not valid JSON: {error}")))?;
            let list = |name| {
                let items = json[name].as_array().map(|items| items.iter().map(Value::as_str));
                let items = items.and_then(Iterator::collect::<Option<Vec<_>>>);
                items.ok_or_else(|| refuse(file, format!("there is no list of texts {name:?}")))
            };
            (list("g1_lagrange")?, list("g2_monomial")?)
        } else {
            let mut words = text.split_whitespace();
            let counts = [(); 2].map(|()| words.next().and_then(|word| word.parse().ok()));
            let [Some(in_g1), Some(in_g2)] = counts else {
                return Err(refuse(file, "a trusted setup starts with two counts, or is JSON"));
            };
            let lists = [in_g1, in_g2].map(|count| Vec::from_iter(words.by_ref().take(count)));
            if lists.each_ref().map(Vec::len) != [in_g1, in_g2] {
                return Err(refuse(file, "it has fewer points than it says"));
            }
            lists.into()
        };
        if lagrange.len() != BLOB_NUMBERS || g2.len() < 2 {
            let found = format!("it has {} points of G1 and {} of G2", lagrange.len(), g2.len());
            return Err(refuse(
                file,
                format!("{found}; EIP-4844 needs {BLOB_NUMBERS}, and 2 or more"),
            ));
        }
        let point = |list: &[&str], index: usize, group: usize| {
            let bytes = hex::decode(list[index].trim_start_matches("0x")).ok();
            bytes.filter(|bytes| bytes.len() == group * POINT_BYTES).ok_or_else(|| {
                let digits = 2 * group * POINT_BYTES;
                refuse(file, format!("point {} of G{group} is not {digits} hex digits", index + 1))
            })
        };
        let in_order = (0..BLOB_NUMBERS).map(|row| bit_reversed(row, BLOB_BITS));
        Ok(Self {
            lagrange: in_order.map(|index| point(&lagrange, index, 1)).collect::<Result<_>>()?,
            g2: [point(&g2, 0, 2)?, point(&g2, 1, 2)?],
        })
    }
}
