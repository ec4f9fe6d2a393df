use crate::support::assert_refused;
use hushgrid_circuit::Step;
use hushgrid_circuit::align::{Alphabet, Comparison, Gaps, Matrix, plain};
use hushgrid_circuit::testing::Dice;

pub fn by_circuit(comparison: &Comparison, a: &[u8], b: &[u8]) -> u64 {
    let program = comparison.program([a.len(), b.len()]).unwrap();
    let inputs = [comparison.encode(a), comparison.encode(b)].concat();
    Comparison::decode(&program.circuit().evaluate(&inputs))
}

pub fn blosum62(open: u32, extend: u32) -> Comparison {
    Comparison::local(Matrix::blosum62(), Gaps::new(open, extend)).unwrap()
}

/// A sequence, and a copy with runs changed, dropped and added.
pub fn relatives(dice: &mut Dice, symbols: &[u8], longest: usize) -> [Vec<u8>; 2] {
    let length = dice.below(longest + 1);
    let first = dice.picks(symbols, length);
    let mut second = first.clone();
    for _ in 0..dice.below(5) {
        let (start, added) = (dice.below(second.len() + 1), dice.below(4));
        let end = second.len().min(start + dice.below(4));
        second.splice(start..end, dice.picks(symbols, added));
    }
    [first, second]
}

#[test]
fn edit_distance_is_right_for_every_alphabet() {
    let mut dice = Dice(5);
    for (alphabet, last) in
        [(Alphabet::Acgt, 3), (Alphabet::Dna, 14), (Alphabet::Protein, 26), (Alphabet::Bytes, 255)]
    {
        let (edit, symbols) = (Comparison::edit(alphabet), Vec::from_iter(0..=last));
        for _ in 0..100 {
            let ([a, b], [c, _]) =
                (relatives(&mut dice, &symbols, 20), relatives(&mut dice, &symbols, 9));
            assert_eq!(by_circuit(&edit, &a, &b), plain::compare(&edit, &a, &b));
            assert_eq!(by_circuit(&edit, &c, &a), plain::compare(&edit, &c, &a));
        }
    }
    let bytes = Comparison::edit(Alphabet::Bytes);
    for (a, b, distance) in [("kitten", "sitting", 3), ("", "abc", 3), ("ab", "", 2), ("", "", 0)] {
        assert_eq!(by_circuit(&bytes, a.as_bytes(), b.as_bytes()), distance);
    }
}

/// Smith and Waterman's own cubic form, which tries every length of gap.
fn cubic(scores: &[Vec<i64>], gaps: Gaps, a: &[u8], b: &[u8]) -> u64 {
    let gap = |length: usize| i64::from(gaps.open) + length as i64 * i64::from(gaps.extend);
    let mut h = vec![vec![0; b.len() + 1]; a.len() + 1];
    for (i, j) in (1..=a.len()).flat_map(|i| (1..=b.len()).map(move |j| (i, j))) {
        let pair = h[i - 1][j - 1] + scores[usize::from(a[i - 1])][usize::from(b[j - 1])];
        let gapped =
            (1..=i).map(|k| h[i - k][j] - gap(k)).chain((1..=j).map(|k| h[i][j - k] - gap(k)));
        h[i][j] = gapped.fold(pair.max(0), i64::max);
    }
    h.concat().into_iter().max().unwrap() as u64
}

#[test]
fn local_scores_match_the_cubic_form_for_any_matrix_and_gaps() {
    let mut dice = Dice(6);
    for round in 0..1500 {
        let [loss, best, open, extend] =
            [(); 4].map(|()| dice.picks(&[0, 1, 2, 3, 4, 7, 8, 16, 10_000], 1)[0]);
        let values =
            [[-loss, best, 0], [-loss, best, best / 2], [-loss, -loss / 2, best]][round % 3];
        let scores = Vec::from_iter((0..3).map(|_| dice.picks(&values, 3)));
        let rows = scores
            .iter()
            .zip(["a", "b", "c"])
            .map(|(row, name)| format!("{name} {} {} {}\n", row[0], row[1], row[2]));
        let matrix =
            Matrix::parse(format!(" A B C\n{}", String::from_iter(rows)).as_bytes()).unwrap();
        let gaps = Gaps::new(open as u32, extend as u32);
        let local = Comparison::local(matrix, gaps).unwrap();
        let [a, b] = relatives(&mut dice, &[0, 1, 2], 14);
        let expected = cubic(&scores, gaps, &a, &b);
        assert_eq!(by_circuit(&local, &a, &b), expected, "{scores:?} {gaps:?} {a:?} {b:?}");
        assert_eq!(plain::compare(&local, &a, &b), expected);
    }
}

#[test]
fn blosum62_scores_are_right_and_never_overflow() {
    let (mut dice, local) = (Dice(7), blosum62(12, 7));
    for _ in 0..40 {
        let [a, b] = relatives(&mut dice, &Vec::from_iter(0..24), 40);
        assert_eq!(by_circuit(&local, &a, &b), plain::compare(&local, &a, &b));
    }
    for length in [11, 12, 93, 94] {
        let tryptophans = local.read(&vec![b'W'; length], None).unwrap().codes().to_vec();
        assert_eq!(by_circuit(&local, &tryptophans, &tryptophans), 11 * length as u64);
    }
}

#[test]
fn cells_keep_to_their_budgets() {
    let cell = |comparison: Comparison, length| {
        let program = comparison.program([length; 2]).unwrap();
        let cell =
            |step: &Step| if let Step::Grid(grid) = step { grid.cell.and_gates() } else { 0 };
        program.circuit().steps().iter().map(cell).sum::<u64>()
    };
    let alphabets = [Alphabet::Acgt, Alphabet::Dna, Alphabet::Protein, Alphabet::Bytes];
    assert_eq!(alphabets.map(|alphabet| cell(Comparison::edit(alphabet), 9)), [4, 6, 7, 10]);
    assert_eq!([60, 1000, 47_662].map(|length| cell(blosum62(12, 7), length)), [146, 158, 173]);
}

#[test]
fn fasta_is_read_as_people_save_it() {
    let dna = Comparison::edit(Alphabet::Dna);
    for file in
        ["ACGTN", "\u{feff}>x y\r\nac gu \r\n\r\nN\r\n", "; note\n\n>x\rACG\rTN", ">\nACGTN\n"]
    {
        assert_eq!(dna.read(file.as_bytes(), None).unwrap().codes(), [0, 1, 2, 3, 14], "{file:?}");
    }
    assert!(dna.read(b"", None).unwrap().is_empty() && dna.read(b">x\n", None).unwrap().is_empty());
    let two = b">x\nAA\n>y second\nC\n";
    assert_eq!(dna.read(two, Some("y")).unwrap().codes(), [1]);
    assert_eq!(dna.read(two, Some("x")).unwrap().codes(), [0, 0]);
    assert_refused(dna.read(two, None), "holds 2 sequences");
    assert_refused(dna.read(two, Some("z")), "0 of its sequences");
    assert_refused(dna.read(b">x\nAC\nG E\n", None), "'E' at position 4 (line 3, column 3)");
    assert_refused(dna.read(&vec![b'A'; 250_001], None), "may have 250000");
    let bytes = Comparison::edit(Alphabet::Bytes);
    assert_eq!(bytes.read(b"a \xff\n", None).unwrap().codes(), b"a \xff\n");
    assert_eq!(bytes.read(b">x\naB\nc\n", None).unwrap().codes(), b"aBc");
}

#[test]
fn fastq_gives_its_symbols_and_not_its_qualities() {
    let dna = Comparison::edit(Alphabet::Dna);
    let file = "@one x\nAC\nGT\n+one\n@>\n+;\n\n@none\n\n+\n\n@two\r\nTTA\r\n+\r\n;CC\r\n";
    for (record, codes) in
        [("one", &[0, 1, 2, 3][..]), ("none", &[]), ("@two", &[3, 3, 0]), ("3", &[3, 3, 0])]
    {
        assert_eq!(dna.read(file.as_bytes(), Some(record)).unwrap().codes(), codes);
    }
    assert_refused(dna.read(file.as_bytes(), None), "holds 3 sequences");
    assert_refused(
        dna.read(b"@a\nACGT\n+\nIII\n", None),
        "line 1: this FASTQ record has 4 symbols",
    );
    assert_refused(dna.read(b"@a\nACGT\n", None), "has no + line");
    assert_refused(dna.read(b"@a\nA\n+\nI\nI\n", None), "line 5");
    assert_eq!(Comparison::edit(Alphabet::Bytes).read(b"@a\n", None).unwrap().codes(), b"@a\n");
}

#[test]
fn a_record_is_chosen_by_header_name_or_number() {
    let (dna, file) =
        (Comparison::edit(Alphabet::Dna), b">A/B 1 | x\nA\n>A/B 2 | x \nC\n> 1\nG\n>A/B\nT\n");
    for (record, code) in
        [("A/B 2 | x", 1), (">A/B 1 | x", 0), ("A/B", 3), ("2", 1), ("1", 2), ("#1", 0)]
    {
        assert_eq!(dna.read(file, Some(record)).unwrap().codes(), [code], "{record}");
    }
    ["0", "5", "A/B 2"]
        .iter()
        .for_each(|record| assert_refused(dna.read(file, Some(record)), "#1 to #4"));
    assert_refused(dna.read(b">x 1\nA\n>x 2\nC\n", Some("x")), "2 of its sequences");
}

#[test]
fn what_is_not_read_as_written_is_told() {
    let read = |comparison: &Comparison, text: &str| {
        let sequence = comparison.read(text.as_bytes(), None).unwrap();
        (sequence.codes().to_vec(), sequence.warnings().join("; "))
    };
    let nucleotides = Matrix::parse(b"A T -\nA 1 0 0\nT 0 1 0\n- 0 0 0\n").unwrap();
    let (protein, dna) =
        (blosum62(12, 7), Comparison::local(nucleotides, Gaps::new(1, 1)).unwrap());
    for (comparison, text, clean, warning) in [
        (&Comparison::edit(Alphabet::Dna), ">x\n--AC.G~T-", "ACGT", "left out: 5"),
        (&protein, "MK-UoJ*", "MKXXX*", "has J, O, U, which the matrix lacks"),
        (&dna, "Au-", "AT-", ""),
    ] {
        let (codes, told) = read(comparison, text);
        assert_eq!((codes, String::new()), read(comparison, clean));
        assert!(told.contains(warning) && told.is_empty() == warning.is_empty(), "{told}");
    }
    assert_eq!(read(&dna, "A-").0.len(), 2);
    assert!(read(&protein, "acgtnacgu").1.contains("--matrix"));
    for pir in [">P1;id\na fine peptide\nMKV*\n", ">DL;id\n\nACGT*\n"] {
        assert_refused(protein.read(pir.as_bytes(), None), "line 1: this is PIR");
    }
}

#[test]
fn a_bad_matrix_is_refused_with_its_line() {
    for (file, reason) in [
        ("# nothing\n", "empty"),
        ("A a\n", "line 1: \"a\" heads two"),
        ("A B\nA 1 2\n", "line 2: the matrix ends without a row for 'B'"),
        ("A B\nA 1\n", "line 2: the row has 1 scores"),
        ("A\nA 1\nA 1\n", "line 3: the row \"A\""),
        ("A\nA 0.5\n", "line 2: \"0.5\" is not a whole number"),
    ] {
        assert_refused(Matrix::parse(file.as_bytes()), reason);
    }
}

#[test]
fn every_input_of_a_local_alignment_stands_for_a_real_sequence() {
    let local = Comparison::local(Matrix::blosum62(), Gaps::new(12, 7)).unwrap();
    let program = local.program([1, 1]).unwrap();
    let score =
        |code: u8| Comparison::decode(&program.circuit().evaluate(&local.encode(&[code, 0])));
    assert_eq!(program.circuit().inputs(), 2 * 5);
    assert!((25..32).all(|code| score(code) == score(0)));
}
