//! Input just past a limit in the manual is refused, by name and soon.
//!
//! Limits that have a test beside their code are not repeated here.

use crate::support::{Folder, G, HUSHGRID, Run};
use std::fs::File;

const MIB: usize = 1 << 20;

/// Processor time is limited, as the clock's depends on what else runs.
#[track_caller]
fn refuses_within(seconds: u32, folder: &Folder, arguments: &str, reason: &str) {
    let mut shell = folder.command("sh", "-c");
    shell.args([&format!("ulimit -t {seconds} && exec \"$0\" {arguments}"), HUSHGRID]);
    Run::of(&mut shell, b"").is_refused(reason);
}

#[track_caller]
fn refuses(arguments: &str, file: impl AsRef<[u8]>, reason: &str) {
    let folder = Folder::new();
    folder.write("in", file);
    refuses_within(10, &folder, arguments, reason);
}

#[track_caller]
fn refuses_to_compile(seconds: u32, source: &str, reason: &str) {
    let folder = Folder::new();
    folder.write("in.c", source);
    assert!(folder.command("mkfifo", "silent").status().unwrap().success());
    refuses_within(seconds, &folder, "compile in.c -o out", reason);
}

fn entry(statements: &str) -> String {
    format!("int mpc_main(int INPUT_A) {{ int x = INPUT_A; {statements} return x; }}")
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn tables() {
    let (public, large) = ("public --curve p256 in", "0".repeat(15 * MIB));
    let row = [&*large; 5];
    refuses(public, format!("secret,b,c,d,e\n{}\n", row.join(",")), "64 MiB");
    refuses(public, format!("{{\"secret\": {row:?}}}\n"), "64 MiB");
    refuses(public, format!("{{\"secret\": \"{}\"}}\n", "0".repeat(16 * MIB + 1)), "16 MiB");
    let keys = numbered(65_536, |key| format!(",\"k{key}\":1"));
    refuses(public, format!("{{\"secret\":\"01\"{keys}}}\n"), "limit of 65536");
    refuses(public, "title\n".repeat(200) + "secret\n01\n", "no column \"secret\"");
    let below_titles =
        Folder::new().pipe("public --curve p256 -", "title\n".repeat(199) + "secret\n01\n");
    assert_eq!(below_titles.exits(0).column("status"), ["ok"]);
}

#[test]
fn a_parquet_footer() {
    use std::os::unix::fs::FileExt;
    let (folder, footer) = (Folder::new(), 512 * MIB as u32 + 1);
    let file = File::create(folder.path("in")).unwrap();
    file.write_all_at(b"PAR1", 0).unwrap();
    file.write_all_at(&[footer.to_le_bytes(), *b"PAR1"].concat(), u64::from(footer) + 4).unwrap();
    refuses_within(10, &folder, "public --curve p256 in", "512 MiB");
}

#[test]
fn curves_and_pairings() {
    let folder = Folder::new();
    folder.write("mine.toml", "#".repeat((64 << 10) + 1));
    refuses_within(10, &folder, "keygen --curve mine.toml", "64 KiB");
    refuses("pairing --curve alt-bn128 --pairs 9 in", "", "1..=8");
    let keys = format!("public\n{}", format!("{}\n", "00".repeat(MIB)).repeat(257));
    refuses("aggregate keys --curve bls12-381 in", keys, "256 MiB");

    let scalars = [256, 257].map(|bytes| format!("{}01\n", "00".repeat(bytes - 1))).concat();
    let products = folder.pipe("mul --curve secp256k1 -", format!("scalar\n{scalars}")).exits(1);
    assert_eq!(products.column("result"), [G, ""]);
}

#[test]
fn sequences_and_circuit_files() {
    let chromosome = format!(">one\n{}", "A\n".repeat(32 * MIB));
    refuses("align edit in --with in", chromosome, "may have 250000");
    refuses("align edit in --with in --alphabet bytes", [7; 250_001], "may have 250000");
    refuses("align local in --with in", "A".repeat(47_663), "may have 47662");
    refuses("align local in --with in --matrix in", "A\nA -10001\n", "±10000");
    refuses("circuit in", "33554433 9\n1 1\n1 1\n", "over 33554432 gates");
    let nested = format!("{{\"input0\":{}1{}}}", "[".repeat(128), "]".repeat(128));
    refuses("eval examples/less-8.txt --input in", nested, "recursion limit");

    let folder = Folder::new();
    File::create(folder.path("in")).unwrap().set_len((1 << 30) + 1).unwrap();
    refuses_within(10, &folder, "circuit in", "over 1 GiB");
}

#[test]
fn c_source() {
    refuses_to_compile(10, &" ".repeat(2 * MIB + 1), "over 2 MiB");
    let doublings = numbered(30, |n| format!("#define M{} M{n}; M{n}\n", n + 1));
    refuses_to_compile(10, &format!("{doublings}M30"), "over 2 MiB after preprocessing");
    refuses_to_compile(10, "#include \"/dev/zero\"", "memory");
    refuses_to_compile(10, "#include \"silent\"", "over 10 seconds");
    let types = numbered(65, |n| format!("typedef t{n} t{}[1];", n + 1));
    refuses_to_compile(10, &format!("typedef int t0; {types} {}", entry("t65 v;")), "types nest");
}

#[test]
fn c_data() {
    refuses_to_compile(10, &entry("long v[(1 << 22) + 1];"), "32 MiB at most");
    refuses_to_compile(10, &entry("char v[1 << 22], w[1 << 22];"), "over 8388608 numbers");
    let inputs = "long INPUT_B_v[1 << 21], INPUT_B_w[1 << 21];";
    refuses_to_compile(20, &entry(inputs), "wires");
    let choices = numbered(257, |n| format!("int v{n} = {n}; if (x == {n}) p = &v{n};"));
    refuses_to_compile(10, &entry(&format!("int *p = &x; {choices} x = *p;")), "over 256 possible");
}

#[test]
fn c_work() {
    // `s` takes no fixed step, so the loop cannot be compiled once.
    let endless = |body| {
        entry(&format!(
            "long s = 1; for (long i = 0; i < 1L << 40; i++) {{ s = s * 3 + i; {body} }}"
        ))
    };
    refuses_to_compile(20, &endless("x = s;"), "268435456 steps");
    refuses_to_compile(20, &endless("x = x * x + s;"), "16777216 operations");
    let selecting = "int v[256]; for (int i = 0; i < 256; i++) v[i] = x + i * i;
        for (int i = 0; i < 255; i++) {
            int m = i;
            for (int j = i + 1; j < 256; j++) if (v[j] < v[m]) m = j;
            x = v[m]; v[m] = v[i];
        }";
    refuses_to_compile(60, &entry(selecting), "8388608 gates");
}

#[test]
fn groups_and_stores() {
    let folder = Folder::new();
    folder.run("group new g").exits(0);
    refuses_within(10, &folder, "group issue g --count 10000001 -o out", "1 to 10000000");
    let long_name = format!("group issue g --count 1 -o out --member {}", "a".repeat(65));
    refuses_within(10, &folder, &long_name, "64");

    let seal = "records seal in --key id --provider key -o store";
    let with_long_record = |records, bytes| {
        format!("id,note\nlong,{}\n{}", "x".repeat(bytes), numbered(records, |n| format!("{n},\n")))
    };
    refuses(seal, with_long_record(63, MIB), "limit of 64 MiB");
    refuses(seal, with_long_record(65_535, MIB), "limit of 65536 MiB");
    folder.write("in", format!("id\n{}", "a\n".repeat(50_000_001)));
    refuses_within(30, &folder, seal, "at most 50000000 records");
}

#[test]
fn little_room_for_threads_is_no_panic() {
    let folder = Folder::new();
    let keys = |from: u32| String::from_iter((from..from + 100).map(|key| format!("{key}\n")));
    folder.write("a.csv", format!("id\n{}", keys(0)));
    folder.write("b.csv", format!("id\n{}", keys(60)));
    // Each thread that is not given a size asks for this much stack.
    let psi = |stack_mib: usize, timeout: &str| {
        let mut shell = folder.command("sh", "-c");
        shell.args([
            "ulimit -v 1000000 && exec \"$0\" psi a.csv --key id --with b.csv --threads 8 --timeout $1",
            HUSHGRID,
 timeout,
        ]);
        Run::of(shell.env("RUST_MIN_STACK", (stack_mib << 20).to_string()), b"")
    };
    assert_eq!(psi(2, "60").exits(0).stdout.lines().count(), 41);
    for stack_mib in [100, 170, 250, 500, 1000] {
        let stderr = psi(stack_mib, "1").stderr;
        assert!(stderr.contains("error: ") && !stderr.contains("panicked"), "{stderr}");
    }
}
