//! What only Arrow's schema in the footer says: a timestamp's zone, and that a number is a duration.

use crate::limits::{COLUMNS, PARQUET_DEPTH};
use base64ct::{Base64, Encoding};
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef};

#[derive(Clone)]
pub(super) enum Hint {
    None,
    Zone(String),
    Duration { per_second: i64 },
}

/// A hint for each leaf. There are none if the schema is absent, damaged or another table's.
pub(super) fn hints(file: &FileMetaData) -> Vec<Hint> {
    let leaves = file.schema_descr().num_columns();
    read(file).filter(|hints| hints.len() == leaves).unwrap_or_else(|| vec![Hint::None; leaves])
}

fn read(file: &FileMetaData) -> Option<Vec<Hint>> {
    let entry = file.key_value_metadata()?.iter().find(|entry| entry.key == "ARROW:schema")?;
    let bytes = Base64::decode_vec(entry.value.as_ref()?).ok()?;
    // The message follows its length, and since Arrow 0.15 a mark before that.
    let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
    let MessageHeaderRef::Schema(schema) =
        MessageRef::read_as_root(message).ok()?.header().ok()??
    else {
        return None;
    };
    let mut hints = Vec::new();
    for field in schema.fields().ok()?? {
        gather(field.ok()?, 0, &mut hints)?;
    }
    Some(hints)
}

fn gather(field: FieldRef<'_>, depth: usize, hints: &mut Vec<Hint>) -> Option<()> {
    if depth > PARQUET_DEPTH || hints.len() == COLUMNS {
        return None;
    }
    if let Some(children) = field.children().ok()?.filter(|children| !children.is_empty()) {
        return children.into_iter().try_for_each(|child| gather(child.ok()?, depth + 1, hints));
    }
    hints.push(match field.type_().ok()? {
        Some(TypeRef::Timestamp(time)) => match time.timezone().ok()? {
            Some(zone) if !zone.is_empty() => Hint::Zone(zone.chars().take(64).collect()),
            _ => Hint::None,
        },
        Some(TypeRef::Duration(duration)) => Hint::Duration {
            per_second: match duration.unit().ok()? {
                TimeUnit::Second => 1,
                TimeUnit::Millisecond => 1_000,
                TimeUnit::Microsecond => 1_000_000,
                TimeUnit::Nanosecond => 1_000_000_000,
            },
        },
        _ => Hint::None,
    });
    Some(())
}
