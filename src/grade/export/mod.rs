//! Writes a class's grades in each format. Whatever a student wrote stays text in all of them.

pub(crate) mod canvas;
pub(crate) mod feedback;
pub(crate) mod gradescope;
pub(crate) mod junit;
pub(crate) mod moodle;
pub(crate) mod page;
pub(crate) mod prairielearn;
mod sheet;
mod statistics;
pub(crate) mod text;

use super::grades::Student;
use super::{Error, Grades};
use crate::report::one_line;

/// A gradebook's text, and what the teacher should know before importing it.
pub(crate) struct Gradebook {
    pub text: String,
    pub warnings: Vec<String>,
}

fn only_student(grades: &Grades) -> Result<&Student, Error> {
    match &grades.students[..] {
        [student] => Ok(student),
        students => Err(Error::NotOneStudent(students.len())),
    }
}

/// `7 / 10`, or `ungraded`.
fn out_of(score: Option<u64>, max_score: u64) -> String {
    score.map_or_else(|| "ungraded".into(), |score| format!("{score} / {max_score}"))
}

/// What it takes to get the same grades again.
fn basis(grades: &Grades) -> String {
    let basis = &grades.basis;
    format!("Graded by warplings {} with {}, at input seed {}.", basis.warplings, basis.compiler, basis.input_seed)
}

/// As [`one_line`], for each line.
fn lines(text: &str) -> String {
    text.lines().map(|each| one_line(each) + "\n").collect()
}

/// One line as text in HTML or XML, within quotes or between tags.
fn markup(text: &str) -> String {
    html_escape::encode_quoted_attribute(&one_line(text)).into_owned()
}

/// As [`markup`], for each line.
fn markup_lines(text: &str) -> String {
    text.lines().map(|each| markup(each) + "\n").collect()
}

/// What needs the teacher: work that is ungraded or flagged. Each has a student, a lesson and a message.
fn for_teacher(grades: &Grades) -> Vec<(&Student, &str, String)> {
    let mut items = Vec::new();
    for student in &grades.students {
        for mark in &student.marks {
            let ungraded = mark.reason.iter().filter(|_| mark.score.is_none()).map(|why| format!("ungraded: {why}"));
            items.extend(ungraded.chain(mark.flags.clone()).map(|text| (student, mark.lesson.as_str(), text)));
        }
    }
    items
}
