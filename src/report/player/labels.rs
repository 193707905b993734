//! The few words on the player's buttons, rows, boxes and badges.

use super::script::{Badge, Label};
use crate::analysis::Action;
use crate::finding::{Finding, Kind, Thread};
use crate::lesson::Verdict;
use crate::replay::{Cell, Fault, Mark, Outcome, Schedule, Step};
use crate::report::html::Tone;
use crate::report::table::counted;
use crate::sim::lanes::LANES;

/// One of several errors, by its kind and its main line.
pub(super) fn error(number: usize, error: &Finding) -> String {
    let line = error.locations.first().map_or(String::new(), |place| format!(", line {}", place.line));
    format!("{number}. {}{line}", error.kind)
}

pub(super) fn verdict(verdict: Verdict) -> Badge {
    Badge { text: verdict.to_string(), tone: Tone::of(verdict) }
}

pub(super) fn row(thread: &Thread) -> Label {
    let detail = format!("block {}, warp {}", thread.block, thread.thread / LANES as u32);
    Label { name: format!("thread {}", thread.thread), detail }
}

pub(super) fn cell(cell: &Cell) -> Label {
    let detail = match cell.block {
        _ if cell.outside => "outside the array".into(),
        Some(block) => format!("shared, block {block}"),
        None => "global memory".into(),
    };
    Label { name: cell.name.clone(), detail }
}

pub(super) fn action(action: Action) -> &'static str {
    match action {
        Action::Read => "read",
        Action::Write => "write",
        Action::Atomic => "atomic",
        Action::Barrier => "barrier",
        Action::SyncWarp => "sync-warp",
        Action::Fence => "fence",
    }
}

/// What parts a step from the one before it.
pub(super) fn edge(before: &Step, step: &Step) -> Option<String> {
    let launch = (step.launch != before.launch).then(|| format!("launch {}", step.launch + 1));
    launch.or((step.skipped > 0).then(|| format!("{} later", counted(step.skipped as u64, "step"))))
}

pub(super) fn outcome(schedule: &Schedule) -> Badge {
    let (text, tone) = match (schedule.outcome, schedule.key_mark()) {
        (Outcome::Fault, Some(mark)) => (title(&mark.fault), tone(mark)),
        (Outcome::Fault | Outcome::NotSeen, _) => ("not seen here", Tone::Doubtful),
        (Outcome::Right, _) => ("right", Tone::Good),
        (Outcome::RightByLuck, _) => ("right by luck", Tone::Doubtful),
        (Outcome::Varies, _) => ("output varies", Tone::Doubtful),
        (Outcome::LuckyHere, _) => ("lucky here", Tone::Doubtful),
        (Outcome::WrongElsewhere, _) => ("wrong elsewhere", Tone::Doubtful),
        (Outcome::Wrong, _) => ("wrong", Tone::Bad),
    };
    Badge { text: text.into(), tone }
}

pub(super) fn tone(mark: &Mark) -> Tone {
    if mark.harms { Tone::Bad } else { Tone::Doubtful }
}

pub(super) fn title(fault: &Fault) -> &'static str {
    match fault {
        Fault::Unordered => "race",
        Fault::Overwrites => "overwritten",
        Fault::Early(_) => "read too early",
        Fault::Late(_) => "read too late",
        Fault::LostUpdate { .. } => "update lost",
        Fault::Stale => "stale read",
        Fault::WrongOutput => "wrong value",
        Fault::Reported(Kind::OutOfBounds, _) => "out of bounds",
        Fault::Reported(Kind::Uninitialized, _) => "never written",
        Fault::Reported(Kind::BarrierDivergence, _) => "barriers differ",
        Fault::Reported(..) => "fault",
    }
}
