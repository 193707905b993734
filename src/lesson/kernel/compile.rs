//! Makes PTX with nvcc. This is the only part of a lesson that needs a compiler.

use std::path::Path;

use super::{KernelFile, lookalike, stamp};
use crate::lesson::submission::{MOST_LEVELS_UP, folder_of};
use crate::lesson::{Error, Form, Lesson, Submission};
use crate::toolchain::{Cache, Choice, CompileError, Nearby, Options, Source, Toolchain};

/// The largest of the files that a submission includes.
const INCLUDED_BYTES: usize = 1 << 20;

impl KernelFile {
    /// Compiles a source. One that nvcc rejects is still a kernel, whose verdict will be `faulted`.
    pub fn compile(toolchain: &Toolchain, source: &Source, options: &Options) -> Result<Self, CompileError> {
        let sources = Submission { name: source.name().into(), main: source.text().into(), ..Submission::default() };
        Self::compiled(sources, toolchain.compile(source, options))
    }

    pub(super) fn compiled(sources: Submission, ptx: Result<String, CompileError>) -> Result<Self, CompileError> {
        match ptx {
            Ok(ptx) => Ok(Self::of(sources, ptx)),
            Err(CompileError::Rejected(findings)) => {
                let findings = findings.into_iter().map(|finding| lookalike::explain(finding, &sources)).collect();
                Ok(Self { program: Err(findings), ..Self::of(sources, String::new()) })
            }
            Err(other) => Err(other),
        }
    }
}

impl Submission {
    /// Compiles only the main source's device code.
    fn compile(self, toolchain: &Toolchain, options: &Options) -> Result<KernelFile, CompileError> {
        let source = self.source("");
        KernelFile::compiled(Self { name: source.name().into(), ..self }, toolchain.compile(&source, options))
    }

    /// One of its files, for the compiler, to which the others lie around it.
    pub(super) fn source(&self, path: &str) -> Source {
        let source = match self.others.get(path) {
            Some(bytes) => Source::new(&format!("{}{path}", self.folder()), bytes.clone()),
            None => Source::new(&self.name, self.main.clone()),
        };
        let (files, shown, own_folder) = (self.others.clone(), self.folder().into(), folder_of(path).into());
        source.among(Nearby { files, shown, own_folder, levels_up: MOST_LEVELS_UP })
    }
}

impl Lesson {
    /// A learner's source, which was read from `file`, and the files on the disk that it leads to.
    pub(crate) fn gather_around(&self, file: &Path, source: Source) -> Result<Submission, Error> {
        let mut read = |path: &str| {
            let path = Some(file.with_file_name(path)).filter(|path| path.is_file())?;
            Some(Source::read(&path).ok()?.into_bytes()).filter(|bytes| bytes.len() <= INCLUDED_BYTES)
        };
        let name = source.name().to_owned();
        self.gather(&name, source.into_bytes(), &mut read)
    }

    /// Compiles a learner's files as `grade` does, where no other file can be included.
    pub(crate) fn compile_answer(
        &self,
        toolchain: &Toolchain,
        sources: Submission,
    ) -> Result<KernelFile, CompileError> {
        self.compile(toolchain, sources, &Options { confined: true, ..Options::default() })
    }

    /// Compiles an answer to this lesson. One that nvcc rejects is still a kernel, whose verdict will be `faulted`.
    pub(crate) fn compile(
        &self,
        toolchain: &Toolchain,
        sources: Submission,
        options: &Options,
    ) -> Result<KernelFile, CompileError> {
        match self.form() {
            Form::Kernels => sources.compile(toolchain, options),
            Form::Function | Form::Program => self.build(toolchain, sources, options),
        }
    }

    /// Compiles each stale source, stores its PTX beside it, and gives the paths written.
    pub fn refresh_ptx(&self, toolchain: &Toolchain) -> Result<Vec<String>, Error> {
        let refresh = |stem| {
            let (sources, path) = (self.sources(stem)?, self.path(stem, "ptx"));
            let ptx = toolchain.compile(&sources.source(""), &Options::default());
            let ptx = ptx.and_then(|ptx| toolchain.for_oldest_card(ptx)).map_err(failure(&sources))?;
            self.files.write(&path, &(stamp(&sources) + &ptx)).map(|()| path)
        };
        self.stale_stems()?.into_iter().map(refresh).collect()
    }

    /// Compiles a course's source that has no stored PTX for its present text.
    pub(super) fn with_any_compiler(&self, sources: Submission, only_kernels: bool) -> Result<KernelFile, Error> {
        let toolchain = any_compiler(&sources)?;
        if only_kernels {
            return sources.clone().compile(&toolchain, &Options::default()).map_err(failure(&sources));
        }
        self.compile_own(&toolchain, sources)
    }

    /// Compiles files of the course's own.
    pub(crate) fn compile_own(&self, toolchain: &Toolchain, sources: Submission) -> Result<KernelFile, Error> {
        self.compile(toolchain, sources.clone(), &Options::default()).map_err(failure(&sources))
    }
}

pub(super) fn any_compiler(sources: &Submission) -> Result<Toolchain, Error> {
    let toolchain = Toolchain::find(Choice::Any, &Cache::for_user());
    toolchain.map_err(|source| Error::NoCompiler { file: sources.name.clone(), source })
}

pub(super) fn failure(sources: &Submission) -> impl Fn(CompileError) -> Error {
    |source| Error::Compile { file: sources.name.clone(), text: String::from_utf8_lossy(&sources.main).into(), source }
}
