//! What a student is told: each lost point with its reason and the command that replays it, and the findings.

use std::collections::BTreeSet;
use std::path::Path;

use super::{lines, one_line, out_of, own_basis};
use crate::grade::grades::{Mark, Part, Student};
use crate::grade::{Error, Grades};
use crate::lesson::write_atomically;

/// The most characters of a name that go into a file's name.
const NAME_CHARS: usize = 50;

/// Whose copy of the file a replay command names, and whether hidden cases are spelt out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reader {
    Student,
    Teacher,
}

/// Writes a file for each student into `folder`.
pub(crate) fn write(grades: &Grades, folder: &Path) -> Result<(), Error> {
    let mut taken = BTreeSet::new();
    for student in &grades.students {
        let id = student.who.canvas_id.or(student.who.moodle_id).map(|id| format!("_{id}")).unwrap_or_default();
        let plain = |c: char| if c.is_alphanumeric() { c } else { '_' };
        let stem = student.who.name.chars().take(NAME_CHARS).map(plain).collect::<String>() + &id;
        // A dash comes from no name, and some disks take no notice of letter case.
        let mut names = [format!("{stem}.txt")].into_iter().chain((2..).map(|count| format!("{stem}-{count}.txt")));
        let path = folder.join(names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default());
        let text = format!("{}\n{}\n", letter(student, Reader::Student), one_line(&own_basis(grades, student)));
        write_atomically(&path, text).map_err(Error::unwritable(&path))?;
    }
    Ok(())
}

pub(super) fn for_teacher(student: &Student) -> String {
    letter(student, Reader::Teacher)
}

fn letter(student: &Student, reader: Reader) -> String {
    let heading = format!("{}: {}\n", one_line(&student.who.label()), out_of(student.score, student.max_score));
    student.marks.iter().fold(heading, |text, each| text + "\n" + &mark(each, reader))
}

/// All that there is to say of one mark.
pub(super) fn mark(mark: &Mark, reader: Reader) -> String {
    let mut text = headline(mark);
    if !mark.never_ran() {
        let width = mark.parts.iter().map(|part| part.name.len()).max().unwrap_or(0);
        for part in &mark.parts {
            text += &format!("  {:width$}  {} / {}\n", one_line(&part.name), part.score, part.max_score);
            text.extend(loss(mark, part, reader).lines().map(|said| format!("      {said}\n")));
        }
    } else if let Some(command) = mark.parts.first().and_then(|part| replay(mark, part, reader)) {
        text += &format!("  replay: {}\n", one_line(&command));
    }
    text + &findings(mark, reader)
}

/// The lesson, the score, the reason if that is one for the whole of it, and what the teacher has changed.
pub(super) fn headline(mark: &Mark) -> String {
    let mut text = format!("{}: {}\n", one_line(&mark.lesson), out_of(mark.score, mark.max_score));
    if let Some(reason) = mark.reason.as_ref().filter(|_| mark.never_ran()) {
        text += &format!("  {}\n", one_line(reason));
    }
    text.extend(mark.adjustments.iter().map(|change| format!("  {}\n", one_line(&change.to_string()))));
    text + if mark.score.is_none() { "  This is no 0: the work is left for the teacher to grade.\n" } else { "" }
}

/// The findings, each after an empty line.
pub(super) fn findings(mark: &Mark, reader: Reader) -> String {
    mark.findings
        .iter()
        .filter(|shown| !shown.hidden || reader == Reader::Teacher)
        .map(|shown| format!("\n{}", lines(&shown.rendered)))
        .collect()
}

/// Why a part was lost and how to see it. It is empty if the part was earned.
pub(super) fn loss(mark: &Mark, part: &Part, reader: Reader) -> String {
    if let Some(verdict) = part.hidden.filter(|_| reader == Reader::Student) {
        return format!("a hidden case got the verdict `{verdict}`\n");
    }
    let command = replay(mark, part, reader).map(|command| format!("replay: {command}"));
    part.reason.iter().chain(&part.launch).chain(&command).map(|said| one_line(said) + "\n").collect()
}

fn replay(mark: &Mark, part: &Part, reader: Reader) -> Option<String> {
    match reader {
        Reader::Teacher => part.replay.clone(),
        Reader::Student => {
            part.replay_flags.as_ref().map(|flags| format!("warplings check {0} {0}.cu {flags}", mark.lesson))
        }
    }
}
