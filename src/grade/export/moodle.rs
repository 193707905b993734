//! Fills in Moodle's grading worksheet. Its headings are in the teacher's language, so its columns are told by their cells.

use std::path::Path;

use super::cell::Cell;
use super::feedback::{self, Reader};
use super::sheet::{self, Row};
use super::{Gradebook, markup_lines};
use crate::grade::grades::Student;
use crate::grade::names::words;
use crate::grade::{Error, Grades};

/// The fewest columns: identifier, status, grade, maximum, whether it can be changed, and when it last was.
const COLUMNS: usize = 6;

/// How far past the maximum the feedback comments are at the nearest. The columns between are never empty.
const TO_COMMENTS: usize = 4;

/// What the column after the maximum, "Grade can be changed", says of a locked grade in some of Moodle's languages.
const LOCKED: [&str; 16] = [
    "no",
    "nein",
    "non",
    "não",
    "nee",
    "nej",
    "nei",
    "nie",
    "ne",
    "ei",
    "hayır",
    "нет",
    "ні",
    "否",
    "いいえ",
    "아니오",
];

/// The worksheet at `path` with each student's total, scaled to its maximum, and their feedback where it has room.
/// Whoever has no score keeps the grade that they had.
pub(crate) fn fill(grades: &Grades, path: &Path, replace: bool) -> Result<Gradebook, Error> {
    let wanted = "a Moodle grading worksheet, whose rows start like `Participant 123`; download the assignment's";
    let mut given = sheet::read(path, heading, wanted)?;
    let heading = given.remove(0);
    given.retain(|row| participant(row).is_some());
    let (maximum, possible) = maximum(&given).ok_or_else(|| {
        Error::refused(
            path,
            "has no grades before one maximum for all; download it again, graded in points and not on a scale",
        )
    })?;
    let comments = Some(heading.len() - 1).filter(|last| *last >= maximum + TO_COMMENTS);

    let mut warnings = Vec::new();
    let by_name = sheet::rows_naming(&given, maximum - 1);
    let fits = |student: &Student| match student.who.moodle_id {
        Some(id) => (0..given.len())
            .filter(|&row| participant(&given[row]) == Some(id) && may_be(student, &given[row]))
            .collect(),
        None => by_name(student),
    };
    let advice = "take it from the same assignment as the submissions";
    let seats = sheet::seat(&grades.students, given.len(), fits, advice, &mut warnings);
    let seats = seats.map_err(|why| Error::refused(path, why))?;

    let mut rows = vec![heading];
    for (row, seat) in given.iter().zip(seats) {
        // The comments are the teacher's own, and an import would keep a change to them.
        let cell =
            |(at, cell): (usize, &String)| if Some(at) == comments { cell.clone() } else { sheet::as_text(cell) };
        let mut row: Row = row.iter().enumerate().map(cell).collect();
        let is_locked = LOCKED.contains(&row[maximum + 1].to_lowercase().as_str());
        let locked = seat.filter(|_| is_locked).map(|student| student.who.label());
        warnings
            .extend(locked.map(|who| format!("{who} has a grade that is locked in Moodle, so it is left as it is")));
        let fill = |student: &Student| {
            Cell { student, marks: &student.marks, possible, old: &row[maximum - 1] }.fill(replace, &mut warnings)
        };
        if let Some((student, grade)) = seat.zip(seat.filter(|_| !is_locked).and_then(fill)) {
            let point = if row[maximum].contains(',') { "," } else { "." };
            row[maximum - 1] = grade.replace('.', point);
            if let Some(at) = comments.filter(|&at| row[at].is_empty() || is_ours(&row[at], student)) {
                let marks: Vec<_> = student.marks.iter().map(|mark| feedback::mark(mark, Reader::Student)).collect();
                row[at] = format!("<pre>{}</pre>", markup_lines(&marks.join("\n")));
            }
        }
        rows.push(row);
    }
    Ok(Gradebook { text: sheet::write(&rows), warnings })
}

/// Whether a comment is feedback from an earlier run, with nothing added around it.
fn is_ours(comment: &str, student: &Student) -> bool {
    let inside = comment.strip_prefix("<pre>").and_then(|rest| rest.strip_suffix("</pre>"));
    inside.zip(student.marks.first()).is_some_and(|(text, mark)| text.starts_with(&format!("{}: ", mark.lesson)))
}

/// The row above the first student's.
fn heading(rows: &[Row]) -> Option<usize> {
    let is_full = |row: &Row| row.iter().filter(|cell| !cell.is_empty()).count() >= COLUMNS;
    rows.windows(2)
        .position(|pair| is_full(&pair[0]) && participant(&pair[0]).is_none() && participant(&pair[1]).is_some())
}

/// The number that ends a row's first cell, after a word in some language.
fn participant(row: &Row) -> Option<u64> {
    let cell = row.first()?;
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    cell[word.len()..].parse().ok().filter(|_| word.chars().any(char::is_alphabetic))
}

/// A team's folder has the team's number, which may be some participant's too. So a word of the name must agree.
fn may_be(student: &Student, row: &Row) -> bool {
    // Under anonymous marking both names are the word for a participant, less the signs that a file's name cannot have.
    let letters = |text: &str| text.replace(|c: char| !c.is_alphabetic(), "");
    let theirs = words(&format!("{} {} {}", row[0], row[1], letters(&row[0])));
    let ours = words(&format!("{} {}", student.who.name, letters(&student.who.name)));
    ours.iter().any(|word| word.parse::<u64>().is_err() && theirs.contains(word))
}

/// The last column that has one number throughout, after a column of grades and before one of words; and that number.
fn maximum(rows: &[Row]) -> Option<(usize, f64)> {
    let first = rows.first()?;
    (3..first.len() - 1).rev().find_map(|at| {
        let possible = sheet::number(&first[at])?;
        let is_grade = |cell: &String| cell.is_empty() || sheet::number(cell).is_some();
        let fits =
            |row: &Row| sheet::number(&row[at]) == Some(possible) && is_grade(&row[at - 1]) && !is_grade(&row[at + 1]);
        rows.iter().all(fits).then_some((at, possible))
    })
}
