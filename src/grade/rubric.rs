//! One lesson, made ready for grading: its secret inputs, what its cases are worth, and the mark that a kernel gets.

use super::Error;
use super::grades::{Assignment, Mark, Part, ShownFinding};
use super::likeness::NormalisedSource;
use super::points::{self, CaseWeight, Disqualification, FAULT_FREE, passed};
use crate::finding::Finding;
use crate::lesson::{self, Course, FIXED, KernelFile, Lesson, Problem, Verdict};
use crate::report::diagnostic;
use crate::runner::{CaseResult, Options, Runner, StageResult};
use crate::toolchain::digest;
use crate::workbook::second_round;

/// How many findings a mark keeps, and how much of a line of source.
const MOST_FINDINGS: usize = 5;
const CODE_CHARS: usize = 120;

pub(super) struct Rubric<'a> {
    pub assignment: Assignment,
    options: Options,
    secret: Runner<'a>,
    public: Runner<'a>,
    weights: Vec<CaseWeight>,
    fault_free_points: u64,
    /// The course's correct stages, by their paths.
    solutions: Vec<(String, NormalisedSource)>,
}

impl<'a> Rubric<'a> {
    /// Fails unless, on these very inputs, the starter fails and the lesson's own fix (if it is there) passes.
    pub fn new(course: &Course, lesson: &'a Lesson, starter: &KernelFile, input_seed: u64) -> Result<Self, Error> {
        let options = Options { input_seed, ..Options::default() };
        let (secret, public) = (Runner::new(lesson, options.clone())?, Runner::new(lesson, Options::default())?);
        let ungradable = |why: String| Error::Ungradable { lesson: lesson.name().into(), why };
        if let Some(fixed) = lesson.stages().find(|stage| stage.name == FIXED)
            && let Some(case) = secret.judge(&lesson.kernel(fixed)?)?.worst_case().filter(|case| !passed(case))
        {
            let why = points::why(case);
            return Err(ungradable(format!("its fix fails case `{}` at input seed {input_seed} ({why})", case.case)));
        }
        let start = secret.judge(starter)?;
        if matches!(start.summary.verdict, Verdict::Correct | Verdict::Undecided) {
            let verdict = start.summary.verdict;
            return Err(ungradable(format!("its starter must fail, and at input seed {input_seed} gets `{verdict}`")));
        }
        let weight = |((problem, published), start): ((&Problem, &Problem), _)| CaseWeight {
            name: problem.case.name.clone(),
            points: problem.case.points.into(),
            takes_work: !passed(start) && !is_idle(problem),
            secret: problem.expected != published.expected,
        };
        let weights: Vec<_> = secret.problems().iter().zip(public.problems()).zip(&start.cases).map(weight).collect();

        let mut texts = vec![course.file(&format!("lessons/{}/lesson.toml", lesson.name()))?.unwrap_or_default()];
        let mut solutions = Vec::new();
        for stage in lesson.stages() {
            let source = lesson.source(stage)?;
            if stage.verdict == Verdict::Correct {
                solutions.push((lesson.source_path(stage), NormalisedSource::of(&source)));
            }
            texts.push(source);
        }
        let answers = secret.problems().iter().flat_map(|problem| problem.expected.values().map(|array| array.bytes()));
        let digest = digest(
            [lesson.name()].into_iter().chain(texts.iter().map(String::as_str)).map(str::as_bytes).chain(answers),
        );
        let fault_free_points = lesson.manifest().fault_free_points.into();
        let assignment = Assignment { name: lesson.name().into(), max_score: points::max_score(lesson), digest };
        Ok(Self { assignment, options, secret, public, weights, fault_free_points, solutions })
    }

    pub fn mark(&self, kernel: &KernelFile) -> Result<Mark, lesson::Error> {
        let result = self.judge(kernel)?;
        let (verdict, why) =
            (result.summary.verdict, result.worst_case().filter(|case| !passed(case)).map(points::why));
        let findings = result.summary.findings.iter().take(MOST_FINDINGS).map(|found| show(found, kernel)).collect();
        if verdict == Verdict::Undecided {
            return Ok(Mark { findings, ..self.ungraded(why.unwrap_or_default()) });
        }
        let disqualification = self.disqualification(kernel, &result)?;
        let parts =
            points::parts(&self.weights, self.fault_free_points, &result, disqualification.as_ref(), &self.options);
        let (faults, reason) = match disqualification {
            Some(Disqualification { fault: Some(fault), reason, .. }) => ([fault.into()].into(), Some(reason)),
            _ => (points::faults(&result), why),
        };
        let shape = NormalisedSource::of(kernel.text());
        let copied = self.solutions.iter().find(|(_, solution)| verdict.is_right() && shape.holds(solution));
        let flags = Vec::from_iter(copied.map(|(path, _)| format!("it is {path} but for names, comments and spacing")));
        let score = Some(parts.iter().map(|part| part.score).sum());
        Ok(Mark { score, verdict: Some(verdict), reason, faults, flags, parts, findings, ..self.blank() })
    }

    /// The secret inputs run under the schedules of `check`'s first round. A kernel that passes then meets its second.
    fn judge(&self, kernel: &KernelFile) -> Result<StageResult, lesson::Error> {
        let first = self.secret.judge(kernel)?;
        if first.summary.verdict != Verdict::Correct {
            return Ok(first);
        }
        let second = Runner::new(self.secret.lesson(), second_round(kernel))?.judge(kernel)?;
        Ok(if second.summary.verdict == Verdict::Correct { first } else { second })
    }

    fn disqualification<'r>(
        &self,
        kernel: &KernelFile,
        result: &'r StageResult,
    ) -> Result<Option<Disqualification<'r>>, lesson::Error> {
        let Some(worst) = result.worst_case().filter(|case| !passed(case)) else { return Ok(None) };
        // The cap is set on few cases, but a kernel that is serial in those is serial in all.
        if let Some(case) = result.cases.iter().find(|case| case.serial) {
            let reason = format!("one thread does most of the work (case {}), so no case counts", case.case);
            return Ok(Some(Disqualification { fault: Some("serial"), reason, case }));
        }
        let passes =
            || self.weights.iter().zip(&result.cases).filter(|(_, case)| passed(case)).map(|(weight, _)| weight);
        if !passes().any(|weight| weight.takes_work) {
            let reason = "this counts once a case passes that the starter, or an empty kernel, fails".into();
            return Ok(Some(Disqualification { fault: None, reason, case: worst }));
        }
        if passes().any(|weight| weight.secret) {
            return Ok(None);
        }
        let published = self.public.judge(kernel)?;
        let learnt = |(case, public): &(&CaseResult, &CaseResult)| !passed(case) && passed(public);
        Ok(result.cases.iter().zip(&published.cases).find(learnt).map(|(case, _)| {
            let reason = "it is right only where the answer is the published one, so no case counts".into();
            Disqualification { fault: Some("hard-coded"), reason, case }
        }))
    }

    /// The mark where there is no kernel to judge.
    pub fn zero(&self, fault: &str, reason: String) -> Mark {
        let cases = self.weights.iter().map(|weight| (weight.name.as_str(), weight.points));
        let all = cases.chain((self.fault_free_points > 0).then_some((FAULT_FREE, self.fault_free_points)));
        let lost = |(name, max_score): (&str, u64)| {
            let (name, reason) = (name.into(), Some(reason.clone()));
            Part { name, score: 0, max_score, ran: false, reason, replay_flags: None, replay: None }
        };
        let parts = all.map(lost).collect();
        Mark { score: Some(0), faults: [fault.into()].into(), parts, ..self.ungraded(reason) }
    }

    /// The mark that is left to the teacher.
    pub fn ungraded(&self, reason: String) -> Mark {
        Mark { reason: Some(reason), ..self.blank() }
    }

    fn blank(&self) -> Mark {
        Mark { lesson: self.assignment.name.clone(), max_score: self.assignment.max_score, ..Mark::default() }
    }
}

/// Whether the outputs should end as they may start: as the inputs that they also are, or as zeros.
fn is_idle(problem: &Problem) -> bool {
    problem.expected.iter().all(|(name, wanted)| match problem.inputs.get(name) {
        Some(input) => input == wanted,
        None => wanted.bytes().iter().all(|&byte| byte == 0),
    })
}

fn show(finding: &Finding, kernel: &KernelFile) -> ShownFinding {
    let place = finding.locations.first().filter(|place| place.file == kernel.file());
    let code = place.and_then(|place| kernel.text().lines().nth((place.line as usize).checked_sub(1)?));
    let source = |file: &str| (file == kernel.file()).then(|| kernel.text().to_owned());
    ShownFinding {
        finding: finding.clone(),
        code: code.map(|code| code.trim().chars().take(CODE_CHARS).collect()),
        rendered: diagnostic::render_plain(&Finding { seed: None, ..finding.clone() }, &source),
    }
}
