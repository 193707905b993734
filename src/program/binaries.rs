//! The executable and the shared libraries of a process, and where each lies in its memory.

use std::fs::{self, File};
use std::ops::Range;
use std::path::PathBuf;

use super::path_of;

/// An executable that is linked for a fixed address lies below this, and whatever can be moved lies far above.
const FIXED_ADDRESSES_END: u64 = 1 << 32;
/// No line of the user's is in a binary whose path starts so.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/lib", "/lib"];

pub(super) struct Binary {
    /// As the system lists it.
    name: String,
    addresses: Range<u64>,
    /// Kept open, since the build may replace it. `None` if it is not the user's.
    file: Option<File>,
}

impl Binary {
    /// A path by which other programs can read it.
    pub fn path(&self) -> Option<PathBuf> {
        self.file.as_ref().map(path_of)
    }

    /// An address in the process, as the binary's own tables give it.
    pub fn own_address(&self, address: u64) -> u64 {
        if self.addresses.start < FIXED_ADDRESSES_END { address } else { address - self.addresses.start }
    }
}

pub(super) struct Binaries {
    process: u32,
    /// In the order in which they were first seen.
    loaded: Vec<Binary>,
}

impl Binaries {
    pub fn of(process: u32) -> Self {
        Self { process, loaded: Vec::new() }
    }

    /// The binary that an address is in, with a number that stays its own.
    pub fn at(&self, address: u64) -> Option<(usize, &Binary)> {
        self.loaded.iter().enumerate().rfind(|(_, binary)| binary.addresses.contains(&address))
    }

    /// Learns of the binaries that a stack passes through. The process must still be there.
    pub fn notice(&mut self, stack: &[u64]) {
        if stack.iter().all(|&address| self.at(address).is_some()) {
            return;
        }
        let executable = PathBuf::from(format!("/proc/{}/exe", self.process));
        let own_name = fs::read_link(&executable).unwrap_or_default();
        let maps = fs::read(executable.with_file_name("maps")).unwrap_or_default();
        for (name, addresses) in mapped_files(&String::from_utf8_lossy(&maps)) {
            if self.at(addresses.start).is_some_and(|(_, known)| known.name == name) {
                continue;
            }
            let is_users = !SYSTEM_FOLDERS.iter().any(|it| name.starts_with(it)) && !name.ends_with("/libwarplings.so");
            let path = if own_name.as_os_str() == name { executable.clone() } else { name.into() };
            let file = is_users.then(|| File::open(path).ok()).flatten();
            self.loaded.push(Binary { name: name.into(), addresses, file });
        }
    }
}

/// Each file that has code in a list of mappings, from its first mapping to the end of its code.
fn mapped_files(maps: &str) -> Vec<(&str, Range<u64>)> {
    let (mut files, mut first) = (Vec::new(), ("", 0));
    for line in maps.lines() {
        let [addresses, rights, _, _, _, name] = line.splitn(6, ' ').collect::<Vec<_>>()[..] else { continue };
        let mut bounds = addresses.split('-').map(|bound| u64::from_str_radix(bound, 16).unwrap_or_default());
        let (name, start, end) =
            (name.trim_start(), bounds.next().unwrap_or_default(), bounds.next().unwrap_or_default());
        if name != first.0 {
            first = (name, start);
        }
        if rights.contains('x') {
            files.push((name, first.1..end));
        }
    }
    files
}
