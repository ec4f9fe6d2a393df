use super::KeyKind::{Date, Email, Exact, Number, Phone, Text};
use super::*;
use proptest::prelude::*;

fn read(kind: KeyKind, cell: &str, with: &Conventions) -> std::result::Result<String, NoKey> {
    let mut out = String::new();
    spell(kind, cell, with, &mut out, &mut 0).map(|()| out)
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
    for kind in [Text, Exact, Email, Phone, Date, Number] {
        for cell in ["", " \t", " null "] {
            assert_eq!(read(kind, cell, &with), Err(NoKey::Empty));
        }
    }
}

#[test]
fn emails() {
    let with = Conventions::default();
    let same = "a.b@example.org|MAILTO:A.B@Example.org|Name <a.b@example.org>";
    assert_classes(Email, &with, &[same, "ab@example.org", "a.b+c@example.org"]);
    assert_refused(Email, &with, "n/a|@|a@|<a@example.org>, <b@example.org>", &[]);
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
    assert_refused(Phone, &with, "none|4.42079E+11|12|000-000-0000|555 0100 or 555 0101", &[]);
    for (country, class) in [
        (44, &format!("{london}|020 7946 0001")[..]),
        (1, "+1 202 555 0100|(202) 555-0100|1-202-555-0100"),
        (1, "+44 20 7946 0001|011 44 20 7946 0001"),
        (39, "+39 06 0000 0001|06 0000 0001"),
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
    ];
    assert_classes(Date, &with, &classes);
    let invalid = "1900-02-29|0000-00-00|13/13/2000|soon|2020|May 2020|43831";
    assert_refused(Date, &with, invalid, &["01/02/2003", "1.2.2003", "25/03/90", "25-Mar-90"]);
    with.date_order = Some(DateOrder::DayFirst);
    assert_classes(Date, &with, &["01/02/2003|2003-02-01"]);
    assert_refused(Date, &with, "31/02/2003", &["03/25/1990"]);
    with.date_order = Some(DateOrder::MonthFirst);
    assert_classes(Date, &with, &["01/02/2003|2003-01-02"]);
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
    assert_refused(Number, &with, "NaN|.|1.2.3|12a|1e|--1|1 2", &["1,234", "1.23457E+15"]);
    with.decimal_mark = Some(DecimalMark::Comma);
    assert_classes(Number, &with, &["1.234|1234", "1,234|1,2340"]);
}

proptest! {
    #[test]
    fn no_cell_panics_or_gives_an_empty_key(cell in "[0-9]{0,4}[-+ ./,:()eExT'<>@年é٣a-z0-9]{0,14}") {
        let with = Conventions { phone_country: Some(1), ..Conventions::default() };
        for kind in [Text, Exact, Email, Phone, Date, Number] {
            prop_assert_ne!(read(kind, &cell, &with), Ok(String::new()));
        }
    }
}
