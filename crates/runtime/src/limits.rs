//! What a container or `ulimit` allows this process.

use std::fs;
use std::path::Path;

/// The least limit on memory of this process's control groups and of its address space, or
/// `u64::MAX` if there is none.
pub fn memory_limit() -> u64 {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    // Stacks and libraries take addresses too.
    group_limit(&groups, Path::new("/sys/fs/cgroup"))
        .min(address_space().map_or(u64::MAX, |bytes| bytes / 2))
}

/// Under `ulimit -v`, has all threads share the allocator's addresses. By default glibc sets 64 MiB
/// aside for each thread, which soon leaves no room for another's stack.
pub fn fit_address_space() {
    #[cfg(target_env = "gnu")]
    if let Some(bytes) = address_space() {
        // SAFETY: it sets one number of the allocator's, under the allocator's lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, (bytes >> 30).clamp(1, 1024) as i32) };
    }
}

fn address_space() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it writes one `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    Some(limit.rlim_cur).filter(|&bytes| bytes != libc::RLIM_INFINITY)
}

/// Every group above a process's own limits it too. In a container, only the root may be there.
fn group_limit(groups: &str, root: &Path) -> u64 {
    let files = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let levels = Path::new(group.trim_start_matches('/')).ancestors();
        Some(levels.map(move |level| root.join(level).join(file)))
    });
    let limits =
        files.flatten().filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok());
    limits.min().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_of_either_version_holds() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("pod/memory.max", "1000\n"),
            ("pod/task/memory.max", "max\n"),
            ("pod/small/memory.max", "600\n"),
            ("memory/memory.limit_in_bytes", "700\n"),
        ] {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), limit).unwrap();
        }
        let limit = |groups| group_limit(groups, root.path());
        assert_eq!(
            ["0::/pod/task\n", "0::/pod/small\n", "0::/\n", ""].map(limit),
            [1000, 600, u64::MAX, u64::MAX]
        );
        assert_eq!(limit("5:cpu:/pod/small\n4:blkio,memory:/docker/not-mounted\n"), 700);
    }
}
