//! Replays a fault among the threads of a launch.

use super::focus::Focus;
use super::marks::Target;
use super::scheduler::Scheduler;
use super::{Cell, Error, MOST_ERRORS, Schedule, Selection, Subject, harm, variety};
use crate::finding::{Finding, Kind, Thread};

/// A few threads and memory cells, step by step under several schedules.
pub(crate) struct Threads {
    pub threads: Vec<Thread>,
    pub cells: Vec<Cell>,
    pub schedules: Vec<Schedule>,
}

impl Threads {
    pub(super) fn shows_fault(&self) -> bool {
        self.schedules.iter().any(|schedule| schedule.key.is_some())
    }

    pub(super) fn has_steps(&self) -> bool {
        self.schedules.iter().any(|schedule| !schedule.steps.is_empty())
    }
}

/// A fault that has been followed.
pub(super) struct Followed {
    /// `None` for a wrong output.
    pub error: Option<Finding>,
    pub focus: Focus,
    pub view: Threads,
}

/// Whether threads can show a finding. A hang has no step at which it happens.
pub(super) fn can_follow(finding: &Finding) -> bool {
    finding.is_error() && finding.kind != Kind::Hang && !finding.threads.is_empty()
}

/// The first error that shows in a recorded run, or else the first wrong element of the output.
pub(super) fn first_fault(subject: &mut Subject<'_>, selection: &Selection) -> Result<Option<Followed>, Error> {
    let errors = subject.findings.iter().filter(|finding| can_follow(finding));
    // Some errors lie in what a run does not record, such as a shuffle or a pointer that leads nowhere.
    for error in errors.skip(selection.skip).take(MOST_ERRORS).cloned().collect::<Vec<_>>() {
        let first = follow(subject, &error, selection)?;
        if !first.view.shows_fault() {
            continue;
        }
        let other = harmful(subject, &error, &first, selection.search)?;
        let other = other.map(|harmful| follow(subject, &harmful, selection)).transpose()?;
        return Ok(Some(Followed { error: Some(error), ..other.filter(|it| it.view.shows_fault()).unwrap_or(first) }));
    }
    let Some(focus) = Focus::on_wrong_output(subject)?.filter(|_| selection.skip == 0) else { return Ok(None) };
    let view = record(subject, &focus, Some(Target::WrongOutput), &selection.seeds)?;
    Ok(view.has_steps().then_some(Followed { error: None, focus, view }))
}

/// Another occurrence of a race, if the `first` does no harm and that one does.
fn harmful(
    subject: &mut Subject<'_>,
    race: &Finding,
    first: &Followed,
    search: bool,
) -> Result<Option<Finding>, Error> {
    let harms = first.view.schedules.iter().any(|schedule| schedule.key_mark().is_some_and(|mark| mark.harms));
    if harms || race.kind != Kind::DataRace {
        return Ok(None);
    }
    match if first.focus.may_read_stale { harm::stale_occurrence(subject, race)? } else { None } {
        None => harm::occurrence(subject, race, search),
        stale => Ok(stale),
    }
}

/// Only what a finding names, in the one run that first showed it.
pub(super) fn briefly(subject: &mut Subject<'_>, error: &Finding) -> Result<Option<Threads>, Error> {
    let focus = Focus::narrow(error);
    Ok(Some(record(subject, &focus, Some(Target::Error(error)), &[focus.seed])?).filter(Threads::shows_fault))
}

fn follow(subject: &mut Subject<'_>, error: &Finding, selection: &Selection) -> Result<Followed, Error> {
    let focus = Focus::on_error(subject, error, selection)?;
    let view = record(subject, &focus, Some(Target::Error(error)), &selection.seeds)?;
    Ok(Followed { error: Some(error.clone()), focus, view })
}

/// Records the focus under these seeds. If none is given, it tries many and keeps those that are worth watching.
pub(super) fn record(
    subject: &mut Subject<'_>,
    focus: &Focus,
    target: Option<Target<'_>>,
    seeds: &[u64],
) -> Result<Threads, Error> {
    let tried = if seeds.is_empty() { subject.seeds(focus.seed) } else { seeds.to_vec() };
    let runs = tried.into_iter().map(|seed| subject.run(seed, focus.filter())).collect::<Result<Vec<_>, _>>()?;
    let scheduler = Scheduler::new(subject, focus, target, &runs);
    let schedules: Vec<_> = runs.iter().map(|run| scheduler.schedule(run)).collect();
    let schedules = if seeds.is_empty() { variety::most_varied(schedules, focus.seed) } else { schedules };
    Ok(Threads { threads: focus.threads.clone(), cells: scheduler.into_cells(), schedules })
}
