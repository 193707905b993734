//! The user's cache folder. An entry is written atomically and carries a checksum, so that a damaged, missing or
//! read-only cache costs only time.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use sha2::{Digest, Sha256};

/// Names the entries' folder. Raise it when an entry's layout, or the way that one is built, changes.
const FORMAT: &str = "builds-1";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// Where the pinned compiler and finished builds are kept.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// `$WARPLINGS_CACHE`, or else `warplings` in `$XDG_CACHE_HOME` or `~/.cache`.
    pub fn for_user() -> Self {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let caches = || set("XDG_CACHE_HOME").unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"));
        Self::at(&set("WARPLINGS_CACHE").unwrap_or_else(|| caches().join("warplings")))
    }

    /// A cache in this folder, which need not exist yet.
    pub fn at(folder: &Path) -> Self {
        Self { folder: std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()) }
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Checks that builds can be kept.
    pub fn check_writable(&self) -> io::Result<()> {
        self.new_file().map(drop)
    }

    pub(crate) fn get(&self, key: &str) -> Option<Vec<u8>> {
        let mut entry = fs::read(self.folder.join(FORMAT).join(key)).ok()?;
        let checksum = entry.split_off(entry.len().checked_sub(key.len())?);
        (checksum == digest([key.as_bytes(), &entry]).as_bytes()).then_some(entry)
    }

    /// Keeps `bytes` if it can.
    pub(crate) fn put(&self, key: &str, bytes: &[u8]) {
        let _ = self.new_file().and_then(|mut file| {
            file.write_all(bytes)?;
            file.write_all(digest([key.as_bytes(), bytes]).as_bytes())?;
            Ok(file.persist(self.folder.join(FORMAT).join(key))?)
        });
        // Keys are hashes, so one build in 256 pays for the sweep.
        if key.starts_with("00") {
            self.remove_old_entries();
        }
    }

    fn new_file(&self) -> io::Result<tempfile::NamedTempFile> {
        fs::create_dir_all(self.folder.join(FORMAT))?;
        tempfile::NamedTempFile::new_in(self.folder.join(FORMAT))
    }

    fn remove_old_entries(&self) {
        for entry in fs::read_dir(self.folder.join(FORMAT)).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// A hash, in hexadecimal, of a list of byte strings.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::at(folder.path()), digest([]));
        cache.put(&key, b"code");
        assert_eq!(cache.get(&key).unwrap(), b"code");
        let path = folder.path().join(FORMAT).join(&key);
        let whole = fs::read(&path).unwrap();
        for damaged in [&whole[1..], &whole[..10], &[]] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.get(&key), None);
        }
    }
}
