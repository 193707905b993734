//! The files that make up one answer to a lesson: its main source, and whatever that leads to.
//!
//! `check`, `watch` and `grade` all gather them here and compile nothing else, so they agree about the same files.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Error, Form, Lesson};
use crate::finding::Location;

const SOURCE_ENDINGS: [&str; 4] = ["cu", "cpp", "cc", "c"];

/// The most files of a student's beside the main one, and the most folders that a path may climb.
const MOST_FILES: usize = 64;
pub(crate) const MOST_LEVELS_UP: usize = 4;

/// Reads one of a student's files, by its path from the main source's folder.
pub(crate) type Reader<'a> = &'a mut dyn FnMut(&str) -> Option<Vec<u8>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Submission {
    /// What findings call the main source.
    pub name: String,
    pub main: Vec<u8>,
    /// The student's other files and the course's, by their paths from the main source's folder.
    pub others: BTreeMap<String, Vec<u8>>,
    /// Those of them that are compiled by themselves, and linked with the main source.
    pub units: Vec<String>,
}

impl Submission {
    /// The main source's folder as findings spell it, with its final `/`.
    pub fn folder(&self) -> &str {
        folder_of(&self.name)
    }

    /// The text of a file that a finding names.
    pub fn text_of(&self, file: &str) -> Option<String> {
        let other = || self.others.get(&normalised(file.strip_prefix(self.folder())?)?);
        let bytes = if file == self.name { Some(&self.main) } else { other() };
        bytes.map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// Whether a place lies after the main source, where the lesson adds its call of the student's function.
    pub fn is_past_the_end(&self, place: &Location) -> bool {
        place.file == self.name && place.line as usize > self.main.split(|&byte| byte == b'\n').count()
    }

    /// Everything that its verdict depends on.
    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        [&self.main[..]].into_iter().chain(self.others.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]))
    }
}

impl Lesson {
    /// The files that the course gives every student, by their names.
    pub(crate) fn provided(&self) -> Result<BTreeMap<&str, Vec<u8>>, Error> {
        let paths = self.manifest.provided.iter();
        paths.map(|path| Ok((file_name(path), self.files.require(path)?.into_bytes()))).collect()
    }

    /// Whether a file has the name of one of those. The course's own copy is the one that counts.
    pub(crate) fn provides(&self, path: &str) -> bool {
        self.manifest.provided.iter().any(|provided| file_name(provided) == file_name(path))
    }

    /// An answer's files one after another, without those that the course provides.
    pub(crate) fn own_text(&self, submission: &Submission) -> String {
        let others = submission.others.iter().filter(|(path, _)| !self.provides(path));
        let others = others.map(|(path, bytes)| format!("\n// {path}\n{}", String::from_utf8_lossy(bytes)));
        String::from_utf8_lossy(&submission.main).into_owned() + &others.collect::<String>()
    }

    /// Follows a source's `#include` lines. A file that is not there is left for the compiler to report.
    ///
    /// With host code, it also takes the course's files, the lesson's `files`, and the source that goes with each header.
    pub(crate) fn gather(&self, name: &str, main: Vec<u8>, read: Reader<'_>) -> Result<Submission, Error> {
        let (provided, links) = (self.provided()?, self.form() != Form::Kernels);
        let mut included = BTreeSet::from_iter(self.included("", &main));
        let (mut wanted, mut others) = (Vec::from_iter(included.clone()), BTreeMap::new());
        wanted.extend(provided.keys().map(|&name| name.into()).chain(self.manifest.files.clone()).filter(|_| links));
        while let Some(path) = wanted.pop().filter(|_| others.len() < MOST_FILES + 2 * provided.len()) {
            if others.contains_key(&path) {
                continue;
            }
            let Some(bytes) = provided.get(file_name(&path)).cloned().or_else(|| read(&path)) else { continue };
            if bytes == main {
                continue;
            }
            let paths = self.included(folder_of(&path), &bytes);
            included.extend(paths.clone());
            wanted.extend(paths);
            if let Some((stem, _)) =
                path.rsplit_once('.').filter(|_| links && !is_source(&path) && !self.provides(&path))
            {
                wanted.extend(SOURCE_ENDINGS.map(|ending| format!("{stem}.{ending}")));
            }
            others.insert(path, bytes);
        }
        let units = others.keys().filter(|path| is_source(path) && !included.contains(*path)).cloned().collect();
        Ok(Submission { name: name.into(), main, others, units })
    }

    /// An answer with only the files that one of its units can see: the course's, and those that it includes.
    /// So a source of the course's is the same work for the compiler in every answer, and is compiled once.
    pub(super) fn seen_by(&self, unit: &str, answer: &Submission) -> Submission {
        let provided = self.manifest.provided.iter().map(|path| file_name(path).to_owned());
        let (mut wanted, mut others) = (Vec::from_iter(provided.chain([unit.into()])), BTreeMap::new());
        while let Some(path) = wanted.pop() {
            if let Some(bytes) = answer.others.get(&path).filter(|_| !others.contains_key(&path)) {
                wanted.extend(self.included(folder_of(&path), bytes));
                others.insert(path, bytes.clone());
            }
        }
        Submission { name: answer.name.clone(), others, ..Submission::default() }
    }

    /// The paths that the `#include` lines of a file in `folder` may mean. Only the course's files go in `<>`.
    fn included(&self, folder: &str, bytes: &[u8]) -> Vec<String> {
        let text = String::from_utf8_lossy(bytes);
        let name = |line: &str| {
            let rest = line.trim_start_matches('\u{feff}').trim_start().strip_prefix('#')?.trim_start();
            let (sign, rest) = rest.strip_prefix("include")?.trim_start().split_at_checked(1)?;
            let name = rest.split(['"', '>']).next()?;
            (!name.starts_with('/') && (sign == "\"" || self.provides(name))).then(|| name.to_owned())
        };
        let names = text.split(['\n', '\r']).filter_map(name);
        names.flat_map(|name| [normalised(&format!("{folder}{name}")), normalised(&name)]).flatten().collect()
    }
}

fn is_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| SOURCE_ENDINGS.contains(&ending))
}

pub(crate) fn file_name(path: &str) -> &str {
    &path[folder_of(path).len()..]
}

pub(crate) fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}

/// A relative path with `..` only at its start, unless it climbs too far or names no file.
pub(crate) fn normalised(path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in path.split('/').filter(|name| !["", "."].contains(name)) {
        if name != ".." || names.pop_if(|last| *last != "..").is_none() {
            names.push(name);
        }
    }
    let climbs = names.iter().filter(|name| **name == "..").count();
    (climbs <= MOST_LEVELS_UP && climbs < names.len()).then(|| names.join("/"))
}
