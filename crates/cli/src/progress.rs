//! A line of progress on standard error, drawn only on a terminal.

use crate::context::Context;
use crate::units::with_prefix;
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use std::fmt::Write;
use std::io::{self, IsTerminal};

/// Counts rows. The line is erased when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    shares_terminal: bool,
}

impl Progress {
    pub fn new(context: &Context) -> Self {
        Self::of(context, "rows")
    }

    /// Counts something else.
    pub fn of(context: &Context, unit: &'static str) -> Self {
        let draw = move |state: &ProgressState, line: &mut dyn Write| draw(state, unit, line);
        let bar = if context.args.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let style = ProgressStyle::with_template("{line}").expect("the template is valid");
        Self {
            bar: bar.with_style(style.with_key("line", draw)).with_finish(ProgressFinish::AndClear),
            shares_terminal: context.args.output.is_none() && io::stdout().is_terminal(),
        }
    }

    /// Keeps the line out of results that go to the same terminal.
    pub fn erase_while<T>(&self, write: impl FnOnce() -> T) -> T {
        if self.shares_terminal { self.bar.suspend(write) } else { write() }
    }

    /// `total` may be an estimate, and is `None` for a pipe.
    pub fn update(&self, rows: u64, total: Option<u64>) {
        self.bar.update(|state| {
            state.set_pos(rows);
            if let Some(total) = total {
                state.set_len(total);
            }
        });
    }
}

fn draw(state: &ProgressState, unit: &str, line: &mut dyn Write) {
    if state.pos() == 0 {
        return;
    }
    let rate = state.pos() as f64 / state.elapsed().as_secs_f64();
    let _ = write!(line, "{} {unit}, {}{unit}/s", state.pos(), with_prefix(rate));
    if let Some(total) = state.len() {
        let left = (total.saturating_sub(state.pos()) as f64 / rate).ceil() as u64;
        let percent = 100.0 * state.fraction();
        let _ = write!(line, ", {percent:.0}%, {}:{:02} left", left / 60, left % 60);
    }
}
