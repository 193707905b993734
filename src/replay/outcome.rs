//! How one schedule ends: what its cells hold beside the CPU's, and a verdict on what it shows.

use super::run::{Run, touches};
use super::{Cell, Mark};
use crate::finding::Thread;
use crate::lesson::{Arrays, Number};

/// A cell that is an element of the output.
pub(crate) struct Answer {
    pub cell: usize,
    /// What the run left in it.
    pub given: Number,
    /// What the CPU has.
    pub wanted: Number,
}

/// What a schedule shows, in short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// The fault of its key step.
    Fault,
    /// The fault does not show, and there is no right answer to compare with.
    NotSeen,
    Right,
    /// The output is right, though the kernel has an error.
    RightByLuck,
    /// The output is near enough, but other seeds give other outputs.
    Varies,
    /// The race does these threads no harm, but the output is wrong.
    LuckyHere,
    /// Nothing is wrong with these threads, but the output is wrong.
    WrongElsewhere,
    Wrong,
}

pub(super) fn answers(cells: &[Cell], run: &Run, expected: &Arrays) -> Vec<Answer> {
    let answer = |(index, cell): (usize, &Cell)| {
        let (array, at) = run.history.arrays.values().find_map(|array| Some((array, array.index_of(cell.address)?)))?;
        let element = |arrays: &Arrays| arrays.get(&array.name).filter(|it| at < it.len()).map(|it| it.get(at));
        Some(Answer { cell: index, given: element(&run.outputs)?, wanted: element(expected)? })
    };
    cells.iter().enumerate().filter_map(answer).collect()
}

impl Outcome {
    /// `right_run` is a run with the same focus whose output was right.
    pub(super) fn of(
        run: &Run,
        right_run: Option<&Run>,
        key: Option<&Mark>,
        answers: &[Answer],
        if_right: Self,
    ) -> Self {
        let right_here = match answers {
            [] => right_run.is_some_and(|right_run| values(right_run) == values(run)),
            _ => answers.iter().all(|answer| answer.given == answer.wanted),
        };
        match (key, run.right) {
            (Some(mark), right) if mark.harms || right.is_none() => Self::Fault,
            (_, None) => Self::NotSeen,
            (_, Some(true)) => if_right,
            (Some(_), Some(false)) if right_here => Self::LuckyHere,
            (None, Some(false)) if right_here => Self::WrongElsewhere,
            (_, Some(false)) => Self::Wrong,
        }
    }
}

/// The values that each thread reads and writes, whatever the order among threads.
fn values(run: &Run) -> Vec<(Thread, u64)> {
    let mut values: Vec<_> = touches(run.events()).map(|(event, touch)| (event.thread, touch.after)).collect();
    values.sort_by_key(|(thread, _)| *thread);
    values
}
