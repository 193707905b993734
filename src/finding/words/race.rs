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
        Hazard::ReadOnlyCache => format!("`{name}` is read through the read-only cache, and this launch writes it"),
        Hazard::Unreleased => {
            format!("`{name}` is handed from one thread to another with no fence on the sending side")
        }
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
        (Hazard::Unreleased, _) => {
            "the second thread saw the first one's signal, but neither `volatile` nor an atomic makes the data arrive first"
        }
        (Hazard::ReadOnlyCache, _) => "that cache may keep an old value until the launch ends, even across a barrier",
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
    let mixed = earlier.strength.is_atomic() != later.strength.is_atomic();
    let either =
        |operation, strength| [earlier, later].iter().any(|it| (it.operation, it.strength) == (operation, strength));
    let volatile_read = either(Operation::Read, Strength::Volatile);
    match (race.hazard, race.distance) {
        (Hazard::Scope, _) => "use the atomic without `_block`, which holds across the whole device",
        (Hazard::Guard, _) => "harmless if a stale value costs only a needless atomic; a `volatile` read says so",
        (Hazard::SameValue, _) => "harmless while nobody reads it meanwhile; to be strict, let one thread write it",
        (Hazard::Unacquired, _) => "call `__threadfence()` after seeing the signal, or a stale value may be read",
        (Hazard::Unreleased, Distance::OtherBlock) => {
            "call `__threadfence()` between the data and the signal, and again after seeing the signal"
        }
        (Hazard::Unreleased, _) => {
            "call `__threadfence_block()` between the data and the signal, and again after seeing the signal"
        }
        (Hazard::ReadOnlyCache, _) => {
            "read it without `__ldg`, and not through a `const __restrict__` pointer, or write to a separate array"
        }
        _ if race.contested && volatile_read && !mixed => {
            "`volatile` does not make a read and a write one step: use an atomic, or give each thread a place of its own"
        }
        _ if either(Operation::Read, Strength::Plain) && either(Operation::Update, Strength::Swap) => {
            "a plain read is safe only as the first guess of an `atomicCAS` that is retried until it succeeds: work out \
             the new value again on each try, and use only what `atomicCAS` returned"
        }
        _ if race.checks_first => {
            "the value may have changed since the check: let one atomic both check and change it, such as `atomicMax` \
             or `atomicCAS`, or check what the atomic returns"
        }
        (_, Distance::OtherBlock) if mixed => {
            "move one to a later launch; if the order does not matter, make both atomic"
        }
        _ if mixed => "put `__syncthreads()` between the two; if the order does not matter, make both atomic",
        (_, Distance::OtherBlock) if race.signals => {
            "a flag or a lock orders data only with `__threadfence()` before it is set and after it is seen"
        }
        _ if race.contested => "several threads update it: use an atomic, or give each thread a place of its own",
        (_, Distance::OtherBlock) => "no barrier spans blocks: write to a separate array, or use two launches",
        (_, Distance::SameWarp) if one_line => {
            "read into a variable, wait, write, and wait again before the next read: with `__syncthreads()`, or with \
             `__syncwarp()` if the threads always share a warp"
        }
        _ if one_line => "read into a variable, call `__syncthreads()`, write, and call it again before the next read",
        _ if race.both_write() => {
            "if both are to update it, use an atomic; if one is to follow the other, put `__syncthreads()` between"
        }
        (_, Distance::SameBlock) => "put `__syncthreads()` between the two, where the whole block reaches it",
        (_, Distance::SameWarp) => {
            "put `__syncthreads()` between the two, or `__syncwarp()` if they always share a warp"
        }
    }
}
