//! Where the book's facts come from: the course's files, the runner, and the GPU record.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, bail};
use warplings::lesson::{Course, KernelFile, Lesson, Stage};
use warplings::report::record::Record;
use warplings::runner::{CaseResult, Options, Runner, StageResult};

/// The file that `warplings record` writes, within the book's folder.
const RECORD: &str = "gpu.json";

pub struct Sources {
    /// The checkout.
    pub root: PathBuf,
    pub course: Course,
    pub lessons: Vec<Lesson>,
    pub record: Option<Record>,
    /// The address of the repository, from `git-repository-url` in `book.toml`.
    pub repository: Option<String>,
    /// By lesson and stage: a chapter asks about one stage many times.
    results: Mutex<HashMap<(String, String), StageResult>>,
}

/// A stage, with its kernel loaded.
pub struct Staged<'a> {
    pub lesson: &'a Lesson,
    pub stage: &'a Stage,
    pub kernel: KernelFile,
    sources: &'a Sources,
}

impl Sources {
    /// `book` is the folder of `book.toml`, directly inside the course.
    pub fn open(book: &Path, repository: Option<String>) -> Result<Self> {
        let root = book.parent().context("the book must be a folder of the course")?.to_owned();
        let course = Course::open(&root)?;
        let parse = |text: String| Record::parse(&text).map_err(|why| anyhow!("cannot read {RECORD}: {why}"));
        let record = course.file(&book.join(RECORD).to_string_lossy())?.map(parse).transpose()?;
        Ok(Self { root, lessons: course.lessons()?, course, record, repository, results: Mutex::default() })
    }

    pub fn lesson(&self, name: &str) -> Result<&Lesson> {
        let found = self.lessons.iter().find(|lesson| lesson.name() == name);
        found.with_context(|| format!("there is no lesson named `{name}`"))
    }

    pub fn stage<'a>(&'a self, lesson: &'a Lesson, name: &str) -> Result<Staged<'a>> {
        let stage = lesson.stage(name)?;
        Ok(Staged { lesson, stage, kernel: lesson.kernel(stage)?, sources: self })
    }
}

impl<'a> Staged<'a> {
    pub fn name(&self) -> &'a str {
        &self.stage.name
    }

    /// What `warplings lesson --profile` finds. A stage that breaks its promise cannot be taught from.
    pub fn result(&self) -> Result<StageResult> {
        let key = (self.lesson.name().to_owned(), self.name().to_owned());
        let results = || self.sources.results.lock().expect("nothing panics while it holds the lock");
        if let Some(known) = results().get(&key) {
            return Ok(known.clone());
        }
        let runner = Runner::new(self.lesson, Options { profile: true, ..Options::default() })?;
        let result = runner.judge_stage(self.stage, &self.kernel)?;
        if let Some(why) = &result.broken_promise {
            bail!("stage `{}` does not behave as its manifest says: {why}", self.name());
        }
        results().insert(key, result.clone());
        Ok(result)
    }

    /// Its result on a case, or with none named, on the first in which it gets its verdict.
    pub fn case(&self, name: Option<&str>) -> Result<CaseResult> {
        let result = self.result()?;
        let name = name.map(|name| self.lesson.case(name)).transpose()?.map(|case| &case.name);
        let found = name.map_or(result.worst_case(), |name| result.cases.iter().find(|case| case.case == *name));
        found.cloned().context("that case does not run on the simulator; choose another")
    }

    /// A runner that has one case.
    pub fn runner(&self, case: &str, runs: Option<u32>) -> Result<Runner<'a>> {
        Ok(Runner::new(self.lesson, Options { case: Some(case.into()), runs, ..Options::default() })?)
    }

    /// The numbers of the source lines that hold a piece of text. There must be some.
    pub fn lines_with(&self, text: &str) -> Result<Vec<usize>> {
        let lines = (1..).zip(self.kernel.text().lines()).filter(|(_, line)| line.contains(text));
        let numbers: Vec<_> = lines.map(|(number, _)| number).collect();
        if numbers.is_empty() { bail!("no line of {} has `{text}`", self.kernel.file()) } else { Ok(numbers) }
    }

    /// The number of the only such line.
    pub fn line_with(&self, text: &str) -> Result<usize> {
        match self.lines_with(text)?[..] {
            [only] => Ok(only),
            ref many => bail!("lines {many:?} of {} all have `{text}`; quote more of one", self.kernel.file()),
        }
    }
}
