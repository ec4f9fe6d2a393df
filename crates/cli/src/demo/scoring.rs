//! A model that scores another party's rows, on secret shares.

use super::{Demo, sample};
use crate::outcome::Result;
use serde_json::json;

const ROWS: i32 = 100;
const FEATURES: i32 = 30;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Score 100 private rows with a private model, by secret sharing")?;
    let source = sample!("programs/scores.c");
    let weights = Vec::from_iter((0..FEATURES).map(|k| (k - 14) * 1500));
    let row =
        |i: i32| Vec::from_iter((0..FEATURES).map(|k| (i * 31 + k * k * 17) % 257 * 999 - 128_000));
    let rows = Vec::from_iter((0..ROWS).map(row));
    demo.write(source.path, source.bytes)?;
    demo.write("model.json", json!({ "INPUT_A_weights": weights }).to_string().as_bytes())?;
    demo.write("rows.json", json!({ "INPUT_B_rows": rows }).to_string().as_bytes())?;
    let flags = "--party b --input rows.json --with model.json --protocol share";
    let found = demo.run(&format!("run {} -DN={ROWS} {flags}", source.path))?;
    let score = |row: &Vec<i32>| {
        let sum: i64 =
            row.iter().zip(&weights).map(|(&x, &w)| (i64::from(x) * i64::from(w)) >> 16).sum();
        (32_768 + sum / 8).clamp(0, 65_536)
    };
    let expected = json!({ "OUTPUT_B_scores": Vec::from_iter(rows.iter().map(score)) });
    demo.check(found == format!("{expected}\n").as_bytes(), "every score is the one in the clear")
}
