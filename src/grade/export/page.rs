//! One page for the whole class: who is ungraded, the most common faults, the flags, and every student's feedback.
//! It has no script and loads nothing.

use super::statistics::{Counts, Statistics};
use super::{basis, feedback, markup, markup_lines, out_of};
use crate::grade::Grades;
use crate::grade::grades::{Assignment, Mark, Student};
use crate::report::table::counted;

const STYLE: &str = include_str!("page.css");

pub(crate) fn render(grades: &Grades) -> String {
    let names: Vec<_> = grades.basis.lessons.iter().map(|lesson| lesson.name.as_str()).collect();
    let (title, basis) = (markup(&names.join(", ")), markup(&basis(grades)));
    let count = counted(grades.students.len() as u64, "student");
    let lessons: String = grades.basis.lessons.iter().enumerate().map(|(at, each)| lesson(grades, at, each)).collect();
    let mut students: Vec<_> = grades.students.iter().collect();
    students.sort_by_key(|student| student.score.is_some());
    let students: String = students.into_iter().map(student).collect();
    let ungraded = list("Ungraded: for you to mark", items(grades, |mark| why_ungraded(mark).into_iter().collect()));
    let notices: String =
        super::notices(grades).iter().map(|notice| format!("<li>{}</li>\n", markup(notice))).collect();
    let flags = list("For you to look at", items(grades, |mark| mark.flags.iter().collect()) + &notices);
    let body =
        format!("<p class=\"quiet\">{count}. {basis}</p>\n{ungraded}{lessons}{flags}<h2>Students</h2>\n{students}");
    document(&format!("Grades: {title}"), STYLE, &body)
}

pub(super) fn document(title: &str, style: &str, body: &str) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}</body>
</html>
"#
    )
}

fn lesson(grades: &Grades, at: usize, lesson: &Assignment) -> String {
    let marks: Vec<_> = grades.students.iter().map(|student| &student.marks[at]).collect();
    let statistics = Statistics::of(&marks, lesson.max_score);
    let graded = statistics.scores.len();
    let full = statistics.scores.iter().filter(|&&score| score == lesson.max_score).count();
    let median = statistics.median().map(|median| format!(" The median is {median} of {}.", lesson.max_score));
    let charts = [
        chart("Most common faults", "fault", &statistics.faults, graded),
        chart("Lines most often at fault", "fault code", &statistics.lines, graded),
        chart("Where points were lost", "lost", &statistics.parts, graded),
        chart("Scores", "score", &statistics.spread, graded),
    ];
    format!(
        "<h2>{}</h2>\n<p>{graded} graded, {full} with full marks, {} ungraded.{} Each bar counts students.</p>\n\
         <div class=\"charts\">\n{}</div>\n",
        markup(&lesson.name),
        marks.len() - graded,
        median.unwrap_or_default(),
        charts.concat()
    )
}

fn chart(title: &str, class: &str, counts: &Counts, students: usize) -> String {
    let row = |(label, count): &(String, usize)| {
        let (label, share) = (markup(label), 100.0 * *count as f64 / students.max(1) as f64);
        format!(
            "<tr><th scope=\"row\">{label}</th><td>{count}</td><td><div style=\"width:{share:.1}%\"></div></td></tr>\n"
        )
    };
    let rows =
        if counts.is_empty() { "<tr><th>None.</th></tr>\n".into() } else { counts.iter().map(row).collect::<String>() };
    format!("<table class=\"chart {class}\">\n<caption>{title}</caption>\n{rows}</table>\n")
}

fn why_ungraded(mark: &Mark) -> Option<&String> {
    mark.reason.as_ref().filter(|_| mark.score.is_none())
}

/// A list item for each message that a mark of any student has.
fn items(grades: &Grades, messages: fn(&Mark) -> Vec<&String>) -> String {
    let mut items = String::new();
    for student in &grades.students {
        for mark in &student.marks {
            let (name, lesson) = (markup(&student.who.label()), markup(&mark.lesson));
            let item = |message: &String| format!("<li><b>{name}</b>, {lesson}: {}</li>\n", markup(message));
            items.extend(messages(mark).into_iter().map(item));
        }
    }
    items
}

fn list(heading: &str, items: String) -> String {
    if items.is_empty() { items } else { format!("<h2>{heading}</h2>\n<ul>\n{items}</ul>\n") }
}

fn student(student: &Student) -> String {
    let class = match student.score {
        None => "ungraded",
        Some(score) if score == student.max_score => "full",
        Some(_) => "partial",
    };
    let reasons = student.marks.iter().filter_map(why_ungraded);
    let faults = reasons.chain(student.marks.iter().flat_map(|mark| &mark.faults)).map(String::as_str);
    let flagged = student.marks.iter().any(|mark| !mark.flags.is_empty());
    let adjusted = student.marks.iter().any(|mark| !mark.adjustments.is_empty());
    let tags: Vec<_> = faults
        .chain(adjusted.then_some("adjusted"))
        .chain(flagged.then_some("flagged"))
        .chain(student.late.then_some("late"))
        .collect();
    format!(
        "<details><summary><span>{}</span><b class=\"{class}\">{}</b><span class=\"quiet\">{}</span></summary>\n\
         <pre>{}</pre></details>\n",
        markup(&student.who.label()),
        out_of(student.score, student.max_score),
        markup(&tags.join(", ")),
        markup_lines(&feedback::for_teacher(student))
    )
}
