//! A signature as the DER sequence of two integers.

const SEQUENCE: u8 = 0x30;
const INTEGER: u8 = 0x02;

/// The contents of the value at the front, if its tag is right and its length is minimal.
fn take<'a>(bytes: &mut &'a [u8], tag: u8) -> Option<&'a [u8]> {
    let (length, rest) = match **bytes {
        [found, length @ ..=0x7f, ref rest @ ..]
        | [found, 0x81, length @ 0x80..=0xff, ref rest @ ..]
            if found == tag =>
        {
            (length, rest)
        }
        _ => return None,
    };
    let (contents, rest) = rest.split_at_checked(length.into())?;
    *bytes = rest;
    Some(contents)
}

/// Writes r‖s over the zeros in `raw`. `None` unless `bytes` is exactly their one DER encoding.
pub(crate) fn parse(mut bytes: &[u8], raw: &mut [u8]) -> Option<()> {
    let mut integers = take(&mut bytes, SEQUENCE)?;
    for half in raw.chunks_exact_mut(raw.len() / 2) {
        let digits = match take(&mut integers, INTEGER)? {
            [] | [0x80..=0xff, ..] | [0, ..=0x7f, ..] => return None,
            [0, digits @ ..] | digits => digits,
        };
        let start = half.len().checked_sub(digits.len())?;
        half[start..].copy_from_slice(digits);
    }
    (bytes.is_empty() && integers.is_empty()).then_some(())
}

/// Appends the encoding of r‖s.
pub(super) fn write(raw: &[u8], output: &mut Vec<u8>) {
    let start = output.len();
    output.extend([SEQUENCE, 0]);
    for half in raw.chunks_exact(raw.len() / 2) {
        let zeros = half.iter().take_while(|&&byte| byte == 0).count().min(half.len() - 1);
        let sign_byte: &[u8] = if half[zeros] >= 0x80 { &[0] } else { &[] };
        output.extend([INTEGER, (sign_byte.len() + half.len() - zeros) as u8]);
        output.extend(sign_byte.iter().chain(&half[zeros..]));
    }
    output[start + 1] = (output.len() - start - 2) as u8;
    if output[start + 1] >= 0x80 {
        output.insert(start + 1, 0x81);
    }
}
