//! The CSV that Canvas's gradebook imports: on its own, or as the teacher's export with our columns filled in.

use std::path::Path;

use super::cell::Cell;
use super::sheet::{self, Row};
use super::{Gradebook, one_line};
use crate::grade::grades::{Mark, Student};
use crate::grade::{Error, Grades};
use crate::lesson::Points;

/// How Canvas knows the row that holds no student. An import sets each assignment's points from it.
const POINTS_POSSIBLE: &str = "Points Possible";

const WHO: [&str; 9] = [
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
];

/// An assignment in Canvas: one lesson, or the sum of them all.
struct Column<'a> {
    title: &'a str,
    max_score: Points,
    lesson: Option<usize>,
}

impl Column<'_> {
    fn marks<'s>(&self, student: &'s Student) -> &'s [Mark] {
        self.lesson.map_or(&student.marks, |lesson| &student.marks[lesson..=lesson])
    }

    fn score(&self, student: &Student) -> Option<Points> {
        self.marks(student).iter().map(|mark| mark.score).sum()
    }

    /// An export heads a column `Title (1234)`.
    fn is_headed(&self, heading: &str) -> bool {
        let numbered = heading.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
        let title = numbered.filter(|(_, id)| id.parse::<u64>().is_ok()).map_or(heading, |(title, _)| title);
        [heading, title].iter().any(|name| name.to_lowercase() == self.title.to_lowercase())
    }
}

fn columns<'a>(grades: &'a Grades, assignment: Option<&'a str>) -> Vec<Column<'a>> {
    let lessons = grades.basis.lessons.iter().enumerate();
    let each = lessons.map(|(at, it)| Column { title: &it.name, max_score: it.max_score, lesson: Some(at) });
    match assignment {
        Some(title) => vec![Column { title, max_score: each.map(|column| column.max_score).sum(), lesson: None }],
        None => each.collect(),
    }
}

/// A column for each lesson, or with `assignment` one for their sum. An ungraded student's cell is empty.
pub(crate) fn render(grades: &Grades, assignment: Option<&str>) -> String {
    let columns = columns(grades, assignment);
    let row = |first: [&str; 3], cell: &dyn Fn(&Column<'_>) -> String| -> Row {
        let cells = first.map(String::from).into_iter().chain(columns.iter().map(cell));
        cells.map(|cell| sheet::as_text(&one_line(&cell))).collect()
    };
    let mut rows = vec![
        row(["Student", "ID", "Section"], &|column| column.title.into()),
        row([POINTS_POSSIBLE, "", ""], &|column| column.max_score.to_string()),
    ];
    for student in &grades.students {
        let id = student.who.canvas_id.map(|id| id.to_string()).unwrap_or_default();
        let score = |column: &Column<'_>| column.score(student).map(|score| score.to_string()).unwrap_or_default();
        rows.push(row([&student.who.name, &id, ""], &score));
    }
    sheet::write(&rows)
}

/// The export at `path`, cut down to who the students are and our assignments, scaled to the points that those have.
/// Whoever has no score keeps the grade that they had.
pub(crate) fn fill(grades: &Grades, assignment: Option<&str>, path: &Path, replace: bool) -> Result<Gradebook, Error> {
    let wanted = "a Canvas gradebook, which has the columns Student, ID and Section; get one from Grades, Export";
    let mut given = sheet::read(path, |rows| rows.iter().position(|row| id_and_section(row).is_some()), wanted)?;
    put_in_order(&mut given);
    let heading = given.remove(0);
    let (id, section) = id_and_section(&heading).unwrap_or_default();
    let is_points = |row: &&Row| row[0].eq_ignore_ascii_case(POINTS_POSSIBLE);
    let points = given.iter().find(is_points).cloned();
    given.retain(|row| !row[id].is_empty());

    let mut warnings = Vec::new();
    let by_name = sheet::rows_naming(&given, section);
    let fits = |student: &Student| match student.who.canvas_id {
        Some(user) => {
            (0..given.len()).filter(|&row| given[row][id].trim_end_matches(".0").parse() == Ok(user)).collect()
        }
        None => by_name(student),
    };
    let seats = sheet::seat(&grades.students, given.len(), fits, "export the gradebook of their course", &mut warnings);
    let seats = seats.map_err(|why| Error::refused(path, why))?;

    let who = |row: &Row| row[..=section].iter().map(|cell| sheet::as_text(cell)).collect::<Row>();
    let mut rows = vec![who(&heading), vec![String::new(); section + 1]];
    rows[1][0] = POINTS_POSSIBLE.into();
    rows.extend(given.iter().map(who));
    for column in columns(grades, assignment) {
        let at = find(&column, &heading, section).map_err(|why| Error::refused(path, why))?;
        let possible = points.as_ref().and_then(|row| sheet::number(&row[at])).ok_or_else(|| {
            Error::refused(path, format!("gives `{}` no {POINTS_POSSIBLE}; set them, and export it again", heading[at]))
        })?;
        let cells = given.iter().zip(&seats).map(|(row, seat)| {
            let (old, student) = (&row[at], seat.filter(|_| !row[at].eq_ignore_ascii_case("EX")));
            let cell = student.map(|student| Cell { student, marks: column.marks(student), possible, old });
            cell.and_then(|cell| cell.fill(replace, &mut warnings)).unwrap_or_else(|| old.clone())
        });
        let cells = [heading[at].clone(), possible.to_string()].into_iter().chain(cells);
        rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(sheet::as_text(&cell)));
    }
    Ok(Gradebook { text: sheet::write(&rows), warnings })
}

fn id_and_section(heading: &Row) -> Option<(usize, usize)> {
    let at = |name: &str| heading.iter().position(|cell| cell.eq_ignore_ascii_case(name));
    at("ID").zip(at("Section"))
}

/// Moves the columns that say who a student is to the front, in the order that Canvas imports them in.
fn put_in_order(rows: &mut [Row]) {
    let place = |cell: &String| WHO.iter().position(|name| cell.eq_ignore_ascii_case(name)).unwrap_or(WHO.len());
    let mut order: Vec<_> = (0..rows[0].len()).collect();
    order.sort_by_key(|&at| place(&rows[0][at]));
    rows.iter_mut().for_each(|row| *row = order.iter().map(|&at| row[at].clone()).collect());
}

fn find(column: &Column<'_>, heading: &Row, section: usize) -> Result<usize, String> {
    let after = || heading.iter().enumerate().skip(section + 1);
    let named: Vec<_> = after().filter(|(_, cell)| column.is_headed(cell)).collect();
    if let [(at, _)] = named[..] {
        return Ok(at);
    }
    let titles: Vec<_> = after().filter(|(_, cell)| cell.ends_with(')')).map(|(_, cell)| format!("`{cell}`")).collect();
    let how_many = if named.is_empty() { "no" } else { "more than one" };
    let titles = if titles.is_empty() { "one that you have made in Canvas".into() } else { titles.join(", ") };
    Err(format!("has {how_many} assignment `{}`; with --assignment, choose {titles}", column.title))
}
