//! How a kernel fared: what a manifest promises and what the runner gives.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How a kernel fared, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    expecting = "expected a verdict: correct, slow, lucky, wrong, nondeterministic or faulted"
)]
pub enum Verdict {
    /// Every run matches the CPU, and there is no error finding.
    Correct,
    /// Correct, but over a budget.
    Slow,
    /// Every run matches, but there is an error finding.
    Lucky,
    /// Wrong, in the same way every run.
    Wrong,
    /// Runs on one input differ.
    Nondeterministic,
    /// It did not compile, or did not finish.
    Faulted,
    /// The simulator cannot run it, which is neither a pass nor the learner's fault. In JSON this is `null`.
    #[serde(untagged)]
    Undecided,
}

impl Verdict {
    /// Whether the kernel gives right answers and has no fault, however slowly.
    pub fn is_right(self) -> bool {
        self <= Self::Slow
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::Undecided { f.pad("no verdict") } else { self.serialize(f) }
    }
}
