//! C programs that two parties run on their private inputs, by garbling or by secret sharing.
//!
//! Inputs and outputs are JSON objects, keyed by C name. Each party gives its own and the public ones.
//! Errors are those of [`peer`](crate::peer).
//!
//! ```
//! use hushgrid::peer::Link;
//! use hushgrid::program::{CompileOptions, Options, Party, Program};
//! use serde_json::json;
//! use std::time::Duration;
//!
//! let source = b"int mpc_main(int INPUT_A, int INPUT_B) { return INPUT_A > INPUT_B; }";
//! let ours = Program::compile("richer.c", source, &CompileOptions::default())?;
//! assert_eq!(ours.evaluate(&json!({"INPUT_A": 3, "INPUT_B": 5}))?, json!({"return": 0}));
//!
//! let (theirs, options) = (Program::from_bytes(&ours.to_bytes())?, Options::default());
//! let ((outputs, _), _) = Link::play_both(
//!     Duration::from_secs(30),
//!     |link| ours.run(Party::A, &json!({"INPUT_A": 9}), link, &options),
//!     |link| theirs.run(Party::B, &json!({"INPUT_B": 5}), link, &options),
//! )?;
//! assert_eq!(outputs, json!({"return": 1}));
//! # Ok::<(), hushgrid::peer::Error>(())
//! ```

use std::path::Path;

use hushgrid_compiler::Compiled;
use serde_json::{Map, Value};
use zeroize::Zeroizing;

use crate::peer::{Error, Link, Result};

pub use hushgrid_circuit::Party;
pub use hushgrid_compiler::{Loops, Options as CompileOptions};
pub use hushgrid_programs::{Options, Progress, Protocol, Schedule, Security, Summary, Times};

/// A compiled C program. Both parties must hold the same one.
#[derive(Clone, Debug)]
pub struct Program(Compiled);

impl Program {
    /// Compiles `source`, with the system's preprocessor. `path` names it in messages, and includes
    /// are looked for beside it.
    pub fn compile(
        path: impl AsRef<Path>,
        source: &[u8],
        options: &CompileOptions,
    ) -> Result<Self> {
        hushgrid_compiler::compile(path.as_ref(), source, options).map(Self).map_err(refused)
    }

    /// Like [`compile`](Self::compile), and also gives what `hushgrid compile --explain` prints.
    pub fn explain(
        path: impl AsRef<Path>,
        source: &[u8],
        options: &CompileOptions,
    ) -> Result<(Self, String)> {
        let (compiled, text) =
            hushgrid_compiler::explain(path.as_ref(), source, options).map_err(refused)?;
        Ok((Self(compiled), text))
    }

    /// Loads what [`to_bytes`](Self::to_bytes) or `hushgrid compile` wrote, in any earlier release.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        Compiled::from_bytes(file).map(Self).map_err(refused)
    }

    /// The compiled file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// What `hushgrid circuit` prints: the gates, the depth, and the cost to expect of each protocol
    /// on a `link` such as `1Gbit,20ms`.
    pub fn describe(&self, link: &str) -> Result<String> {
        let mut text = Vec::new();
        hushgrid_programs::describe(self.0.program(), link, &Options::default(), &mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// What a run costs: each AND gate is 32 bytes on the wire if it is garbled, and 0.55 if shared.
    pub fn and_gates(&self) -> u64 {
        self.0.program().circuit().and_gates()
    }

    /// Runs it in the clear on both parties' inputs, and gives every output.
    pub fn evaluate(&self, inputs: &Value) -> Result<Value> {
        self.0.evaluate(by_name(inputs)?).map(Value::Object).map_err(refused)
    }

    /// Runs it with the peer on the inputs of `party`, and gives the outputs that `party` learns.
    pub fn run(
        &self,
        party: Party,
        inputs: &Value,
        link: Link,
        options: &Options,
    ) -> Result<(Value, Summary)> {
        let bits = Zeroizing::new(self.0.encode(Some(party), by_name(inputs)?).map_err(refused)?);
        let (bits, summary) =
            hushgrid_programs::run(self.0.program(), party, &bits, link, options)?;
        Ok((self.0.decode(Some(party), &bits).map_err(refused)?.into(), summary))
    }
}

fn by_name(inputs: &Value) -> Result<&Map<String, Value>> {
    inputs.as_object().ok_or_else(|| Error::Input("the inputs must be a JSON object".into()))
}

fn refused(error: hushgrid_compiler::Error) -> Error {
    Error::Input(error.to_string())
}
