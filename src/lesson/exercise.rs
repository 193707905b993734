//! What a manifest says of a lesson's two exercises: hints for a particular fault, and the rules of the second.

use serde::Deserialize;

use super::{Lesson, Limit, Verdict};
use crate::finding::Kind;

/// Begins the name of a second exercise, and so the paths of its files.
pub(crate) const SECOND: &str = "write/";

/// A hint, which a manifest gives as a string or as `{ when = [...], text = "..." }`.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "SpelledHint")]
pub(crate) struct Hint {
    pub text: String,
    /// What it helps with. Empty means anything.
    when: Vec<Symptom>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a hint in quotes, or { when = [...], text = \"...\" } with kinds of finding or verdicts"
)]
enum SpelledHint {
    Always(String),
    Sometimes { when: Vec<Symptom>, text: String },
}

impl From<SpelledHint> for Hint {
    fn from(spelled: SpelledHint) -> Self {
        match spelled {
            SpelledHint::Always(text) => Self { text, when: Vec::new() },
            SpelledHint::Sometimes { when, text } => Self { text, when },
        }
    }
}

impl Hint {
    pub fn is_for_anything(&self) -> bool {
        self.when.is_empty()
    }

    /// Whether it names one of these symptoms.
    pub fn is_for(&self, symptoms: &[Symptom]) -> bool {
        self.when.iter().any(|symptom| symptoms.contains(symptom))
    }
}

/// Something that a check says of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged)]
pub(crate) enum Symptom {
    Finding(Kind),
    Verdict(Verdict),
}

/// The `[write]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Writing {
    /// Follows the lesson's task.
    task: String,
    /// Take the place of the lesson's, which are about the starter.
    hints: Vec<Hint>,
    /// Hold as well as the lesson's.
    #[serde(rename = "budget")]
    pub limits: Vec<Limit>,
}

impl Lesson {
    /// The lesson as its second exercise sets it. The explanation is left out, since it is about the starter's bug.
    pub(crate) fn for_writing(&self) -> Self {
        let mut manifest = self.manifest.clone();
        let Writing { task, hints, limits } = std::mem::take(&mut manifest.write);
        manifest.task = format!("{}\n\n{}", manifest.task.trim(), task.trim());
        manifest.advice = hints;
        manifest.limits.extend(limits);
        manifest.explanation.clear();
        Self { manifest: manifest.with_released_fields(), ..self.clone() }
    }
}
