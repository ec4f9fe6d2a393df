//! A sum of products, whose points are known multiples so that it can be checked.

use super::Demo;
use super::runner::column;
use crate::outcome::Result;

const TERMS: u64 = 1000;

pub fn run(demo: &mut Demo) -> Result<()> {
    demo.heading("Add up many products of scalars and points at once")?;
    let scalars = String::from_iter((0..TERMS).map(|scalar| format!("{scalar:x}\n")));
    demo.write("scalars.csv", format!("scalar\n{scalars}").as_bytes())?;
    demo.run("mul --curve alt-bn128 scalars.csv -o points.csv")?;
    let sum =
        demo.run("msm --curve alt-bn128 --points points.csv --column point=result scalars.csv")?;
    let squares: u64 = (0..TERMS).map(|scalar| scalar * scalar).sum();
    let expected =
        column(&demo.run(&format!("mul --curve alt-bn128 --scalar {squares:x}"))?, "result")?;
    let claim =
        format!("k times kG, for k below {TERMS}, adds up to the sum of the squares times G");
    demo.check(sum.trim_ascii() == expected.concat().as_bytes(), &claim)
}
