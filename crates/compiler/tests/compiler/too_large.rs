//! What is too large is refused early, at its place, with a remedy. Work is counted, and not timed.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use hushgrid_compiler::{Options, compile};

use crate::support::ands;

/// A step takes about 40 ns, and a gate 200 ns.
const MOST_WORK: u64 = 70_000_000;
const STEPS_A_GATE: u64 = 5;

#[track_caller]
fn assert_refused(source: &str, line: usize, words: [&str; 2]) {
    let options = Options::default();
    let refusal = compile(Path::new("test.c"), source.as_bytes(), &options).err();
    let message = refusal.expect("it is too large").to_string();
    let [steps, gates] =
        [&options.meter.steps, &options.meter.gates].map(|count| count.load(Relaxed));
    let is_apt = words.iter().all(|words| message.contains(words));
    assert!(message.starts_with(&format!("test.c:{line}:")) && is_apt, "{message}");
    assert!(
        steps + STEPS_A_GATE * gates < MOST_WORK && gates < 1 << 22,
        "{steps} steps, {gates} gates"
    );
}

fn shortest_paths(before_loop: &str, through: &str) -> String {
    format!(
        "void mpc_main(int INPUT_A[128][128], int OUTPUT[128][128]) {{ int (*d)[128] = OUTPUT;
        for (int i = 0; i < 128; i++) for (int j = 0; j < 128; j++) d[i][j] = INPUT_A[i][j];
        for (int k = 0; k < 128; k++) for (int i = 0; i < 128; i++) {{ {before_loop}
        for (int j = 0; j < 128; j++) if ({through} + d[k][j] < d[i][j]) d[i][j] = {through} + d[k][j]; }} }}"
    )
}

#[test]
fn a_cubic_loop_that_reads_what_it_writes() {
    assert_refused(
        &shortest_paths("", "d[i][k]"),
        4,
        ["gates would be written out", "before the loop"],
    );
    assert!(ands(&shortest_paths("int first = d[i][k];", "first")) > 128 * 128 * 128 * 64);
}

#[test]
fn a_loop_that_reads_far_back() {
    let source = "void mpc_main(int INPUT_A[200000], int OUTPUT[200000]) {
        for (int i = 1; i < 200000; i++) OUTPUT[i] = OUTPUT[i / 2] + (INPUT_A[i] < 7 ? INPUT_A[i] : OUTPUT[i / 3]); }";
    assert_refused(
        source,
        2,
        ["gates would be written out", "`OUTPUT` depends on earlier iterations"],
    );
}

#[test]
fn floats_in_a_loop_that_reads_far_back() {
    let source = "void mpc_main(double INPUT_A[150000], double OUTPUT[150000]) {
        for (int i = 1; i < 150000; i++) OUTPUT[i] = OUTPUT[i / 2] * INPUT_A[i] + OUTPUT[i / 3]; }";
    assert_refused(source, 2, ["gates would be written out", "Use float"]);
}

#[test]
fn a_merge_sort_at_secret_indices() {
    let source = "static void sort(int *a, int n) { if (n < 2) return;
        int h = n / 2, t[n], i = 0, j = h; sort(a, h); sort(a + h, n - h);
        for (int k = 0; k < n; k++) if (j >= n || (i < h && a[i] <= a[j])) t[k] = a[i++]; else t[k] = a[j++];
        for (int k = 0; k < n; k++) a[k] = t[k]; }
        void mpc_main(int INPUT_A[1024], int OUTPUT[1024]) {
        for (int i = 0; i < 1024; i++) OUTPUT[i] = INPUT_A[i]; sort(OUTPUT, 1024); }";
    assert_refused(source, 3, ["gates would be written out", "secret index"]);
}

#[test]
fn a_chase_that_writes_at_secret_indices() {
    let source = "unsigned mpc_main(unsigned INPUT_A[2000], unsigned INPUT_B) { unsigned p = INPUT_B, *a = INPUT_A;
        for (int i = 0; i < 2000; i++) { unsigned q = a[p % 2000]; a[p % 2000] = a[i]; p = q; } return p; }";
    assert_refused(source, 2, ["this loop takes over", "it cannot be compiled once"]);
}

#[test]
fn recursions_that_branch() {
    let subsets = "static int best(const int *w, int n, int room) { if (n == 0) return room < 0 ? 0 : room;
        int a = best(w + 1, n - 1, room), b = best(w + 1, n - 1, room - w[0]); return a < b ? a : b; }
        int mpc_main(int INPUT_A[30], int INPUT_B) { return best(INPUT_A, 30, INPUT_B); }";
    assert_refused(subsets, 2, ["this recursion takes over", "2.0 times the work"]);
    let fibonacci = "static long f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }
        long mpc_main(int INPUT_A) { return f(45) + INPUT_A; }";
    assert_refused(fibonacci, 1, ["1.6 times the work", "in a table"]);
}

#[test]
fn tables_that_are_too_large_together() {
    let source = "static unsigned long t[9][1 << 17]; unsigned long mpc_main(unsigned long INPUT_A) {
        unsigned long x = 1, *all = t[0]; for (int i = 0; i < 9 << 17; i++) all[i] = x = x * 6364136223846793005u + 1;
        for (int k = 0; k < 9; k++) INPUT_A = t[k][INPUT_A % (1 << 17)]; return INPUT_A; }";
    assert_refused(source, 3, ["the tables", "narrower ones"]);
}

#[test]
fn forecasts_spare_what_only_starts_badly() {
    // The same statement is written out in the first call, and shares its gates in the second.
    let mixed = "static void mix(int *a, int n, int far) { for (int i = 1; i < n; i++) a[i] += a[far ? i / 2 : 0]; }
        void mpc_main(int INPUT_A[200000], int OUTPUT[200000]) {
        for (int i = 0; i < 200000; i++) OUTPUT[i] = INPUT_A[i]; mix(OUTPUT, 12000, 1); mix(OUTPUT, 200000, 0); }";
    assert_eq!(ands(mixed), 31 * (11_999 + 199_999));
    // Only the lowest levels branch.
    let narrow = "static int f(int n, int x) { return n == 0 ? x : n > 12 ? f(n - 1, x) : f(n - 1, x) ^ f(n - 1, x + 1); }
        int mpc_main(int INPUT_A) { return f(60, INPUT_A); }";
    assert!(ands(narrow) > 0);
}
