//! Makes PTX with nvcc. This is the only part of a lesson that needs a compiler.

use super::{KernelFile, stamp};
use crate::lesson::{Error, Lesson};
use crate::toolchain::{Cache, Choice, CompileError, Options, Source, Toolchain};

impl KernelFile {
    /// Compiles a source. One that nvcc rejects is still a kernel, whose verdict will be `faulted`.
    pub fn compile(toolchain: &Toolchain, source: &Source, options: &Options) -> Result<Self, CompileError> {
        match toolchain.compile(source, options) {
            Ok(ptx) => Ok(Self::from_ptx(source.name(), source.text(), ptx)),
            Err(CompileError::Rejected(findings)) => Ok(Self {
                file: source.name().into(),
                text: source.text(),
                ptx: String::new(),
                program: Err(findings),
                checked: None,
            }),
            Err(other) => Err(other),
        }
    }
}

impl Lesson {
    /// Compiles each stale source, stores its PTX beside it, and gives the paths written.
    pub fn refresh_ptx(&self, toolchain: &Toolchain) -> Result<Vec<String>, Error> {
        let refresh = |stem| {
            let (file, text, path) = (self.path(stem, "cu"), self.read_source(stem)?, self.path(stem, "ptx"));
            let stamp = stamp(&file, &text);
            let ptx = toolchain.compile(&Source::new(&file, &*text), &Options::default());
            let ptx = ptx.and_then(|ptx| toolchain.for_oldest_card(ptx));
            let ptx = ptx.map_err(|source| Error::Compile { file, text, source })?;
            self.files.write(&path, &(stamp + &ptx)).map(|()| path)
        };
        self.stale_stems()?.into_iter().map(refresh).collect()
    }
}

/// Compiles a course's source whose stored PTX is out of date.
pub(super) fn with_any_compiler(file: String, text: String) -> Result<KernelFile, Error> {
    let toolchain = Toolchain::find(Choice::Any, &Cache::for_user());
    let toolchain = toolchain.map_err(|source| Error::NoCompiler { file: file.clone(), source })?;
    let kernel = KernelFile::compile(&toolchain, &Source::new(&file, &*text), &Options::default());
    kernel.map_err(|source| Error::Compile { file, text, source })
}
