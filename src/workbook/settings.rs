//! `workbook.toml`: which course a workbook follows, so that `--course` need be given only to `init`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Error, OWN_FOLDER, disk};
use crate::lesson::{self, Course};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Settings {
    /// The course's title, by which it is known again after it has moved.
    title: String,
    /// The course's folder, from the workbook's. The built-in course has none.
    course: Option<PathBuf>,
}

impl Settings {
    pub fn are_in(root: &Path) -> bool {
        file(root).is_file()
    }

    pub fn read(root: &Path) -> Result<Self, Error> {
        disk::load(&file(root), "delete it and run `warplings init .` in the workbook, which keeps your work")
    }

    pub fn write(root: &Path, course: &Course, folder: Option<&Path>) -> Result<(), Error> {
        let real = |path: &Path| Path::new(".").join(path).canonicalize();
        // Where one is inside the other the path is relative, so that the two can be moved or cloned together.
        let locate = |folder| {
            let (root, folder) = (fs::create_dir_all(root).and_then(|()| real(root))?, real(folder)?);
            Ok(match (folder.strip_prefix(&root), root.strip_prefix(&folder)) {
                (Ok(down), _) => Path::new(".").join(down),
                (_, Ok(down)) => down.iter().map(|_| "..").collect(),
                _ => folder.clone(),
            })
        };
        let folder = folder.map(locate).transpose().map_err(|source| Error::Write { file: root.into(), source })?;
        disk::store(&file(root), &Self { title: course.title().into(), course: folder })
    }

    /// The course that was `named`, if it is this one or another copy of it, and otherwise the remembered one.
    pub fn course(self, root: &Path, named: Option<&Path>) -> Result<Course, Error> {
        match (named, self.course.map(|folder| root.join(folder))) {
            (Some(named), remembered) => {
                let course = Course::open(named)?;
                let same = course.title() == self.title || remembered.is_some_and(|known| is_same(&known, named));
                if same { Ok(course) } else { Err(Error::OtherCourse(self.title)) }
            }
            (None, Some(folder)) => Course::open(&folder).map_err(|error| match error {
                lesson::Error::NoCourse { .. } => Error::CourseGone(folder),
                other => other.into(),
            }),
            (None, None) => Ok(Course::built_in()?),
        }
    }
}

/// Whether two paths lead to one file.
pub(super) fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn file(root: &Path) -> PathBuf {
    root.join(OWN_FOLDER).join("workbook.toml")
}
