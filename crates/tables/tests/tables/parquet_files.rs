//! Parquet files, sound and damaged.

use crate::{assert_refused, open, read};
use hushgrid_tables::{ReadOptions, limits};
use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use std::sync::Arc;

const SCHEMA: &str = "message sample {
    optional binary Name (STRING);
    required binary key;
    required int32 born (DATE);
    required int64 price (DECIMAL(18, 2));
    required int64 seen (TIMESTAMP(MILLIS, true));
    required int32 count (INTEGER(32, false));
    optional group tags (LIST) { repeated group list { optional int32 element; } }
}";
const NAMES: [&str; 7] = ["name", "key", "born", "price", "seen", "count", "tags"];
const ROWS: [[&str; 7]; 3] = [
    [
        "007",
        "00ff",
        "1970-01-01",
        "-0.05",
        "1969-12-31T23:59:59.999Z",
        "4294967295",
        "[\"1\",null]",
    ],
    ["<null>", "", "2024-02-29", "1234.50", "1970-01-01T00:00:00Z", "0", "[]"],
    ["", "ab", "1969-12-31", "0.00", "1970-01-02T00:00:00Z", "7", "<null>"],
];

fn column<T: DataType>(
    group: &mut SerializedRowGroupWriter<&mut Vec<u8>>,
    values: &[T::T],
    definitions: Option<&[i16]>,
    repetitions: Option<&[i16]>,
) {
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, definitions, repetitions).unwrap();
    column.close().unwrap();
}

/// `ROWS` in each of two row groups. Version 2 has no dictionary, and so uses the delta encodings.
fn sample(compression: Compression, version: WriterVersion) -> Vec<u8> {
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .set_writer_version(version)
        .set_dictionary_enabled(version == WriterVersion::PARQUET_1_0);
    let (schema, mut bytes) = (Arc::new(parse_message_type(SCHEMA).unwrap()), Vec::new());
    let mut writer =
        SerializedFileWriter::new(&mut bytes, schema, properties.build().into()).unwrap();
    for _ in 0..2 {
        let mut group = writer.next_row_group().unwrap();
        column::<ByteArrayType>(&mut group, &["007".into(), "".into()], Some(&[1, 0, 1]), None);
        column::<ByteArrayType>(
            &mut group,
            &[vec![0, 255], vec![], vec![0xab]].map(Into::into),
            None,
            None,
        );
        column::<Int32Type>(&mut group, &[0, 19_782, -1], None, None);
        column::<Int64Type>(&mut group, &[-5, 123_450, 0], None, None);
        column::<Int64Type>(&mut group, &[-1, 0, 86_400_000], None, None);
        column::<Int32Type>(&mut group, &[-1, 0, 7], None, None);
        column::<Int32Type>(&mut group, &[1], Some(&[3, 2, 1, 0]), Some(&[0, 1, 0, 0]));
        group.close().unwrap();
    }
    writer.close().unwrap();
    bytes
}

const VERSIONS: [WriterVersion; 2] = [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0];

#[test]
fn values_have_their_usual_spelling_under_every_codec() {
    use Compression::{GZIP, LZ4_RAW, SNAPPY, UNCOMPRESSED, ZSTD};
    for codec in [UNCOMPRESSED, SNAPPY, LZ4_RAW, GZIP(Default::default()), ZSTD(Default::default())]
    {
        for version in VERSIONS {
            assert_eq!(read(sample(codec, version), &NAMES).unwrap(), ROWS.repeat(2));
        }
    }
}

#[test]
fn unnamed_columns_can_be_left_out() {
    let bytes = sample(Compression::SNAPPY, VERSIONS[0]);
    let only = |name| ReadOptions { only_named_columns: true, ..ReadOptions::requiring([name]) };
    assert_eq!(open(&bytes, &only("KEY")).unwrap().header(), ["key"]);
    assert!(open(&bytes, &only("other")).err().unwrap().cause.contains("found \"Name\", \"key\""));
}

#[test]
fn damage_gives_an_error_or_the_right_number_of_rows() {
    for version in VERSIONS {
        let sound = sample(Compression::UNCOMPRESSED, version);
        assert_refused(&sound[..sound.len() - 9], &NAMES, None, "cut short");
        // The second patch reads as a size of about a billion.
        for patch in [&[0x7e][..], &[0xfe, 0xff, 0xff, 0xff, 0x07]] {
            for at in 5..sound.len() - patch.len() {
                let mut bytes = sound.clone();
                bytes[at..at + patch.len()].copy_from_slice(patch);
                match read(bytes, &[]) {
                    Ok(rows) => assert_eq!(rows.len(), 6, "byte {at}"),
                    Err(error) => assert_eq!(error.file, "in"),
                }
            }
        }
    }
}

/// A file of one row, with so many columns of text that is so long.
fn one_row(columns: usize, cell_bytes: usize) -> Vec<u8> {
    let fields = String::from_iter((0..columns).map(|n| format!("required binary c{n} (STRING);")));
    let schema = Arc::new(parse_message_type(&format!("message m {{ {fields} }}")).unwrap());
    let mut bytes = Vec::new();
    let mut writer = SerializedFileWriter::new(&mut bytes, schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for _ in 0..columns {
        column::<ByteArrayType>(&mut group, &[vec![b'x'; cell_bytes].into()], None, None);
    }
    group.close().unwrap();
    writer.close().unwrap();
    bytes
}

#[test]
fn cells_rows_and_columns_have_the_limits_of_text_files() {
    assert_refused(one_row(1, limits::CELL_BYTES + 1), &[], None, "limit of 16 MiB");
    assert_refused(one_row(5, 13 << 20), &[], None, "limit of 64 MiB");
    assert_refused(one_row(limits::COLUMNS + 1, 1), &[], None, "limit of 65536");
}

/// A file with no rows, and one column under so many groups.
fn nested(groups: usize) -> Vec<u8> {
    let count = groups + 2;
    let mut footer = vec![0x15, 2, 0x19, 0xfc, count as u8 | 0x80, (count >> 7) as u8 | 0x80];
    footer.extend([(count >> 14) as u8]);
    footer.extend(b"\x48\x01m\x15\x02\0");
    footer.extend(b"\x35\0\x18\x01g\x15\x02\0".repeat(groups));
    footer.extend(b"\x15\x02\x25\0\x18\x01x\0\x16\0\x19\x0c\0");
    [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn a_schema_past_the_depth_limit_is_refused_before_it_overflows_the_stack() {
    assert!(read(nested(128), &[]).unwrap().is_empty());
    assert_refused(nested(129), &[], None, "nest over 128 deep");
    assert_refused(nested(1_000_000), &[], None, "nest over 128 deep");
}

#[test]
fn a_page_that_fails_its_checksum_is_refused() {
    let mut bytes = include_bytes!("checksummed.parquet").to_vec();
    assert_eq!(read(&bytes, &["id"]).unwrap(), [["alpha"], ["beta"]]);
    let at = bytes.windows(5).position(|window| window == b"alpha").unwrap();
    bytes[at] = b'A';
    assert_refused(bytes, &["id"], None, "checksum");
}

#[test]
fn a_column_named_like_the_magic_is_text() {
    assert_eq!(read("PAR1,PAR2\n1,2\n", &["par1"]).unwrap(), [["1"]]);
}
