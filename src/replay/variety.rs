//! Picks, from many schedules of the same threads, the few that differ most.

use std::collections::BTreeSet;
use std::mem::discriminant;

use super::{Outcome, Schedule};

/// The most schedules that a reader is offered, and how many are offered even if they end alike.
const MOST_SCHEDULES: usize = 4;
const USUAL_SCHEDULES: usize = 3;

/// The first schedule and the one that is known to show the fault, then one whose output is wrong, then those that end
/// in another way, and last those that only differ in their order.
pub(super) fn most_varied(schedules: Vec<Schedule>, known_seed: u64) -> Vec<Schedule> {
    type Differ<'a> = &'a dyn Fn(&Schedule, &Schedule) -> bool;
    let reordered = |a: &Schedule, b: &Schedule| !order(a).eq(order(b));
    let fault = |schedule: &Schedule| schedule.key_mark().map(|mark| (discriminant(&mark.fault), mark.harms));
    let rounds: [(usize, Differ<'_>); 5] = [
        (MOST_SCHEDULES, &|new, kept| new.seed == known_seed && (reordered(new, kept) || fault(new) != fault(kept))),
        (MOST_SCHEDULES, &|new, kept| new.right == Some(false) && kept.right != Some(false)),
        (MOST_SCHEDULES, &|new, kept| new.key.is_some() && fault(new) != fault(kept)),
        (MOST_SCHEDULES, &|new, kept| new.key.is_some() && new.last_values() != kept.last_values()),
        (USUAL_SCHEDULES, &|new, kept| new.outcome != Outcome::NotSeen && reordered(new, kept)),
    ];
    let worth_watching: Vec<_> = schedules.into_iter().filter(|schedule| !schedule.steps.is_empty()).collect();
    let mut kept = BTreeSet::from([0]);
    for (most, differ) in rounds {
        for (index, schedule) in worth_watching.iter().enumerate() {
            if kept.len() < most && kept.iter().all(|&known| known != index && differ(schedule, &worth_watching[known]))
            {
                kept.insert(index);
            }
        }
    }
    let mut chosen: Vec<_> = (0..).zip(worth_watching).filter(|it| kept.contains(&it.0)).map(|it| it.1).collect();
    chosen.sort_by_key(|schedule| schedule.seed);
    chosen
}

/// Who does what when, without the values.
fn order(schedule: &Schedule) -> impl Iterator<Item = impl PartialEq> {
    let steps = schedule.steps.iter().enumerate();
    steps.flat_map(|(index, step)| step.moves.iter().map(move |it| (index, it.thread, it.action, it.cell)))
}
