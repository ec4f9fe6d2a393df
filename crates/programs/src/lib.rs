//! The jobs on circuits: loading a program, running it with a peer, and comparing sequences.
//! Internal to hushgrid: no stable interface.
#![forbid(unsafe_code)]

mod align;
mod compute;
mod describe;
mod load;
mod loaded;
mod options;
mod planner;
mod search;
mod session;
mod twice;
mod values;
mod whole_file;

pub use align::{compare, scores};
pub use describe::{USUAL_LINK, describe};
pub use hushgrid_garble::Schedule;
pub use load::{Wiring, audience, build, explained, load, loops, party};
pub use loaded::Loaded;
pub use options::{Options, Progress, Protocol, Security};
pub use search::{search, serve_search};
pub use session::{Summary, Times, run};
pub use whole_file::{check_one_stdin, parse_file};

use hushgrid_channel::{Error, Result, violation};

fn bad_input(problem: impl ToString) -> Error {
    Error::Input(problem.to_string())
}
