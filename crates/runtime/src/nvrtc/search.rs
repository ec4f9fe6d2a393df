//! The places where NVRTC may be installed. The working folder is never one of them: whoever can
//! write there could otherwise run code in this process.

use std::os::unix::fs::MetadataExt;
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
    let toolkits = ["CUDA_HOME", "CUDA_PATH"]
        .into_iter()
        .filter_map(path_from_env)
        .filter(|root| root.is_absolute());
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
    let active = path_from_env("VIRTUAL_ENV").filter(|folder| folder.is_absolute());
    active.into_iter().chain(in_checkouts).chain(in_own_checkout())
}

/// The `.venv` of the checkout that this was built from, which `cargo install` leaves behind.
/// Installers build in temporary folders whose names others can take, so it must be this user's.
fn in_own_checkout() -> Option<PathBuf> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2)?;
    // SAFETY: it takes nothing, and cannot fail.
    let user = unsafe { libc::geteuid() };
    let is_trusted = |folder: &Path| {
        fs::symlink_metadata(folder).is_ok_and(|found| [user, 0].contains(&found.uid()))
    };
    Some(checkout.join(".venv")).filter(|venv| venv.ancestors().all(is_trusted))
}

fn python_path() -> Vec<PathBuf> {
    let run = Command::new("python3")
        .args(["-c", "import sys; print(*sys.path, sep='\\n')"])
        // Relative entries of its paths would otherwise mean the working folder.
        .current_dir("/")
        .stdin(Stdio::null())
        .output();
    let listing = run.map(|run| run.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    listing.lines().map(PathBuf::from).filter(|folder| folder.is_absolute()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = "nvrtc::search::tests::nothing_is_taken_from_the_working_folder";

    #[test]
    fn nothing_is_taken_from_the_working_folder() {
        if env::var_os("HUSHGRID_TEST_RERUN").is_some() {
            let here = env::current_dir().unwrap();
            // A bare name goes along the loader's path.
            let paths = usual().filter(|path| path.components().count() > 1);
            let found = paths.filter(|path| here.join(path).starts_with(&here));
            return assert_eq!(Vec::from_iter(found), [] as [PathBuf; 0]);
        }
        let folder = tempfile::tempdir().unwrap();
        for place in
            [".venv/lib/python3.11/site-packages/nvidia/cu13/lib", "nvidia/cu13/lib", "lib"]
        {
            fs::create_dir_all(folder.path().join(place)).unwrap();
            fs::write(folder.path().join(place).join(LIBRARY_NAMES[0]), "").unwrap();
        }
        let mut rerun = Command::new(env::current_exe().unwrap());
        rerun.args(["--exact", NAME]).current_dir(&folder).env("HUSHGRID_TEST_RERUN", "1");
        rerun.envs([("PYTHONPATH", "."), ("CUDA_HOME", "."), ("VIRTUAL_ENV", ".venv")]);
        let report = String::from_utf8(rerun.output().unwrap().stdout).unwrap();
        assert!(report.contains("1 passed"), "{report}");
    }
}
