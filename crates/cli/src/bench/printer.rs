//! Measurements as lines of text or JSON, each shown as soon as it is made.

use super::Measurement;
use crate::outcome::Result;
use crate::units::with_prefix;
use hushgrid_tables::Output;
use serde_json::json;
use std::io::Write;

pub struct Printer {
    pub output: Output,
    pub json: bool,
}

impl Printer {
    pub fn measurement(&mut self, measurement: &Measurement) -> Result<()> {
        let Measurement { name, device, scope, value, unit, rows, seconds, note } = measurement;
        if self.json {
            let mut line = json!({
                "name": name, "device": device, "scope": scope, "value": value, "unit": unit,
                "rows": rows, "seconds": seconds,
            });
            note.iter().for_each(|note| line["note"] = json!(note));
            return self.line(line);
        }
        let (value, latency) = (with_prefix(*value) + unit, with_prefix(*seconds) + "s");
        let note = note.as_ref().map_or(String::new(), |note| format!(" ({note})"));
        self.line(format_args!(
            "{name:<28} {device:<7} {scope:<9} {value:<15} {rows:>9} rows in {latency}{note}"
        ))
    }

    /// The batch size from which the GPU is the faster, if it ever is.
    pub fn crossover(&mut self, name: &str, device: &str, rows: Option<usize>) -> Result<()> {
        match rows {
            _ if self.json => self.line(json!({
                "name": name, "device": device, "scope": "crossover", "value": rows, "unit": "rows",
            })),
            Some(rows) => {
                self.line(format_args!("{name}: crossover: {device} is faster from {rows} rows"))
            }
            None => self
                .line(format_args!("{name}: no crossover: the CPU is faster at the largest size")),
        }
    }

    fn line(&mut self, line: impl std::fmt::Display) -> Result<()> {
        writeln!(self.output, "{line}")?;
        Ok(self.output.flush()?)
    }
}
