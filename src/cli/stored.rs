//! What `lesson` shows of a lesson with host code on a machine that has no compiler to build it with.

use super::{Error, eprint};
use crate::lesson::{Form, KernelFile, Lesson, Stage};
use crate::runner::Report;
use crate::toolchain::{Cache, Choice, Toolchain};

/// Some stages, each with its sources, and their results.
pub(super) type Shown<'a> = (Vec<(&'a Stage, KernelFile)>, Report);

pub(super) fn lacks_compiler(lesson: &Lesson) -> bool {
    lesson.form() != Form::Kernels && Toolchain::find(Choice::Any, &Cache::for_user()).is_err()
}

/// The stored results of these stages, if the lesson has them. It tells the user that nothing was run.
pub(super) fn results<'a>(lesson: &'a Lesson, stages: &[&'a Stage]) -> Result<Option<Shown<'a>>, Error> {
    let Some(mut report) = lesson.stored_results::<Report>()? else { return Ok(None) };
    report.results.retain(|result| stages.iter().any(|stage| stage.name == result.stage));
    let sources = stages.iter().map(|&stage| lesson.uncompiled(stage).map(|sources| (stage, sources)));
    explain(lesson, "these results are stored ones, from an earlier run of the simulator");
    Ok(Some((sources.collect::<Result<_, _>>()?, report)))
}

pub(super) fn explain(lesson: &Lesson, consequence: &str) {
    let name = lesson.name();
    eprint(&format!(
        "note: `{name}` has host code, which needs nvcc (`warplings setup` installs it), so {consequence}\n"
    ));
}
