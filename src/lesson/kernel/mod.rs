//! A source with its PTX, ready to be judged. Committed PTX is used only while its stamp matches its source.

mod caller;
#[cfg(unix)]
mod compile;
mod constants;
#[cfg(unix)]
mod host;
#[cfg(unix)]
mod lookalike;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use caller::Caller;

use super::manifest::Reference;
use super::{Digest, Error, FIXED, Form, Lesson, REFERENCE, STARTER, Stage, Submission};
use crate::finding::{Finding, Kind, Location};
use crate::ptx::{self, Annex};
use crate::sim::Program;

/// Stands for the device code of an answer with host code, which loads its own.
const NO_KERNELS: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// A file of kernels: a stage's, or a learner's. It may be one that did not compile.
#[derive(Clone, Debug)]
pub struct KernelFile {
    sources: Submission,
    text: String,
    ptx: String,
    program: Result<Arc<Program>, Vec<Finding>>,
    checked: Option<Arc<Program>>,
    /// The whole program, if the answer has host code. Its kernels are then in there.
    #[cfg(unix)]
    pub(crate) host: Option<Arc<crate::program::Program>>,
}

impl KernelFile {
    /// Takes PTX that was compiled from `text` under the name `file`.
    pub fn from_ptx(file: &str, text: String, ptx: String) -> Self {
        Self::of(Submission { name: file.into(), main: text.into_bytes(), ..Submission::default() }, ptx)
    }

    fn of(sources: Submission, ptx: String) -> Self {
        let (file, text) = (&sources.name, String::from_utf8_lossy(&sources.main).into_owned());
        let annex = Annex::of(&ptx);
        let load = |ptx: &str| ptx::parse(ptx).map(|module| Arc::new(Program::new(annex.describe(module))));
        let program = load(&ptx).map_err(|error| {
            let finding = Finding::error(Kind::Unsupported, format!("cannot read the PTX of {file}: {error}"));
            vec![finding.help("compile with the nvcc that `warplings setup --pinned` installs")]
        });
        let checked = annex.checked.as_deref().and_then(|checked| load(checked).ok());
        Self {
            sources,
            text,
            ptx,
            program,
            checked,
            #[cfg(unix)]
            host: None,
        }
    }

    /// A source that gave no PTX, for the reasons in `findings`.
    pub(crate) fn rejected(file: &str, text: String, findings: Vec<Finding>) -> Self {
        Self { program: Err(findings), ..Self::from_ptx(file, text, String::new()) }
    }

    /// What findings call the source.
    pub fn file(&self) -> &str {
        &self.sources.name
    }

    /// The source's text.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn sources(&self) -> &Submission {
        &self.sources
    }

    /// The text of any of its files, by the name that findings give it.
    pub(crate) fn text_of(&self, file: &str) -> Option<String> {
        self.sources.text_of(file)
    }

    /// What stands for its code: the PTX, or with host code the source.
    pub(crate) fn code(&self) -> &str {
        if self.ptx == NO_KERNELS { &self.text } else { &self.ptx }
    }

    pub(crate) fn is_past_the_end(&self, place: &Location) -> bool {
        self.sources.is_past_the_end(place)
    }

    /// The PTX, which is empty if the source did not compile.
    pub fn ptx(&self) -> &str {
        &self.ptx
    }

    /// The code to run, or the findings that say why there is none.
    pub fn program(&self) -> Result<&Arc<Program>, &[Finding]> {
        self.program.as_ref().map_err(Vec::as_slice)
    }

    /// The same code with checks of its subscripts, if it has an array of several dimensions.
    pub(crate) fn checked(&self) -> Option<&Arc<Program>> {
        self.checked.as_ref()
    }
}

impl Stage {
    fn stem(&self) -> &str {
        self.source.as_ref().unwrap_or(&self.name)
    }
}

impl Lesson {
    /// The path of a stage's source within the course, which is also what findings call it.
    pub fn source_path(&self, stage: &Stage) -> String {
        self.path(stage.stem(), "cu")
    }

    /// The path of the serial kernel that gives the right answers, if they come from one.
    pub(crate) fn reference_path(&self) -> Option<String> {
        matches!(self.manifest.reference, Reference::Plan(_)).then(|| self.path(REFERENCE, "cu"))
    }

    /// The text of a stage's source.
    pub fn source(&self, stage: &Stage) -> Result<String, Error> {
        self.read_source(stage.stem())
    }

    /// A stage's kernels. A source that has changed since its PTX was stored is compiled now.
    pub fn kernel(&self, stage: &Stage) -> Result<KernelFile, Error> {
        self.load_kernel(stage.stem())
    }

    /// A stage's sources with no code, to draw results on that were stored.
    pub(crate) fn uncompiled(&self, stage: &Stage) -> Result<KernelFile, Error> {
        Ok(KernelFile::of(self.stage_sources(stage)?, NO_KERNELS.into()))
    }

    pub(super) fn load_kernel(&self, stem: &str) -> Result<KernelFile, Error> {
        let sources = self.sources(stem)?;
        match self.stored_ptx(stem, &sources)?.filter(|_| self.has_ptx(stem)) {
            Some(ptx) => Ok(KernelFile::of(sources, ptx)),
            #[cfg(unix)]
            None => self.with_any_compiler(sources, self.has_ptx(stem)),
            #[cfg(not(unix))]
            None => {
                let message = "its PTX is out of date; run `warplings refresh`".into();
                Err(Error::Invalid { file: sources.name, message })
            }
        }
    }

    /// One of the course's own sources, with the files that it includes.
    fn sources(&self, stem: &str) -> Result<Submission, Error> {
        let mut own = |path: &str| self.files.read(&self.other_path(stem, path)).ok()?.map(String::into_bytes);
        self.gather(&self.path(stem, "cu"), self.read_source(stem)?.into_bytes(), &mut own)
    }

    /// A stage's other files are in a folder of its name.
    fn other_path(&self, stem: &str, path: &str) -> String {
        format!("kernels/{}/{stem}/{path}", self.name)
    }

    /// Whether a source is only kernels, whose PTX is stored. One with host code is built when it is needed.
    fn has_ptx(&self, stem: &str) -> bool {
        self.form() == Form::Kernels || stem == REFERENCE
    }

    /// The paths of a stage's files: its source, its others, and its PTX if it has that.
    pub(crate) fn stage_paths(&self, stage: &Stage) -> Result<Vec<String>, Error> {
        let (stem, sources) = (stage.stem(), self.stage_sources(stage)?);
        let others = sources.others.keys().filter(|path| !self.provides(path)).map(|path| self.other_path(stem, path));
        Ok([sources.name.clone()]
            .into_iter()
            .chain(others)
            .chain(self.has_ptx(stem).then(|| self.path(stem, "ptx")))
            .collect())
    }

    pub(crate) fn stage_sources(&self, stage: &Stage) -> Result<Submission, Error> {
        self.sources(stage.stem())
    }

    /// The first of the solution's files that is not as the starter has it: its path from the main source, which is
    /// empty for that source itself, its path within the course, and its text.
    pub(crate) fn solved_file(&self) -> Result<(String, String, String), Error> {
        let stem = self.stage(FIXED)?.stem();
        let (solution, starter) = (self.sources(stem)?, self.stage_sources(self.stage(STARTER)?)?);
        let changed = solution.others.iter().find(|(path, bytes)| starter.others.get(*path) != Some(bytes));
        Ok(match changed.filter(|_| solution.main == starter.main) {
            Some((path, bytes)) => (path.clone(), self.other_path(stem, path), String::from_utf8_lossy(bytes).into()),
            None => (String::new(), self.path(stem, "cu"), self.read_source(stem)?),
        })
    }

    /// The sources whose PTX is missing or was made from another text.
    pub fn stale_sources(&self) -> Result<Vec<String>, Error> {
        Ok(self.stale_stems()?.into_iter().map(|stem| self.path(stem, "cu")).collect())
    }

    fn stale_stems(&self) -> Result<Vec<&str>, Error> {
        let reference = matches!(self.manifest.reference, Reference::Plan(_) if !self.handout).then_some(REFERENCE);
        let mut stale = Vec::new();
        for stem in
            self.stages().map(Stage::stem).chain(reference).filter(|stem| self.has_ptx(stem)).collect::<BTreeSet<_>>()
        {
            if self.stored_ptx(stem, &self.sources(stem)?)?.is_none() {
                stale.push(stem);
            }
        }
        Ok(stale)
    }

    fn stored_ptx(&self, stem: &str, sources: &Submission) -> Result<Option<String>, Error> {
        let stamp = stamp(sources);
        Ok(self.files.read(&self.path(stem, "ptx"))?.filter(|ptx| ptx.starts_with(&stamp)))
    }

    fn read_source(&self, stem: &str) -> Result<String, Error> {
        let path = self.path(stem, "cu");
        self.files.read(&path)?.ok_or_else(|| {
            let file = self.files.display(&path);
            if self.handout { Error::Withheld { file } } else { Error::Missing { file } }
        })
    }

    fn path(&self, stem: &str, extension: &str) -> String {
        format!("kernels/{}/{stem}.{extension}", self.name)
    }
}

/// The first line of stored PTX. It names the file too, since the PTX of a copy would point at the original.
fn stamp(sources: &Submission) -> String {
    format!("// warplings 1: {} {}\n", sources.name, sources.parts().fold(Digest::default(), Digest::bytes))
}
