//! The table for a terminal. One student's work gets its whole feedback instead.

use colored::{ColoredString, Colorize};

use super::{basis, feedback, for_teacher, notices, one_line, out_of};
use crate::grade::Grades;
use crate::grade::grades::{Mark, Student};
use crate::lesson::Points;
use crate::report::table::{counted, table};

/// The most of a name and of a reason that a row shows.
const NAME_CHARS: usize = 40;
const REASON_CHARS: usize = 90;

pub(crate) fn render(grades: &Grades) -> String {
    let scores = match &grades.students[..] {
        [student] => feedback::for_teacher(student),
        _ => class(grades),
    };
    scores + &remarks(grades)
}

/// What needs the teacher, and what it takes to get the same grades again.
pub(crate) fn remarks(grades: &Grades) -> String {
    let mut text = String::new();
    for student in grades.students.iter().filter(|_| grades.students.len() > 1) {
        for mark in &student.marks {
            let line =
                |change| format!("  {}\n", one_line(&format!("{}, {}: {change}", student.who.label(), mark.lesson)));
            text.extend(mark.adjustments.iter().map(line));
        }
    }
    if !text.is_empty() {
        text = format!("\n{}\n{text}", "Changed by your overrides:".bold());
    }
    let items = for_teacher(grades).into_iter();
    let items = items.map(|(student, lesson, message)| format!("{}, {lesson}: {message}", student.who.label()));
    let items: String = items.chain(notices(grades)).map(|item| format!("  {}\n", one_line(&item))).collect();
    if !items.is_empty() {
        text += &format!("\n{}\n{items}", "For you to look at:".yellow().bold());
    }
    text + "\n" + &one_line(&basis(grades)) + "\n"
}

fn class(grades: &Grades) -> String {
    let several = grades.basis.lessons.len() > 1;
    let lessons = grades.basis.lessons.iter().map(|lesson| format!(">{}", one_line(&lesson.name)));
    let last = if several { ">total" } else { "why" };
    let headings: Vec<_> = ["student".into()].into_iter().chain(lessons).chain([last.into()]).collect();
    let row = |student: &Student| {
        let name = cut(&student.who.label(), NAME_CHARS) + if student.late { ", late" } else { "" };
        let scores = student.marks.iter().map(|mark| score(mark.score, mark.max_score));
        let reason = student.marks.first().and_then(|mark: &Mark| mark.reason.as_deref()).unwrap_or_default();
        let last = if several { score(student.score, student.max_score) } else { cut(reason, REASON_CHARS).normal() };
        [name.normal()].into_iter().chain(scores).chain([last]).collect()
    };
    let table =
        table(&headings.iter().map(String::as_str).collect::<Vec<_>>(), grades.students.iter().map(row).collect());
    let count = |which: fn(&Student) -> bool| grades.students.iter().filter(|student| which(student)).count();
    let (full, ungraded) = (count(|it| it.score == Some(it.max_score)), count(|it| it.score.is_none()));
    let students = counted(grades.students.len() as u64, "student");
    let shard = grades.shard.map(|shard| format!(" in shard {}/{}", shard.index, shard.count)).unwrap_or_default();
    format!("{table}\n{students}{shard}: {full} with full marks, {ungraded} ungraded.\n")
}

fn score(score: Option<Points>, max_score: Points) -> ColoredString {
    let text = out_of(score, max_score);
    match score {
        None => text.yellow().bold(),
        Some(score) if score == max_score => text.green(),
        Some(_) => text.normal(),
    }
}

fn cut(text: &str, chars: usize) -> String {
    let text = one_line(text);
    text.char_indices().nth(chars).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
