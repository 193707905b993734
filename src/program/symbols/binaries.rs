//! The executable and the shared libraries of a process, and where each lies in its memory.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use crate::dwarf::DebugInfo;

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
    debug_info: OnceCell<Option<Rc<DebugInfo>>>,
}

impl Binary {
    pub fn debug_info(&self) -> Option<Rc<DebugInfo>> {
        self.debug_info.get_or_init(|| DebugInfo::read(self.file.as_ref()?).map(Rc::new)).clone()
    }

    /// What to add to an address in the binary's own tables, to get that in the process.
    pub fn shift(&self) -> u64 {
        if self.addresses.start < FIXED_ADDRESSES_END { 0 } else { self.addresses.start }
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

    /// The binary whose code an address is in.
    pub fn at(&self, address: u64) -> Option<&Binary> {
        self.loaded.iter().rfind(|binary| binary.addresses.contains(&address))
    }

    pub fn all(&self) -> &[Binary] {
        &self.loaded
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
            if self.at(addresses.start).is_some_and(|known| known.name == name) {
                continue;
            }
            let is_users = !SYSTEM_FOLDERS.iter().any(|it| name.starts_with(it)) && !name.ends_with("/libwarplings.so");
            let path = if own_name.as_os_str() == name { executable.clone() } else { name.into() };
            let file = is_users.then(|| File::open(path).ok()).flatten();
            self.loaded.push(Binary { name: name.into(), addresses, file, debug_info: OnceCell::new() });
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
