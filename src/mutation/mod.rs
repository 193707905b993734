//! Tests a lesson's cases: breaks its fixed kernel in one small way at a time, and sees whether the runner notices.
//!
//! A grader's inputs come from a seed that nobody knows in advance, so a mutant counts as caught only if it fails under
//! every input seed that is tried. One that passes must be listed as harmless, with a reason.

mod harmless;
mod mutant;

use rayon::prelude::*;
use serde::Serialize;

pub use harmless::harmless_path;
pub use mutant::{Mutant, Target};

/// Their released names.
pub use {MutantResult as Tried, MutantStatus as Fate, MutationResult as Outcome, MutationTest as Trial};

use crate::lesson::{Course, Digest, Error, FIXED, KernelFile, Lesson, Verdict};
use crate::runner::{Options, Runner};
use crate::toolchain::Toolchain;

/// A lesson's fixed kernel, and the mutants of it that are to be tried.
pub struct MutationTest {
    lesson: Lesson,
    /// The file to change, by its path from the main source and within the course.
    path: String,
    file: String,
    source: String,
    mutants: Vec<(Mutant, Option<String>)>,
}

/// What became of a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MutantStatus {
    /// It failed under every input seed.
    Caught,
    /// It passed, and the lesson says why it should.
    Harmless,
    /// It passed under some input seed, and the lesson does not say why: the cases may be too weak.
    Survived,
    /// The lesson calls it harmless, and it failed under some input seed.
    NotHarmless,
    /// It did not compile, or the simulator cannot run it. That says nothing about the cases.
    Untested,
}

/// A mutant that has been tried.
#[derive(Clone, Debug, Serialize)]
pub struct MutantResult {
    /// The change.
    #[serde(flatten)]
    pub mutant: Mutant,
    /// What became of it.
    pub fate: MutantStatus,
    /// Its verdict under each input seed, from 0 on.
    pub verdicts: Vec<Verdict>,
    /// Why the lesson calls it harmless.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// How one lesson's cases fared.
#[derive(Clone, Debug, Serialize)]
pub struct MutationResult {
    /// The lesson's name.
    pub lesson: String,
    /// The source that was changed.
    pub file: String,
    /// The worst verdict of that source itself. Unless it is `correct`, no mutant is tried: all would seem caught.
    pub unchanged: Verdict,
    /// In the order of the source.
    pub mutants: Vec<MutantResult>,
}

impl MutationTest {
    /// Finds all of a lesson's mutants. Nothing is compiled yet.
    pub fn new(course: &Course, lesson: &str) -> Result<Self, Error> {
        let lesson = course.lesson(lesson)?;
        let (path, file, source) = lesson.solved_file()?;
        let mutants = Mutant::all(&source);
        let reasons = harmless::reasons(course, lesson.name(), &mutants)?;
        Ok(Self { mutants: mutants.into_iter().zip(reasons).collect(), lesson, path, file, source })
    }

    /// The mutants, each with the lesson's reason if it is said to be harmless.
    pub fn mutants(&self) -> &[(Mutant, Option<String>)] {
        &self.mutants
    }

    /// Keeps only `count` mutants, which the seed chooses.
    pub fn sample(&mut self, count: usize, seed: u64) {
        let draw = Digest::default().number(seed).bytes(self.lesson.name().as_bytes());
        let mut order: Vec<_> = (0..self.mutants.len()).collect();
        order.sort_by_key(|&index| draw.number(index as u64).below(u64::MAX));
        order.truncate(count);
        order.sort_unstable();
        self.mutants = order.into_iter().map(|index| self.mutants[index].clone()).collect();
    }

    /// Judges each mutant as `check` and `grade` would, under the input seeds below `input_seeds`, on all cores.
    pub fn run(
        &self,
        toolchain: &Toolchain,
        input_seeds: u64,
        on_mutant: &(dyn Fn() + Sync),
    ) -> Result<MutationResult, Error> {
        let runner = |input_seed| {
            Runner::new(&self.lesson, Options { input_seed, ..Options::default() }).map(Runner::until_a_hang)
        };
        let runners: Vec<_> = (0..input_seeds).map(runner).collect::<Result<_, _>>()?;
        let judge = |kernel: &KernelFile| -> Result<Vec<Verdict>, Error> {
            runners.iter().map(|runner| Ok(runner.judge(kernel)?.summary.verdict)).collect()
        };
        let attempt = |(mutant, why): &(Mutant, Option<String>)| {
            let mut sources = self.lesson.stage_sources(self.lesson.stage(FIXED)?)?;
            *sources.others.get_mut(&self.path).unwrap_or(&mut sources.main) = mutant.apply(&self.source).into();
            let kernel = self.lesson.compile_own(toolchain, sources)?;
            let verdicts = if kernel.program().is_ok() { judge(&kernel)? } else { Vec::new() };
            on_mutant();
            Ok(MutantResult {
                mutant: mutant.clone(),
                fate: MutantStatus::of(&verdicts, why.is_some()),
                verdicts,
                why: why.clone(),
            })
        };
        let fixed = self.lesson.kernel(self.lesson.stage(FIXED)?)?;
        let unchanged = judge(&fixed)?.into_iter().max().unwrap_or(Verdict::Undecided);
        let chosen = if unchanged == Verdict::Correct { self.mutants.as_slice() } else { &[] };
        let mutants = chosen.par_iter().map(attempt).collect::<Result<_, Error>>()?;
        Ok(MutationResult { lesson: self.lesson.name().into(), file: self.file.clone(), unchanged, mutants })
    }
}

impl MutantStatus {
    fn of(verdicts: &[Verdict], harmless: bool) -> Self {
        let passes = verdicts.iter().filter(|&&verdict| verdict == Verdict::Correct).count();
        match (harmless, passes) {
            _ if verdicts.is_empty() || verdicts.contains(&Verdict::Undecided) => Self::Untested,
            (true, _) if passes == verdicts.len() => Self::Harmless,
            (true, _) => Self::NotHarmless,
            (false, 0) => Self::Caught,
            (false, _) => Self::Survived,
        }
    }
}

impl MutationResult {
    /// How many mutants met this fate.
    pub fn count(&self, fate: MutantStatus) -> usize {
        self.mutants.iter().filter(|tried| tried.fate == fate).count()
    }
}
