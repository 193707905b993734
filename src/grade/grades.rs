//! A class's grades, as plain data. These are the fields of `grade --format json`, from which every other format is made.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Shard;
use crate::finding::Finding;
use crate::lesson::Verdict;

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
    pub lessons: Vec<Assignment>,
    /// A hash of the whole class's names and sources.
    pub submissions: String,
}

/// A lesson as it was graded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub name: String,
    pub max_score: u64,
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
    /// The sum of the marks, unless one of them is ungraded.
    pub score: Option<u64>,
    pub max_score: u64,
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
    pub score: Option<u64>,
    pub max_score: u64,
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
}

impl Mark {
    /// Whether no kernel was launched, so that every part is lost for the mark's one reason.
    pub fn never_ran(&self) -> bool {
        self.parts.iter().all(|part| !part.ran)
    }
}

/// The points of one case, or those for being free of faults.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    pub name: String,
    pub score: u64,
    pub max_score: u64,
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
}
