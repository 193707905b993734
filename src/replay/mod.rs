//! Runs a kernel or a program again, to record how one of its faults comes about. The player in `report` draws the result.
//!
//! A [`Subject`] is what can be run again. `focus` chooses the few threads and memory cells that matter, `marks` finds
//! the fault in each recorded run, and `scheduler` cuts the run down to the steps around it. Nothing here decides whether
//! two accesses are ordered: each run comes with the pairs that the race analysis found in it. `threads` leads through
//! those steps, and `streams` does the like for a race between pieces of queued work.

mod cell;
mod focus;
mod harm;
mod lesson;
mod marks;
mod outcome;
#[cfg(unix)]
mod program;
mod run;
mod schedule;
mod scheduler;
mod streams;
mod subject;
mod threads;
mod variety;
mod window;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use cell::{Cell, Value};
pub(crate) use lesson::{Entry, of_lesson};
pub(crate) use marks::Fault;
pub(crate) use outcome::{Answer, Outcome};
#[cfg(unix)]
pub(crate) use program::of_program;
pub(crate) use schedule::{Mark, Move, Schedule, Step};
pub(crate) use streams::{HostStep, Streams};
pub use subject::Subject;
pub(crate) use threads::Threads;

use crate::finding::{Finding, Thread};
use crate::lesson::Verdict;
use focus::Focus;
use threads::Followed;

/// The most errors of one kernel or program that are replayed.
const MOST_ERRORS: usize = 12;

/// What to show. The default follows the first error that names its threads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// How many such errors to pass over.
    pub skip: usize,
    /// These threads, and not the finding's.
    pub threads: Vec<Thread>,
    /// These cells, named as findings name them.
    pub cells: Vec<String>,
    /// These schedules.
    pub seeds: Vec<u64>,
    /// If no known seed gives a wrong output, look for one. That takes many more runs.
    pub search: bool,
}

/// Why there is no replay.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The lesson cannot be used.
    #[error(transparent)]
    Lesson(#[from] crate::lesson::Error),
    /// The program cannot be run again.
    #[cfg(unix)]
    #[error(transparent)]
    Program(#[from] crate::program::Error),
    /// The selection names a cell that the threads never touch.
    #[error("the threads do not touch `{cell}`; choose from {known}")]
    NoSuchCell {
        /// As it was given.
        cell: String,
        /// Some that they do touch.
        known: String,
    },
}

/// What the player shows of one kernel, or of one error.
pub struct Replay {
    pub(crate) name: String,
    /// The lesson's case that was run.
    pub(crate) case: Option<String>,
    /// The kernel's verdict over all cases.
    pub(crate) verdict: Option<Verdict>,
    /// The error that it follows, if it follows one.
    pub(crate) error: Option<Finding>,
    pub(crate) view: View,
    /// The text of each file that its steps visit.
    pub(crate) sources: BTreeMap<String, String>,
}

/// What the rows of a replay are.
pub(crate) enum View {
    Threads(Threads),
    Streams(Box<Streams>),
}

impl Replay {
    fn new(subject: &Subject<'_>, error: Option<Finding>, view: View) -> Self {
        let files: BTreeSet<_> = match &view {
            View::Threads(it) => it.schedules.iter().flat_map(|it| &it.steps).map(|step| &step.file).collect(),
            View::Streams(it) => it.steps.iter().flat_map(|step| &step.place).map(|place| &place.file).collect(),
        };
        let sources = files.into_iter().filter_map(|file| Some((file.clone(), (subject.source)(file)?))).collect();
        let case = subject.problem.map(|problem| problem.case.name.clone());
        Self { name: subject.name.clone(), case, verdict: subject.verdict, error, view, sources }
    }
}

/// Replays kernels side by side. The selection applies to the first, and if that has no fault to show, there are no replays.
///
/// A later kernel with a fault of its own is shown on that. Any other is shown on the threads and cells of the first.
pub fn compare(subjects: &mut [Subject<'_>], selection: &Selection) -> Result<Vec<Replay>, Error> {
    let Some((first, later)) = subjects.split_first_mut() else { return Ok(Vec::new()) };
    // Streams have no threads to follow into a right stage, so only the stages with such a race are shown.
    if let Some(replay) = race_of_streams(first, selection.skip)? {
        let later = later.iter_mut().filter_map(|subject| race_of_streams(subject, 0).transpose());
        return [Ok(replay)].into_iter().chain(later).collect();
    }
    let Some(Followed { error, focus, view }) = threads::first_fault(first, selection)? else { return Ok(Vec::new()) };
    let mut replays = vec![Replay::new(first, error, View::Threads(view))];
    let selection = Selection { seeds: selection.seeds.clone(), ..Selection::default() };
    for subject in later {
        let (error, view) = match threads::first_fault(subject, &selection)? {
            Some(own) => (own.error, own.view),
            None => {
                let focus = focus.again_in(subject, subject.plan == first.plan)?;
                (None, threads::record(subject, &focus, None, &selection.seeds)?)
            }
        };
        replays.extend(view.has_steps().then(|| Replay::new(subject, error, View::Threads(view))));
    }
    Ok(replays)
}

/// The replay of the finding at this place, if that is a race between streams or with the host.
fn race_of_streams(subject: &mut Subject<'_>, at: usize) -> Result<Option<Replay>, Error> {
    let Some(error) = subject.findings.get(at).cloned() else { return Ok(None) };
    let view = streams::follow(subject, &error)?;
    Ok(view.map(|view| Replay::new(subject, Some(error), View::Streams(Box::new(view)))))
}

/// Replays each error of one subject. After the first among threads, an error costs only the run that first showed it.
fn each_error(subject: &mut Subject<'_>) -> Result<Vec<Replay>, Error> {
    let (mut first, mut replays) = (threads::first_fault(subject, &Selection::default())?, Vec::new());
    let mut past_first = false;
    for error in subject.findings.iter().take(MOST_ERRORS).cloned().collect::<Vec<_>>() {
        let view = match first.take_if(|first| first.error.as_ref() == Some(&error)) {
            Some(first) => {
                past_first = true;
                Some(View::Threads(first.view))
            }
            None if past_first && threads::can_follow(&error) => threads::briefly(subject, &error)?.map(View::Threads),
            None => streams::follow(subject, &error)?.map(|view| View::Streams(Box::new(view))),
        };
        replays.extend(view.map(|view| Replay::new(subject, Some(error), view)));
    }
    replays.extend(first.map(|first| Replay::new(subject, first.error, View::Threads(first.view))));
    Ok(replays)
}
