//! Words a race: who did what, why nothing orders them, and what to try.

use super::Words;
use crate::finding::{Access, Distance, Hazard, Operation, Race, Strength};

pub(super) fn words(race: &Race) -> Words {
    let name = &race.element.name;
    let message = match race.hazard {
        Hazard::Race => format!("two threads race on `{name}`"),
        Hazard::Scope => format!("two blocks race on `{name}`, with atomics that hold only within a block"),
        Hazard::Guard => format!("`{name}` is read without an atomic while others update it"),
        Hazard::SameValue => format!("two threads write the same value to `{name}`, in no order"),
        Hazard::Unacquired => {
            format!("`{name}` is handed from one thread to another with no fence on the receiving side")
        }
    };
    Words::new(message)
        .by(&race.later.site, does(&race.later))
        .by(&race.earlier.site, does(&race.earlier))
        .at(&race.also, "this line races in the same way")
        .note(relation(race))
        .help(help(race))
        .about(Some(&race.element))
}

fn does(access: &Access) -> &'static str {
    match access.operation {
        Operation::Read => "reads it",
        Operation::Write => "writes it",
        Operation::Update => "updates it atomically",
    }
}

fn relation(race: &Race) -> &'static str {
    let volatile = [&race.earlier, &race.later].iter().all(|access| access.strength == Strength::Volatile);
    match (race.hazard, race.distance) {
        (Hazard::Unacquired, _) => "the first thread fenced and signalled, and an atomic of the second saw the signal",
        (_, Distance::SameWarp) if volatile => {
            "they are in the same warp, but neither that nor `volatile` keeps its threads in step"
        }
        (_, Distance::SameWarp) => "they are in the same warp, but a warp's threads need not run in step",
        (_, Distance::SameBlock) => "they are in different warps of the same block, with no barrier in between",
        (_, Distance::OtherBlock) => "they are in different blocks, and blocks run in any order",
    }
}

fn help(race: &Race) -> &'static str {
    let Race { earlier, later, .. } = race;
    let one_line = earlier.site.place.as_ref().zip(later.site.place.as_ref()).is_none_or(|(a, b)| a.same_line(b));
    let mixed = (earlier.strength == Strength::Atomic) != (later.strength == Strength::Atomic);
    match (race.hazard, race.distance) {
        (Hazard::Scope, _) => "use the atomic without `_block`, which holds across the whole device",
        (Hazard::Guard, _) => "harmless if a stale value costs only a needless atomic; a `volatile` read says so",
        (Hazard::SameValue, _) => "harmless while nobody reads it meanwhile; to be strict, let one thread write it",
        (Hazard::Unacquired, _) => "call `__threadfence()` after seeing the signal, or a stale value may be read",
        (_, Distance::OtherBlock) if mixed => {
            "move one to a later launch; if the order does not matter, make both atomic"
        }
        _ if mixed => "put `__syncthreads()` between the two; if the order does not matter, make both atomic",
        (_, Distance::OtherBlock) if race.signals => {
            "a flag or a lock orders data only with `__threadfence()` before it is set and after it is seen"
        }
        _ if race.contested => "several threads update it: use an atomic, or give each thread a place of its own",
        (_, Distance::OtherBlock) => "no barrier spans blocks: write to a separate array, or use two launches",
        _ if one_line => "read into a variable, call `__syncthreads()`, and only then write",
        _ if race.both_write() => {
            "if both are to update it, use an atomic; if one is to follow the other, put `__syncthreads()` between"
        }
        (_, Distance::SameBlock) => "put `__syncthreads()` between the two, where the whole block reaches it",
        (_, Distance::SameWarp) => {
            "put `__syncthreads()` between the two, or `__syncwarp()` if they always share a warp"
        }
    }
}
