//! Formatting rows.

use hushgrid_tables::CsvFormat;

#[test]
fn formulas_are_escaped_and_numbers_are_not() {
    let mut bytes = Vec::new();
    CsvFormat::default()
        .row(&mut bytes, ["=1", " @a", "-1+2", "+a,b", "a;=b", "-1.5", "+44", "-", "-inf"]);
    CsvFormat::default().row(&mut bytes, [""]);
    assert_eq!(
        str::from_utf8(&bytes),
        Ok("'=1,' @a,'-1+2,\"'+a,b\",\"a;=b\",-1.5,+44,-,'-inf\n\"\"\n")
    );
}
