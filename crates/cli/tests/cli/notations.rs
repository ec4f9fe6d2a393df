//! Cells that are not hex text.

use crate::support::{Folder, G2, MODULUS, pipe, run};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

fn square(flags: &str, table: &str) -> crate::support::Run {
    pipe(&format!("field sqr --modulus {MODULUS} {flags}"), table)
}

#[test]
fn each_notation_gives_the_same_number() {
    let expected = format!("{:032x}", 0xfbff_u128.pow(2));
    for (notation, cells) in [
        ("hex", &["fbff", " 0xFBFF"][..]),
        ("base64", &["+/8=", "+/8", "\"+/\n8=\""]),
        ("base64url", &["-_8", "-_8="]),
        ("base58", &["LBG", "1LBG "]),
        ("decimal", &["64511", " 064511"]),
    ] {
        let table = format!("value\n{}\n?\n", cells.join("\n"));
        for column in ["a", "VALUE"] {
            let run =
                square(&format!("--column a=value --as {column}={notation}"), &table).exits(1);
            assert_eq!(
                run.column("result")[..cells.len()],
                vec![&expected; cells.len()],
                "{notation}"
            );
            assert!(run.column("status")[cells.len()].contains(notation));
        }
    }
    let bad =
        square("--as a=decimal", &format!("a\n-1\n1.5\n1_0\n1e3\n{}\n", "1".repeat(4097))).exits(1);
    assert_eq!(bad.column("result"), [""; 5]);
    square("--as b=hex", "a,b\n1,1\n").is_refused("this command reads [\"a\"]");
    square("--as a=octal", "a\n1\n").is_refused("base58 and decimal");
}

#[test]
fn a_decimal_number_takes_the_byte_order_of_its_curve() {
    for (curve, hex) in [("p256", "0102"), ("ristretto255", "0201"), ("ed25519", "0201")] {
        let product = pipe(&format!("mul --curve {curve} --as scalar=decimal"), "scalar\n258\n");
        assert_eq!(
            product.cell("result"),
            run(&format!("mul --curve {curve} --scalar {hex}")).cell("result")
        );
    }
    let public =
        |curve| pipe(&format!("public --curve {curve} --as secret=decimal"), "secret\n2\n");
    assert_eq!(public("secp256k1").cell("public"), G2);
    assert_eq!(
        public("ristretto255").cell("public"),
        run("mul --curve ristretto255 --scalar 02").cell("result")
    );
    public("ed25519").is_refused("cannot be decimal");
}

#[test]
fn a_typed_number_of_two_digits_needs_its_notation() {
    let table = "{\"a\": 3}\n{\"a\": \"10\"}\n";
    assert_eq!(square("", table).exits(0).column("result"), [9, 256].map(|n| format!("{n:032x}")));
    let typed = "{\"a\": 3}\n{\"a\": 10}\n{\"a\": 10.0}\n";
    square("", typed).is_refused("row 2: a is a number");
    for (notation, ten) in [("decimal", 100), ("hex", 256)] {
        let run = square(&format!("--as a={notation}"), typed).exits(0);
        assert_eq!(run.column("result"), [9, ten, ten].map(|n| format!("{n:032x}")));
    }
    square("--as a=hex", "{\"a\": 1e3}\n").exits(1);
    let past_64_bits = square("--as a=decimal", "{\"a\": 18446744073709551617}\n").cell("result");
    assert_eq!(past_64_bits, format!("{:032x}", (1u128 << 65) + 3));
}

#[test]
fn a_binary_message_is_signed_as_its_bytes() {
    let folder = Folder::new();
    let schema =
        parse_message_type("message m { required binary secret; required binary message; }");
    let file = std::fs::File::create(folder.path("in.parquet")).unwrap();
    let mut writer =
        SerializedFileWriter::new(file, schema.unwrap().into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for cells in [[&[7; 32][..]; 3], [b"cafe", b"\xff\0", b""]] {
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<ByteArrayType>()
            .write_batch(&cells.map(ByteArray::from), None, None)
            .unwrap();
        column.close().unwrap();
    }
    group.close().and_then(|_| writer.close()).unwrap();
    let sign = "sign --curve ed25519 --deterministic";
    let table = |header, cells: [&str; 3]| {
        cells.iter().fold(format!("secret,{header}\n"), |table, cell| {
            format!("{table}{},{cell}\n", "07".repeat(32))
        })
    };
    let expected = pipe(sign, table("message_hex", ["63616665", "ff00", ""])).exits(0).stdout;
    assert_eq!(folder.run(&format!("{sign} in.parquet")).exits(0).stdout, expected);
    let spelt =
        pipe(&format!("{sign} --as message=base64"), table("message", ["Y2FmZQ==", "/wA", ""]));
    assert_eq!(spelt.exits(0).stdout, expected);
}
