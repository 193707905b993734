//! One page for the whole class: its most common faults, what needs the teacher, and every student's feedback.
//! It has no script and loads nothing.

use super::statistics::{Counts, Statistics};
use super::{basis, feedback, for_teacher, markup, markup_lines, out_of};
use crate::grade::Grades;
use crate::grade::grades::{Assignment, Student};
use crate::report::table::counted;

const STYLE: &str = include_str!("page.css");

pub(crate) fn render(grades: &Grades) -> String {
    let names: Vec<_> = grades.basis.lessons.iter().map(|lesson| lesson.name.as_str()).collect();
    let (title, basis) = (markup(&names.join(", ")), markup(&basis(grades)));
    let count = counted(grades.students.len() as u64, "student");
    let lessons: String = grades.basis.lessons.iter().enumerate().map(|(at, each)| lesson(grades, at, each)).collect();
    let students: String = grades.students.iter().map(student).collect();
    let attention = attention(grades);
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Grades: {title}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>Grades: {title}</h1>
<p class="quiet">{count}. {basis}</p>
{lessons}{attention}<h2>Students</h2>
{students}</body>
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

fn attention(grades: &Grades) -> String {
    let item = |(student, lesson, message): (&Student, &str, String)| {
        format!("<li><b>{}</b>, {}: {}</li>\n", markup(&student.who.label()), markup(lesson), markup(&message))
    };
    let notices = grades.notices.iter().map(|notice| format!("<li>{}</li>\n", markup(notice)));
    let items: String = for_teacher(grades).into_iter().map(item).chain(notices).collect();
    if items.is_empty() { items } else { format!("<h2>For you to look at</h2>\n<ul>\n{items}</ul>\n") }
}

fn student(student: &Student) -> String {
    let class = match student.score {
        None => "ungraded",
        Some(score) if score == student.max_score => "full",
        Some(_) => "partial",
    };
    let faults = student.marks.iter().flat_map(|mark| &mark.faults).map(String::as_str);
    let flagged = student.marks.iter().any(|mark| !mark.flags.is_empty());
    let tags: Vec<_> = faults.chain(flagged.then_some("flagged")).chain(student.late.then_some("late")).collect();
    format!(
        "<details><summary><span>{}</span><b class=\"{class}\">{}</b><span class=\"quiet\">{}</span></summary>\n\
         <pre>{}</pre></details>\n",
        markup(&student.who.label()),
        out_of(student.score, student.max_score),
        markup(&tags.join(", ")),
        markup_lines(&feedback::for_teacher(student))
    )
}
