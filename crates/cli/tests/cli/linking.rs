//! `linkage`, as its users type it, and on FEBRL4.

use crate::support::{Folder, column};
use crate::two_parties::meet;
use hushgrid_testkit::skip;
use std::collections::HashMap;
use std::path::PathBuf;

const NORTH: &str = "name,born,town\nSmith,1970-01-13,Leeds\nJones,1981-05-24,York\nLee,,Bath\n";
const SOUTH: &str =
    "who,dob,place\nJonas,24.05.1981,Hull\nLi,1999-09-09,Ely\nSmyth,1970-01-31,Leeds\n";

fn with_tables() -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", NORTH);
    folder.write("b.csv", SOUTH);
    folder
}

#[test]
fn linked_rows_share_an_id_and_the_rule_shows_only_if_both_ask() {
    let ours = "--rule name:soundex born:date --rule name:prefix2 town --show-rule";
    let theirs = "--rule who:soundex dob:date --rule who:prefix2 place";
    let (_, listener, connector) = meet("linkage", [NORTH, SOUTH], [ours, theirs]);
    let (listener, connector) = (listener.exits(0), connector.exits(0));
    assert!(
        listener.stdout.starts_with("link_id,name,")
            && listener.stderr.contains("no rule is shown")
    );
    assert_eq!(
        (listener.column("name"), connector.column("who")),
        (vec!["Smith", "Jones"], vec!["Jonas", "Smyth"])
    );
    assert!(listener.column("link_id").iter().eq(connector.column("link_id").iter().rev()));

    let (_, listener, connector) =
        meet("linkage", [NORTH, SOUTH], [ours, &format!("{theirs} --show-rule")]);
    assert_eq!([listener.column("rule"), connector.column("rule")], [["2", "1"], ["1", "2"]]);
    let (_, listener, connector) =
        meet("linkage", [NORTH, SOUTH], [ours, "--rule who:soundex dob:date"]);
    listener.is_refused("the number of rules");
    connector.is_refused("the number of rules");
}

#[test]
fn fields_that_agree_stand_for_their_rules() {
    let (folder, rest) = (with_tables(), "--fields name:soundex born:date town a.csv --with b.csv");
    let link =
        |agree| folder.run(&format!("linkage --agree {agree} {rest} --with-key who dob place"));
    assert_eq!([1, 2, 3].map(|agree| link(agree).exits(0).column("name").len()), [3, 2, 0]);
    link(4).is_refused("--agree is from 1");
    folder.run("linkage a.csv --rule name:prefix0 --check").is_refused("prefixN");
    folder
        .run("linkage a.csv --rule name born --with b.csv --with-key who")
        .is_refused("a name for each");
}

#[test]
fn the_check_needs_no_peer_and_warns_of_loose_rules() {
    let folder = Folder::new();
    let rows = (0..2000u64).map(|n| format!("{n},{},{}\n", n * n % 997, n.pow(3) % 101 + n % 2));
    folder.write("a.csv", format!("id,name,town\n,0,0\n{}", String::from_iter(rows)));
    let check =
        |rules| folder.run(&format!("linkage a.csv {rules} --check --peer-rows 30000 -q")).exits(0);
    let run = check("--rule id --rule name town --rule town");
    assert_eq!(run.column("columns"), ["id", "name town", "town"]);
    assert_eq!((run.column("coverage")[0], run.column("repeats")[2]), ("0.9995", "2001"));
    assert!(run.column("false_links")[1].parse::<f64>().unwrap() > 300.0);
    assert!(
        run.stderr.contains("rule 2 (name town) is loose") && run.stderr.contains("rule 3 (town)")
    );
    assert_eq!(check("--rule id").stderr, "");
}

/// `scripts/test` installs it.
fn febrl(name: &str) -> Option<String> {
    let folder = std::env::var_os("HUSHGRID_FEBRL").map(PathBuf::from);
    folder.map(|folder| std::fs::read_to_string(folder.join(name)).unwrap())
}

#[test]
fn the_example_rules_link_febrl4_even_if_half_the_rows_have_no_partner() {
    let Some((originals, copies)) = febrl("dataset4a.csv").zip(febrl("dataset4b.csv")) else {
        return skip("FEBRL4, in HUSHGRID_FEBRL", "HUSHGRID_REQUIRE_TOOLS");
    };
    let rules = include_str!("../../../../examples/people.rules");
    let person = |id: &str| id.split('-').nth(1).unwrap().parse::<u32>().unwrap();
    // Each side keeps a third of the people to itself, or none.
    for (dropped, partners) in [([3, 3], 5000.0), ([0, 1], 1666.0)] {
        let tables = [(&originals, dropped[0]), (&copies, dropped[1])].map(|(table, dropped)| {
            let is_kept = |line: &&str| line.starts_with("rec_id") || person(line) % 3 != dropped;
            Vec::from_iter(table.lines().filter(is_kept)).join("\n")
        });
        let (_, listener, connector) = meet("linkage", [&tables[0], &tables[1]], [rules; 2]);
        let [ours, theirs] = [listener, connector].map(|run| {
            let table = run.exits(0).stdout;
            let ids = column(&table, "link_id").into_iter().map(str::to_owned);
            Vec::from_iter(ids.zip(column(&table, "rec_id").into_iter().map(person)))
        });
        let theirs = HashMap::<_, _>::from_iter(theirs);
        let right = ours.iter().filter(|(id, person)| theirs[id] == *person).count() as f64;
        let (precision, recall) = (right / ours.len() as f64, right / partners);
        assert!(precision >= 0.999 && recall >= 0.998, "{precision}, {recall}");
    }
}
