//! The limits that nsmut's own cgroup, and each above it, puts on the machine.

use procfs::process::Process;
use std::path::{Path, PathBuf};

const ROOT: &str = "/sys/fs/cgroup";
/// Of both versions of cgroups.
const MEMORY_LIMITS: [&str; 3] = ["memory.max", "memory.high", "memory.limit_in_bytes"];
const OTHER_FACTS: &str = "cgroup.controllers cpu.max cpu.weight cpu.cfs_quota_us cpu.cfs_period_us \
    cpu.shares cpuset.cpus cpuset.cpus.effective cpuset.effective_cpus cpuset.mems memory.current \
    memory.stat memory.swap.max memory.usage_in_bytes pids.max";

/// The most memory that nsmut and all that it starts may use.
pub fn memory_limit() -> Option<u64> {
    let files = files(&MEMORY_LIMITS).into_iter();
    files.filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

/// The files from which a program learns its limits.
pub(super) fn fact_files() -> Vec<PathBuf> {
    files(&OTHER_FACTS.split(' ').chain(MEMORY_LIMITS).collect::<Vec<_>>())
}

fn files(names: &[&str]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for group in Process::myself().and_then(|own| own.cgroups()).into_iter().flatten() {
        // Version 1 has a folder for each controller, and version 2 has none.
        let folders = group.controllers.iter().cloned().chain([group.controllers.join(",")]);
        for top in folders.map(|folder| Path::new(ROOT).join(folder)) {
            // In a container, the top may be the group itself.
            let own = Path::new(&group.pathname).ancestors().filter(|it| !it.starts_with("/.."));
            let groups = own.map(|path| top.join(path.strip_prefix("/").unwrap_or(path)));
            files.extend(groups.flat_map(|group| names.iter().map(move |name| group.join(name))));
        }
    }
    files.sort();
    files.dedup();
    files.retain(|file| file.is_file());
    files
}
