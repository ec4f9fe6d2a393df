//! One table in several files: a folder as Spark and Hive write it, or Parquet files joined by `cat`.

use crate::chunk::{Chunk, Origin};
use crate::header::{self, fold};
use crate::limits;
use crate::options::ReadOptions;
use crate::parallel::{Pieces, Stretch};
use crate::source::{Source, Table};
use crate::store::{Stamp, Store};
use hushgrid_files::{Claim, Error, Fault};
use percent_encoding::percent_decode_str;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const HIVE_NULL: &str = "__HIVE_DEFAULT_PARTITION__";
/// These formats keep deleted rows in their folders, and only their logs tell which.
const TABLE_LOGS: [(&str, &str); 3] =
    [("_delta_log", "Delta Lake"), (".hoodie", "Hudi"), (".metadata.json", "Iceberg")];

/// The columns that folders named `COLUMN=VALUE` give to every row under them.
type Partition = Vec<(String, Option<String>)>;

pub(crate) struct Part {
    /// What follows the table's name in messages.
    suffix: Arc<str>,
    pub bytes: u64,
    partition: Partition,
    place: Place,
}

enum Place {
    /// It is opened only while it is read, as there may be more parts than descriptors.
    File {
        path: PathBuf,
        stamp: Stamp,
        _claim: Claim,
    },
    Joined(Arc<Store>),
}

impl Part {
    pub fn joined(number: usize, store: &Arc<Store>) -> Self {
        let (suffix, place) = (format!(", part {number}").into(), Place::Joined(Arc::clone(store)));
        Self { suffix, bytes: store.len, partition: Vec::new(), place }
    }

    /// Every file but those that writers hide, such as `_SUCCESS`: to skip one would lose rows.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>, Error> {
        let mut parts = Vec::new();
        let start = if folder.to_string_lossy().ends_with('/') { "" } else { "/" };
        Self::gather(folder, start, &Vec::new(), &mut parts)?;
        if parts.is_empty() {
            let fault = Fault::new("this folder holds no part of a table");
            return Err(fault.in_file(&folder.display().to_string()));
        }
        Ok(parts)
    }

    fn gather(
        folder: &Path,
        suffix: &str,
        partition: &Partition,
        parts: &mut Vec<Self>,
    ) -> Result<(), Error> {
        let fail = |path: &Path, fault: Fault| fault.in_file(&path.display().to_string());
        if suffix.matches('/').count() > limits::FOLDER_DEPTH {
            let cause = format!("folders nest deeper than the limit of {}", limits::FOLDER_DEPTH);
            return Err(fail(folder, Fault::new(cause)));
        }
        let names: Result<Vec<_>, _> = fs::read_dir(folder)
            .and_then(|list| list.map(|entry| Ok(entry?.file_name())).collect());
        let mut names = names.map_err(|error| fail(folder, error.into()))?;
        names.sort();
        for name in names {
            let (path, name) = (folder.join(&name), name.to_string_lossy());
            if let Some((_, format)) = TABLE_LOGS.iter().find(|(log, _)| name.ends_with(log)) {
                let cause = format!("this is a {format} table; export its present rows first");
                return Err(fail(folder, Fault::new(cause)));
            }
            let is_partition = name.contains('=') && path.is_dir();
            if name.starts_with('.') || name.starts_with('_') && !is_partition {
                continue;
            }
            let found = path.metadata().map_err(|error| fail(&path, error.into()))?;
            let mut partition = partition.clone();
            if found.is_dir() {
                if let Some((column, value)) = name.split_once('=') {
                    let unescape = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
                    partition
                        .push((unescape(column), (value != HIVE_NULL).then(|| unescape(value))));
                }
                Self::gather(&path, &format!("{suffix}{name}/"), &partition, parts)?;
            } else if !found.is_file() {
                return Err(fail(&path, Fault::new("a part of a table must be a regular file")));
            } else if found.len() > 0 {
                let (stamp, claim) = (Stamp::of(&found), Claim::reading(&path)?);
                let place = Place::File { path, stamp, _claim: claim };
                let suffix = format!("{suffix}{name}").into();
                parts.push(Self { suffix, bytes: found.len(), partition, place });
            }
        }
        Ok(())
    }

    pub fn check_unchanged(&self) -> Result<(), Fault> {
        let check = || match &self.place {
            Place::File { path, stamp, .. } => stamp.check(&path.metadata()?),
            Place::Joined(store) => store.check_unchanged(),
        };
        check().map_err(|fault| fault.in_part(&self.suffix))
    }

    /// `None` for compressed text with nothing in it, which is how a task without rows ends.
    fn open(&self, options: &ReadOptions) -> Result<Option<Box<dyn Table>>, Fault> {
        let mut options = options.clone();
        let is_partition =
            |name: &str| self.partition.iter().any(|(key, _)| fold(key) == fold(name));
        options.required.retain(|name| !is_partition(name));
        let source = match &self.place {
            Place::File { path, .. } => Source::of(Store::of_file(File::open(path)?)?, &options)?,
            Place::Joined(store) => Source::Parquet(Arc::clone(store)),
        };
        if let Source::Text(store) = &source {
            let text = hushgrid_files::decompress(Box::new(store.read_from(0)))?.0;
            if hushgrid_files::peek(text, 1)?.0.is_empty() {
                return Ok(None);
            }
        }
        let table = source.table(&options, &[])?;
        header::check(&*table, &options).map(|()| Some(table))
    }
}

/// A pass over the parts, in order. Their columns are matched by name.
pub(crate) struct Parts {
    parts: Arc<[Part]>,
    next: usize,
    /// The pass over the part before `next`.
    current: Option<Box<dyn Table>>,
    names: Vec<String>,
    /// For each name, where the current part has it.
    origins: Vec<Origin>,
    /// How many of the current part's columns have their place in `origins`.
    placed: usize,
    bytes_before: u64,
    warnings: Vec<String>,
}

impl Parts {
    pub fn new(
        parts: &Arc<[Part]>,
        options: &ReadOptions,
        known: &[String],
    ) -> Result<Self, Fault> {
        let mut table = Self {
            parts: Arc::clone(parts),
            next: 0,
            current: None,
            names: known.to_vec(),
            origins: Vec::new(),
            placed: 0,
            bytes_before: 0,
            warnings: Vec::new(),
        };
        table.advance(options)?;
        Ok(table)
    }

    /// Opens the next part that is not empty, if there is one.
    fn advance(&mut self, options: &ReadOptions) -> Result<(), Fault> {
        self.warnings = self.warnings();
        self.current = None;
        let parts = Arc::clone(&self.parts);
        while self.current.is_none()
            && let Some(part) = parts.get(self.next)
        {
            self.bytes_before += self.next.checked_sub(1).map_or(0, |last| parts[last].bytes);
            self.next += 1;
            self.current = part.open(options).map_err(|fault| fault.in_part(&part.suffix))?;
            (self.origins, self.placed) = (vec![Origin::Constant(None); self.names.len()], 0);
            self.place_columns()?;
            for (name, value) in &part.partition {
                let place = self.names.iter().position(|known| fold(known) == fold(name));
                match place {
                    None => self.add(name, Origin::Constant(value.clone()))?,
                    // Some writers keep the column in the files as well.
                    Some(place) if matches!(self.origins[place], Origin::Column(_)) => {}
                    Some(place) => self.origins[place] = Origin::Constant(value.clone()),
                }
            }
        }
        Ok(())
    }

    /// Finds a place for each column of the current part that has none yet.
    fn place_columns(&mut self) -> Result<(), Fault> {
        let fresh = self.current.as_ref().map_or(&[][..], |table| &table.names()[self.placed..]);
        let fresh = fresh.to_vec();
        let folded = Vec::from_iter(self.names.iter().map(|name| fold(name)));
        for name in fresh {
            let (origin, wanted) = (Origin::Column(self.placed), fold(&name));
            let is_free = |&place: &usize| !matches!(self.origins[place], Origin::Column(_));
            let free = || {
                (self.placed..folded.len()).chain(0..self.placed.min(folded.len())).filter(is_free)
            };
            let exact = free().find(|&place| self.names[place] == name);
            match exact.or_else(|| free().find(|&place| folded[place] == wanted)) {
                Some(place) => self.origins[place] = origin,
                None => self.add(&name, origin)?,
            }
            self.placed += 1;
        }
        Ok(())
    }

    /// A narrow part of a wide table takes more room than its own cells do.
    fn within_part(&self, options: &ReadOptions) -> ReadOptions {
        let chunk_rows = options.chunk_rows.min(1 + (1 << 22) / self.names.len().max(1));
        ReadOptions { chunk_rows, ..options.clone() }
    }

    /// Makes a chunk of the current part one of the whole table.
    fn adopt(&self, chunk: &mut Chunk) {
        chunk.rearrange(&self.origins);
        chunk.part = Some(format!("{}{}", self.parts[self.next - 1].suffix, chunk.part()));
    }

    fn add(&mut self, name: &str, origin: Origin) -> Result<(), Fault> {
        if self.names.len() == limits::COLUMNS {
            return Err(limits::too_many_columns());
        }
        self.names.push(name.to_owned());
        self.origins.push(origin);
        Ok(())
    }
}

impl Table for Parts {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn bytes_read(&self) -> u64 {
        let part = &self.parts[self.next - 1];
        let read = self.current.as_ref().map_or(part.bytes, |table| table.bytes_read());
        self.bytes_before + read.min(part.bytes)
    }

    fn warnings(&self) -> Vec<String> {
        let current = self.current.iter().flat_map(|table| table.warnings());
        let fresh = current.filter(|warning| !self.warnings.contains(warning));
        self.warnings.iter().cloned().chain(fresh).collect()
    }

    fn fill(&mut self, chunk: &mut Chunk, options: &ReadOptions) -> Result<bool, Fault> {
        let within = self.within_part(options);
        let Some(table) = &mut self.current else { return Ok(false) };
        let suffix = &self.parts[self.next - 1].suffix;
        let has_more = table.fill(chunk, &within).map_err(|fault| fault.in_part(suffix))?;
        self.place_columns()?;
        self.adopt(chunk);
        if !has_more {
            self.advance(options)?;
        }
        if chunk.is_empty() {
            (chunk.part, chunk.text) = (None, String::new());
        }
        Ok(self.current.is_some())
    }

    fn pieces(&self, options: &ReadOptions) -> Option<Pieces> {
        self.current.as_ref()?.pieces(&self.within_part(options))
    }

    fn accept(&mut self, chunk: &mut Chunk, stretch: &Stretch) -> bool {
        let is_next = self.current.as_mut().is_some_and(|table| table.accept(chunk, stretch));
        self.adopt(chunk);
        is_next
    }
}
