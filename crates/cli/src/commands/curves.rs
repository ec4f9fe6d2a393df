use crate::context::Context;
use crate::outcome::{Answer, Result};
use hushgrid::{Curve, Strength};
use hushgrid_small_fields::EtaCurve;
use std::io::Write;

/// List the named curves
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<Answer> {
    let mut output = context.output()?;
    let mut line = |name: &str, bytes: &str, scheme: &str, oid: &str, note: &str| {
        let line = format!("{name:<18}{bytes:<14}{scheme:<9}{oid:<24}{note}");
        writeln!(output, "{}", line.trim_end())
    };
    line("name", "secret bytes", "scheme", "oid", "")?;
    for name in Curve::names() {
        let curve = Curve::lookup(name, Strength::AllowInsecure)?;
        let scheme = curve.default_scheme().map(|scheme| scheme.to_string());
        line(
            name,
            &curve.secret_bytes().to_string(),
            scheme.as_deref().unwrap_or("-"),
            curve.oid().unwrap_or("-"),
            if Curve::named(name).is_ok() { "" } else { "needs --insecure" },
        )?;
    }
    for name in EtaCurve::names() {
        let bytes = EtaCurve::lookup(name, Strength::AllowInsecure)?.field().bytes().to_string();
        line(name, &bytes, "-", "-", "only for add, mul and pairing; needs --insecure")?;
    }
    output.commit()?;
    Ok(Answer::Yes)
}
