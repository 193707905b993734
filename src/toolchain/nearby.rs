//! The files that a source may include, where they are held in memory and not on the disk.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

/// Files by their paths from one folder, which start with at most `levels_up` of `../`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nearby {
    pub files: BTreeMap<String, Vec<u8>>,
    /// What findings call that folder, and the way from it to the source's own. Each is empty or ends with `/`.
    pub shown: String,
    pub own_folder: String,
    pub levels_up: usize,
}

/// A path, and the name that is to replace it.
type Rename = (String, String);

impl Nearby {
    /// Writes the files below a scratch folder. Gives the host compiler's flags for them, and their folder's path from
    /// the scratch folder with the name that is to replace it.
    pub(super) fn write(&self, scratch: &Path) -> io::Result<(Vec<String>, Option<Rename>)> {
        if self.files.is_empty() {
            return Ok((Vec::new(), None));
        }
        let folder = "warplings_files/".repeat(1 + self.levels_up);
        fs::create_dir_all(scratch.join(&folder))?;
        for (path, bytes) in &self.files {
            let file = scratch.join(&folder).join(path);
            fs::create_dir_all(file.parent().unwrap_or(scratch))?;
            fs::write(file, bytes)?;
        }
        let flags = vec![format!("-iquote{folder}{}", self.own_folder), format!("-I{folder}")];
        Ok((flags, Some((folder, self.shown.clone()))))
    }
}
