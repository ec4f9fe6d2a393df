//! Overrides of what the table reader finds for itself.

use hushgrid_tables::{Encoding, Format, ReadOptions, Separator};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading tables")]
pub struct TableArgs {
    /// csv, tsv, jsonl, parquet or xlsx [default: from the content]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Format>,
    /// `tab` or one punctuation mark [default: from the header]
    #[arg(long, alias = "delimiter", value_name = "MARK")]
    separator: Option<Separator>,
    /// utf-8, utf-16le, windows-1252, gbk, ... [default: from the content]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// A workbook's sheet, by name or by number from 1 [default: the first that has rows]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The first row is data, and the columns are 1, 2, ...
    #[arg(long)]
    no_header: bool,
}

impl TableArgs {
    /// The overrides, with no columns named yet.
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            format: self.input_format,
            separator: self.separator,
            encoding: self.encoding,
            sheet: self.sheet.clone(),
            no_header: self.no_header,
            ..ReadOptions::default()
        }
    }
}
