//! Proves that a lesson does what its manifest says, and that it can be set as an exercise and graded.

use std::fs;

use crate::finding::Kind;
use crate::lesson::{
    Counter, Course, Error, FIXED, KernelFile, Lesson, Limit, PUBLIC_SEED, STARTER, Stage, Verdict, manifest_path,
};
use crate::runner::{Options, Report, Runner};

/// Stand-ins for the seeds that `check` and `grade` will pick. Each seeds both the inputs and the schedules.
const UNSEEN: [u64; 2] = [1_000, 2_000];

/// What was found about one lesson.
pub(crate) struct Audit {
    /// Each stage on the public inputs, held to its promise. It has no results if the snapshot is out of date.
    pub report: Report,
    /// The stored files that no longer follow from their sources.
    pub stale: Vec<String>,
    /// What else would give a learner the wrong verdict.
    pub faults: Vec<Fault>,
    /// Ways in which a kernel could pass without doing the job.
    pub warnings: Vec<String>,
}

pub(crate) struct Fault {
    pub message: String,
    /// The stage and the options that show it.
    pub shown_by: Option<(String, Options)>,
}

impl Audit {
    pub fn of(lesson: &Lesson) -> Result<Self, Error> {
        let report = Report::new(lesson.name(), 0, Vec::new());
        let stale = lesson.stale_sources()?.iter().map(|source| format!("the PTX of {source}")).collect();
        let mut audit = Self { report, stale, faults: Vec::new(), warnings: Vec::new() };
        let has_reference = match lesson.stale_snapshot() {
            Ok(Some(snapshot)) => {
                audit.stale.push(snapshot);
                return Ok(audit);
            }
            Err(Error::Withheld { .. }) => false,
            other => other.map(|_| true)?,
        };
        let stages: Vec<_> =
            lesson.stages().map(|stage| Ok((stage, lesson.kernel(stage)?))).collect::<Result<_, Error>>()?;
        let public = Runner::new(lesson, Options::default())?;
        for (stage, kernel) in &stages {
            let result = public.judge_stage(stage, kernel)?;
            if let Some(why) = &result.broken_promise {
                audit.fault(format!("stage `{}`: {why}", stage.name), Some((stage, public.options())));
            }
            audit.report.results.push(result);
        }
        audit.roles(lesson, &public)?;
        if has_reference {
            audit.unseen_inputs(&public, &stages)?;
        }
        audit.ends(lesson)?;
        if !lesson.manifest().limits.iter().any(stops_serial_kernels) {
            audit.warn("a kernel whose one thread does all the work would pass; add a `thread_global_bytes` budget");
        }
        Ok(audit)
    }

    /// Whether nothing stands in the way of handing it out.
    pub fn is_sound(&self) -> bool {
        self.stale.is_empty() && self.faults.is_empty()
    }

    /// The solution must pass as a learner's kernel would, and the starter must not.
    fn roles(&mut self, lesson: &Lesson, public: &Runner<'_>) -> Result<(), Error> {
        let promised = lesson.stage(FIXED)?.verdict;
        if promised != Verdict::Correct {
            self.fault(
                format!("stage `{FIXED}` is the solution, so it must promise `correct`, not `{promised}`"),
                None,
            );
        }
        if !lesson.manifest().write.limits.is_empty() && lesson.stages().any(|stage| stage.name == FIXED) {
            let (stricter, fixed) = (lesson.for_writing(), lesson.kernel(lesson.stage(FIXED)?)?);
            let runner = Runner::new(&stricter, Options { runs: Some(1), ..Options::default() })?;
            if let Some(over) = runner.judge(&fixed)?.summary.findings.iter().find(|it| it.kind == Kind::OverBudget) {
                self.fault(
                    format!("stage `{FIXED}` does not meet a budget of the second exercise: {}", over.message),
                    None,
                );
            }
        }
        if public.judge(&lesson.kernel(lesson.stage(STARTER)?)?)?.summary.verdict == Verdict::Correct {
            let why = format!("stage `{STARTER}` passes under the plan of `{FIXED}`, so learners have nothing to fix");
            self.fault(why + "; put a fault in its kernel, or add a case that shows the one that is there", None);
        }
        Ok(())
    }

    /// The stages that are right must stay so on other inputs, and those inputs must have other answers.
    fn unseen_inputs(&mut self, public: &Runner<'_>, stages: &[(&Stage, KernelFile)]) -> Result<(), Error> {
        let held = self.report.results.iter().map(|result| result.broken_promise.is_none());
        let mut right: Vec<_> =
            stages.iter().zip(held).filter(|((stage, _), held)| *held && stage.verdict.is_right()).collect();
        let mut answers_vary = false;
        for seed in UNSEEN {
            let runner = Runner::new(public.lesson(), Options { seed, input_seed: seed, ..Options::default() })?;
            answers_vary |= runner.problems().iter().zip(public.problems()).any(|(a, b)| a.expected != b.expected);
            for ((stage, kernel), held) in right.iter_mut().filter(|(_, held)| *held) {
                let verdict = runner.judge_stage(stage, kernel)?.summary.verdict;
                *held = verdict <= stage.verdict;
                if !*held {
                    let why = format!("stage `{}` is `{verdict}` on inputs other than the public ones", stage.name);
                    self.fault(why, Some((stage, runner.options())));
                }
            }
        }
        if !answers_vary {
            self.warn("the answers are the same under every input seed, so a kernel could just state them; make an input random");
        }
        Ok(())
    }

    /// Some case must reach each end that the manifest states, whichever inputs are drawn.
    fn ends(&mut self, lesson: &Lesson) -> Result<(), Error> {
        for end in lesson.missed_ends(&[&[PUBLIC_SEED][..], &UNSEEN].concat())? {
            self.warn(&format!("no case is sure to reach `{end}`, so a kernel that fails there would pass; add one"));
        }
        Ok(())
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(message.into());
    }

    fn fault(&mut self, message: String, shown_by: Option<(&Stage, &Options)>) {
        let shown_by = shown_by.map(|(stage, options)| (stage.name.clone(), options.clone()));
        self.faults.push(Fault { message, shown_by });
    }
}

/// A lone thread makes a request of its own for each element, so a cap on their total stops it too.
fn stops_serial_kernels(budget: &Limit) -> bool {
    let counts_requests = matches!(budget.counter, Counter::GlobalRequests | Counter::GlobalSectors);
    budget.max.is_some() && (budget.counter.is_on_one_thread() || (counts_requests && budget.per.is_none()))
}

/// The lessons that are in a course's folder and not in its list, which no command would see.
pub(crate) fn unlisted_lessons(course: &Course) -> Vec<String> {
    let Some(root) = course.folder() else { return Vec::new() };
    let folders = fs::read_dir(root.join("lessons")).into_iter().flatten().flatten();
    let mut names: Vec<_> = folders.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !course.names().contains(name) && root.join(manifest_path(name)).is_file());
    names.sort();
    names
}
