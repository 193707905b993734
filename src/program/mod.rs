//! Whole programs: links them against a small runtime in place of cudart, runs their host code in processes of its
//! own, and serves their CUDA calls from the simulator.

mod build;
mod confined;
mod cuda;
mod fatbin;
mod follower;
mod live;
mod process;
mod server;
mod session;
mod symbols;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(crate) use build::{stand_in_for_nvcc, update_toolkit};
pub(crate) use confined::{Experiment, can_confine};
pub(crate) use live::{Live, Running};
pub(crate) use session::pass_on_refusals;

use crate::analysis::{History, Profile, Recording};
pub use crate::compat::program::{Change, Series, Summary};
use crate::finding::{Finding, Location};
use crate::toolchain::{CompileError, Names, Runtime, Source, Toolkit};
use crate::{ptx, sim};

const RUNTIME: Runtime = Runtime {
    sources: &[
        ("runtime.cpp", include_str!("runtime/runtime.cpp")),
        ("watching.inc", include_str!("runtime/watching.inc")),
        ("joining.inc", include_str!("runtime/joining.inc")),
        ("blocks.inc", include_str!("runtime/blocks.inc")),
        ("properties.inc", include_str!("runtime/properties.inc")),
    ],
    stub: include_str!("runtime/stub.h"),
    prelude: include_str!("runtime/prelude.h"),
    headers: &[
        ("cuda_profiler_api.h", include_str!("runtime/cuda_profiler_api.h")),
        ("nvToolsExt.h", "#include <nvtx3/nvToolsExt.h>\n"),
    ],
    // A call's lines are found from its return addresses, so no call may become a jump.
    host_flags: &["-g", "-fno-optimize-sibling-calls"],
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
    #[error("cannot run the program: {0}")]
    Process(#[from] io::Error),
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
    /// Once set, the program is stopped, and the findings so far are kept.
    pub interrupted: Arc<AtomicBool>,
}

/// The program's standard streams.
pub(crate) struct Streams {
    pub stdin: Stdio,
    pub stdout: Stdio,
    pub stderr: Stdio,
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

/// How a signal ended a program, in words that go on from its name.
pub(crate) fn died_of(signal: i32) -> String {
    match signal {
        2 => "was interrupted".into(),
        4 => "crashed with an illegal instruction".into(),
        6 => "aborted".into(),
        7 => "crashed with a bus error".into(),
        8 => "crashed with an arithmetic fault".into(),
        9 => "was killed, perhaps for lack of memory".into(),
        11 => "crashed with a segmentation fault".into(),
        13 => "was cut short, as nothing was reading its output".into(),
        other => format!("was ended by signal {other}"),
    }
}

/// What one run showed.
pub(crate) struct Outcome {
    pub ending: Ending,
    /// Errors first.
    pub findings: Vec<Finding>,
    pub profile: Option<Profile>,
    pub history: Option<History>,
}

/// A compiled program, or a command that builds and starts such programs, ready to run any number of times.
#[derive(Debug)]
pub struct Program {
    /// What the process is told that it is called.
    name: PathBuf,
    /// If we built it. It has no name on disk, so that nothing is left behind however we end.
    executable: Option<File>,
    environment: Vec<(&'static str, OsString)>,
    /// Those that we compiled, as they were then.
    sources: Vec<Source>,
    names: Names,
    /// Of the sources that we compiled, by the fingerprints of their PTX.
    annexes: Vec<(String, ptx::Annex)>,
    /// As `cudaRuntimeGetVersion` gives it: 13020 for 13.2.
    cuda_version: i32,
    /// If given, the most blocks of each launch that run.
    pub(crate) most_blocks: Option<u32>,
    pub(crate) live: Live,
    toolkit: Toolkit,
}

impl Program {
    /// The text of a file that a finding names.
    pub(crate) fn text_of(&self, file: &str) -> Option<String> {
        Source::text_among(&self.sources, file)
    }

    /// What to call it in a heading.
    pub(crate) fn title(&self) -> String {
        self.sources.first().map_or_else(|| self.name.display().to_string(), |source| source.name().into())
    }

    /// Runs the program's host code, in the working folder and with the user's rights, to its end.
    pub(crate) fn run(&self, run: &Run, streams: Streams) -> Result<Outcome, Error> {
        let mut command = Command::new(self.executable.as_ref().map_or_else(|| self.name.clone(), path_of));
        command.arg0(&self.name).args(&run.args).envs(self.environment.iter().cloned());
        command.stdin(streams.stdin).stdout(streams.stdout).stderr(streams.stderr);
        session::run(self, command, run)
    }
}

fn path_of(file: &File) -> PathBuf {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into()
}
