//! The places where NVRTC may be installed.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs, iter};

use crate::cache::path_from_env;

/// Newest first.
const LIBRARY_NAMES: [&str; 3] = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];
/// Where the CUDA 13 and CUDA 12 wheels put their libraries.
const WHEEL_FOLDERS: [&str; 2] = ["nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"];
/// From `target/debug/deps/program` up to the checkout.
const FOLDERS_ABOVE_EXECUTABLE: usize = 4;

static HOST_PACKAGES: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Names the module path of the Python that runs this library. Only the first call counts.
pub fn set_python_path(folders: Vec<PathBuf>) {
    HOST_PACKAGES.get_or_init(|| folders);
}

/// The libraries that `HUSHGRID_NVRTC` may mean.
pub(super) fn chosen(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        // A bare name would send the loader along its own path.
        vec![Path::new(".").join(path).components().collect()]
    } else {
        libraries_in(path)
    }
}

/// Candidates, best first. Python starts only if all the others have been turned down.
pub(super) fn usual() -> impl Iterator<Item = PathBuf> {
    let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(path_from_env);
    let in_toolkits = toolkits
        .chain([PathBuf::from("/usr/local/cuda")])
        .flat_map(|root| [root.join("lib64"), root.join("lib")])
        .flat_map(|folder| libraries_in(&folder));
    let in_environments = virtual_environments()
        .flat_map(|root| entries_named(&root.join("lib"), "python"))
        .map(|python| python.join("site-packages"));
    let in_wheels = (HOST_PACKAGES.get().into_iter().flatten().cloned())
        .chain(in_environments)
        .chain(iter::once_with(python_path).flatten())
        .flat_map(|packages| WHEEL_FOLDERS.map(|folder| packages.join(folder)))
        .flat_map(|folder| libraries_in(&folder));
    in_toolkits.chain(LIBRARY_NAMES.map(PathBuf::from)).chain(in_wheels)
}

/// NVRTC opens its built-ins by bare name, which fails off the loader's path unless they are loaded.
pub(super) fn builtins_beside(library: &Path) -> Vec<PathBuf> {
    let folder = library.parent().unwrap_or(Path::new(""));
    entries_named(folder, "libnvrtc-builtins.so.")
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    LIBRARY_NAMES.iter().map(|name| folder.join(name)).filter(|path| path.is_file()).collect()
}

fn entries_named(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<_> = named.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn virtual_environments() -> impl Iterator<Item = PathBuf> {
    let executable = env::current_exe().unwrap_or_default();
    let above = executable.ancestors().skip(1).take(FOLDERS_ABOVE_EXECUTABLE);
    let checkouts = above.filter(|folder| folder.join("Cargo.toml").is_file());
    let in_checkouts: Vec<_> = checkouts.map(|folder| folder.join(".venv")).collect();
    path_from_env("VIRTUAL_ENV").into_iter().chain([PathBuf::from("./.venv")]).chain(in_checkouts)
}

fn python_path() -> Vec<PathBuf> {
    let run = Command::new("python3")
        .args(["-c", "import sys; print(*sys.path, sep='\\n')"])
        .stdin(Stdio::null())
        .output();
    let listing = run.map(|run| run.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    listing.lines().map(PathBuf::from).filter(|folder| folder.is_absolute()).collect()
}
