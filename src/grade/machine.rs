//! How many submissions this machine can grade at once.

use std::fs;
use std::path::Path;

/// What one job may come to use: the compiler takes 640 MiB for all of CUB.
const BYTES_A_JOB: u64 = 768 << 20;

/// One for each core, as far as memory goes, and at least one.
pub(crate) fn affordable_jobs() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let bytes = memory(&|path| fs::read_to_string(path).ok());
    bytes.map_or(cores, |bytes| ((bytes / BYTES_A_JOB) as usize).clamp(1, cores))
}

/// The least of the free memory and the limits that a container or a scheduler has set on our control groups.
fn memory(read: &dyn Fn(&Path) -> Option<String>) -> Option<u64> {
    let free = read(Path::new("/proc/meminfo")).and_then(|text| {
        let kibibytes = text.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        Some(kibibytes.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
    });
    let groups = read(Path::new("/proc/self/cgroup")).unwrap_or_default();
    let groups = groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
        ("", group) => Some(("/sys/fs/cgroup", group, "memory.max")),
        ("memory", group) => Some(("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes")),
        _ => None,
    });
    let files = groups.flat_map(|(root, group, file)| {
        Path::new(group).ancestors().map(move |group| Path::new(root).join(group).join(file))
    });
    files.filter_map(|file| read(&file)?.trim().parse().ok()).chain(free).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_on_an_enclosing_group_counts() {
        let machine = |limit: &'static str| {
            move |path: &Path| {
                Some(String::from(match path.to_str()? {
                    "/proc/meminfo" => "MemTotal: 9000 kB\nMemAvailable:   8000 kB\n",
                    "/proc/self/cgroup" => "0::/job/step\n",
                    "/sys/fs/cgroup/job/step/memory.max" => "max\n",
                    "/sys/fs/cgroup/job/memory.max" => limit,
                    _ => return None,
                }))
            }
        };
        assert_eq!(memory(&machine("4096\n")), Some(4096));
        assert_eq!(memory(&machine("max\n")), Some(8000 << 10));
    }
}
