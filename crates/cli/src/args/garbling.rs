//! The flags, progress and report of every command that runs a circuit with a peer.

use crate::context::Context;
use crate::outcome::Failure;
use crate::progress::Progress;
use crate::units::{traffic_forecast, with_prefix};
use hushgrid::program::{Options, Protocol, Schedule, Security, Summary, Times};
use std::sync::mpsc;
use std::thread;

/// A run that sends this much is announced before it starts.
const LONG_RUN_BYTES: u64 = 100_000_000;

#[derive(clap::Args)]
pub struct GarblingArgs {
    /// auto, garble or share; the same on both sides. auto chooses from the circuit and the link
    #[arg(long, default_value = "auto")]
    protocol: Protocol,
    /// semi-honest, or dual-execution: a peer that cheats cannot change the answer, and learns at
    /// most one bit. The same on both sides
    #[arg(long, default_value = "semi-honest")]
    security: Security,
    /// How to garble: auto, serial, fine, coarse, wavefront or swap; the same on both sides
    #[arg(long, default_value = "auto")]
    schedule: Schedule,
}

impl GarblingArgs {
    /// Options that report nothing, for the other side of `--with`.
    pub fn options(&self, context: &Context) -> Options {
        let mut options = Options::default();
        (options.protocol, options.schedule) = (self.protocol, self.schedule);
        options.security = self.security;
        (options.device, options.threads) = (context.args.device, context.args.threads());
        options
    }

    /// Shows the progress of `run`, and records what it cost.
    pub fn watch<T>(
        &self,
        context: &Context,
        run: impl FnOnce(&Options) -> Result<(T, Summary), Failure>,
    ) -> Result<T, Failure> {
        let (answer, summary) = thread::scope(|scope| {
            let (steps, shown) = mpsc::channel();
            // The work can do without it.
            _ = thread::Builder::new().spawn_scoped(scope, || show_progress(context, shown));
            let mut options = self.options(context);
            options.on_progress(move |step| _ = steps.send(step));
            run(&options)
        })?;
        context.record("device", summary.device.to_string());
        context.record("and_gates", summary.and_gates);
        context.record("bytes_sent", summary.bytes_sent);
        context.record("bytes_received", summary.bytes_received);
        context.record("swapped_regions", summary.swapped_regions);
        context.record("protocol", summary.protocol);
        context.record("security", self.security.to_string());
        context.record("rounds", summary.rounds);
        let Times { set_up, ot, gates, waiting, .. } = summary.times;
        for (part, time) in [("set_up", set_up), ("ot", ot), ("gates", gates), ("waiting", waiting)]
        {
            context.record(&format!("seconds_{part}"), time.as_secs_f64());
        }
        Ok(answer)
    }
}

fn show_progress(context: &Context, steps: mpsc::Receiver<hushgrid::program::Progress>) {
    let mut line = None;
    for step in steps {
        if step.done == 0 && step.bytes >= LONG_RUN_BYTES {
            let gates = with_prefix(step.total as f64);
            context.note(format_args!("{gates} ANDs: {}", traffic_forecast(step.bytes)));
        }
        line.get_or_insert_with(|| Progress::of(context, "ANDs"))
            .update(step.done, Some(step.total));
    }
}

impl From<hushgrid_circuit::Error> for Failure {
    fn from(error: hushgrid_circuit::Error) -> Self {
        Self::Input(error.to_string())
    }
}
