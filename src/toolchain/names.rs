//! Gives the files that a compiler mentions the names by which the user knows them.

use serde::{Deserialize, Serialize};

/// The source's name in the scratch folder, less `.cu`.
pub(super) const STEM: &str = "warplings_source";
/// What the names of standard and CUDA headers start with.
pub(super) const LIBRARY: &str = "<cuda>/";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Names {
    /// With its final `/`.
    scratch: String,
    /// Prefixes of paths, each with what replaces it, longest first.
    prefixes: Vec<(String, String)>,
    /// The name of every file outside the library, if there can be only one.
    only: Option<String>,
}

impl Names {
    /// The folder, within the scratch folder, of the headers that warplings supplies.
    pub(super) const OWN_HEADERS: &str = "warplings_headers";

    pub(super) fn new(scratch: String, mut prefixes: Vec<(String, String)>, source: &str, confined: bool) -> Self {
        prefixes.push((format!("{STEM}.cu"), source.into()));
        prefixes.push((format!("{STEM}.cudafe1"), format!("{LIBRARY}generated")));
        prefixes.push((format!("{}/", Self::OWN_HEADERS), LIBRARY.into()));
        prefixes.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));
        Self { scratch, prefixes, only: confined.then(|| source.into()) }
    }

    pub(crate) fn of(&self, path: &str) -> String {
        let path = path.strip_prefix(&self.scratch).unwrap_or(path).trim_start_matches("./");
        let renamed = self.prefixes.iter().find_map(|(from, to)| Some(format!("{to}{}", path.strip_prefix(from)?)));
        let name = renamed.unwrap_or_else(|| path.into());
        // Whatever a confined source's `#line` claims, there is no other file, and nobody should go and read one.
        self.only.clone().filter(|_| !name.starts_with(LIBRARY)).unwrap_or(name)
    }

    /// Flags that give `__FILE__`, and so a failed `assert`, the same names. Of these the last one wins.
    pub(super) fn flags(&self) -> impl Iterator<Item = String> {
        self.prefixes.iter().rev().map(|(from, to)| format!("-fmacro-prefix-map={from}={to}"))
    }
}
