//! Where a table comes from.

use super::table::read_options;
use crate::{Error, Options, Result};
use hushgrid_tables::{ReadOptions, Reader};
use std::io::Read;
use std::path::PathBuf;

/// A table that has not been opened yet.
#[doc(hidden)]
pub enum Source {
    /// A file, a folder of parts, or `-`.
    Path(PathBuf),
    /// Bytes, and what errors call them.
    Stream(String, Box<dyn Read + Send>),
}

impl Source {
    /// Checks the options, and reads the header. `adjust` may ask for more than the keys.
    pub(crate) fn open(
        self,
        options: &Options,
        adjust: impl FnOnce(&mut ReadOptions),
    ) -> Result<Reader> {
        options.check()?;
        if !options.send.is_empty() {
            return Err(Error::Input("only psi can send columns".into()));
        }
        let file = if let Self::Path(path) = &self { path.metadata().ok() } else { None };
        let bytes = file.filter(|file| file.is_file()).map(|file| file.len());
        let mut reading = read_options(options, bytes);
        adjust(&mut reading);
        Ok(match self {
            Self::Path(path) => Reader::open(path, &reading),
            Self::Stream(name, stream) => Reader::from_stream(&name, stream, &reading),
        }?)
    }
}
