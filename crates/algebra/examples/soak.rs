//! Compares a GPU with the CPU, whose field arithmetic is separate code, on random operations. A
//! third of the rows have a damaged cell. It stops at the first disagreement, and prints that row.
//!
//! `soak OPERATIONS [SECONDS]` ends after so many operations, or seconds. `DEVICE` may name another card.

use std::error::Error;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use hushgrid_algebra::{Column, ColumnBuf, Curve, Device, Engine, Message, Rows, SignatureOptions};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

const ROWS: usize = 1 << 16;
const CURVES: [&str; 6] =
    ["secp256k1", "p256", "sm2", "ed25519", "ristretto255", "brainpoolP256r1"];

/// About one cell in six has a bit flipped, a run of bytes set, or its end cut off.
fn damaged(cells: &Rows) -> Outcome<ColumnBuf> {
    let mut dice = vec![[0u8; 3]; cells.len()];
    getrandom::fill(dice.as_flattened_mut()).map_err(|error| error.to_string())?;
    let change = |(row, [kind, place, bit]): (usize, [u8; 3])| {
        let mut cell = cells.column().get(row).to_vec();
        let place = usize::from(place) % cell.len();
        match kind {
            0..24 => cell[place] ^= 1 << (bit % 8),
            24..32 => cell[place..].fill(0),
            32..40 => cell[..=place].fill(0xff),
            40..44 => cell.truncate(place),
            _ => {}
        }
        cell
    };
    Ok(dice.into_iter().enumerate().map(change).collect())
}

struct Comparison {
    gpu: Engine,
    cpu: Engine,
    operations: AtomicUsize,
    refused: AtomicUsize,
}

impl Comparison {
    fn run(
        &self,
        name: &str,
        [a, b]: [&Rows; 2],
        operation: impl Fn(&Engine, Column, Column) -> hushgrid_algebra::Result<Rows>,
    ) -> Outcome {
        let (a, b) = (damaged(a)?, damaged(b)?);
        let found = operation(&self.gpu, a.column(), b.column())?;
        let expected = operation(&self.cpu, a.column(), b.column())?;
        let answer = |rows: &Rows, row| (rows.status(row), rows.get(row).map(hex::encode));
        if found != expected {
            let row = (0..ROWS).find(|&row| answer(&found, row) != answer(&expected, row));
            let row = row.ok_or("the results differ in their layout")?;
            let cells = [a, b].map(|cells| hex::encode(cells.column().get(row)));
            let answers = [found, expected].map(|rows| answer(&rows, row));
            return Err(format!("{name}, row {row}: {cells:?} gave {answers:?}").into());
        }
        self.operations.fetch_add(found.len(), Relaxed);
        self.refused.fetch_add(found.failures(), Relaxed);
        Ok(())
    }

    fn round(&self, curve: &Curve) -> Outcome {
        let (ours, theirs) = (self.gpu.keygen(curve, ROWS)?, self.gpu.keygen(curve, ROWS)?);
        let name = |operation| format!("{operation}/{}", curve.name());
        let (scalars, points) = ([&ours.secret, &theirs.public], [&ours.public, &theirs.public]);
        self.run(&name("mul"), scalars, |engine, k, p| engine.mul(curve, k, p))?;
        self.run(&name("add"), points, |engine, p, q| engine.add(curve, p, q))?;
        if curve.default_scheme().is_none() {
            return Ok(());
        }
        let options = SignatureOptions::new().deterministic(true);
        self.run(&name("sign"), scalars, |engine, secret, text| {
            engine.sign(curve, &options, secret, Message::bytes(text))
        })?;
        let message = Message::bytes(&theirs.public);
        let signatures = self.gpu.sign(curve, &options, &ours.secret, message)?;
        self.run(&name("verify"), [&ours.public, &signatures], |engine, public, signature| {
            engine.verify(curve, &options, public, signature, message)
        })
    }
}

fn main() -> Outcome {
    let mut numbers = std::env::args().skip(1).map(|number| number.parse::<usize>());
    let operations = numbers.next().ok_or("usage: soak OPERATIONS [SECONDS]")??;
    let seconds = numbers.next().transpose()?.unwrap_or(usize::MAX);
    let device = std::env::var("DEVICE").map_or(Ok(Device::Cuda(0)), |name| name.parse())?;
    let (gpu, cpu, start) = (Engine::new(device)?, Engine::new(Device::Cpu)?, Instant::now());
    let comparison = Comparison { gpu, cpu, operations: 0.into(), refused: 0.into() };
    let failed = AtomicBool::new(false);
    let is_over = || {
        failed.load(Relaxed)
            || comparison.operations.load(Relaxed) >= operations
            || start.elapsed().as_secs() >= seconds as u64
    };
    let soak = |name: &str| -> Outcome {
        let curve = Curve::named(name)?;
        while !is_over() {
            comparison.round(&curve).inspect_err(|_| failed.store(true, Relaxed))?;
        }
        Ok(())
    };
    // A thread for each curve, so that the cores stay busy while cells are being damaged.
    std::thread::scope(|scope| {
        let threads = CURVES.map(|name| scope.spawn(move || soak(name)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("no panic"))
    })?;
    let (operations, refused) =
        (comparison.operations.into_inner(), comparison.refused.into_inner());
    println!("{device} and cpu agree on {operations} operations, of which {refused} were refused");
    Ok(())
}
