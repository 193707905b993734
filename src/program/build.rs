//! The two ways to a [`Program`]: building it from sources, and leaving that to a command. Both use one toolkit.

use std::cell::LazyCell;
use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use super::{Error, Live, Program, RUNTIME, Run, path_of};
use crate::finding::Finding;
use crate::ptx::{self, Module};
use crate::toolchain::{Options, Source, Toolchain, Toolkit, fingerprint};

impl Program {
    /// Compiles and links a source that has a `main`.
    pub fn build(toolchain: &Toolchain, source: &Source, options: &Options) -> Result<Self, Error> {
        Self::build_all(toolchain, std::slice::from_ref(source), options)
    }

    /// Compiles and links one or more sources. The program is named after the first.
    pub(crate) fn build_all(toolchain: &Toolchain, sources: &[Source], options: &Options) -> Result<Self, Error> {
        let toolkit = Toolkit::of(toolchain, &RUNTIME)?;
        let built = toolkit.build(sources, options)?;
        Ok(Self {
            executable: Some(nameless_executable(&built.executable)?),
            sources: sources.to_vec(),
            names: built.names,
            annexes: built.annexes,
            ..Self::new(Path::new(sources[0].name()).with_extension(""), toolchain, toolkit)
        })
    }

    /// A command such as `make`, which will find our toolkit where it looks for CUDA's.
    pub(crate) fn command(toolchain: &Toolchain, name: &OsStr) -> Result<Self, Error> {
        let toolkit = Toolkit::of(toolchain, &RUNTIME)?;
        Ok(Self { environment: toolkit.environment(toolchain)?, ..Self::new(name.into(), toolchain, toolkit) })
    }

    /// The module to run for some PTX that the program has embedded. Costs are counted only on that very PTX.
    pub(super) fn module(&self, embedded: &str, run: &Run) -> Result<Module, Error> {
        let key = LazyCell::new(|| fingerprint(embedded));
        let Some((_, annex)) = self.annexes.iter().find(|(known, _)| *known == *key) else {
            return Ok(ptx::parse(&self.names.in_ptx(embedded))?);
        };
        let checked = annex.checked.clone().filter(|_| !run.recording.profile);
        Ok(annex.describe(ptx::parse(&checked.unwrap_or_else(|| self.names.in_ptx(embedded)))?))
    }

    /// Whether it has subscripts that are checked against their rows, unless costs are counted.
    pub(crate) fn checks_rows(&self) -> bool {
        self.annexes.iter().any(|(_, annex)| annex.checked.is_some())
    }

    fn new(name: PathBuf, toolchain: &Toolchain, toolkit: Toolkit) -> Self {
        let parts = toolchain.version().split('.').zip([1000, 10]);
        Self {
            name,
            executable: None,
            environment: Vec::new(),
            sources: Vec::new(),
            names: toolkit.names(),
            annexes: Vec::new(),
            cuda_version: parts.map(|(part, scale)| part.parse().unwrap_or(0) * scale).sum(),
            most_blocks: None,
            live: Live::default(),
            toolkit,
        }
    }
}

/// Does the work of the toolkit's `nvcc`, whose command line is in the toolchain's flags.
/// If it fails only for what the simulator lacks, that is given too.
pub(crate) fn stand_in_for_nvcc(toolchain: &Toolchain) -> Result<(ExitStatus, Vec<Finding>), Error> {
    Ok(Toolkit::of(toolchain, &RUNTIME)?.run_nvcc()?)
}

/// Gives the toolkit the headers that have been fetched since it was made.
pub(crate) fn update_toolkit(toolchain: &Toolchain) -> Result<(), Error> {
    Ok(Toolkit::of(toolchain, &RUNTIME).map(drop)?)
}

fn nameless_executable(bytes: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.set_permissions(Permissions::from_mode(0o700))?;
    // Linux will not run a file that is still open for writing.
    File::open(path_of(&file))
}
