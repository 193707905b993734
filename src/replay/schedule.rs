//! One schedule of a replay, as plain data: its steps, what the cells hold after each, and what goes wrong.

use super::{Answer, Fault, Outcome, Value};
use crate::analysis::Action;
use crate::finding::Thread;

/// The threads in focus under one seed.
pub(crate) struct Schedule {
    pub seed: u64,
    /// What the cells hold before the first step.
    pub start: Vec<Value>,
    pub steps: Vec<Step>,
    /// The step that shows the followed fault best.
    pub key: Option<usize>,
    /// Whether the threads go on after the last step.
    pub goes_on: bool,
    pub answers: Vec<Answer>,
    /// Whether the whole output matched the CPU, where there is a CPU to match.
    pub right: Option<bool>,
    pub outcome: Outcome,
}

/// One instruction of one warp, or one barrier.
pub(crate) struct Step {
    /// How many steps are left out before it.
    pub skipped: usize,
    pub launch: u32,
    pub file: String,
    pub line: u32,
    pub moves: Vec<Move>,
    /// What the cells hold afterwards.
    pub values: Vec<Value>,
    pub mark: Option<Mark>,
    /// The writes that it wipes out, by their [`Move::id`].
    pub undone: Vec<usize>,
}

/// One thread's part in a step.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    /// Tells it from every other move of its run.
    pub id: usize,
    pub thread: Thread,
    pub action: Action,
    pub line: u32,
    pub cell: Option<usize>,
    /// What the cell held.
    pub before: Value,
    /// What the thread wrote or read. A stale read gets another value than the cell held.
    pub after: Value,
}

/// What goes wrong in a step.
pub(crate) struct Mark {
    pub fault: Fault,
    pub at: Move,
    /// The moves that it collides with. The first is the "other event" of [`Fault`].
    pub others: Vec<Move>,
    /// The first few threads that have left the kernel without coming to this barrier.
    pub absent: Vec<Thread>,
    /// Whether it is more than a risk in this run.
    pub harms: bool,
}

impl Schedule {
    pub fn key_mark(&self) -> Option<&Mark> {
        self.steps[self.key?].mark.as_ref()
    }

    pub(super) fn last_values(&self) -> &[Value] {
        self.steps.last().map_or(&self.start, |step| &step.values)
    }
}
