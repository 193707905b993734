//! Notices when exercises are saved, by reading them.
//!
//! File events do not cross WSL's mounts or NFS, times there are coarse, and an editor that saves by renaming ends a
//! watch on the old file. A course's exercises are a few kilobytes, so comparing their text is cheap and always right.

use super::Workbook;

pub(crate) struct Saves<'a> {
    workbook: &'a Workbook,
    files: Vec<Watched<'a>>,
}

struct Watched<'a> {
    exercise: &'a str,
    /// The fingerprint that was last reported. A file that cannot be read has none.
    settled: Option<String>,
    /// The fingerprint at the last look.
    seen: Option<String>,
}

impl<'a> Saves<'a> {
    pub fn new(workbook: &'a Workbook) -> Self {
        let watch = |exercise: &'a String| {
            let now = workbook.fingerprint(exercise);
            Watched { exercise, settled: now.clone(), seen: now }
        };
        Self { workbook, files: workbook.names.iter().map(watch).collect() }
    }

    /// The exercises whose files have changed. A change counts once two looks in a row agree, since in the middle
    /// of a save the file may be empty, half written or gone.
    pub fn look(&mut self) -> Vec<&'a str> {
        let mut saved = Vec::new();
        for file in &mut self.files {
            let now = self.workbook.fingerprint(file.exercise);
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
}
