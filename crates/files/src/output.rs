//! A destination whose file appears whole or not at all.

use crate::claim::{Claim, Use};
use crate::error::{Error, Fault};
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::TempPath;

const OWNER_ONLY: u32 = 0o600;
const WRITE_BACK_BYTES: u64 = 16 << 20;

/// Standard output or a file. Write to it through [`Write`], then call [`commit`](Self::commit).
///
/// Until then a file's bytes are in an unnamed file beside it, so dropping the `Output`, Ctrl-C
/// or a crash leaves the folder as it was; no signal handler is needed. A symbolic link is
/// followed. Standard output, devices and FIFOs get their bytes as they are written.
#[derive(Debug)]
pub struct Output {
    name: String,
    sink: Sink,
    _claim: Claim,
}

#[derive(Debug)]
enum Sink {
    Stdout(BufWriter<io::Stdout>),
    Device(BufWriter<File>),
    Staged { file: BufWriter<Staging>, target: PathBuf },
}

/// A file that goes to the disk as it grows, so that the last sync has little left to wait for.
#[derive(Debug)]
struct Staging {
    file: File,
    /// The bytes that the system has not yet been asked to write out.
    fresh: Range<u64>,
}

impl Write for Staging {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.fresh.end += count as u64;
        let Range { start, end } = self.fresh;
        if end - start >= WRITE_BACK_BYTES {
            // On pages that are not yet on the disk, this advice only starts the writing.
            #[cfg(target_os = "linux")]
            let _ = rustix::fs::fadvise(
                &self.file,
                start,
                (end - start).try_into().ok(),
                rustix::fs::Advice::DontNeed,
            );
            self.fresh.start = end;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Output {
    /// Writes to `path`, or to standard output for `None` or `-`. A file that is replaced keeps
    /// its permissions. Call this before long work: it fails at once if the folder is unusable,
    /// or if the file is an input or another output.
    pub fn create(path: Option<&Path>) -> Result<Self, Error> {
        Self::open(path, false)
    }

    /// Like [`create`](Self::create), for secrets: the file has mode 0600 from its first byte.
    pub fn create_private(path: Option<&Path>) -> Result<Self, Error> {
        Self::open(path, true)
    }

    fn open(path: Option<&Path>, private: bool) -> Result<Self, Error> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else {
            let sink = Sink::Stdout(BufWriter::new(io::stdout()));
            let name = "standard output".to_owned();
            let claim = Claim::new(Path::new("/dev/stdout"), &name, Use::Append)?;
            return Ok(Self { name, sink, _claim: claim });
        };
        let name = path.display().to_string();
        let used = if is_descriptor(&follow_links(path)) { Use::Append } else { Use::Replace };
        let claim = Claim::new(path, &name, used)?;
        let sink = open_sink(path, private).map_err(|error| cannot_write(error, &name))?;
        Ok(Self { name, sink, _claim: claim })
    }

    /// What messages call it: its path, or `standard output`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Flushes everything and, for a file, syncs it and puts it in place.
    pub fn commit(self) -> Result<(), Error> {
        match self.sink {
            Sink::Stdout(mut stream) => stream.flush(),
            Sink::Device(mut stream) => stream.flush(),
            Sink::Staged { mut file, target } => {
                file.flush().and_then(|()| publish(&file.get_ref().file, &target, true))
            }
        }
        .map_err(|error| cannot_write(error, &self.name))
    }

    /// Runs `action` on the stream, and puts the file's name in any error.
    fn with_stream<T>(
        &mut self,
        action: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        match &mut self.sink {
            Sink::Stdout(stream) => action(stream),
            Sink::Device(file) => action(file),
            Sink::Staged { file, .. } => action(file),
        }
        .map_err(|error| io::Error::new(error.kind(), cannot_write(error, &self.name)))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with_stream(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with_stream(|stream| stream.flush())
    }
}

/// Puts a file of mode 0600 in place, whole, and so that it outlasts a power cut.
pub fn replace_secret(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let name = path.display().to_string();
    let _claim = Claim::new(path, &name, Use::Update)?;
    write_secret(&follow_links(path), bytes, true).map_err(|error| cannot_write(error, &name))
}

/// Like [`replace_secret`], but gives `false` and changes nothing if there is such a file.
pub fn create_secret(path: &Path, bytes: &[u8]) -> Result<bool, Error> {
    let name = path.display().to_string();
    let _claim = Claim::new(path, &name, Use::Update)?;
    match write_secret(path, bytes, false) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(cannot_write(error, &name)),
    }
}

fn write_secret(target: &Path, bytes: &[u8], may_replace: bool) -> io::Result<()> {
    let mut file = unnamed_file(folder_of(target))?;
    file.set_permissions(Permissions::from_mode(OWNER_ONLY))?;
    file.write_all(bytes)?;
    publish(&file, target, may_replace)?;
    sync_folder_of(target)
}

/// Makes the name of a file outlast a power cut.
pub fn sync_folder_of(file: &Path) -> io::Result<()> {
    File::open(folder_of(file))?.sync_all()
}

fn cannot_write(error: io::Error, name: &str) -> Error {
    Fault::from(error).within("cannot write").in_file(name)
}

fn open_sink(path: &Path, private: bool) -> io::Result<Sink> {
    let existing = match fs::metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let target = follow_links(path);
    if let Some(metadata) = &existing {
        // Opening also refuses folders and read-only files, which a rename would not respect.
        let file = OpenOptions::new().append(true).open(path)?;
        if !metadata.is_file() || is_descriptor(&target) {
            return Ok(Sink::Device(BufWriter::new(file)));
        }
    }
    let file = unnamed_file(folder_of(&target))?;
    if private {
        file.set_permissions(Permissions::from_mode(OWNER_ONLY))?;
    } else if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    Ok(Sink::Staged { file: BufWriter::new(Staging { file, fresh: 0..0 }), target })
}

/// `/dev/stdout` and the like stand for a file that is already open, which must not be replaced.
pub(crate) fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc")
}

/// Unlike `canonicalize`, this follows a link whose target does not exist yet.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(next) if !is_descriptor(&path) => path = folder_of(&path).join(next),
            _ => break,
        }
    }
    path
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn unnamed_file(folder: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        if let Ok(descriptor) = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)) {
            return Ok(descriptor.into());
        }
    }
    tempfile::tempfile_in(folder)
}

/// Names the staged file, then renames it to the target, which is the only atomic replacement.
fn publish(mut staged: &File, target: &Path, may_replace: bool) -> io::Result<()> {
    let rename = |path: TempPath| {
        Ok(if may_replace { path.persist(target) } else { path.persist_noclobber(target) }?)
    };
    let mut names = tempfile::Builder::new();
    names.prefix(".hushgrid-");
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        staged.sync_all()?;
        let descriptor = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(staged));
        let link = |name: &Path| Ok(linkat(CWD, &descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        if let Ok(linked) = names.make_in(folder_of(target), link) {
            return rename(linked.into_temp_path());
        }
    }
    // This file system cannot name an unnamed file, so copy it.
    let mut copy = names.tempfile_in(folder_of(target))?;
    copy.as_file().set_permissions(staged.metadata()?.permissions())?;
    staged.rewind()?;
    io::copy(&mut staged, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    rename(copy.into_temp_path())
}
