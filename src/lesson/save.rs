//! Writes files so that none is ever left half written.

use std::io::{self, Write};
use std::path::Path;

use super::{Error, Files};

impl Files {
    pub fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        let Self::Folder(root) = self else { return Err(Error::Embedded) };
        write_atomically(&root.join(path), text).map_err(|source| Error::Write { file: self.display(path), source })
    }
}

/// Replaces a file in one step, so that an interruption or a full disk leaves the old one. Makes its folder if need be.
pub(crate) fn write_atomically(file: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    Ok(draft(file, contents.as_ref())?.persist(file).map(drop)?)
}

/// A finished file that waits, beside `file`, to be given its name.
pub(crate) fn draft(file: &Path, contents: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder)?;
    // Made by `File`, so that it has the permissions of any new file and not a temporary file's.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    draft.as_file_mut().write_all(contents)?;
    // A network disk may say only now that it is full.
    draft.as_file().sync_all()?;
    Ok(draft)
}
