//! Gives the files that a compiler mentions the names by which the user knows them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::job::quote;

/// The source's name in the scratch folder, less `.cu`.
pub(super) const STEM: &str = "warplings_source";
/// What the names of standard and CUDA headers start with.
pub(super) const LIBRARY: &str = "<cuda>/";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Names {
    /// With its final `/`.
    scratch: String,
    /// Prefixes of paths, each with what replaces it, longest first.
    prefixes: Vec<(String, String)>,
    /// The name of every file that has none of those prefixes, if the source is confined.
    only: Option<String>,
    /// If given, any other file is named by its real path, from this folder if it lies within.
    base: Option<PathBuf>,
}

impl Names {
    /// For a source that is compiled in a scratch folder.
    pub(super) fn new(scratch: String, mut prefixes: Vec<(String, String)>, source: &str, confined: bool) -> Self {
        prefixes.push((format!("{STEM}.cu"), source.into()));
        prefixes.push((format!("{STEM}.cudafe1"), format!("{LIBRARY}generated")));
        Self { scratch, prefixes, only: confined.then(|| source.into()), base: None }.sorted()
    }

    /// For sources that are compiled where they lie, as seen from the working folder.
    pub(super) fn in_place(header_folders: &[String]) -> Self {
        Self { base: Path::new(".").canonicalize().ok(), ..Self::absolute(header_folders) }
    }

    /// For sources that are compiled where they lie, as seen from anywhere.
    pub(super) fn absolute(header_folders: &[String]) -> Self {
        Self { prefixes: library(header_folders), base: Some(PathBuf::new()), ..Self::default() }.sorted()
    }

    /// Adds the names of a source that was compiled in a scratch folder.
    pub(super) fn absorb(&mut self, Self { scratch, prefixes, .. }: Self) {
        let whole = |from: String| if from.starts_with('/') { from } else { format!("{scratch}{from}") };
        self.prefixes.extend(prefixes.into_iter().map(|(from, to)| (whole(from), to)));
        *self = std::mem::take(self).sorted();
    }

    fn sorted(mut self) -> Self {
        self.prefixes.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));
        self
    }

    pub(crate) fn of(&self, path: &str) -> String {
        // nvcc keeps the code that it generates in temporary files with these marks.
        if self.base.is_some() && (path.contains("tmpxft_") || path.contains(".cudafe1.")) {
            return format!("{LIBRARY}generated");
        }
        let path = path.strip_prefix(&self.scratch).unwrap_or(path).trim_start_matches("./");
        // Whatever a confined source's `#line` claims, there is no other file, and nobody should go and read one.
        self.renamed(path)
            .or_else(|| self.only.clone())
            .or_else(|| self.seen_from_base(path))
            .unwrap_or_else(|| path.into())
    }

    fn renamed(&self, path: &str) -> Option<String> {
        self.prefixes.iter().find_map(|(from, to)| Some(format!("{to}{}", path.strip_prefix(from)?)))
    }

    fn seen_from_base(&self, path: &str) -> Option<String> {
        let (base, real) = (self.base.as_ref()?, Path::new(path).canonicalize().ok()?);
        self.renamed(real.to_str()?).or_else(|| real.strip_prefix(base).unwrap_or(&real).to_str().map(Into::into))
    }

    /// PTX with its files renamed.
    pub(crate) fn in_ptx(&self, text: &str) -> String {
        let mut ptx = String::with_capacity(text.len());
        for line in text.lines() {
            let file = line.split_once('"').filter(|(head, _)| head.trim_start().starts_with(".file"));
            match file.and_then(|(head, rest)| Some((head, rest.rsplit_once('"')?.0))) {
                Some((head, path)) => ptx.extend([head, &quote(&self.of(&crate::ptx::unescape(path)))]),
                None => ptx.push_str(line),
            }
            ptx.push('\n');
        }
        ptx
    }

    /// Flags that give `__FILE__`, and so a failed `assert`, the same names. Of these the last one wins.
    pub(super) fn flags(&self) -> impl Iterator<Item = String> {
        self.prefixes.iter().rev().map(|(from, to)| format!("-fmacro-prefix-map={from}={to}"))
    }
}

/// The prefixes that mark the headers in these folders as the library's.
pub(super) fn library(header_folders: &[String]) -> Vec<(String, String)> {
    header_folders.iter().map(|folder| (format!("{folder}/"), LIBRARY.to_owned())).collect()
}
