//! Compiled kernels on disk.
//!
//! An entry is a magic, a format version, a SHA-256 of its key and payload, and the payload. The
//! cache only saves time: whatever is wrong with it, the kernel is compiled again.

use std::io;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};

use crate::Result;

const MAGIC: &[u8; 8] = b"HGKERNEL";
const FORMAT_VERSION: u32 = 1;
/// Far above any real kernel. A larger file is not worth reading.
const MAX_ENTRY_BYTES: u64 = 1 << 30;

/// A SHA-256 of a list of byte strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key([u8; 32]);

impl Key {
    pub(crate) fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.as_ref().len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(hash.finalize().into())
    }

    /// A key that also depends on `parts`.
    pub(crate) fn and(self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self::of([self.0, Self::of(parts).0])
    }
}

/// The value of an environment variable that names a path, unless it is empty.
pub(crate) fn path_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub(crate) struct Cache {
    pub folder: Option<PathBuf>,
}

impl Cache {
    pub(crate) fn from_env() -> Self {
        let user_cache = || {
            let xdg = path_from_env("XDG_CACHE_HOME").filter(|folder| folder.is_absolute());
            Some(xdg.or_else(|| Some(path_from_env("HOME")?.join(".cache")))?.join("hushgrid"))
        };
        Self { folder: path_from_env("HUSHGRID_CACHE").or_else(user_cache) }
    }

    /// Loads the entry for `key`. If that fails in any way, compiles and replaces it.
    pub(crate) fn load_or_compile<T>(
        &self,
        key: Key,
        compile: impl FnOnce() -> Result<Vec<u8>>,
        load: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<T> {
        match self.read(key).map(|payload| load(&payload)) {
            Some(Ok(loaded)) => return Ok(loaded),
            Some(Err(error)) => tracing::debug!(%error, "a cached kernel did not load"),
            None => {}
        }
        let payload = compile()?;
        if let Some(folder) = &self.folder
            && let Err(error) = write_entry(folder, key, &payload)
        {
            tracing::warn!(%error, folder = %folder.display(), "cannot write to the kernel cache");
        }
        load(&payload)
    }

    /// The payload of an intact entry.
    pub(crate) fn read(&self, key: Key) -> Option<Vec<u8>> {
        let path = entry_path(self.folder.as_ref()?, key);
        fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= MAX_ENTRY_BYTES)?;
        let entry = fs::read(&path).ok()?;
        let payload = decode(key, &entry);
        if payload.is_none() {
            tracing::debug!(path = %path.display(), "ignoring a damaged cache entry");
        }
        payload.map(<[u8]>::to_vec)
    }
}

fn entry_path(folder: &Path, key: Key) -> PathBuf {
    folder.join(format!("{}.kernel", hex::encode(key.0)))
}

fn encode(key: Key, payload: &[u8]) -> Vec<u8> {
    [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes(), &key.and([payload]).0, payload].concat()
}

fn decode(key: Key, entry: &[u8]) -> Option<&[u8]> {
    let rest = entry.strip_prefix(MAGIC)?.strip_prefix(&FORMAT_VERSION.to_le_bytes())?;
    let (checksum, payload) = rest.split_first_chunk()?;
    (*checksum == key.and([payload]).0).then_some(payload)
}

/// Readers see the whole entry or none of it.
fn write_entry(folder: &Path, key: Key, payload: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    hushgrid_files::replace_secret(&entry_path(folder, key), &encode(key, payload))
        .map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn any_change_to_an_entry_is_noticed() {
        let key = Key::of(["kernel"]);
        let entry = encode(key, b"payload");
        assert_eq!(decode(key, &entry), Some(b"payload".as_slice()));
        assert_eq!(decode(Key::of(["another"]), &entry), None);
        assert_eq!(decode(key, &[&entry, b"\n".as_slice()].concat()), None);
        for position in 0..entry.len() {
            assert_eq!(decode(key, &entry[..position]), None);
            let mut changed = entry.clone();
            changed[position] ^= 1;
            assert_eq!(decode(key, &changed), None);
        }
    }

    #[test]
    fn keys_depend_on_where_parts_divide() {
        assert_ne!(Key::of(["ab", "c"]), Key::of(["a", "bc"]));
    }

    #[test]
    fn an_intact_entry_that_does_not_load_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: Some(folder.path().into()) };
        let key = Key::of(["kernel"]);
        write_entry(folder.path(), key, b"old").unwrap();
        let load = |payload: &[u8]| match payload {
            b"new" => Ok(()),
            _ => Err(Error::InvalidJob("unloadable".into())),
        };
        cache.load_or_compile(key, || Ok(b"new".to_vec()), load).unwrap();
        assert_eq!(cache.read(key).unwrap(), b"new");
    }
}
