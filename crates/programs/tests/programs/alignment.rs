use crate::support::{TIMEOUT, options};
use hushgrid_channel::Link;
use hushgrid_circuit::align::{Alphabet, Comparison, Gaps, Matrix, plain};
use hushgrid_circuit::testing::Dice;
use hushgrid_programs::{Schedule, compare};

#[test]
fn both_sides_learn_the_textbook_answer_for_any_lengths() {
    let lopsided =
        Matrix::parse(b"A C G T\nA 3 2 -1 -4\nC -3 2 0 -1\nG -2 -2 5 1\nT 1 -5 -1 2").unwrap();
    let comparisons = [
        Comparison::edit(Alphabet::Acgt),
        Comparison::local(Matrix::blosum62(), Gaps::new(12, 7)).unwrap(),
        Comparison::local(lopsided, Gaps::new(2, 1)).unwrap(),
    ];
    let mut dice = Dice(31);
    for (comparison, longest) in comparisons.iter().zip([701, 83, 131]) {
        let shapes =
            [[0, 0], [0, 5], [1, 40], [40, 1], [longest, longest - 30], [longest / 2, longest]];
        let schedules = [
            Schedule::Auto,
            Schedule::Swap,
            Schedule::Swap,
            Schedule::Serial,
            Schedule::Wavefront,
            Schedule::Swap,
        ];
        for (lengths, schedule) in shapes.into_iter().zip(schedules) {
            let [a, b] =
                lengths.map(|length| comparison.read(&dice.picks(b"ACGT", length), None).unwrap());
            let (ours, theirs) = Link::play_both(
                TIMEOUT,
                |link| compare(&a, link, &options(schedule, 3)),
                |link| compare(&b, link, &options(schedule, 1)),
            )
            .unwrap();
            assert_eq!(
                [ours.0, theirs.0],
                [plain::compare(comparison, a.codes(), b.codes()); 2],
                "{lengths:?}"
            );
        }
    }
}
