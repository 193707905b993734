//! Gradescope's `results.json`, for one student.

use serde_json::{Value, json};

use super::feedback::{self, Reader};
use super::{for_teacher, only_student, own_basis};
use crate::grade::{Error, Grades};

/// Gradescope has no word for ungraded, and wants a score or tests. Such work gets a test of no points that says why.
pub(crate) fn render(grades: &Grades) -> Result<Value, Error> {
    let student = only_student(grades)?;
    let marks =
        student.marks.iter().map(|mark| feedback::headline(mark) + &feedback::findings(mark, Reader::Student) + "\n");
    let output = marks.collect::<String>() + &own_basis(grades, student);
    let mut results = json!({"output": output, "output_format": "text", "stdout_visibility": "hidden"});
    let mut tests = Vec::new();
    for mark in student.marks.iter().filter(|mark| mark.score.is_none()) {
        tests.push(json!({
            "name": format!("{}: not graded yet", mark.lesson),
            "score": 0,
            "max_score": 0,
            "status": "failed",
            "output": feedback::headline(mark),
            "output_format": "text",
            "visibility": "visible",
        }));
    }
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
    results["tests"] = tests.into();
    if let Some(score) = student.score {
        results["score"] = json!(score);
    }
    Ok(results)
}
