//! Writes a class's grades in each format. Whatever a student wrote stays text in all of them.

pub(crate) mod canvas;
mod cell;
pub(crate) mod copying;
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
use crate::lesson::Points;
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
fn out_of(score: Option<Points>, max_score: Points) -> String {
    score.map_or_else(|| "ungraded".into(), |score| format!("{score} / {max_score}"))
}

/// What it takes to get the same grades again.
fn basis(grades: &Grades) -> String {
    graded_by(grades, grades.basis.input_seed)
        + if grades.basis.per_student { " Each student had their own inputs." } else { "" }
}

/// The same for one student, who must not learn the seed of the others.
fn own_basis(grades: &Grades, student: &Student) -> String {
    graded_by(grades, student.input_seed.unwrap_or(grades.basis.input_seed))
}

fn graded_by(Grades { basis, .. }: &Grades, input_seed: u64) -> String {
    format!("Graded by warplings {} with {}, at input seed {input_seed}.", basis.warplings, basis.compiler)
}

/// What is about no one student: the errors that stop half of a class, and what is nobody's work.
fn notices(grades: &Grades) -> Vec<String> {
    let (students, mut notices) = (grades.students.len(), Vec::new());
    for (at, lesson) in grades.basis.lessons.iter().enumerate() {
        let marks = grades.students.iter().map(|student| &student.marks[at]).filter(|mark| mark.never_ran());
        let causes =
            marks.filter_map(|mark| mark.findings.first().map(|it| it.finding.message.clone()).or(mark.reason.clone()));
        let commonest = statistics::ranked(causes).into_iter().next();
        notices.extend(commonest.filter(|(_, count)| *count > 1 && 2 * count >= students).map(|(cause, count)| {
            format!(
                "{}: {count} of {students} students have one error, so check the assignment itself: {cause}",
                lesson.name
            )
        }));
    }
    [notices, grades.notices.clone()].concat()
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
