//! `verify-csv/CURVE` and `verify-parquet/CURVE`: the whole command, from its start to a file of
//! verdicts on the disk. Each run is a new process of the program that is running.

use crate::psi::no_room;
use crate::{Family, Figures, Measurement, Result, bad_input, wrong_result};
use hushgrid_algebra::{Curve, Engine, Message, Rows, Scheme, SignatureOptions, Status, Strength};
use hushgrid_tables::{CsvFormat, ReadOptions, Reader};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rayon::prelude::*;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Instant;

const RUNS: usize = 5;
const GPU_ROWS: usize = 1 << 24;
const CPU_ROWS_PER_THREAD: usize = 1 << 14;
/// The rows that are signed at once. PyArrow puts as many in a row group.
const GROUP_ROWS: usize = 1 << 20;
/// One digest in this many is tampered with.
const TAMPERED: usize = 97;

static LAUNCHER: OnceLock<Vec<OsString>> = OnceLock::new();

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["verify-csv/secp256k1", "verify-parquet/secp256k1"],
    claims: |name| name.starts_with("verify-csv/") || name.starts_with("verify-parquet/"),
    run: crate::Run::Alone(run),
};

/// Says how the `hushgrid` command is started. Only the first call counts.
pub fn set_command(command: &Command) {
    let words =
        || [command.get_program()].into_iter().chain(command.get_args()).map(Into::into).collect();
    LAUNCHER.get_or_init(words);
}

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Figures {
    let (operation, subject) = name.split_once('/').unwrap_or_default();
    let curve = Curve::lookup(subject, Strength::Secure)?;
    if !matches!(curve.default_scheme(), Some(Scheme::Ecdsa | Scheme::Sm2)) {
        return Err(bad_input(format!("{operation} needs a curve for ECDSA or SM2")));
    }
    let launcher =
        LAUNCHER.get().ok_or_else(|| bad_input(format!("only the command runs {name}")))?;
    let threads = engine.install(rayon::current_num_threads);
    let rows =
        rows.unwrap_or(if engine.has_gpu() { GPU_ROWS } else { CPU_ROWS_PER_THREAD * threads });
    let folder = tempfile::tempdir().map_err(no_room)?;
    let [table, verdicts, report] =
        ["table", "verdicts.csv", "report"].map(|it| folder.path().join(it));
    let groups = (0..rows)
        .step_by(GROUP_ROWS)
        .map(|first| Group::new(engine, &curve, first, GROUP_ROWS.min(rows - first)));
    let file = File::create(&table).map_err(no_room)?;
    if operation == "verify-csv" {
        write_csv(engine, &file, groups)
    } else {
        write_parquet(&file, groups)
    }?;
    // Otherwise the first run would pay for writing this back.
    file.sync_all().map_err(no_room)?;

    let mut command = Command::new(&launcher[0]);
    command.args(&launcher[1..]).args(["verify", "--quiet", "--curve", subject]).arg(&table);
    command.arg("-o").arg(&verdicts).arg("--report").arg(&report);
    command.args(["--device", &engine.device().to_string(), "--threads", &threads.to_string()]);
    let mut timed = |_| {
        let start = Instant::now();
        let ran = command
            .output()
            .map_err(|error| bad_input(format!("cannot start the command: {error}")))?;
        let seconds = start.elapsed().as_secs_f64();
        if ran.status.code() != Some(i32::from(rows > 1)) {
            return Err(wrong_result(format!(
                "{name} failed: {}",
                String::from_utf8_lossy(&ran.stderr)
            )));
        }
        check(&verdicts, rows, threads)?;
        std::fs::remove_file(&verdicts).map(|()| seconds).map_err(no_room)
    };
    // This one compiles any kernel that is not yet in the cache.
    timed(0)?;
    let mut runs = (0..RUNS).map(timed).collect::<Result<Vec<_>>>()?;
    runs.sort_by(f64::total_cmp);
    let (seconds, report) = (runs[RUNS / 2], std::fs::read(&report).map_err(no_room)?);
    let report: serde_json::Value = serde_json::from_slice(&report).map_err(bad_input)?;
    Ok(vec![Measurement {
        name: name.into(),
        device: report["device"].as_str().unwrap_or_default().into(),
        scope: "file".into(),
        value: rows as f64 / seconds,
        unit: "ops/s",
        rows,
        seconds,
        note: None,
    }])
}

/// Distinct keys, and their signatures of random digests.
struct Group {
    public: Rows,
    signatures: Rows,
    digests: Vec<[u8; 32]>,
}

impl Group {
    fn new(engine: &Engine, curve: &Curve, first: usize, rows: usize) -> Result<Self> {
        let (keys, mut digests) = (engine.keygen(curve, rows)?, vec![[0; 32]; rows]);
        hushgrid_channel::random::fill(digests.as_flattened_mut())?;
        let message = Message::Digest((&digests).into());
        let signatures = engine.sign(curve, &SignatureOptions::new(), &keys.secret, message)?;
        let tampered = digests.iter_mut().zip(first..).filter(|(_, row)| row % TAMPERED == 1);
        tampered.for_each(|(digest, _)| digest[0] ^= 1);
        Ok(Self { public: keys.public, signatures, digests })
    }

    fn cells(&self, row: usize) -> [&[u8]; 3] {
        let [public, signature] =
            [&self.public, &self.signatures].map(|rows| rows.get(row).unwrap_or_default());
        [public, signature, &self.digests[row]]
    }
}

fn write_csv(
    engine: &Engine,
    mut file: &File,
    groups: impl Iterator<Item = Result<Group>>,
) -> Result<()> {
    file.write_all(b"public,signature,digest\n").map_err(no_room)?;
    for group in groups {
        let group = group?;
        let add_row = |mut text: Vec<u8>, row| {
            let line = CsvFormat::default().start_row(&mut text);
            group.cells(row).into_iter().fold(line, |line, cell| line.hex(cell)).end();
            text
        };
        let rows = (0..group.digests.len()).into_par_iter();
        let slabs: Vec<_> = engine.install(|| rows.fold(Vec::new, add_row).collect());
        slabs.iter().try_for_each(|slab| file.write_all(slab)).map_err(no_room)?;
    }
    Ok(())
}

/// Binary columns under Snappy, which is how PyArrow writes bytes.
fn write_parquet(file: &File, groups: impl Iterator<Item = Result<Group>>) -> Result<()> {
    let schema =
        "message m { optional binary public; optional binary signature; optional binary digest; }";
    let schema = parse_message_type(schema).map_err(bad_input)?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer =
        SerializedFileWriter::new(file, schema.into(), properties.into()).map_err(bad_input)?;
    let mut write = |group: Group| {
        let (mut columns, present) = (writer.next_row_group()?, vec![1; group.digests.len()]);
        let mut place = 0;
        while let Some(mut column) = columns.next_column()? {
            for (first, present) in (0..).step_by(1024).zip(present.chunks(1024)) {
                let cells = (first..first + present.len())
                    .map(|row| ByteArray::from(group.cells(row)[place]));
                column.typed::<ByteArrayType>().write_batch(
                    &Vec::from_iter(cells),
                    Some(present),
                    None,
                )?;
            }
            column.close()?;
            place += 1;
        }
        columns.close().map(drop)
    };
    groups.into_iter().try_for_each(|group| write(group?).map_err(bad_input))?;
    writer.close().map(drop).map_err(bad_input)
}

fn check(verdicts: &Path, rows: usize, threads: usize) -> Result<()> {
    let mut reader = Reader::open(verdicts, &ReadOptions::requiring(["row", "status"]))?;
    let count_right = |chunk: &hushgrid_tables::Chunk| {
        let right = (chunk.first_row() as usize..).zip(chunk.rows()).filter(|(number, row)| {
            let expected = if number % TAMPERED == 1 { Status::Mismatch } else { Status::Ok };
            row.text(0).parse() == Ok(number + 1) && row.text(1) == expected.as_str()
        });
        Ok::<_, hushgrid_tables::Error>(right.count())
    };
    let mut right = 0;
    reader.map_chunks(threads, count_right, |count, _| {
        right += count;
        Ok(())
    })?;
    let is_right = right == rows && reader.progress().rows == rows as u64;
    is_right.then_some(()).ok_or_else(|| wrong_result("the command's verdicts are wrong"))
}
