//! Notices when exercises are saved, by reading them.
//!
//! File events do not cross WSL's mounts or NFS, times there are coarse, and an editor that saves by renaming ends a
//! watch on the old file. A course's exercises are a few kilobytes, so comparing their text is cheap and always right.

use super::{Exercise, Workbook};
use crate::lesson::Digest;
use crate::toolchain::Source;

pub(crate) struct Saves<'a> {
    workbook: &'a Workbook,
    files: Vec<Watched<'a>>,
}

struct Watched<'a> {
    exercise: &'a str,
    /// Says which other files belong to the answer.
    loaded: Option<Exercise>,
    /// The fingerprint that was last reported. A file that cannot be read has none.
    settled: Option<String>,
    /// The fingerprint at the last look.
    seen: Option<String>,
}

impl<'a> Saves<'a> {
    pub fn new(workbook: &'a Workbook) -> Self {
        let watch = |exercise: &'a String| {
            let loaded = Exercise::load(&workbook.course, exercise).ok();
            let now = fingerprint(workbook, exercise, loaded.as_ref());
            Watched { exercise, loaded, settled: now.clone(), seen: now }
        };
        Self { workbook, files: workbook.names.iter().map(watch).collect() }
    }

    /// The exercises whose files have changed. A change counts once two looks in a row agree, since in the middle
    /// of a save the file may be empty, half written or gone.
    pub fn look(&mut self) -> Vec<&'a str> {
        let mut saved = Vec::new();
        for file in &mut self.files {
            let now = fingerprint(self.workbook, file.exercise, file.loaded.as_ref());
            if now == file.seen && now != file.settled {
                file.settled.clone_from(&now);
                saved.push(file.exercise);
            }
            file.seen = now;
        }
        saved
    }

    /// Whether a change is waiting for its second look.
    pub fn are_settling(&self) -> bool {
        self.files.iter().any(|file| file.seen != file.settled)
    }
}

/// Stands for an exercise's file and for the files that it leads to, such as the learner's own headers.
fn fingerprint(workbook: &Workbook, name: &str, exercise: Option<&Exercise>) -> Option<String> {
    let file = workbook.file(name);
    let answer = exercise.and_then(|it| it.lesson().gather_around(&file, Source::read(&file).ok()?).ok());
    let others = answer.iter().flat_map(|answer| answer.others.values());
    Some(format!("{} {}", workbook.fingerprint(name)?, others.fold(Digest::default(), |sum, bytes| sum.bytes(bytes))))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_save_in_several_steps_is_one_change() {
        let folder = tempfile::tempdir().unwrap();
        let workbook = Workbook::create(folder.path(), None).unwrap();
        let exercise = workbook.names[0].as_str();
        let file = workbook.file(exercise);
        fs::write(&file, "old").unwrap();
        let mut saves = Saves::new(&workbook);

        fs::remove_file(&file).unwrap();
        assert!(saves.look().is_empty());
        for text in ["", "new"] {
            fs::write(&file, text).unwrap();
            assert!(saves.look().is_empty() && saves.are_settling());
        }
        assert_eq!(saves.look(), [exercise]);
        assert!(saves.look().is_empty() && !saves.are_settling());
    }

    #[test]
    fn saving_a_header_changes_the_exercise_that_includes_it() {
        let folder = tempfile::tempdir().unwrap();
        let workbook = Workbook::create(folder.path(), None).unwrap();
        let exercise = workbook.names[0].as_str();
        fs::write(workbook.file(exercise), "#include \"own.h\"\n").unwrap();
        let mut saves = Saves::new(&workbook);

        for (header, changed) in [("other.h", &[][..]), ("own.h", &[exercise])] {
            fs::write(folder.path().join(header), "// new").unwrap();
            assert!(saves.look().is_empty());
            assert_eq!(saves.look(), changed);
        }
    }
}
