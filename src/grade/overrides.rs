//! The teacher's own file of changed marks, late work and extensions. It is applied last, so every regrade keeps them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::grades::{Adjustment, Identity, Mark};
use super::names::words;
use super::{Error, Grades};
use crate::lesson::{Points, parse_versioned};
use crate::report::table::counted;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Overrides {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(skip)]
    path: PathBuf,
    late: Option<LatePolicy>,
    #[serde(default, rename = "student")]
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LatePolicy {
    percent_per_day: f64,
    /// Work that is later than this earns nothing.
    max_days: Option<u32>,
}

/// What the teacher has decided about one student's work on one lesson.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: Option<u64>,
    name: Option<String>,
    lesson: String,
    days_late: Option<u32>,
    #[serde(default)]
    extension_days: u32,
    add: Option<Points>,
    score: Option<Points>,
    #[serde(default)]
    comment: String,
}

impl Overrides {
    /// The file that is read if it is in the working folder.
    pub const USUAL: &str = "overrides.toml";

    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = fs::read(path).map_err(Error::unreadable(path))?;
        let text = String::from_utf8(bytes).map_err(|_| Error::refused(path, "is not UTF-8 text; save it as that"))?;
        let parsed = parse_versioned::<Self>(&text.replace("\r\n", "\n").replace('\r', "\n"));
        let checked = parsed.and_then(|overrides| overrides.check().map(|()| overrides));
        Ok(Self { path: path.into(), ..checked.map_err(|why| Error::refused(path, format!("needs fixing: {why}")))? })
    }

    fn check(&self) -> Result<(), String> {
        if self.late.as_ref().is_some_and(|late| !(0.0..=100.0).contains(&late.percent_per_day)) {
            return Err("`percent_per_day` must be from 0 to 100".into());
        }
        self.entries.iter().try_for_each(|entry| {
            let why = match entry {
                Entry { id: None, name: None, .. } => "has neither `id` nor `name`",
                Entry { add: Some(_), score: Some(_), .. } => "has both `add` and `score`; keep one",
                Entry { score: Some(score), .. } if *score < Points::ZERO => "has a negative `score`",
                _ if entry.add.or(entry.score).is_some() && entry.comment.trim().is_empty() => {
                    "changes a mark, so it needs a `comment` that tells the student why"
                }
                _ if self.late.is_none() && (entry.days_late.is_some() || entry.extension_days > 0) => {
                    "counts days, so the file needs a `[late]` table with `percent_per_day`"
                }
                _ => return Ok(()),
            };
            Err(format!("{} {why}", entry.title()))
        })
    }

    /// Sets every mark to what was earned, changed as this file says. Gives what the teacher should know.
    /// An entry for another of the `course`'s lessons is for another day.
    pub fn apply(&self, grades: &mut Grades, course: &[String]) -> Result<Vec<String>, Error> {
        let (mut chosen, mut warnings) = (Vec::new(), Vec::new());
        for entry in &self.entries {
            let refused = |why: &str| Error::refused(&self.path, format!("needs fixing: {} {why}", entry.title()));
            let is_its = |name: &String| name.eq_ignore_ascii_case(entry.lesson.trim());
            let lesson = grades.basis.lessons.iter().position(|lesson| is_its(&lesson.name));
            let students = grades.students.iter().enumerate().filter(|(_, student)| entry.is_for(&student.who));
            match (lesson, &students.map(|(at, _)| at).collect::<Vec<_>>()[..]) {
                (None, _) if course.iter().any(is_its) => {}
                (Some(_), []) if grades.shard.is_some() => {}
                (None, _) => warnings.push(format!("{} was not used: no such lesson was graded", entry.title())),
                (Some(_), []) => warnings.push(format!("{} was not used: no such student was graded", entry.title())),
                (Some(lesson), &[student]) if chosen.iter().any(|(place, _)| *place == (student, lesson)) => {
                    return Err(refused("is the second for that student and lesson; make them one"));
                }
                (Some(lesson), &[student]) => chosen.push(((student, lesson), entry)),
                (Some(_), _) => return Err(refused("fits more than one student; give the `id`")),
            }
        }
        for (at, student) in grades.students.iter_mut().enumerate() {
            for (lesson, mark) in student.marks.iter_mut().enumerate() {
                let entry = chosen.iter().find(|(place, _)| *place == (at, lesson)).map(|(_, entry)| *entry);
                self.adjust(mark, student.late, None);
                mark.score_without_entry = entry.and(mark.score);
                self.adjust(mark, student.late, entry);
                let concern = self.concern(mark, student.late, entry);
                warnings.extend(concern.map(|what| format!("{}, {}: {what}", student.who.label(), mark.lesson)));
            }
            student.score = student.marks.iter().map(|mark| mark.score).sum();
        }
        Ok(warnings.iter().map(|warning| format!("{}: {warning}", self.path.display())).collect())
    }

    /// First the points that are added, then the penalty for being late. A `score` is final.
    fn adjust(&self, mark: &mut Mark, late: bool, entry: Option<&Entry>) {
        (mark.score, mark.adjustments) = (mark.earned(), Vec::new());
        let comment = entry.map_or("", |entry| entry.comment.trim());
        if let Some(score) = entry.and_then(|entry| entry.score) {
            return mark.change_to(score, format!("set by the teacher: {comment}"));
        }
        let Some(mut score) = mark.score else { return };
        match entry.and_then(|entry| entry.add) {
            Some(points) => {
                score = (score + points).max(Points::ZERO);
                mark.change_to(score, format!("changed by the teacher: {comment}"));
            }
            None if comment.is_empty() => {}
            None => mark.change_to(score, format!("the teacher's comment: {comment}")),
        }
        let days = entry.and_then(|entry| entry.days_late).unwrap_or(late.into());
        let Some(policy) = self.late.as_ref().filter(|_| days > 0) else { return };
        let extension = entry.map_or(0, |entry| entry.extension_days);
        let percent = match days.saturating_sub(extension) {
            over if policy.max_days.is_some_and(|most| over > most) => 100.0,
            over => (f64::from(over) * policy.percent_per_day).min(100.0),
        };
        let excused =
            if extension > 0 { format!(", with an extension of {}", counted(extension, "day")) } else { "".into() };
        let cost = if percent > 0.0 { format!("{}% off", Points::nearest(percent)) } else { "no penalty".into() };
        mark.change_to(score - score.percent(percent), format!("{} late{excused}: {cost}", counted(days, "day")));
    }

    fn concern(&self, mark: &Mark, late: bool, entry: Option<&Entry>) -> Option<String> {
        let (set, days) = (entry.and_then(|entry| entry.score), entry.and_then(|entry| entry.days_late));
        Some(match (mark.score, mark.earned()) {
            (Some(score), _) if score > mark.max_score => format!("{score} is more than the {} points", mark.max_score),
            (Some(score), Some(earned)) if set.is_some() && score < earned => {
                format!("the `score` of {score} is less than the {earned} that the work earns")
            }
            (None, _) if entry.is_some_and(|entry| entry.add.is_some()) => {
                "the work is ungraded, so there is nothing to `add` to; give a `score`".into()
            }
            _ if late && self.late.is_some() && set.is_none() && days.is_none() => {
                "Canvas says only that it is late, which counts as 1 day; give `days_late` if it was more".into()
            }
            _ => return None,
        })
    }
}

impl Entry {
    fn title(&self) -> String {
        let who = self.id.map(|id| id.to_string()).or(self.name.clone()).unwrap_or_else(|| "nobody".into());
        format!("the entry for {who} in {}", self.lesson)
    }

    /// An `id` decides alone, so that a name beside it can be for the reader.
    fn is_for(&self, who: &Identity) -> bool {
        match self.id {
            Some(id) => who.canvas_id.or(who.moodle_id) == Some(id),
            None => self.name.as_ref().is_some_and(|name| words(name) == words(&who.name)),
        }
    }
}

impl Mark {
    fn change_to(&mut self, score: Points, comment: String) {
        self.adjustments.push(Adjustment { points: score - self.score.unwrap_or_default(), comment });
        self.score = Some(score);
    }
}
