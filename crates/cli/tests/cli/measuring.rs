//! `measure`, as its users type it.

use crate::support::{Folder, column};
use crate::two_parties::{meet, parties};

const ADVERTISER: &str =
    "id,campaign,cost\na,spring,1\nb,=autumn,2.5\nc,spring,4\nA,late,8\n,x,9\n";
const SHOP: &str = "customer,spend,cost\na,19.99,1\nb,,2\na,-20,3\nz,1000,4\n";

fn alone(tables: [&str; 2], flags: &str) -> crate::support::Run {
    let folder = Folder::new();
    folder.write("a.csv", tables[0]);
    folder.write("b.csv", tables[1]);
    folder.run(&format!("measure a.csv --with b.csv {flags}"))
}

#[test]
fn both_sides_get_the_same_totals_with_the_listeners_sums_first() {
    let flags = ["--key id --sum cost --group-by campaign", "--key customer --sum spend cost"];
    let (_, listener, connector) = meet("measure", [ADVERTISER, SHOP], flags);
    let totals = "campaign,count,cost,spend,cost_2\n'=autumn,1,2.5,0.00,2\nspring,1,9.0,-0.01,4\n";
    let (listener, connector) = (listener.exits(0), connector.exits(0));
    assert_eq!([&listener.stdout, &connector.stdout], [totals; 2]);
    assert!(listener.stderr.contains("1 key(s) have rows in several groups"));
}

#[test]
fn only_the_side_that_is_named_learns_anything() {
    let flags = [
        "--key id --group-by campaign --reveal connector -o a.out --report a.json",
        "--key customer --sum spend --clip -0.005:5 --reveal connector -o b.out",
    ];
    let (folder, listener, connector) = meet("measure", [ADVERTISER, SHOP], flags);
    assert!(listener.exits(0).stderr.contains("only the peer learns"));
    connector.exits(0);
    assert!(!folder.path("a.out").exists() && !folder.read("a.json").contains("shared_keys"));
    assert_eq!(column(&folder.read("b.out"), "spend"), ["0.000", "-0.005"]);
}

#[test]
fn under_with_a_column_is_looked_for_here_and_then_there() {
    let run = alone([ADVERTISER, SHOP], "--key id --with-key customer --sum spend cost").exits(0);
    assert_eq!(run.stdout, "count,cost,spend\n2,11.5,-0.01\n");
    let flags = "--key id --with-key customer";
    assert_eq!(alone([ADVERTISER, SHOP], &format!("{flags} --min-group 3")).stdout, "count\n");
    assert_eq!(
        alone(["id\n", SHOP], &format!("{flags} --sum spend")).stdout,
        "count,spend\n0,0.00\n"
    );
    alone([ADVERTISER, SHOP], &format!("{flags} --sum tax")).is_refused("no column \"tax\"");
    alone([ADVERTISER, SHOP], &format!("{flags} more")).is_refused("--with-key needs 1 column");
}

#[test]
fn sums_are_exact_however_they_are_written() {
    let sum = |cells: &str, flags: &str| {
        let rows = String::from_iter(cells.split('|').map(|cell| format!("a,\"{cell}\"\n")));
        alone([&format!("id,x\n{rows}"), "id\na\n"], &format!("--key id --sum x {flags}"))
    };
    let largest = i64::MAX;
    for (cells, flags, total) in [
        ("0.1|0.2", "", "0.3"),
        (&format!("{largest}|{largest}|{largest}"), "", "27670116110564327421"),
        ("1e30|-0.000001", "", "999999999999999999999999999999.999999"),
        (" 1,234.50 |+.5|−3|N/A", "--null n/a", "1232.0"),
        ("1.234|0,25", "--decimal-mark comma", "1234.25"),
    ] {
        assert_eq!(sum(cells, flags).cell("x"), total);
    }
    sum("1,234", "").is_refused("ambiguous number");
    sum("1e37", "").is_refused("more than the 37 digits");
    sum("1e30|1e-9", "").is_refused("its total has more than 37 digits");
}

#[test]
fn a_cell_that_is_no_number_stops_the_run_before_it_listens() {
    let (folder, [a, _]) = parties();
    folder.write("a.csv", "id,spend\na,1\n\n,$12\n");
    let run = folder.run(&format!("measure a.csv --key id --sum spend --listen 127.0.0.1:0 {a}"));
    run.is_refused("a.csv, line 4: \"$12\" in column \"spend\" is not a number");
    assert!(!run.stderr.contains("listening"));
}

#[test]
fn questions_that_do_not_fit_are_refused_on_both_sides() {
    for (ours, theirs, reason) in [
        ("--group-by campaign", "--group-by cost", "only one may"),
        ("--epsilon 1", "", "--epsilon is"),
        ("--clip 0:5", "--sum spend", "needs the same --clip"),
    ] {
        let flags = [format!("--key id {ours}"), format!("--key customer {theirs}")];
        let (_, listener, connector) = meet("measure", [ADVERTISER, SHOP], [&flags[0], &flags[1]]);
        listener.is_refused(reason);
        connector.is_refused(reason);
    }
    alone([SHOP; 2], "--key customer --sum spend --epsilon 1").is_refused("needs --clip");
    for (clip, is_warned) in [("0:9", true), ("0:9.000000", false)] {
        let flags = format!("--key customer --sum spend --epsilon 1 --clip {clip}");
        assert_eq!(alone([SHOP; 2], &flags).exits(0).stderr.contains("decimal place"), is_warned);
    }
    alone([SHOP; 2], "--key customer --epsilon 0").is_refused("--epsilon is a number from");
    let groups = String::from_iter((0..100_001).map(|n| format!("{n},g{n}\n")));
    alone([&format!("id,g\n{groups}"), "id\n"], "--key id --group-by g")
        .is_refused("limit of 100000");
}
