use crate::support::{TIMEOUT, options};
use hushgrid_channel::{Link, Result};
use hushgrid_circuit::align::{Alphabet, Collection, Comparison, Hit, plain};
use hushgrid_circuit::testing::Dice;
use hushgrid_programs::{Options, Protocol, Schedule, Security, Summary, search, serve_search};

fn collection(alphabet: Alphabet, lengths: &[usize], dice: &mut Dice) -> Collection {
    let records = lengths
        .iter()
        .flat_map(|&length| [&b">\n"[..], &dice.picks(b"AACG", length), b"\n"].concat());
    Collection::read(alphabet, &Vec::from_iter(records)).unwrap()
}

fn play(
    query: &[u8],
    records: &Collection,
    tops: [usize; 2],
    options: &Options,
) -> Result<(Vec<Hit>, Summary)> {
    let query = Comparison::edit(records.alphabet()).read(query, None).unwrap();
    let (_, found) = Link::play_both(
        TIMEOUT,
        |link| serve_search(records, tops[1], link, options),
        |link| search(&query, tops[0], link, options),
    )?;
    assert_eq!(found.0, plain::search(query.codes(), records, tops[0]));
    Ok(found)
}

#[test]
fn the_nearest_come_in_order_for_any_lengths_in_one_batch_or_many() {
    let (mut dice, mut options) = (Dice(3), options(Schedule::Auto, 2));
    let cases = [
        (Alphabet::Acgt, 12, 45, 20, 7, None),
        (Alphabet::Dna, 9, 70, 14, 5, Some(2000)),
        (Alphabet::Protein, 0, 5, 4, 9, Some(200)),
        (Alphabet::Bytes, 6, 33, 9, 1, None),
        (Alphabet::Acgt, 3, 1, 1, 2, None),
    ];
    for (alphabet, query, records, longest, top, batch_wires) in cases {
        for protocol in [Protocol::Garble, Protocol::Share] {
            (options.protocol, options.batch_wires) = (protocol, batch_wires);
            let lengths = Vec::from_iter((0..records).map(|_| dice.below(longest)));
            let records = collection(alphabet, &lengths, &mut dice);
            let (hits, _) =
                play(&dice.picks(b"AACG", query), &records, [top; 2], &options).unwrap();
            assert_eq!(hits.len(), top.min(lengths.len()));
        }
    }
}

#[test]
fn dual_execution_takes_one_batch_and_no_more() {
    let (mut dice, mut options) = (Dice(5), Options::default());
    options.security = Security::DualExecution;
    let records = collection(Alphabet::Acgt, &[9, 7, 8, 2], &mut dice);
    play(b"ACAG", &records, [2; 2], &options).unwrap();
    options.batch_wires = Some(200);
    assert!(
        play(b"ACAG", &records, [2; 2], &options).unwrap_err().to_string().contains("one batch")
    );
}

#[test]
fn the_gates_follow_only_the_lengths_and_the_sides_must_agree() {
    let (mut dice, options) = (Dice(4), options(Schedule::Auto, 1));
    let [first, second] = [(); 2].map(|()| collection(Alphabet::Dna, &[9, 7, 9, 2], &mut dice));
    let gates = |query, records| play(query, records, [2; 2], &options).unwrap().1.and_gates;
    assert_eq!(gates(b"AAAA", &first), gates(b"GCGT", &second));
    let refusal = |tops| play(b"A", &first, tops, &options).unwrap_err().to_string();
    assert!(refusal([1, 2]).contains("--top") && refusal([0, 0]).contains("from 1 to"));
    let serve = |link| serve_search(&first, 1, link, &options);
    assert!(
        Link::play_both(TIMEOUT, serve, serve)
            .unwrap_err()
            .to_string()
            .contains("both are party b")
    );
}
