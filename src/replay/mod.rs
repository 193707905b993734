//! Runs a kernel or a program again, to record how one of its faults comes about. The player in `report` draws the result.
//!
//! A [`Subject`] is what can be run again. `focus` chooses the few threads and memory cells that matter, `marks` finds
//! the fault in each recorded run, and `scheduler` cuts the run down to the steps around it. Nothing here decides whether
//! two accesses are ordered: each run comes with the pairs that the race analysis found in it.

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
mod subject;
mod variety;

use std::collections::BTreeMap;

pub(crate) use cell::{Cell, Value};
pub(crate) use lesson::{Entry, of_lesson};
pub(crate) use marks::Fault;
pub(crate) use outcome::{Answer, Outcome};
#[cfg(unix)]
pub(crate) use program::of_program;
pub(crate) use schedule::{Mark, Move, Schedule, Step};
pub use subject::Subject;

use crate::finding::{Finding, Kind, Thread};
use crate::lesson::Verdict;
use focus::Focus;
use marks::Target;
use scheduler::Scheduler;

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

/// A few threads and memory cells of one kernel or program, step by step under several schedules.
pub struct Replay {
    pub(crate) name: String,
    /// The lesson's case that was run.
    pub(crate) case: Option<String>,
    /// The kernel's verdict over all cases.
    pub(crate) verdict: Option<Verdict>,
    /// The error that it follows, if it follows one.
    pub(crate) error: Option<Finding>,
    pub(crate) threads: Vec<Thread>,
    pub(crate) cells: Vec<Cell>,
    pub(crate) schedules: Vec<Schedule>,
    /// The text of each file that its steps visit.
    pub(crate) sources: BTreeMap<String, String>,
}

/// Replays kernels side by side. The selection applies to the first, and if that has no fault to show, there are no replays.
///
/// A later kernel with a fault of its own is shown on that. Any other is shown on the threads and cells of the first.
pub fn compare(subjects: &mut [Subject<'_>], selection: &Selection) -> Result<Vec<Replay>, Error> {
    let Some((first, later)) = subjects.split_first_mut() else { return Ok(Vec::new()) };
    let Some((focus, replay)) = first_fault(first, selection)? else { return Ok(Vec::new()) };
    let (mut replays, selection) = (vec![replay], Selection { seeds: selection.seeds.clone(), ..Selection::default() });
    for subject in later {
        let replay = match first_fault(subject, &selection)? {
            Some((_, replay)) => replay,
            None => {
                let focus = focus.again_in(subject, subject.plan == first.plan)?;
                record(subject, &focus, None, &selection.seeds)?
            }
        };
        replays.extend(replay.schedules.iter().any(|schedule| !schedule.steps.is_empty()).then_some(replay));
    }
    Ok(replays)
}

/// Replays each error of one subject. After the first, an error costs only the one run that first showed it.
fn each_error(subject: &mut Subject<'_>) -> Result<Vec<Replay>, Error> {
    let Some((_, first)) = first_fault(subject, &Selection::default())? else { return Ok(Vec::new()) };
    let errors = errors(subject).into_iter().skip_while(|error| Some(error) != first.error.as_ref());
    let later: Vec<_> = errors.take(MOST_ERRORS).skip(1).collect();
    let mut replays = vec![first];
    for error in later {
        let focus = Focus::narrow(&error);
        let replay = record(subject, &focus, Some(Target::Error(&error)), &[focus.seed])?;
        replays.extend(replay.shows_fault().then_some(replay));
    }
    Ok(replays)
}

/// Whether a replay can follow a finding. A hang has no step at which it happens.
fn can_follow(finding: &Finding) -> bool {
    finding.is_error() && finding.kind != Kind::Hang && !finding.threads.is_empty()
}

fn errors(subject: &Subject<'_>) -> Vec<Finding> {
    subject.findings.iter().filter(|finding| can_follow(finding)).cloned().collect()
}

/// The first error that shows in a recorded run, or else the first wrong element of the output.
fn first_fault(subject: &mut Subject<'_>, selection: &Selection) -> Result<Option<(Focus, Replay)>, Error> {
    // Some errors lie in what a run does not record, such as a shuffle or a pointer that leads nowhere.
    for error in errors(subject).iter().skip(selection.skip).take(MOST_ERRORS) {
        let (focus, replay) = follow(subject, error, selection)?;
        if !replay.shows_fault() {
            continue;
        }
        let harmless = !replay.schedules.iter().any(|schedule| schedule.key_mark().is_some_and(|mark| mark.harms));
        let harmful = if harmless { harm::occurrence(subject, error, selection.search)? } else { None };
        let other = harmful.map(|harmful| follow(subject, &harmful, selection)).transpose()?;
        let (focus, replay) = other.filter(|(_, replay)| replay.shows_fault()).unwrap_or((focus, replay));
        return Ok(Some((focus, Replay { error: Some(error.clone()), ..replay })));
    }
    let Some(focus) = Focus::on_wrong_output(subject)?.filter(|_| selection.skip == 0) else { return Ok(None) };
    let replay = record(subject, &focus, Some(Target::WrongOutput), &selection.seeds)?;
    Ok(replay.schedules.iter().any(|schedule| !schedule.steps.is_empty()).then_some((focus, replay)))
}

fn follow(subject: &mut Subject<'_>, error: &Finding, selection: &Selection) -> Result<(Focus, Replay), Error> {
    let focus = Focus::on_error(subject, error, selection)?;
    let replay = record(subject, &focus, Some(Target::Error(error)), &selection.seeds)?;
    Ok((focus, replay))
}

/// Records the focus under these seeds. If none is given, it tries many and keeps those that are worth watching.
fn record(
    subject: &mut Subject<'_>,
    focus: &Focus,
    target: Option<Target<'_>>,
    seeds: &[u64],
) -> Result<Replay, Error> {
    let tried = if seeds.is_empty() { subject.seeds(focus.seed) } else { seeds.to_vec() };
    let runs = tried.into_iter().map(|seed| subject.run(seed, focus.filter())).collect::<Result<Vec<_>, _>>()?;
    let scheduler = Scheduler::new(subject, focus, target, &runs);
    let schedules: Vec<_> = runs.iter().map(|run| scheduler.schedule(run)).collect();
    let schedules = if seeds.is_empty() { variety::most_varied(schedules, focus.seed) } else { schedules };
    let mut sources = BTreeMap::new();
    for step in schedules.iter().flat_map(|schedule| &schedule.steps) {
        if !sources.contains_key(&step.file) {
            sources.extend((subject.source)(&step.file).map(|text| (step.file.clone(), text)));
        }
    }
    Ok(Replay {
        name: subject.name.clone(),
        case: subject.problem.map(|problem| problem.case.name.clone()),
        verdict: subject.verdict,
        error: target.and_then(Target::error).cloned(),
        threads: focus.threads.clone(),
        cells: scheduler.into_cells(),
        schedules,
        sources,
    })
}

impl Replay {
    fn shows_fault(&self) -> bool {
        self.schedules.iter().any(|schedule| schedule.key.is_some())
    }
}
