//! One recorded run, and the questions that are asked of its events.

use std::collections::BTreeSet;

use super::cell::{CellKey, cell_key};
use crate::analysis::{Action, Event, History, Touch};
use crate::finding::{Finding, Location};
use crate::lesson::Arrays;

/// One recorded run.
pub(super) struct Run {
    pub seed: u64,
    pub history: History,
    /// Whether it matched the CPU, where there is a CPU to match.
    pub right: Option<bool>,
    pub outputs: Arrays,
}

impl Run {
    pub fn new(seed: u64, mut history: History, right: Option<bool>, outputs: Arrays) -> Self {
        // A cell that was given an undefined value counts as undefined, but a reader who saw the write expects its bits.
        let mut written = BTreeSet::<(u32, CellKey)>::new();
        for event in &mut history.trace.events {
            let Some(cell) = cell_key(event).map(|key| (event.launch, key)) else { continue };
            let known = if writes(event) { !written.insert(cell) } else { written.contains(&cell) };
            event.touch.iter_mut().for_each(|touch| touch.defined |= known);
        }
        Self { seed, history, right, outputs }
    }

    pub fn events(&self) -> &[Event] {
        &self.history.trace.events
    }
}

/// The events that touch memory.
pub(super) fn touches(events: &[Event]) -> impl DoubleEndedIterator<Item = (&Event, &Touch)> + Clone {
    events.iter().filter_map(|event| Some((event, event.touch.as_ref()?)))
}

pub(super) fn writes(event: &Event) -> bool {
    matches!(event.action, Action::Write | Action::Atomic)
}

pub(super) fn covers(touch: &Touch, address: u64) -> bool {
    address.wrapping_sub(touch.element.address) < touch.bytes.into()
}

pub(super) fn is_at(event: &Event, place: &Location) -> bool {
    event.line == place.line && event.file == place.file
}

/// Whether two events are on the two main lines of a race, in either order.
pub(super) fn on_lines_of(race: &Finding, a: &Event, b: &Event) -> bool {
    let Some(first) = race.locations.first() else { return false };
    let second = race.locations.get(1).unwrap_or(first);
    (is_at(a, first) && is_at(b, second)) || (is_at(a, second) && is_at(b, first))
}
