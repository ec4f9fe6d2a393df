//! The same table, saved in different ways.

use crate::support::{Folder, G, G2, G3, pipe};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

#[track_caller]
fn assert_adds(flags: &str, table: impl AsRef<[u8]>) {
    let (folder, expected) = (Folder::new(), format!("row,result,status\n1,{G3},ok\n"));
    folder.write("table", &table);
    for file in ["table", "-"] {
        let run = folder.pipe(&format!("add --curve secp256k1 {flags} {file}"), &table);
        assert_eq!(run.exits(0).stdout, expected);
    }
}

#[test]
fn text_dialects_give_the_same_answer() {
    let plain = format!("p,q\n{G},{G2}\n");
    for separator in [",", ";", "\t", "|"] {
        assert_adds("", plain.replace(',', separator));
    }
    assert_adds("", format!("\u{feff}Points\r\n\r\nQ;Note;P\r\n\r\n{G2};\"two\r\nlines\";{G}"));
    assert_adds("", format!("p,q\n 0x{} ,\"0X{G2}\"\n", G.to_uppercase()));
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_adds("", utf16(&format!("\u{feff}{plain}")));
    assert_adds("--encoding utf-16le", utf16(&plain));
    assert_adds("", format!("{{\"q\": \"{G2}\", \"id\": 7, \"P\": \"{G}\"}}\n"));
}

#[test]
fn parquet_holds_bytes_as_they_are() {
    let schema = parse_message_type("message points { required binary p; required binary q; }");
    let mut bytes = Vec::new();
    let mut file =
        SerializedFileWriter::new(&mut bytes, schema.unwrap().into(), Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for point in [G, G2] {
        let mut column = group.next_column().unwrap().unwrap();
        let cell = ByteArray::from(hex::decode(point).unwrap());
        column.typed::<ByteArrayType>().write_batch(&[cell], None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.close().unwrap();
    assert_adds("", &bytes);
    assert_adds("--input-format parquet", &bytes);
}

#[test]
fn flags_override_what_the_reader_would_find() {
    assert_adds("--separator :", format!("p:q\n{G}:{G2}\n"));
    assert_adds("--input-format tsv --raw", format!("p\tq\n{G}\t{G2}\n"));
    assert_adds("--column p=left --column q=right", format!("p,left,right\n00,{G},{G2}\n"));
    let add = |flags| pipe(&format!("add --curve secp256k1 {flags}"), "p,q\n00,00\n");
    add("--input-format jsonl").is_refused("standard input");
    add("--column p=left").is_refused("no column \"left\"");
    add("--column r=p").is_refused("no input is called \"r\"");
    add("--encoding klingon").is_refused("unknown encoding");
}

#[test]
fn messages_are_utf_8_whatever_the_file_s_encoding() {
    let hash = |flags: &str, table: &[u8]| {
        pipe(&format!("hash-to-curve --curve p256 --dst test {flags}"), table).cell("result")
    };
    assert_eq!(hash("", b"message\n\xe9\n"), hash("", b"message_hex\nc3a9\n"));
    assert_eq!(
        hash("--encoding windows-1251", b"message\n\xe9\n"),
        hash("", "message\nй\n".as_bytes())
    );
    assert_eq!(hash("", b"message\n007\n"), hash("", b"Message Hex\n303037\n"));
    assert_eq!(hash("", b"id,message\n1,\n"), hash("", b"id,message_hex\n1,\n"));
}

#[test]
fn two_forms_of_message_need_a_choice() {
    let hash =
        |flags, table| pipe(&format!("hash-to-curve --curve p256 --dst test {flags}"), table);
    let both = "message,message_hex\na,62\n";
    hash("", both).is_refused("choose one");
    assert_eq!(hash("--column message_hex", both).exits(0).stdout, hash("", "message\nb\n").stdout);
    hash("", "text\na\n").is_refused("no column \"message\" or \"message_hex\"");
}
