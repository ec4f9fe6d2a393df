//! Bytes to text.

use hushgrid_files::text::decode;

#[test]
fn marked_text_and_utf8_are_no_guess() {
    for bytes in [
        &b"Zo\xc3\xab"[..],
        b"\xef\xbb\xbfZo\xc3\xab",
        b"\xff\xfeZ\0o\0\xeb\0",
        b"\xfe\xff\0Z\0o\0\xeb",
    ] {
        assert_eq!(decode(bytes), ("Zoë".into(), None));
    }
}

#[test]
fn a_single_western_name_is_windows_1252() {
    let names = "José Søren Muñoz Åsa Françoise Großmann João Þórður Zoë O’Dowd Œuvray Niccolò \
        ÉLODIE MÜLLER Jääskeläinen Šimek Hélène Ångström André €5 Ø";
    for name in names.split_whitespace() {
        let table = format!("id,name\n1,{name}\n");
        let bytes = encoding_rs::WINDOWS_1252.encode(&table).0;
        assert_eq!(decode(&bytes), (table.as_str().into(), "windows-1252".parse().ok()));
    }
}

#[test]
fn other_scripts_are_found_in_a_few_rows() {
    for (encoding, rows) in [
        (encoding_rs::GBK, "张伟,北京\n王芳,上海\n刘洋,广州\n陈静,深圳\n"),
        (encoding_rs::SHIFT_JIS, "山田たろう,東京\n鈴木はなこ,大阪\n"),
        (encoding_rs::WINDOWS_1251, "Иван Петров,Москва\nОльга Смирнова,Казань\n"),
    ] {
        assert_eq!(decode(&encoding.encode(rows).0), (rows.into(), encoding.name().parse().ok()));
    }
}
