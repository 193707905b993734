//! Holds a run's costs to a manifest's budgets, and names the line that costs the most.

use crate::analysis::{Counters, LineProfile, Origin, Profile, Reads, Uses, Work};
use crate::finding::{Finding, Kind, Location};
use crate::lesson::{Counter, Limit, Reading};
use crate::sim::kernel::Feature;

/// What one run cost.
pub(super) struct Costs {
    pub profile: Profile,
    /// For each of the profile's launches.
    pub reads: Vec<Reads>,
    pub uses: Uses,
}

impl Costs {
    /// The launch whose busiest thread has the most of what a budget counts, and how many bytes that is.
    fn busiest(&self, budget: &Limit, moved: fn(&Work) -> u64) -> Option<(&Work, u64)> {
        let origin = origin(budget);
        let bytes = |launch: usize, work: &Work| match &origin {
            Some(origin) => self.reads.get(launch).and_then(|reads| reads.get(origin)).copied().unwrap_or(0),
            None => moved(work),
        };
        let launches = self.profile.launches.iter().enumerate();
        launches.map(|(launch, work)| (work, bytes(launch, work))).max_by_key(|(_, bytes)| *bytes)
    }
}

/// Where the reads come from, if a budget counts only reads.
fn origin(budget: &Limit) -> Option<Origin> {
    match &budget.reads {
        Reading::Only(false) => None,
        Reading::Only(true) if budget.counter == Counter::ThreadSharedBytes => Some(Origin::Shared),
        Reading::Only(true) => Some(Origin::Global),
        Reading::Of(buffer) => Some(Origin::Buffer(buffer.clone())),
    }
}

/// Where a counter is read.
enum Source {
    Lines(fn(&Counters) -> u64),
    BusiestThread(fn(&Work) -> u64),
}

/// How to read a counter, and what to call the things that it counts.
fn meaning(counter: Counter) -> (Source, &'static str) {
    use Source::{BusiestThread, Lines};
    match counter {
        Counter::WarpInstructions => (Lines(|c| c.warp_instructions), "warp instructions"),
        Counter::ActiveLanes => (Lines(|c| c.active_lanes), "active lanes"),
        Counter::GlobalRequests => (Lines(|c| c.global_requests), "global requests"),
        Counter::GlobalSectors => (Lines(|c| c.global_sectors), "global sectors"),
        Counter::SharedRequests => (Lines(|c| c.shared_requests), "shared requests"),
        Counter::BankConflicts => (Lines(|c| c.bank_conflicts), "bank conflicts"),
        Counter::GlobalAtomics => (Lines(|c| c.global_atomics), "global atomics"),
        Counter::SharedAtomics => (Lines(|c| c.shared_atomics), "shared atomics"),
        Counter::AtomicCollisions => (Lines(|c| c.atomic_collisions), "atomic collisions"),
        Counter::LocalBytes => (Lines(|c| c.local_bytes), "bytes of local memory traffic"),
        Counter::DoubleOperations => (Lines(|c| c.double_operations), "double-precision operations"),
        Counter::ThreadGlobalBytes => (BusiestThread(|w| w.busiest_global_bytes), "bytes of global memory"),
        Counter::ThreadSharedBytes => (BusiestThread(|w| w.busiest_shared_bytes), "bytes of shared memory"),
    }
}

fn instructions_of(feature: Feature) -> &'static str {
    match feature {
        Feature::AsyncCopies => "asynchronous copies by warps",
        Feature::MatrixProducts => "matrix products on tensor cores",
    }
}

impl Counter {
    /// Whether it caps one thread's share of the work.
    pub(crate) fn is_on_one_thread(self) -> bool {
        matches!(meaning(self).0, Source::BusiestThread(_))
    }
}

/// An `over-budget` error if the profile is over the budget, whose limit for this case is `max`.
pub(super) fn check(budget: &Limit, max: i64, costs: &Costs) -> Option<Finding> {
    let finding = match meaning(budget.counter) {
        (Source::Lines(read), noun) => over_lines(read, noun, budget.per, max, &costs.profile)?,
        (Source::BusiestThread(read), noun) => {
            let (work, bytes) = costs.busiest(budget, read).filter(|(_, bytes)| *bytes as i64 > max)?;
            let deed = match origin(budget) {
                Some(Origin::Buffer(name)) => format!("reads {bytes} bytes of `{name}`"),
                Some(_) => format!("reads {bytes} {noun}"),
                None => format!("moves {bytes} {noun}"),
            };
            let message = format!("one thread of `{}` does too much of the work", work.kernel);
            Finding::error(Kind::OverBudget, message)
                .note(format!("it {deed}, and one thread's share is at most {max}"))
                .help(format!("give each of the {} threads its own part of the input", work.threads))
        }
    };
    Some(Finding { help: budget.help.clone().or(finding.help), ..finding })
}

/// An `over-budget` error if the profile has less of something than the lesson asks for.
pub(super) fn check_minimum(budget: &Limit, min: i64, costs: &Costs) -> Option<Finding> {
    let count = |counter| match meaning(counter).0 {
        Source::Lines(read) => read(&costs.profile.total()),
        Source::BusiestThread(read) => costs.busiest(budget, read).map_or(0, |(_, bytes)| bytes),
    };
    let (total, noun) = match budget.only {
        Some(feature) => (costs.uses.get(&feature).copied().unwrap_or(0), instructions_of(feature)),
        None => (count(budget.counter), meaning(budget.counter).1),
    };
    let amount = total as f64 / budget.per.map_or(1, count).max(1) as f64;
    let per = budget.per.map(|per| format!(" per {}", meaning(per).1.trim_end_matches('s'))).unwrap_or_default();
    let shown = (amount * 10.0).floor() / 10.0;
    let finding = Finding::error(Kind::OverBudget, format!("{shown} {noun}{per}, and the lesson needs at least {min}"));
    (amount < min as f64).then(|| Finding { help: budget.help.clone(), ..finding })
}

fn over_lines(
    read: fn(&Counters) -> u64,
    noun: &str,
    per: Option<Counter>,
    max: i64,
    profile: &Profile,
) -> Option<Finding> {
    let (units, unit): (fn(&Counters) -> u64, _) = match per.map(meaning) {
        Some((Source::Lines(read), noun)) => (read, Some(noun.trim_end_matches('s'))),
        _ => (|_| 1, None),
    };
    let excess = |counters: &Counters| i128::from(read(counters)) - i128::from(max) * i128::from(units(counters));
    let cost = |counters: &Counters| match unit {
        Some(unit) => format!("{:.1} {noun} per {unit}", read(counters) as f64 / units(counters).max(1) as f64),
        None => format!("{} {noun}", read(counters)),
    };
    let total = profile.total();
    let LineProfile { file, line, counters } =
        profile.lines.iter().max_by_key(|line| excess(&line.counters)).filter(|_| excess(&total) > 0)?;
    let finding = Finding::error(Kind::OverBudget, format!("{}, and the budget is {max}", cost(&total)))
        .at(Location { file: file.clone(), line: *line, column: 0, label: format!("{} here", cost(counters)) })
        .help("`--profile` shows what each line costs");
    Some(finding)
}
