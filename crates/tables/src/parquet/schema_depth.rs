//! Measures how deeply a footer's schema nests, before the Parquet library builds it by recursion.
//! The footer is in Thrift's compact encoding.

use super::guard::varint;

const SCHEMA_FIELD: i64 = 2;
const CHILDREN_FIELD: i64 = 5;
const STRUCT: u8 = 12;

/// Parquet's own structures nest a few levels.
const MOST_THRIFT_LEVELS: usize = 32;

/// Whether a column lies under more than `most` groups. `None` if the footer is malformed.
pub(super) fn exceeds(mut footer: &[u8], most: usize) -> Option<bool> {
    let mut is_deep = false;
    fields(&mut footer, |bytes, id, kind| match id {
        SCHEMA_FIELD => schema_exceeds(bytes, most).map(|deep| is_deep |= deep),
        _ => skip(bytes, kind, MOST_THRIFT_LEVELS),
    })?;
    Some(is_deep)
}

/// The schema lists its tree depth first, and each group says how many children follow.
fn schema_exceeds(bytes: &mut &[u8], most: usize) -> Option<bool> {
    let (count, _) = list_header(bytes)?;
    let (mut children_left, mut is_deep) = (Vec::new(), false);
    for _ in 0..count {
        let mut children = 0;
        fields(bytes, |bytes, id, kind| match id {
            CHILDREN_FIELD => signed(bytes).map(|number| children = number),
            _ => skip(bytes, kind, MOST_THRIFT_LEVELS),
        })?;
        // The library sets room aside for the children that a group claims.
        (children.unsigned_abs() < count).then_some(())?;
        while children_left.last() == Some(&0) {
            children_left.pop();
        }
        children_left.last_mut().into_iter().for_each(|left| *left -= 1);
        if children > 0 && !is_deep {
            children_left.push(children);
            is_deep = children_left.len() > most + 1;
        }
    }
    Some(is_deep)
}

fn signed(bytes: &mut &[u8]) -> Option<i64> {
    varint(bytes).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}

/// Has `read` consume each field of a structure, given its number and kind.
fn fields(
    bytes: &mut &[u8],
    mut read: impl FnMut(&mut &[u8], i64, u8) -> Option<()>,
) -> Option<()> {
    let mut id = 0;
    loop {
        let header = *bytes.split_off_first()?;
        let (step, kind) = (header >> 4, header & 15);
        if kind == 0 {
            return Some(());
        }
        id = if step == 0 { i64::from(signed(bytes)? as i16) } else { id + i64::from(step) };
        read(bytes, id, kind)?;
    }
}

/// The number of items, and their kind. In a list, a Boolean takes a byte.
fn list_header(bytes: &mut &[u8]) -> Option<(u64, u8)> {
    let header = *bytes.split_off_first()?;
    let count = if header >> 4 == 15 { varint(bytes)? } else { u64::from(header >> 4) };
    (count <= bytes.len() as u64).then_some((count, (header & 15).max(3)))
}

fn skip(bytes: &mut &[u8], kind: u8, levels: usize) -> Option<()> {
    let levels = levels.checked_sub(1)?;
    let length = match kind {
        1 | 2 => 0,
        3 => 1,
        4..=6 => return varint(bytes).map(drop),
        7 => 8,
        8 => usize::try_from(varint(bytes)?).ok()?,
        9 | 10 => {
            let (count, kind) = list_header(bytes)?;
            return (0..count).try_for_each(|_| skip(bytes, kind, levels));
        }
        STRUCT => return fields(bytes, |bytes, _, kind| skip(bytes, kind, levels)),
        _ => return None,
    };
    bytes.split_off(..length).map(drop)
}
