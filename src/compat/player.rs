//! The player as one call, from before replaying and drawing were two steps.

use crate::finding::{Finding, Thread};
use crate::lesson::{Kernel, Problem, Stage};
use crate::replay::{self, Error, Selection, Subject};
use crate::report::player;
use crate::runner::Runner;

/// A kernel, and what the runner found in it on the case that is shown.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    /// What the player calls it.
    pub name: &'a str,
    /// The stage whose plan launches it.
    pub stage: &'a Stage,
    /// Its code.
    pub kernel: &'a Kernel,
    /// Its findings.
    pub findings: &'a [Finding],
}

/// What to show. The default follows the first error that names its threads.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    /// How many such errors to pass over.
    pub skip: usize,
    /// These rows, and not the finding's.
    pub threads: Vec<Thread>,
    /// These boxes, named as findings name them.
    pub cells: Vec<String>,
    /// These schedules.
    pub seeds: Vec<u64>,
    /// If the finding's own threads come to no harm, look for others that do. That takes many more runs.
    pub harm: bool,
}

/// The HTML of a player for kernels on one case, cut down to the first one's finding. `None` if it has none to follow.
pub fn of_kernels(
    runner: &Runner<'_>,
    problem: &Problem,
    kernels: &[Judged<'_>],
    wishes: &Wishes,
) -> Result<Option<String>, Error> {
    let Wishes { skip, threads, cells, seeds, harm: search } = wishes.clone();
    let subjects =
        kernels.iter().map(|it| Subject::of_kernel(runner, problem, it.name, it.stage, it.kernel, it.findings.into()));
    let replays =
        replay::compare(&mut subjects.collect::<Vec<_>>(), &Selection { skip, threads, cells, seeds, search })?;
    Ok(player::html(&replays))
}
