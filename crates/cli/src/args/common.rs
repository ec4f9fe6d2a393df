//! The flags of every command.

use hushgrid::Device;
use hushgrid_tables::{CsvFormat, Writer};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Every command", next_display_order = 900)]
pub struct CommonArgs {
    /// auto, cpu, cuda (every GPU) or cuda:N; auto uses a GPU if the job is large enough to benefit
    #[arg(long, global = true, default_value = "auto")]
    pub device: Device,
    /// CPU threads [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Write results to FILE, which appears only when it is complete. A table is CSV unless the name
    /// ends in .parquet, .jsonl or .tsv; add .gz or .zst to compress it
    #[arg(short, long, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Show no progress and no notes, only warnings that affect the answer
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Write the device, seconds and rows to FILE as one JSON object
    #[arg(long, global = true, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Do not escape cells that a spreadsheet would run as formulas
    #[arg(long, global = true)]
    pub raw: bool,
}

impl CommonArgs {
    pub fn threads(&self) -> Option<usize> {
        self.threads.map(usize::from)
    }

    pub fn csv_format(&self) -> CsvFormat {
        Writer::csv_format(self.output.as_deref(), self.raw)
    }
}
