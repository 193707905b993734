//! A class's grades, as plain data. These are the fields of `grade --format json`, from which every other format is made.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Shard;
use super::points::{self, Criterion};
use crate::finding::Finding;
use crate::lesson::{Lesson, Points, Verdict};

/// The version of this format.
pub(super) const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Grades {
    pub schema: u32,
    #[serde(flatten)]
    pub basis: Basis,
    /// Which part of the class this is, unless it is all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// What was among the submissions and is nobody's work.
    pub notices: Vec<String>,
    pub students: Vec<Student>,
}

/// All that grades depend on. Parts that share it can be merged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Basis {
    pub warplings: String,
    pub compiler: String,
    pub input_seed: u64,
    /// Whether each student's own seed was drawn from that one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub per_student: bool,
    pub lessons: Vec<Assignment>,
    /// A hash of the whole class's names and sources.
    pub submissions: String,
}

/// A lesson as it was graded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub name: String,
    pub max_score: Points,
    /// A hash of its manifest, its stages and the right answers.
    pub digest: String,
}

/// Whose work it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub name: String,
    /// Canvas's number for the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub canvas_id: Option<u64>,
    /// Moodle's number for the participant, which holds for one assignment only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moodle_id: Option<u64>,
}

impl Identity {
    /// The name, and the number that tells namesakes apart.
    pub fn label(&self) -> String {
        self.canvas_id.or(self.moodle_id).map_or_else(|| self.name.clone(), |id| format!("{} ({id})", self.name))
    }

    /// What a class is sorted by.
    pub fn order(&self) -> (String, Self) {
        (self.name.to_lowercase(), self.clone())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Student {
    #[serde(flatten)]
    pub who: Identity,
    pub late: bool,
    /// Their own seed, if each student has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_seed: Option<u64>,
    /// The sum of the marks, unless one of them is ungraded.
    pub score: Option<Points>,
    pub max_score: Points,
    /// One for each lesson, in order.
    pub marks: Vec<Mark>,
}

/// What one student got in one lesson.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub lesson: String,
    /// The file that was taken, as the teacher would name it.
    pub file: Option<String>,
    /// None where the work is left to the teacher.
    pub score: Option<Points>,
    pub max_score: Points,
    /// None where the runner was not reached, or could not say.
    pub verdict: Option<Verdict>,
    /// Why the marks are not full, in a line.
    pub reason: Option<String>,
    /// The kinds of its error findings, or else a name for what is wrong.
    pub faults: BTreeSet<String>,
    /// What the teacher should look at. Students are not shown these.
    pub flags: Vec<String>,
    pub parts: Vec<Part>,
    pub findings: Vec<ShownFinding>,
    /// What the teacher's overrides have done to the sum of the parts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<Adjustment>,
    /// If the overrides have an entry for this mark, its score under the late policy alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_without_entry: Option<Points>,
}

/// A change to a mark, and what the student is told about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Adjustment {
    pub points: Points,
    pub comment: String,
}

impl std::fmt::Display for Adjustment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.points == Points::ZERO {
            f.write_str(&self.comment)
        } else {
            write!(f, "{} ({:+})", self.comment, self.points)
        }
    }
}

impl Mark {
    pub(super) fn blank(lesson: &Lesson) -> Self {
        Self { lesson: lesson.name().into(), max_score: points::max_score(lesson), ..Self::default() }
    }

    /// The mark that is left to the teacher.
    pub(super) fn ungraded(lesson: &Lesson, reason: String) -> Self {
        Self { reason: Some(reason), ..Self::blank(lesson) }
    }

    /// The mark where there is no kernel to judge.
    pub(super) fn zero(lesson: &Lesson, fault: &str, reason: String) -> Self {
        let lost = |criterion| Part { score: Points::ZERO, reason: Some(reason.clone()), ..Part::earned(criterion) };
        let parts = points::criteria(lesson).iter().map(lost).collect();
        Self { score: Some(Points::ZERO), faults: [fault.into()].into(), parts, ..Self::ungraded(lesson, reason) }
    }

    /// The score before any adjustment, unless the work could not be graded.
    pub fn earned(&self) -> Option<Points> {
        self.parts.iter().map(|part| part.score).reduce(|sum, score| sum + score)
    }

    /// Whether its score is what its parts and adjustments make.
    pub fn adds_up(&self) -> bool {
        let changes = self.adjustments.iter().map(|adjustment| adjustment.points);
        self.score == self.earned().into_iter().chain(changes).reduce(|sum, points| sum + points)
    }

    /// Whether no kernel was launched, so that every part is lost for the mark's one reason.
    pub fn never_ran(&self) -> bool {
        self.parts.iter().all(|part| !part.ran)
    }
}

/// The points of one case or one output, or those for being free of faults.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Part {
    pub name: String,
    pub score: Points,
    pub max_score: Points,
    pub ran: bool,
    /// Why it was lost, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The flags of `check` that show that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay_flags: Option<String>,
    /// The whole command, for the teacher's copy of the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    /// How the kernel was launched there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<String>,
    /// If a hidden case lost it, that case's verdict, which is all that the student is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden: Option<Verdict>,
}

impl Part {
    pub(super) fn earned(Criterion { name, points, .. }: &Criterion) -> Self {
        Self { name: name.clone(), score: *points, max_score: *points, ..Self::default() }
    }
}

/// A finding with what it takes from the source, which the grades do not keep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShownFinding {
    #[serde(flatten)]
    pub finding: Finding,
    /// The text of its first line.
    pub code: Option<String>,
    /// As `check` would draw it.
    pub rendered: String,
    /// Whether only hidden cases show it, so that the student does not see it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}
