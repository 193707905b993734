//! One lesson, made ready for grading: its secret inputs, what earns its points, and the mark that a kernel gets.

use serde::{Deserialize, Serialize};

use super::Error;
use super::grades::{Mark, Part, ShownFinding};
use super::likeness::NormalisedSource;
use super::points::{self, Criterion, Loss, Subject, passed};
use crate::finding::{Finding, Kind};
use crate::lesson::{self, FIXED, KernelFile, Lesson, Problem, STARTER, Verdict};
use crate::report::diagnostic;
use crate::runner::{CaseResult, Options, Runner, StageResult};
use crate::workbook::second_round;

/// How many findings a mark keeps, and how much of a line of source.
const MOST_FINDINGS: usize = 5;
const CODE_CHARS: usize = 120;

pub(super) struct Rubric<'a> {
    lesson: &'a Lesson,
    secret: Runner<'a>,
    criteria: Vec<Criterion>,
}

/// For each criterion, the percentage that is lost with no work done: by the starter, or by a kernel that does nothing.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Baseline(Vec<u32>);

/// Why a kernel earns nothing, even in the cases that it passes, with the name of that fault if it is one.
type Disqualification<'a> = (Option<&'static str>, Loss<'a>);

impl<'a> Rubric<'a> {
    pub fn new(lesson: &'a Lesson, input_seed: u64) -> Result<Self, Error> {
        let secret = Runner::new(lesson, Options { input_seed, ..Options::default() })?;
        Ok(Self { lesson, secret, criteria: points::criteria(lesson) })
    }

    pub fn problems(&self) -> &[Problem] {
        self.secret.problems()
    }

    /// Fails unless, on these very inputs, the starter fails and the lesson's own fix (if it is there) passes.
    pub fn prove(&self) -> Result<Baseline, Error> {
        let (lesson, input_seed) = (self.lesson, self.secret.options().input_seed);
        let ungradable = |why: String| Error::Ungradable { lesson: lesson.name().into(), why };
        if let Some(fixed) = lesson.stages().find(|stage| stage.name == FIXED)
            && let Some(case) = self.secret.judge(&lesson.kernel(fixed)?)?.worst_case().filter(|case| !passed(case))
        {
            let why = points::why(case);
            return Err(ungradable(format!("its fix fails case `{}` at input seed {input_seed} ({why})", case.case)));
        }
        let start = self.secret.judge(&lesson.kernel(lesson.stage(STARTER)?)?)?;
        if matches!(start.summary.verdict, Verdict::Correct | Verdict::Undecided) {
            let verdict = start.summary.verdict;
            return Err(ungradable(format!("its starter must fail, and at input seed {input_seed} gets `{verdict}`")));
        }
        let lost = |criterion: &Criterion| match criterion.subject {
            Subject::Case(at) if self.problems()[at].expected.keys().all(|name| self.problems()[at].is_idle(name)) => 0,
            Subject::FaultFree => 0,
            _ => criterion.loss(lesson, &start).map_or(0, |loss| loss.percent),
        };
        Ok(Baseline(self.criteria.iter().map(lost).collect()))
    }

    pub fn mark(&self, kernel: &KernelFile, baseline: &Baseline) -> Result<Mark, lesson::Error> {
        let (result, runner) = self.judge(kernel)?;
        let verdict = result.summary.verdict;
        let why = result.worst_case().filter(|case| !passed(case)).map(points::why);
        let findings = result.summary.findings.iter().take(MOST_FINDINGS);
        let findings = findings.map(|finding| self.show(finding, kernel, &result)).collect();
        if verdict == Verdict::Undecided {
            return Ok(Mark { findings, ..Mark::ungraded(self.lesson, why.unwrap_or_default()) });
        }
        let losses: Vec<_> = self.criteria.iter().map(|criterion| criterion.loss(self.lesson, &result)).collect();
        let (fault, whole) = self.disqualification(kernel, &result, &losses, baseline)?.unzip();
        let (faults, reason) = match fault.flatten() {
            Some(fault) => ([fault.into()].into(), whole.as_ref().map(|loss| loss.reason.clone())),
            None => (points::faults(&result), why),
        };
        let part = |(criterion, own): (&Criterion, Option<Loss<'_>>)| {
            let loss = match (own, &whole) {
                (Some(own), Some(_)) if own.percent == 100 => Some(own),
                (own, whole) => whole.clone().or(own),
            };
            self.part(criterion, loss, runner.as_ref().unwrap_or(&self.secret), result.summary.runs > 0)
        };
        let parts: Vec<_> = self.criteria.iter().zip(losses).map(part).collect();
        let score = Some(parts.iter().map(|part| part.score).sum());
        let flags = Vec::from_iter(self.copied_stage(kernel)?.filter(|_| verdict.is_right()));
        Ok(Mark { score, verdict: Some(verdict), reason, faults, flags, parts, findings, ..Mark::blank(self.lesson) })
    }

    fn part(&self, criterion: &Criterion, loss: Option<Loss<'_>>, runner: &Runner<'_>, ran: bool) -> Part {
        let earned = Part { ran, ..Part::earned(criterion) };
        let Some(Loss { percent, reason, case }) = loss else { return earned };
        Part {
            score: criterion.points - criterion.points.percent(percent.into()),
            reason: Some(reason),
            replay_flags: Some(case.replay.clone().unwrap_or_else(|| runner.options().replay(&case.case, 0))),
            launch: runner.first_launch(&case.case).filter(|_| ran),
            hidden: self.is_hidden(case).then_some(case.summary.verdict),
            ..earned
        }
    }

    /// The secret inputs run under the schedules of `check`'s first round. A kernel that passes then meets both of
    /// `check`'s own rounds. If one of those fails it, that round's runner comes with the result.
    fn judge(&self, kernel: &KernelFile) -> Result<(StageResult, Option<Runner<'a>>), lesson::Error> {
        let first = match self.is_endless(kernel)? {
            true => Runner::new(self.lesson, self.secret.options().clone())?.with_usual_steps().judge(kernel)?,
            false => self.secret.judge(kernel)?,
        };
        for options in [Options::default(), second_round(kernel)] {
            if first.summary.verdict == Verdict::Correct {
                let runner = Runner::new(self.lesson, options)?;
                let later = runner.judge(kernel)?;
                if later.summary.verdict != Verdict::Correct {
                    return Ok((later, Some(runner)));
                }
            }
        }
        Ok((first, None))
    }

    /// Whether a kernel hangs even in the first case, so that a large case's own budget of steps would be wasted on it.
    fn is_endless(&self, kernel: &KernelFile) -> Result<bool, lesson::Error> {
        if self.problems().iter().all(|problem| problem.case.max_steps.is_none()) {
            return Ok(false);
        }
        let case = self.problems().first().map(|problem| problem.case.name.clone());
        let once = Runner::new(self.lesson, Options { case, runs: Some(1), ..self.secret.options().clone() })?;
        Ok(once.judge(kernel)?.summary.findings.iter().any(|finding| finding.kind == Kind::Hang))
    }

    fn disqualification<'r>(
        &self,
        kernel: &KernelFile,
        result: &'r StageResult,
        losses: &[Option<Loss<'_>>],
        Baseline(baseline): &Baseline,
    ) -> Result<Option<Disqualification<'r>>, lesson::Error> {
        let Some(worst) = result.worst_case().filter(|case| !passed(case)) else { return Ok(None) };
        // The cap is set on few cases, but a kernel that is serial in those is serial in all.
        if let Some(case) = result.cases.iter().find(|case| case.serial) {
            let reason = format!("one thread does most of the work (case {}), so no case counts", case.case);
            return Ok(Some((Some("serial"), Loss::whole(reason, case))));
        }
        let lost = losses.iter().map(|loss| loss.as_ref().map_or(0, |loss| loss.percent));
        if lost.zip(baseline).all(|(lost, &without_work)| lost >= without_work) {
            let reason = "this counts once a case passes that the starter, or an empty kernel, fails".into();
            return Ok(Some((None, Loss::whole(reason, worst))));
        }
        let public = Runner::new(self.lesson, Options::default())?;
        let is_secret = self.problems().iter().zip(public.problems()).map(|(a, b)| a.expected != b.expected);
        if is_secret.zip(&result.cases).any(|(is_secret, case)| is_secret && case.summary.verdict <= Verdict::Lucky) {
            return Ok(None);
        }
        let published = public.judge(kernel)?;
        let learnt = |(case, public): &(&CaseResult, &CaseResult)| !passed(case) && passed(public);
        Ok(result.cases.iter().zip(&published.cases).find(learnt).map(|(case, _)| {
            let reason = "it is right only where the answer is the published one, so no case counts".into();
            (Some("hard-coded"), Loss::whole(reason, case))
        }))
    }

    /// A flag, if the kernel is one of the course's correct stages.
    fn copied_stage(&self, kernel: &KernelFile) -> Result<Option<String>, lesson::Error> {
        let theirs = NormalisedSource::of(&self.lesson.own_text(kernel.sources()));
        for stage in self.lesson.stages().filter(|stage| stage.verdict == Verdict::Correct) {
            if theirs.holds(&NormalisedSource::of(&self.lesson.own_text(&self.lesson.stage_sources(stage)?))) {
                let path = self.lesson.source_path(stage);
                return Ok(Some(format!("it is {path} except for names, comments and spacing")));
            }
        }
        Ok(None)
    }

    fn is_hidden(&self, case: &CaseResult) -> bool {
        case.summary.runs > 0 && self.lesson.case(&case.case).is_ok_and(|case| case.hidden)
    }

    /// A finding as an open case shows it, if one does.
    fn show(&self, finding: &Finding, kernel: &KernelFile, result: &StageResult) -> ShownFinding {
        let in_the_open =
            || result.cases.iter().filter(|case| !self.is_hidden(case)).flat_map(|case| &case.summary.findings);
        let open = in_the_open().find(|it| *it == finding).or_else(|| in_the_open().find(|it| it.same_fault(finding)));
        let finding = open.unwrap_or(finding);
        let code = finding.locations.first().and_then(|place| {
            let text = kernel.text_of(&place.file)?;
            Some(text.lines().nth((place.line as usize).checked_sub(1)?)?.trim().chars().take(CODE_CHARS).collect())
        });
        let rendered =
            diagnostic::render_plain(&Finding { seed: None, ..finding.clone() }, &|file| kernel.text_of(file));
        ShownFinding { finding: finding.clone(), code, rendered, hidden: open.is_none() }
    }
}
