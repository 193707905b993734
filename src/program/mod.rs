//! Whole programs: links one against a small runtime in place of cudart, runs its host code as a child process,
//! and serves its CUDA calls from the simulator.

mod cuda;
mod element;
mod input;
mod lines;
mod naming;
mod process;
mod series;
mod server;

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use series::{Change, Series, Summary};

use crate::analysis::{History, Profile, Recording};
use crate::finding::{Finding, Location};
use crate::toolchain::{CompileError, Names, Options, Runtime, Source, Toolchain};
use crate::{ptx, sim};

const RUNTIME: Runtime = Runtime {
    sources: &[
        ("runtime.cpp", include_str!("runtime/runtime.cpp")),
        ("blocks.inc", include_str!("runtime/blocks.inc")),
        ("properties.inc", include_str!("runtime/properties.inc")),
    ],
    headers: &[
        ("warplings_prelude.h", include_str!("runtime/prelude.h")),
        ("cuda_profiler_api.h", include_str!("runtime/cuda_profiler_api.h")),
    ],
    stub: include_str!("runtime/stub.h"),
};

/// Why a program could not be built or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It gave no executable.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// Its device code is beyond us.
    #[error("cannot read the compiler's output ({0}); try the pinned compiler, with WARPLINGS_NVCC=pinned")]
    Ptx(#[from] ptx::ParseError),
    /// Its `__device__` variables do not fit.
    #[error("{0}; raise the limit with --max-memory")]
    Variables(#[from] sim::MemoryError),
    /// The system would not run it.
    #[error("cannot run the program: {0}; it needs /proc, and a temporary folder (TMPDIR) that allows programs")]
    Process(#[source] io::Error),
}

/// How to run a program once. The same `Run` and input give the same schedules again.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The program's arguments.
    pub args: Vec<OsString>,
    /// Picks the schedules.
    pub seed: u64,
    /// The simulator's budgets.
    pub limits: sim::Limits,
    /// What to record beside the findings.
    pub recording: Recording,
    /// Once set, the program is stopped as soon as no kernel is running, and the findings so far are kept.
    pub interrupted: Arc<AtomicBool>,
}

/// The program's standard streams.
struct Streams {
    stdin: Stdio,
    stdout: Stdio,
    stderr: Stdio,
}

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this code.
    Exited(i32),
    /// By a signal.
    Crashed {
        /// Its number.
        signal: i32,
        /// Where the program was, if that is known, and where that function was called from.
        places: Vec<Location>,
    },
    /// We ended it, because we were interrupted or for a reason that is among the findings.
    Stopped,
}

/// What one run showed.
struct Outcome {
    ending: Ending,
    /// Errors first.
    findings: Vec<Finding>,
    profile: Option<Profile>,
    history: Option<History>,
}

/// A compiled program, ready to run any number of times.
#[derive(Debug)]
pub struct Program {
    source: Source,
    names: Names,
    /// Has no name on disk, so that nothing is left behind however we end.
    executable: File,
    device_code: Arc<sim::Program>,
    /// As `cudaRuntimeGetVersion` gives it: 13020 for 13.2.
    cuda_version: i32,
    /// The compute capability that it was compiled for: 80 for 8.0.
    architecture: u32,
}

impl Program {
    /// Compiles and links a source that has a `main`.
    pub fn build(toolchain: &Toolchain, source: &Source, options: &Options) -> Result<Self, Error> {
        let built = toolchain.link(source, options, &RUNTIME)?;
        Ok(Self {
            cuda_version: toolchain
                .version()
                .split('.')
                .zip([1000, 10])
                .map(|(part, scale)| part.parse().unwrap_or(0) * scale)
                .sum(),
            architecture: toolchain.architecture().number,
            source: source.clone(),
            names: built.names,
            executable: nameless_executable(&built.executable).map_err(Error::Process)?,
            device_code: Arc::new(sim::Program::new(ptx::parse(&built.ptx)?)),
        })
    }

    /// Runs the program's host code, in the working folder and with the user's rights, to its end.
    fn run(&self, run: &Run, streams: Streams) -> Result<Outcome, Error> {
        let gpu = sim::Gpu::new(Arc::clone(&self.device_code), run.seed, run.limits)?;
        let mut command = Command::new(self.path());
        command.arg0(Path::new(self.source.name()).with_extension("")).args(&run.args);
        command.stdin(streams.stdin).stdout(streams.stdout).stderr(streams.stderr);
        let process = process::Process::start(command).map_err(Error::Process)?;
        server::serve(self, process, gpu, run)
    }

    fn path(&self) -> PathBuf {
        path_of(&self.executable)
    }
}

fn path_of(file: &File) -> PathBuf {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into()
}

fn nameless_executable(bytes: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.set_permissions(Permissions::from_mode(0o700))?;
    // Linux will not run a file that is still open for writing.
    File::open(path_of(&file))
}
