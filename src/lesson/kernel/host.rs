//! Builds an answer that has host code into a whole program.

use std::sync::Arc;

use super::compile::{any_compiler, failure};
use super::{Caller, KernelFile, NO_KERNELS};
use crate::finding::{Finding, Kind};
use crate::lesson::{Error, Lesson, PUBLIC_SEED, Submission};
use crate::program::{self, Program};
use crate::toolchain::{CompileError, Options, Toolchain};

/// What findings call the code that calls a student's function.
const CALLER: &str = "the-lessons-main.cpp";

impl Lesson {
    /// The executable that runs a host function on a real GPU.
    pub(crate) fn build_for_gpu(&self, kernel: &KernelFile, caller: &Caller<'_>) -> Result<Vec<u8>, Error> {
        let sources = Submission { main: caller.repeating(&kernel.sources).into(), ..kernel.sources.clone() };
        any_compiler(&sources)?.build_for_gpu(&sources.source("")).map_err(failure(&sources))
    }

    pub(super) fn build(
        &self,
        toolchain: &Toolchain,
        mut sources: Submission,
        options: &Options,
    ) -> Result<KernelFile, CompileError> {
        let params = self.params(&self.manifest.cases[0], PUBLIC_SEED).map_err(CompileError::Failed)?;
        let unrolled = self.manifest.plan.unroll(&self.manifest.buffers, &params).map_err(CompileError::Failed)?;
        let caller = Caller::of(self, &unrolled);
        let mut compiled = sources.clone();
        if let Some(caller) = &caller {
            // A `main` of the student's own, for trying the function, is set aside. The first line keeps its number.
            let own = sources.main.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&sources.main);
            compiled.main =
                [b"#define main warplings_students_main\n#line 1\n", own, caller.bridge().as_bytes()].concat();
            sources.others.insert(CALLER.into(), caller.main().into());
        }
        let mut units = vec![compiled.source("")];
        units.extend(compiled.units.iter().map(|path| self.seen_by(path, &compiled).source(path)));
        // With no files around it, it is compiled once for a whole class.
        units.extend(
            caller.iter().map(|it| crate::toolchain::Source::new(&format!("{}{CALLER}", sources.folder()), it.main())),
        );
        sources.name = units[0].name().into();
        match Program::build_all(toolchain, &units, options) {
            Ok(program) => {
                Ok(KernelFile { host: Some(Arc::new(program)), ..KernelFile::of(sources, NO_KERNELS.into()) })
            }
            Err(program::Error::Compile(CompileError::Rejected(findings))) => {
                let explain =
                    |finding| caller.iter().fold(finding, |finding, caller| misfit(finding, caller, &sources));
                let findings = findings.into_iter().map(explain).collect();
                KernelFile::compiled(sources, Err(CompileError::Rejected(findings)))
            }
            Err(program::Error::Compile(error)) => Err(error),
            Err(other) => Err(CompileError::Failed(other.to_string())),
        }
    }
}

/// An error after the end of the student's source is in our call of their function.
fn misfit(finding: Finding, caller: &Caller<'_>, sources: &Submission) -> Finding {
    let name = &caller.call.kernel;
    let is_ours = finding.locations.first().is_some_and(|place| sources.is_past_the_end(place));
    if !is_ours || finding.message.starts_with("expected") {
        return finding;
    }
    Finding::error(Kind::ApiError, format!("the lesson cannot call `{name}({})`", caller.types().join(", ")))
        .note(finding.message)
        .help(format!("keep the name and the parameters that `{name}` has in the starter"))
}
