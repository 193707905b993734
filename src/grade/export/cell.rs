//! Decides what becomes of a grade that a gradebook has already. One that a person may have typed is never lost unsaid.

use super::sheet;
use crate::grade::grades::{Mark, Student};
use crate::lesson::Points;

/// One student's grade in one column.
pub(super) struct Cell<'a> {
    pub student: &'a Student,
    /// The marks that the column adds up.
    pub marks: &'a [Mark],
    /// What the column is out of.
    pub possible: f64,
    /// What the gradebook has now.
    pub old: &'a str,
}

impl Cell<'_> {
    /// The new grade, unless the old one is to stay. An old one that differs is replaced only if the teacher says so, or
    /// if it is what we gave before the overrides changed that.
    pub fn fill(&self, replace: bool, warnings: &mut Vec<String>) -> Option<String> {
        let new = self.scaled(|mark| mark.score)?;
        let holds = |grade: Option<Points>| grade.is_some() && grade == sheet::number(self.old).map(Points::nearest);
        if !self.old.is_empty() && !holds(Some(new)) {
            let before = [self.scaled(Mark::earned), self.scaled(|mark| mark.score_without_entry.or(mark.score))];
            let (who, old) = (self.student.who.label(), self.old);
            if !replace && !before.into_iter().any(holds) {
                warnings
                    .push(format!("{who} keeps the gradebook's {old}, and not the new {new}; --replace changes that"));
                return None;
            }
            warnings.push(format!("{who} had {old} in the gradebook, and now has {new}"));
        }
        Some(new.to_string())
    }

    fn scaled(&self, score: fn(&Mark) -> Option<Points>) -> Option<Points> {
        let total = self.marks.iter().map(score).sum::<Option<Points>>()?;
        Some(Points::nearest(total.share_of(self.marks.iter().map(|mark| mark.max_score).sum()) * self.possible))
    }
}
