//! Edit distance up to a bound, the built-in scores, and reading a collection.

use crate::alignment::{by_circuit, relatives};
use hushgrid_circuit::align::{Alphabet, Collection, Comparison, Gaps, Matrix, plain};
use hushgrid_circuit::testing::Dice;

#[test]
fn a_band_gives_the_distance_up_to_its_bound_and_nothing_beyond() {
    let (mut dice, whole) = (Dice(8), Comparison::edit(Alphabet::Acgt));
    for round in 0..400 {
        let [a, b] = relatives(&mut dice, &[0, 1, 2, 3][..2 + round % 3], 40);
        let distance = plain::compare(&whole, &a, &b);
        for most in
            [0, distance.saturating_sub(1), distance, distance + 1, dice.roll() % 50, u64::MAX - 1]
        {
            let within = Comparison::edit_within(Alphabet::Acgt, most);
            assert_eq!(by_circuit(&within, &a, &b), distance.min(most + 1), "{most} {a:?} {b:?}");
        }
    }
}

#[test]
fn two_mitochondria_within_128_edits_take_under_half_a_gigabyte() {
    let program = Comparison::edit_within(Alphabet::Dna, 128).program([16_569, 16_571]).unwrap();
    assert!(32 * program.circuit().and_gates() < 420_000_000, "{}", program.circuit().and_gates());
}

#[test]
fn built_in_scores_are_the_published_ones() {
    let score = |matrix: Matrix, a: &str, b: &str| {
        let local = Comparison::local(matrix, Gaps::new(50, 50)).unwrap();
        let [a, b] = [a, b].map(|text| local.read(text.as_bytes(), None).unwrap());
        by_circuit(&local, a.codes(), b.codes())
    };
    // W against W, and F against Y.
    let known = [15 + 3, 15 + 4, 11 + 3, 16 + 4, 11 + 3, 13 + 2, 13 + 4, 17 + 7];
    let scores =
        Matrix::names().map(|name| score(Matrix::named(&name.to_lowercase()).unwrap(), "WF", "WY"));
    assert_eq!(Vec::from_iter(scores), known);
    for penalty in [3, -3] {
        assert_eq!(
            score(Matrix::nucleotide(2, penalty).unwrap(), "ACGTNACGU", "acgunacgt"),
            8 - 3 + 8
        );
    }
    assert!(Matrix::nucleotide(0, 1).is_err() && Matrix::nucleotide(1, i32::MIN).is_err());
}

#[test]
fn a_collection_keeps_each_record_in_its_place() {
    let read = |file: &str| {
        Collection::read(Alphabet::Dna, file.as_bytes()).map_err(|error| error.to_string())
    };
    for file in [
        ">a\nAC\nG\n>empty\n>c\nTT\n",
        "\u{feff};note\r\n>a\r\nac-g\r\n\r\n>empty\r\n;note\r\n>c\r\nU U",
        "@a\nACG\n+\n@;>\n@empty\n\n+\n\n@c\nTT\n+c\n;I\n",
    ] {
        let collection = read(file).unwrap();
        assert_eq!(
            [0, 1, 2].map(|number| collection.record(number)),
            [&[0, 1, 2][..], &[], &[3, 3]],
            "{file}"
        );
        assert!(collection.warnings().concat().contains("no symbols: 1 in all"));
    }
    let long = format!(">a\nA\n>b\n{}", "A".repeat(250_001));
    for (file, cause) in [
        ("", "no records"),
        (">a\nAC\n>b\nA!", "record 2: '!' at position 2 (line 4, column 2)"),
        ("ACGT\nGGGG\n", "one record or several"),
        (&long, "record 2 is too long"),
        (&">\n".repeat((1 << 20) + 1), "over 1048576 records"),
    ] {
        let message = read(file).err().unwrap();
        assert!(message.contains(cause), "{message}");
    }
}
