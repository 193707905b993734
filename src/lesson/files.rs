//! A course's files, by their paths within it, whether they are in a folder, in the binary or in memory.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::Error;

pub(super) static EMBEDDED: [(&str, Dir<'static>); 3] = [
    ("lessons/", include_dir!("$CARGO_MANIFEST_DIR/lessons")),
    ("kernels/", include_dir!("$CARGO_MANIFEST_DIR/kernels")),
    ("snapshots/", include_dir!("$CARGO_MANIFEST_DIR/snapshots")),
];

const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug)]
pub(super) enum Files {
    /// [`EMBEDDED`]. Only `Course::built_in` names that, so a program that never calls it holds no solutions.
    Embedded(&'static [(&'static str, Dir<'static>)]),
    Memory(Arc<BTreeMap<String, Vec<u8>>>),
    Folder(PathBuf),
}

impl Files {
    /// A file's text, without its byte-order mark and with `\n` for line ends, or `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<String>, Error> {
        Ok(self.bytes(path)?.as_deref().map(clean))
    }

    fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let root = match self {
            Self::Embedded(tops) => {
                let file = tops.iter().find_map(|(top, folder)| folder.get_file(path.strip_prefix(top)?));
                return Ok(file.map(|file| file.contents().to_vec()));
            }
            Self::Memory(files) => return Ok(files.get(path).cloned()),
            Self::Folder(root) => root,
        };
        match read_bytes(&root.join(path)) {
            Err(Error::Read { source, .. }) if source.kind() == io::ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        }
    }

    /// The text of a file that the course must have.
    pub fn require(&self, path: &str) -> Result<String, Error> {
        Ok(clean(&self.require_bytes(path)?))
    }

    pub fn require_bytes(&self, path: &str) -> Result<Vec<u8>, Error> {
        self.bytes(path)?.ok_or_else(|| Error::Missing { file: self.display(path) })
    }

    /// The path as a message should give it.
    pub fn display(&self, path: &str) -> String {
        match self {
            Self::Embedded(_) | Self::Memory(_) => path.into(),
            Self::Folder(root) => root.join(path).display().to_string(),
        }
    }
}

/// A word as a shell must be given it.
pub(crate) fn quoted(word: &str) -> String {
    let plain = word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn read_bytes(file: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file).and_then(|open| open.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let source = match read {
        Ok(count) if count as u64 <= MAX_FILE_BYTES => return Ok(bytes),
        Ok(_) => io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)),
        Err(error) => error,
    };
    Err(Error::Read { file: file.display().to_string(), source })
}

fn clean(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
