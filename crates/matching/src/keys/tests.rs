use super::KeyKind::*;
use super::digester::Cleaner;
use super::*;
use hushgrid_tables::CellKind;
use proptest::prelude::*;

const KINDS: [KeyKind; 10] =
    [Text, Exact, Email, Phone, Date, Number, Name, Id, EmailSha256, PhoneSha256];

fn read(kind: KeyKind, cell: &str, with: &Conventions) -> std::result::Result<String, NoKey> {
    let mut cleaner = Cleaner::new(with);
    cleaner.clean(kind, cell, CellKind::Text).map(|()| cleaner.cleaned)
}

/// Cells within a class, which `|` separates, match; cells of different classes do not.
fn assert_classes(kind: KeyKind, with: &Conventions, classes: &[&str]) {
    let mut seen = Vec::new();
    for class in classes {
        let spell = |cell| read(kind, cell, with).unwrap_or_else(|why| panic!("{cell}: {why:?}"));
        let spellings: Vec<_> = class.split('|').map(spell).collect();
        assert!(spellings.iter().all(|each| *each == spellings[0]), "{class}: {spellings:?}");
        assert!(!seen.contains(&spellings[0]), "{class} matches an earlier class");
        seen.push(spellings[0].clone());
    }
}

fn assert_refused(kind: KeyKind, with: &Conventions, invalid: &str, ambiguous: &[&str]) {
    for cell in invalid.split('|') {
        assert_eq!(read(kind, cell, with), Err(NoKey::Invalid), "{cell}");
    }
    for cell in ambiguous {
        assert!(matches!(read(kind, cell, with), Err(NoKey::Ambiguous(_))), "{cell}");
    }
}

#[test]
fn text_ignores_case_outer_spaces_and_composition() {
    let classes =
        ["José| JOSE\u{301}\u{a0}|\u{feff}josé", "Jose", "Straße|STRASSE", "ΟΔΟΣ|οδος", "007", "7"];
    assert_classes(Text, &Conventions::default(), &classes);
    assert_classes(Exact, &Conventions::default(), &["a", "A", " a", "é", "e\u{301}"]);
}

#[test]
fn blanks_and_named_nulls_are_empty_in_every_kind() {
    let with = Conventions { nulls: vec!["NULL".into()], ..Conventions::default() };
    for kind in KINDS {
        for cell in ["", " \t", " null ", "\u{2060}", "=\"\"", "ＮＵＬＬ"] {
            assert_eq!(read(kind, cell, &with), Err(NoKey::Empty));
        }
    }
}

#[test]
fn emails() {
    let with = Conventions::default();
    let same = "a.b@example.org|MAILTO:A.B@Example.org?subject=hi|\"B, A\" <a.b@example.org>;\
        |a.b@example.org,|;a.b@example.org|a.b@example.org.|['a.b@example.org']|• a.b@example.org\
        |a.b@example.org (A B)|a.b＠example。org|A (Work) <mailto:a.b@example.org>";
    let international = "zoë@bücher.example|ZOË@xn--bcher-kva.example";
    let others = ["ab@example.org", "a.b+c@example.org", "zoë@bucher.example", "o'b@example.org"];
    assert_classes(Email, &with, &[&[same, international][..], &others].concat());
    assert_refused(
        Email,
        &with,
        "n/a|@|a@|<a@example.org>, <b@example.org>|a@x.org; B <b@x.org>",
        &[],
    );
}

#[test]
fn phones() {
    let mut with = Conventions::default();
    let london = "+44 20 7946 0001|0044 (0)20-7946-0001|'+442079460001|tel:+44.20.7946.0001";
    let classes = [
        &format!("{london}|442079460001.0|(+44) 20 7946 0001"),
        "020 7946 0001|(020) 79460001",
        "+44 20 7946 0001 x12|+442079460001, ext. 12",
    ];
    assert_classes(Phone, &with, &classes);
    assert_refused(
        Phone,
        &with,
        "none|+999 1234 5678|1-800-FLOWERS|12|000-000-0000|555 0100 or 555 0101",
        &[],
    );
    for (country, class) in [
        (44, &format!("{london}|020 7946 0001")[..]),
        (1, "+1 202 555 0100|(202) 555-0100|1-202-555-0100"),
        (1, "+44 20 7946 0001|011 44 20 7946 0001"),
        (1, "+44 20 7946 0001|0044 20 7946 0001|+44 020 7946 0001|+44\u{200b} 20\u{2212}7946 0001"),
        (39, "+39 06 0000 0001|06 0000 0001|+39 (0)6 0000 0001"),
        (39, "+39 391 234 5678|391 234 5678|39 391 234 5678"),
        (44, "+44 7700 900123|447700900123|(44) 07700 900123|7700900123.0"),
        (44, "+39 06 0000 0001|0039 06 0000 0001"),
        (7, "+7 812 123 4567|8 (812) 123-45-67|812 123 4567|78121234567"),
        (7, "+44 20 7946 0001|8 10 44 20 7946 0001"),
        (36, "+36 1 234 5678|06 1 234 5678"),
        (34, "+34 912 345 678|+34 (0)912 345 678|912345678"),
        (54, "+54 9 11 2345 6789|011 15 2345 6789"),
        (61, "+44 20 7946 0001|0011 44 20 7946 0001"),
        (20, "+20 100 123 4567|٠١٠٠ ١٢٣ ٤٥٦٧"),
    ] {
        with.phone_country = Some(country);
        assert_classes(Phone, &with, &[class]);
    }
}

#[test]
fn dates() {
    let mut with = Conventions::default();
    let classes = [
        "1990-03-25|1990/3/25|19900325|25.03.1990|3/25/1990|25 Mar 1990|Sunday, March 25th, 1990",
        "2000-02-29|2000-02-29T23:30:00-05:00|2000年2月29日|29-FEB-2000 1:05 PM|29feb2000",
        "04/04/2004|2004-04-04",
        "1985-10-09|198510091015|19851009101500.821+0200|19851009T101500Z|19851009.0|1985-10-09T1015",
        "1985-10-08|08OCT1985:23:59:00|8 Oct 1985 at 9:00|1985-10-08+02:00|1985-10-08Z|8-Oct-1985:9:00",
        "1985-10-07|Mon Oct 07 1985 00:00:00 GMT+0100 (Central European)|Mon Oct  7 10:15:00 CET 1985",
    ];
    assert_classes(Date, &with, &classes);
    let invalid = "1900-02-29|0000-00-00|13/13/2000|soon|2020|May 2020|43831|1612051200|198510092561|infinity";
    assert_refused(Date, &with, invalid, &["01/02/2003", "1.2.2003", "25/03/90", "25-Mar-90"]);
    with.date_order = Some(DateOrder::DayFirst);
    assert_classes(Date, &with, &["01/02/2003|2003-02-01"]);
    assert_refused(Date, &with, "31/02/2003", &["03/25/1990"]);
    with.date_order = Some(DateOrder::MonthFirst);
    assert_classes(Date, &with, &["01/02/2003|2003-01-02|01022003"]);
    (with.date_order, with.year_pivot) = (None, Some(1930));
    let short = [
        "1990-03-25|25/03/90|3/25/90|90-03-25|25MAR90:10:00",
        "2029-05-01|1 May 29",
        "1930-05-01|May 1, 30",
    ];
    assert_classes(Date, &with, &short);
    assert_refused(Date, &with, "32/13/90", &["25/03/12"]);
    with.date_order = Some(DateOrder::YearFirst);
    assert_classes(Date, &with, &["25/03/12|2025-03-12|25-Mar-12"]);
}

#[test]
fn numbers() {
    let mut with = Conventions::default();
    let classes = [
        "7|007|７．０|7.0|+7,00|0.7e1",
        "-7|−7.",
        "0|-0.00|0e5",
        "1234567.5|1,234,567.50|1.234.567,5|1 234 567,5|1'234'567.5|12,34,567.5",
        "1234567|1,234,567|1.234.567",
        "0,125|.125",
        "1.234",
        "9007199254740993",
        "9007199254740992",
    ];
    assert_classes(Number, &with, &classes);
    assert_refused(Number, &with, "NaN|.|1.2.3|12a|1e|--1|1 2", &["1,234"]);
    with.decimal_mark = Some(DecimalMark::Comma);
    assert_classes(Number, &with, &["1.234|1234", "1,234|1,2340"]);
}

#[test]
fn text_ignores_typography_and_guards() {
    let classes = [
        "Ann O'Neil-Roe|ANN\u{a0}O’NEIL‑ROE|Ann \t O´Neil–Roe|ann o`neil−roe|An\u{ad}n O'Neil-Roe\u{2060}",
        "Ann ONeil Roe",
        "ab12|ＡＢ１２|\u{2068}AB12\u{2069}|'AB12",
        "ガ|ｶﾞ",
        "カ",
        "office|oﬃce",
        "0012|'0012|=\"0012\"|'=\"0012\"",
        "12",
        "@a|'@a|' @a",
        "'t Hooft",
        "t Hooft",
    ];
    assert_classes(Text, &Conventions::default(), &classes);
}

#[test]
fn names_and_identifiers() {
    let with = Conventions::default();
    let names = [
        "Işıl İnce|ISIL INCE|isil-ince",
        "D'Ávila, José|davila jose|D’AVILAJOSE",
        "Łukasz Sørensen|LUKASZ SORENSEN",
        "Ελένης|ΕΛΕΝΗΣ",
        "Nguyễn Đức|nguyen duc",
        "कमल",
        "कमला",
        "कुमल",
        "ガク",
        "カク",
    ];
    assert_classes(Name, &with, &names);
    assert_classes(Id, &with, &["AB-00 12|ab.0012|=\"ａｂ0012\"", "AB12", "é1", "e1"]);
    [Name, Id].into_iter().for_each(|kind| assert_refused(kind, &with, "-|???", &[]));
}

/// The hashes are those of Python's hashlib.
#[test]
fn a_hash_matches_what_it_is_the_hash_of() {
    let mut with = Conventions::default();
    let hash = "438c4c7afe600cdf1e455c369bec76dc970fc8ca463447c7b387a347f3c79331";
    let class = format!("{hash}|0x{}| Ann <ANN@example.org>", hash.to_uppercase());
    assert_classes(EmailSha256, &with, &[&class, "bob@example.org"]);
    assert_refused(EmailSha256, &with, &hash[1..], &[]);
    let class = "7e9de18ab6a36bbaf8bdd7ece0baf0c4ae7f0da10ea91eeb33c71469e649e1cc|+44 20 7946 0001 x2|442079460001";
    assert_classes(PhoneSha256, &with, &[class]);
    assert_refused(PhoneSha256, &with, "020 7946 0001|202 555 01", &[]);
    with.phone_country = Some(44);
    assert_classes(PhoneSha256, &with, &[&format!("{class}|020 7946 0001")]);
}

#[test]
fn a_rounded_number_is_no_key() {
    let with = Conventions::default();
    let rounded = "1.23457E+15|4,42079E+11|1.23457e+11|1.1e+17|-1.1010119900325002e17|1.1E17\
        |9007199254740994.0|110101199003250016.0|1.101011990032500160e+17|'1.1E+17";
    for cell in rounded.split('|') {
        for kind in [Text, Id, Number, Phone] {
            assert_eq!(read(kind, cell, &with), Err(NoKey::Rounded), "{cell} as {kind}");
        }
        assert!(read(Exact, cell, &with).is_ok());
    }
    let whole =
        ["1e+05|100000", "4.47700900123E11|447700900123", "9007199254740993.0|9007199254740993"];
    assert_classes(Number, &with, &whole);
    assert_classes(Text, &with, &["12e345", "1e17", "110101199003250016"]);
    for kind in KINDS {
        let typed = |cell, was| Cleaner::new(&with).clean(kind, cell, was);
        assert_eq!(typed("16777216", CellKind::RoundedNumber), Err(NoKey::Rounded));
        assert_eq!(typed("NaN", CellKind::Number), Err(NoKey::Empty));
    }
}

#[test]
fn placeholders_are_told_from_ordinary_keys() {
    let with = Conventions::default();
    for (kind, placeholders, ordinary) in [
        (
            Text,
            "NULL|n/a|NaN|#N/A|\\N|-|???|000000000|XXXX|999-99-9999",
            "0|999|0001|x|Nancy|nulls",
        ),
        (Exact, "Unknown", "known"),
        (Id, "000-00-0000|N/A", "100-00-0000"),
        (Email, "none@example.org|noemail@example.org", "nona@example.org"),
        (Date, "1 Jan 1900|9999-12-31", "1970-01-02"),
        (EmailSha256, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "a@b"),
    ] {
        for (cells, expected) in [(placeholders, true), (ordinary, false)] {
            for cell in cells.split('|') {
                let mut cleaner = Cleaner::new(&with);
                cleaner.clean(kind, cell, CellKind::Text).unwrap();
                assert_eq!(cleaner.is_placeholder, expected, "{cell}");
            }
        }
    }
}

proptest! {
    #[test]
    fn our_own_output_matches_its_source(cell in "[-+=@' \"0aÉ]{1,6}") {
        let mut csv = Vec::new();
        hushgrid_tables::CsvFormat::default().row(&mut csv, [&cell]);
        let is_guarded = !cell.starts_with('\'') && matches!(csv[..], [b'\'', ..] | [b'"', b'\'', ..]);
        let (written, with) = (if is_guarded { format!("'{cell}") } else { cell.clone() }, Conventions::default());
        prop_assert_eq!(read(Text, &written, &with), read(Text, &cell, &with));
    }

    #[test]
    fn the_short_cut_for_ascii_changes_nothing(cell in "[\\x00-\\x7f]{0,12}") {
        prop_assert_eq!(text::folded(&cell), text::folded(&format!("{cell}\u{200b}")));
    }

    #[test]
    fn no_cell_panics_or_gives_an_empty_key(cell in "[0-9]{0,4}[-+ ./,:()eExT'<>@年é٣a-z0-9]{0,14}") {
        let with = Conventions { phone_country: Some(1), ..Conventions::default() };
        for kind in KINDS {
            prop_assert_ne!(read(kind, &cell, &with), Ok(String::new()));
        }
    }
}
