//! A course: an ordered list of lessons, and the files that they are made of.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::files::{EMBEDDED, Files};
use super::{Error, Lesson, validate};

pub(crate) const INDEX: &str = "lessons/course.toml";

/// The version of `course.toml`, `lesson.toml` and snapshots that this release reads.
pub(super) const FORMAT_VERSION: u32 = 1;

/// The lessons of one course. Opening it reads only its index.
#[derive(Clone, Debug)]
pub struct Course {
    files: Files,
    index: Index,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Index {
    #[serde(rename = "version")]
    _version: u32,
    title: String,
    lessons: Vec<String>,
    #[serde(default)]
    handout: bool,
    #[serde(default)]
    second_exercises: bool,
}

impl Course {
    /// Our own course: from the files of the checkout that the working folder is in, and otherwise from the binary.
    pub fn built_in() -> Result<Self, Error> {
        let is_checkout = |folder: &&Path| {
            let names_us = |text: String| text.lines().any(|line| line == "name = \"warplings\"");
            folder.join(INDEX).is_file() && std::fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(names_us)
        };
        let here = std::env::current_dir().unwrap_or_default();
        Self::load(
            here.ancestors().find(is_checkout).map_or(Files::Embedded(&EMBEDDED), |root| Files::Folder(root.into())),
        )
    }

    /// The course in a folder.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        Self::load(Files::Folder(folder.into()))
    }

    /// The course that these files make up, by their paths within it.
    pub(crate) fn in_memory(files: BTreeMap<String, Vec<u8>>) -> Result<Self, Error> {
        Self::load(Files::Memory(files.into()))
    }

    fn load(files: Files) -> Result<Self, Error> {
        let file = files.display(INDEX);
        let text = files.read(INDEX)?.ok_or_else(|| Error::NoCourse { file: file.clone() })?;
        let index = parse::<Index>(&text).and_then(|index| validate::lesson_names(&index.lessons).map(|()| index));
        Ok(Self { index: index.map_err(|message| Error::Invalid { file, message })?, files })
    }

    /// The course's title.
    pub fn title(&self) -> &str {
        &self.index.title
    }

    /// The lessons' names, in order.
    pub fn names(&self) -> &[String] {
        &self.index.lessons
    }

    /// The folder that the course is read from, unless it is the one in the binary.
    pub fn folder(&self) -> Option<&Path> {
        match &self.files {
            Files::Embedded(_) | Files::Memory(_) => None,
            Files::Folder(root) => Some(root),
        }
    }

    /// The text of any of the course's files, such as `lessons/max/lesson.toml`, if it is there.
    pub fn file(&self, path: &str) -> Result<Option<String>, Error> {
        self.files.read(path)
    }

    /// One of the course's versioned TOML files, if it is there.
    pub(crate) fn toml<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Error> {
        self.file(path)?.map(|text| parse(&text).map_err(|message| self.invalid(path, message))).transpose()
    }

    /// The error for a file of the course that has a mistake.
    pub(crate) fn invalid(&self, path: &str, message: String) -> Error {
        Error::Invalid { file: self.files.display(path), message }
    }

    /// The same, for a file that must be there.
    pub(crate) fn required_file(&self, path: &str) -> Result<String, Error> {
        self.files.require(path)
    }

    /// The bytes of a file that must be there.
    pub(crate) fn required_bytes(&self, path: &str) -> Result<Vec<u8>, Error> {
        self.files.require_bytes(path)
    }

    /// Whether it is a copy for students, without the solutions.
    pub fn is_handout(&self) -> bool {
        self.index.handout
    }

    /// Whether a learner also writes each lesson's code from a blank file.
    pub(crate) fn has_second_exercises(&self) -> bool {
        self.index.second_exercises
    }

    /// Loads a lesson by its name, in any letter case.
    pub fn lesson(&self, name: &str) -> Result<Lesson, Error> {
        let name = super::find("lesson", name, self.names(), |name| name)?;
        Lesson::load(name, self.files.clone(), self.index.handout)
    }

    /// Loads every lesson, in order.
    pub fn lessons(&self) -> Result<Vec<Lesson>, Error> {
        self.names().iter().map(|name| self.lesson(name)).collect()
    }
}

/// Reads one of the course's TOML formats. Its version comes first, since a newer one explains any other complaint.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    let explain = |error: toml::de::Error| error.to_string().trim_end().to_owned();
    match toml::from_str::<Versioned>(text).map_err(explain)?.version {
        Some(FORMAT_VERSION) => toml::from_str(text).map_err(explain),
        Some(other) => Err(format!("its version is {other}, and this warplings reads {FORMAT_VERSION}; upgrade it")),
        None => Err(format!("it has no version; begin it with `version = {FORMAT_VERSION}`")),
    }
}
