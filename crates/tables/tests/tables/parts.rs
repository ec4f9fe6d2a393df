//! Tables that are compressed, in parts or without a header.

use crate::{assert_refused, cells, open, read};
use hushgrid_tables::{ReadOptions, Reader, Writer};
use std::fs;
use std::io::Write;
use std::path::Path;

/// Writes CSV in the format of the path's name, and gives the file's bytes.
fn save(path: &Path, csv: &str) -> Vec<u8> {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer = Writer::create(Some(path)).unwrap();
    csv.as_bytes().chunks(7).for_each(|piece| writer.write_all(piece).unwrap());
    writer.commit().unwrap();
    fs::read(path).unwrap()
}

fn saved(name: &str, csv: &str) -> Vec<u8> {
    save(&tempfile::tempdir().unwrap().path().join(name), csv)
}

#[test]
fn what_is_written_in_any_format_is_read_back() {
    let csv = "id,\"a\"\"b\"\n007,\"x\ty,\"\"z\"\"\r\n\"\nZoë,\n";
    for (format, magic) in
        [("csv", "id,"), ("TSV", "id\t"), ("jsonl", "{\"id\":"), ("parquet", "PAR1")]
    {
        for (suffix, magic) in [("", magic.as_bytes()), (".gz", b"\x1f\x8b"), (".zst", b"\x28\xb5")]
        {
            let bytes = saved(&format!("out.{format}{suffix}"), csv);
            assert!(bytes.starts_with(magic), "{format}{suffix}");
            let mut reader =
                open(&bytes, &ReadOptions { rewindable: true, ..Default::default() }).unwrap();
            reader.rewind().unwrap();
            let rows = cells(&mut reader, &["id", "a\"b"]).unwrap();
            assert_eq!(rows, [["007", "x\ty,\"z\"\r\n"], ["Zoë", ""]]);
            assert_eq!(read(&bytes, &["id", "a\"b"]).unwrap(), rows);
            if !suffix.is_empty() {
                assert_refused(&bytes[..bytes.len() - 1], &["id"], None, "cut short");
            }
        }
    }
    assert!(read(saved("none.parquet", "id\n"), &["id"]).unwrap().is_empty());
}

#[test]
fn no_written_cell_hides_another_of_its_name() {
    let json = saved("out.jsonl", "a,a,a_2\n1,2,3\n");
    assert_eq!(json, b"{\"a\":\"1\",\"a_2_2\":\"2\",\"a_2\":\"3\"}\n");
}

#[test]
fn parquet_files_joined_by_cat_give_every_row() {
    // The second is as long as the first, and the third holds what looks like a seam.
    let files = ["id,n\na,1\n", "id,n\nb,2\n", "n,id\n3,PAR1PAR1\n4,d\n", "id,n\n"];
    let joined = files.map(|csv| saved("part.parquet", csv)).concat();
    let rows = [["a", "1"], ["b", "2"], ["PAR1PAR1", "3"], ["d", "4"]];
    assert_eq!(read(joined, &["id", "n"]).unwrap(), rows);
}

#[test]
fn a_folder_is_one_table_with_its_partitions_as_columns() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    save(&path("day=1/city=K%C3%B6ln/part-0.parquet"), "id,n\na,1\n");
    save(&path("day=1/city=K%C3%B6ln/part-1.csv.gz"), "");
    save(&path("day=1/city=K%C3%B6ln/part-2.csv"), "N,ID\n2,b\n");
    save(&path("day=2/city=__HIVE_DEFAULT_PARTITION__/000000_0.jsonl"), "id,late\nc,x\n");
    for hidden in ["_SUCCESS", ".part-0.crc", "_temporary/part-9.csv"] {
        save(&path(hidden), "id\nhidden\n");
    }
    let mut reader = Reader::open(&folder, &ReadOptions::requiring(["id", "city"])).unwrap();
    let parts = Vec::from_iter(reader.by_ref().map(|chunk| chunk.unwrap().part().to_owned()));
    assert_eq!(parts[1], "/day=1/city=K%C3%B6ln/part-2.csv");
    assert_eq!(reader.header(), ["id", "n", "day", "city", "late"]);
    assert_eq!(Some(reader.progress().bytes_read), reader.progress().total_bytes);
    reader.rewind().unwrap();
    let rows = [
        ["a", "1", "1", "Köln", "<null>"],
        ["b", "2", "1", "Köln", "<null>"],
        ["c", "<null>", "2", "<null>", "x"],
    ];
    assert_eq!(cells(&mut reader, &["id", "n", "day", "city", "late"]).unwrap(), rows);

    let part = path("day=1/city=K%C3%B6ln/part-2.csv");
    assert!(Writer::create(Some(&part)).err().unwrap().cause.contains("would replace an input"));
    fs::write(&part, "name\nlonger than before\n").unwrap();
    assert!(reader.rewind().unwrap_err().cause.contains("changed"));
    let error =
        Reader::open(&folder, &ReadOptions::requiring(["id"])).unwrap().find_map(Result::err);
    assert!(
        error.unwrap().to_string().starts_with(&format!("{}, line 1: there is no", part.display()))
    );
}

#[test]
fn folders_that_are_no_plain_table_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = || Reader::open(&folder, &ReadOptions::default()).err().unwrap().cause;
    assert!(refusal().contains("no part"));
    std::os::unix::fs::symlink(".", folder.path().join("loop")).unwrap();
    assert!(refusal().contains("deeper than the limit"));
    fs::create_dir(folder.path().join("_delta_log")).unwrap();
    assert!(refusal().contains("Delta Lake"));
}

#[test]
fn without_a_header_every_row_is_data() {
    let options = ReadOptions { no_header: true, ..ReadOptions::requiring(["2"]) };
    let rows = cells(&mut open("a;b\n1;2\na;b\n", &options).unwrap(), &["1", "2"]).unwrap();
    assert_eq!(rows, [["a", "b"], ["1", "2"], ["a", "b"]]);
    assert_refused("a@example.org,Ann\n", &["email"], Some(1), "--no-header");
}
