//! Chooses which steps of a long run to show.

use std::collections::BTreeSet;

/// The most steps that are shown, and how many of those may follow the fault.
const MOST_STEPS: usize = 40;
const STEPS_AFTER: usize = 12;

/// Which of `count` steps to show: the `needed` ones however far off they are, and then those around the `key`.
pub(super) fn window(count: usize, key: Option<usize>, needed: BTreeSet<usize>) -> BTreeSet<usize> {
    let end = key.map_or(0, |key| key + 1 + STEPS_AFTER).max(MOST_STEPS).min(count);
    let mut shown = needed;
    for step in (0..end).rev() {
        if shown.len() < MOST_STEPS {
            shown.insert(step);
        }
    }
    shown
}
