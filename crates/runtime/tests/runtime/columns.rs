//! Columns, borrowed and owned.

use hushgrid_runtime::{Column, ColumnBuf, Error};

#[test]
fn malformed_columns_are_refused() {
    let malformed = [
        Column::fixed(b"abcde", 2),
        Column::fixed(b"", 0),
        Column::variable(b"abc", &[]),
        Column::variable(b"abc", &[0, 4]),
        Column::variable(b"abc", &[0, 2, 1]),
        Column::variable(b"abc", &[0, u64::MAX, 3]),
    ];
    for column in malformed {
        assert!(matches!(column, Err(Error::InvalidColumn(_))), "{column:?}");
    }
}

#[test]
fn slices_keep_their_cells() {
    let pairs = vec![*b"ab", *b"cd", *b"ef"];
    let fixed = Column::from(&pairs).slice(1..3);
    assert_eq!((fixed.rows(), fixed.width(), fixed.get(1)), (Some(2), Some(2), &b"ef"[..]));
    let variable = Column::variable(b"-abcdef-", &[1, 2, 2, 7]).unwrap().slice(1..3);
    assert_eq!((variable.rows(), variable.width()), (Some(2), None));
    assert_eq!([variable.get(0), variable.get(1)], [&b""[..], b"bcdef"]);
    let repeated = Column::repeated(b"abc").slice(5..9);
    assert_eq!((repeated.rows(), repeated.width(), repeated.get(99)), (None, Some(3), &b"abc"[..]));
}

#[test]
fn an_owned_column_is_fixed_until_lengths_differ() {
    let mut cells: ColumnBuf = ["ab", "cd"].into_iter().collect();
    assert_eq!(cells.column().width(), Some(2));
    cells.push(b"e");
    cells.push(b"fg");
    assert_eq!((cells.len(), cells.column().width(), cells.get(2)), (4, None, &b"e"[..]));
    let blanks: ColumnBuf = ["", "", ""].into_iter().collect();
    assert_eq!((blanks.column().rows(), blanks.column().width()), (Some(3), Some(0)));
    assert_eq!(ColumnBuf::new().column().rows(), Some(0));
}

#[test]
fn a_column_has_one_width_again_once_its_odd_row_is_gone() {
    let mut cells = ColumnBuf::from_iter([b"ab", b"cd"]);
    assert!(!cells.push_with(5, |_| false) && cells.push_with(3, |_| true));
    assert_eq!((cells.column().width(), cells.get(2)), (None, &[0; 3][..]));
    cells.truncate(2);
    cells.append(&ColumnBuf::from_iter([b"ef"]));
    assert_eq!((cells.column().width(), cells.get(2)), (Some(2), &b"ef"[..]));
    cells.append(&ColumnBuf::from_iter([b"g"]));
    assert_eq!((cells.column().width(), cells.get(3), cells.bytes()), (None, &b"g"[..], 7));
}
