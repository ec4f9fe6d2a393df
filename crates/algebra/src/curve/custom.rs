//! Reading and validating a user's own curve.

use num_bigint::BigUint;
use num_traits::{One, Zero};
use toml::{Table, Value};

use super::MIN_SECURE_BITS;
use super::weierstrass::Weierstrass;
use crate::field::{MIN_PRIME_BITS, check_prime};
use crate::number::Modulo;
use crate::{Error, Result};

const MAX_TEXT_BYTES: usize = 64 << 10;
const KEYS: [&str; 9] = ["name", "p", "a", "b", "gx", "gy", "n", "cofactor", "h"];

/// secp112r2's order is this short.
const MIN_ORDER_BITS: u64 = 110;

/// SEC 1's bound on the embedding degree, below which pairings move logarithms to a small field.
const MIN_EMBEDDING_DEGREE: u32 = 100;

fn refuse<T>(problem: impl Into<String>) -> Result<T> {
    Err(Error::InvalidCurve(problem.into()))
}

/// A key's number, and whether it has a minus sign.
fn read_number(table: &Table, key: &str) -> Result<Option<(bool, BigUint)>> {
    match table.get(key) {
        None => Ok(None),
        Some(Value::Integer(value)) => Ok(Some((*value < 0, value.unsigned_abs().into()))),
        Some(Value::String(text)) => {
            let text: String = text.chars().filter(|c| !c.is_whitespace() && *c != ':').collect();
            let unsigned = text.strip_prefix('-').unwrap_or(&text);
            let digits =
                unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")).unwrap_or(unsigned);
            match BigUint::parse_bytes(digits.as_bytes(), 16) {
                Some(value) => Ok(Some((text.starts_with('-'), value))),
                None => refuse(format!("{key} is not a hexadecimal number")),
            }
        }
        Some(other) => {
            refuse(format!("{key} must be a string of hex digits, not {}", other.type_str()))
        }
    }
}

pub(super) fn parse(text: &str) -> Result<(String, Weierstrass)> {
    if text.len() > MAX_TEXT_BYTES {
        return refuse(format!("the description is longer than {MAX_TEXT_BYTES} bytes"));
    }
    let table: Table = text.parse().or_else(|error| refuse(format!("{error}").trim_end()))?;
    if let Some(key) = table.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return refuse(format!("unknown key {key:?}; the keys are {}", KEYS.join(", ")));
    }
    let signed =
        |key| read_number(&table, key)?.map_or_else(|| refuse(format!("{key} is missing")), Ok);
    let natural = |key| match signed(key)? {
        (true, _) => refuse(format!("{key} must not be negative")),
        (false, value) => Ok(value),
    };
    let (p, n) = (natural("p")?, natural("n")?);
    let element = |key| match signed(key)? {
        (_, value) if value >= p => refuse(format!("{key} is not below p")),
        (true, value) => Ok(Modulo(&p).neg(&value)),
        (false, value) => Ok(value),
    };
    let cofactor = match (table.contains_key("cofactor"), table.contains_key("h")) {
        (true, true) => return refuse("give cofactor or h, not both"),
        (true, false) => natural("cofactor")?,
        (false, true) => natural("h")?,
        (false, false) => BigUint::one(),
    };
    let name = match table.get("name") {
        None => "custom",
        Some(Value::String(name)) if !name.contains(char::is_control) => name,
        Some(_) => return refuse("name must be one line of text"),
    };
    let (a, b, generator) = (element("a")?, element("b")?, (element("gx")?, element("gy")?));
    Ok((name.into(), Weierstrass { p, a, b, generator, n, cofactor }))
}

/// SEC 1's checks that the parameters describe the group that they claim to.
pub(super) fn validate(curve: &Weierstrass) -> Result<()> {
    let Weierstrass { p, a, b, generator: (x, y), n, cofactor } = curve;
    check_prime(p, MIN_PRIME_BITS).or_else(|problem| refuse(format!("p {problem}")))?;
    check_prime(n, MIN_ORDER_BITS).or_else(|problem| refuse(format!("n {problem}")))?;
    if ((a.pow(3) * 4u8 + b * b * 27u8) % p).is_zero() {
        return refuse("it is singular: 4a³ + 27b² is zero");
    }
    if y * y % p != curve.y_squared(x) {
        return refuse("the generator is not on the curve");
    }
    if curve.multiply_generator(n).is_some() {
        return refuse("n is not the generator's order");
    }
    // Only then does Hasse's interval hold one multiple of n, which proves the cofactor.
    if n * n <= p * 16u8 {
        return refuse("n must be above 4√p");
    }
    let (points, middle) = (n * cofactor, p + 1u8);
    let trace = if points > middle { points - middle } else { middle - points };
    if &trace * &trace > p * 4u8 {
        let right = (p + 1u8 + (n >> 1)) / n;
        return refuse(format!("the cofactor is 0x{right:x}, not 0x{cofactor:x}"));
    }
    Ok(())
}

/// Why logarithms on a valid curve are easier than its prime's size suggests, if they are.
pub(super) fn weakness(curve: &Weierstrass) -> Option<String> {
    let Weierstrass { p, n, .. } = curve;
    // A small cofactor may take a few bits off the order.
    if n.bits() + 3 < MIN_SECURE_BITS {
        return Some(format!("its order has only {} bits", n.bits()));
    }
    if n == p {
        return Some("its order equals its prime".into());
    }
    let degree = (1..MIN_EMBEDDING_DEGREE).find(|&degree| p.modpow(&degree.into(), n).is_one())?;
    Some(format!("its embedding degree is {degree}"))
}
