//! JUnit XML: a suite for each student, and a test for each part. Work that is ungraded is an error, not a failure.

use super::feedback::{self, Reader};
use super::{markup, markup_lines};
use crate::grade::Grades;
use crate::grade::grades::{Mark, Part, Student};

pub(crate) fn render(grades: &Grades) -> String {
    let suites: String = grades.students.iter().map(|student| suite(grades, student)).collect();
    let counts = counts(grades.students.iter().flat_map(|student| &student.marks));
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"warplings\" {counts}>\n{suites}</testsuites>\n"
    )
}

fn counts<'a>(marks: impl Iterator<Item = &'a Mark> + Clone) -> String {
    let errors = marks.clone().filter(|mark| mark.score.is_none()).count();
    let parts = marks.flat_map(|mark| &mark.parts);
    let failures = parts.clone().filter(|part| part.reason.is_some()).count();
    format!(r#"tests="{}" failures="{failures}" errors="{errors}""#, parts.count() + errors)
}

fn suite(grades: &Grades, student: &Student) -> String {
    let name = markup(&student.who.label());
    let mut xml = format!("  <testsuite name=\"{name}\" {}>\n    <properties>\n", counts(student.marks.iter()));
    let score = student.score.map_or("ungraded".into(), |score| score.to_string());
    for (property, value) in [
        ("score", score),
        ("max_score", student.max_score.to_string()),
        ("input_seed", student.input_seed.unwrap_or(grades.basis.input_seed).to_string()),
        ("compiler", markup(&grades.basis.compiler)),
    ] {
        xml += &format!("      <property name=\"{property}\" value=\"{value}\"/>\n");
    }
    for mark in &student.marks {
        let property = |change| {
            format!(
                "      <property name=\"adjustment\" value=\"{}\"/>\n",
                markup(&format!("{}: {change}", mark.lesson))
            )
        };
        xml.extend(mark.adjustments.iter().map(property));
    }
    xml += "    </properties>\n";
    // GitLab takes `classname` for the suite, and drops a test whose name it has seen there.
    let test = |test: &str, outcome: String| {
        format!("    <testcase classname=\"{name}\" name=\"{}\">{outcome}</testcase>\n", markup(test))
    };
    for mark in &student.marks {
        if mark.score.is_none() {
            xml +=
                &test(&mark.lesson, outcome("error", mark.reason.as_deref(), &feedback::mark(mark, Reader::Teacher)));
        }
        for part in &mark.parts {
            xml += &test(&format!("{}: {}", mark.lesson, part.name), failure(mark, part));
        }
    }
    xml + "  </testsuite>\n"
}

fn failure(mark: &Mark, part: &Part) -> String {
    outcome("failure", part.reason.as_deref(), &feedback::loss(mark, part, Reader::Teacher))
}

fn outcome(element: &str, message: Option<&str>, text: &str) -> String {
    let whole = |message| format!("<{element} message=\"{}\">{}</{element}>", markup(message), markup_lines(text));
    message.map(whole).unwrap_or_default()
}
