//! PrairieLearn's `results.json`, for one student.

use serde_json::{Value, json};

use super::feedback::{self, Reader};
use super::{only_student, own_basis};
use crate::grade::grades::{Mark, Part};
use crate::grade::{Error, Grades};

/// The file may take 1 MB, and JSON may double a text's length.
const OUTPUT_BYTES: usize = 100_000;
const TESTS_BYTES: usize = 250_000;

/// Work that is ungraded, or of which nothing could be launched, is not `gradable`, and so costs no attempt.
pub(crate) fn render(grades: &Grades) -> Result<Value, Error> {
    let student = only_student(grades)?;
    let findings =
        student.marks.iter().map(|mark| feedback::headline(mark) + &feedback::findings(mark, Reader::Student) + "\n");
    let output = cut(findings.collect(), OUTPUT_BYTES);
    let Some(score) =
        student.score.filter(|_| student.marks.iter().any(|mark| !mark.never_ran() || !mark.adjustments.is_empty()))
    else {
        let stopped = student.marks.iter().filter(|mark| mark.never_ran());
        let why = |mark| cut(feedback::headline(mark), OUTPUT_BYTES / student.marks.len());
        let errors: Vec<_> = stopped.map(why).collect();
        return Ok(
            json!({"gradable": false, "format_errors": errors, "message": own_basis(grades, student), "output": output}),
        );
    };
    let parts: Vec<_> = student.marks.iter().flat_map(|mark| mark.parts.iter().map(move |part| (mark, part))).collect();
    let test = |&(mark, part): &(&Mark, &Part)| {
        json!({
            "name": format!("{}: {}", mark.lesson, part.name),
            "points": part.score,
            "max_points": part.max_score,
            "output": cut(feedback::loss(mark, part, Reader::Student), TESTS_BYTES / parts.len()),
        })
    };
    let tests: Vec<_> = parts.iter().map(test).collect();
    let share = score.share_of(student.max_score);
    Ok(
        json!({"gradable": true, "score": share, "message": own_basis(grades, student), "output": output, "tests": tests}),
    )
}

fn cut(mut text: String, bytes: usize) -> String {
    if let Some((end, _)) = text.char_indices().find(|(at, _)| *at >= bytes) {
        text.replace_range(end.., "…");
    }
    text
}
