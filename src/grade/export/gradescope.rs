//! Gradescope's `results.json`, for one student.

use serde_json::{Value, json};

use super::feedback::{self, Reader};
use super::{basis, for_teacher, only_student};
use crate::grade::{Error, Grades};

/// Gradescope has no word for ungraded. Such work gets no score at all, which it shows as a run that needs the teacher.
pub(crate) fn render(grades: &Grades) -> Result<Value, Error> {
    let student = only_student(grades)?;
    let marks = student.marks.iter().map(|mark| feedback::headline(mark) + &feedback::findings(mark) + "\n");
    let output = marks.collect::<String>() + &basis(grades);
    let mut results = json!({"output": output, "output_format": "text", "stdout_visibility": "hidden"});
    let Some(score) = student.score else { return Ok(results) };

    let mut tests = Vec::new();
    for (lesson, mark) in student.marks.iter().enumerate() {
        for (place, part) in mark.parts.iter().enumerate() {
            tests.push(json!({
                "name": format!("{}: {}", mark.lesson, part.name),
                "number": format!("{}.{}", lesson + 1, place + 1),
                "score": part.score,
                "max_score": part.max_score,
                "status": if part.reason.is_none() { "passed" } else { "failed" },
                "output": feedback::loss(mark, part, Reader::Student),
                "output_format": "text",
                "visibility": "visible",
            }));
        }
    }
    for (place, (_, lesson, flag)) in for_teacher(grades).into_iter().enumerate() {
        tests.push(json!({
            "name": format!("{lesson}: for the teacher"),
            "number": format!("{}.{}", student.marks.len() + 1, place + 1),
            "score": 0,
            "max_score": 0,
            "status": "failed",
            "output": flag,
            "output_format": "text",
            "visibility": "hidden",
        }));
    }
    (results["score"], results["tests"]) = (score.into(), tests.into());
    Ok(results)
}
