//! Marks one submission in a process of its own, so that its crash or its memory stops nobody else's.
//!
//! The worker is this very program. It reads a request as JSON on stdin, and writes the mark on stdout.

use std::io::{self, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::Error;
use super::grades::Mark;
use super::rubric::{Baseline, Rubric};
use crate::lesson::{Course, Form, Lesson, Submission};
use crate::program::can_confine;
use crate::toolchain::{Cache, Choice, CompileError, Options, Toolchain};

/// The hidden command that runs [`serve`].
pub(crate) const WORKER_COMMAND: &str = "grade-worker";

/// The memory of a worker, and the address space of each of its compiler's processes.
const MEMORY_BYTES: u64 = 2 << 30;

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    /// The course's folder, unless it is the built-in one.
    pub course: Option<PathBuf>,
    pub lesson: String,
    pub input_seed: u64,
    /// Without it, the worker first proves the lesson on these inputs.
    pub baseline: Option<Baseline>,
    pub submission: Submission,
    pub compile_time: Duration,
    pub unconfined: bool,
}

/// The mark, or why there is none. Such a reason may be the machine's doing.
type Reply = Result<Mark, String>;

impl Request {
    /// Has a worker with so many threads mark the submission.
    pub fn send(&self, threads: usize) -> Reply {
        let run = || {
            let mut request = tempfile::tempfile()?;
            serde_json::to_writer(io::BufWriter::new(&request), self)?;
            request.rewind()?;
            // Where a script starts warplings through a loader, it names itself here.
            let program = env::var_os("WARPLINGS_COMMAND").map_or_else(env::current_exe, |path| Ok(path.into()))?;
            let mut worker = Command::new(program);
            worker.arg(WORKER_COMMAND).env("RAYON_NUM_THREADS", threads.to_string());
            worker.stdin(request).stderr(Stdio::piped()).output()
        };
        let ended = run().map_err(|error: io::Error| format!("the process that grades it did not start: {error}"))?;
        serde_json::from_slice(&ended.stdout).unwrap_or_else(|_| {
            Err(if String::from_utf8_lossy(&ended.stderr).contains("memory allocation") {
                format!("judging it needed more than the limit of {} GiB of memory", MEMORY_BYTES >> 30)
            } else {
                format!("warplings failed on this file ({}), which may be no fault of its author", ended.status)
            })
        })
    }

    fn mark(self) -> Result<Mark, Error> {
        let course = self.course.as_deref().map_or_else(Course::built_in, Course::open)?;
        let lesson = course.lesson(&self.lesson)?;
        require_confinement(&lesson, self.unconfined)?;
        let toolchain = Toolchain::find(Choice::Any, &Cache::for_user());
        let toolchain = toolchain.map_err(|error| CompileError::Failed(error.to_string()))?;
        let kernel = lesson.compile(&toolchain, self.submission, &compile_options(self.compile_time))?;
        let rubric = Rubric::new(&lesson, self.input_seed)?;
        let baseline = self.baseline.map_or_else(|| rubric.prove(), Ok)?;
        Ok(rubric.mark(&kernel, &baseline)?)
    }
}

/// Refuses a lesson with host code that this process could not confine, unless the teacher has allowed that.
pub(crate) fn require_confinement(lesson: &Lesson, unconfined: bool) -> Result<(), Error> {
    let is_safe = lesson.form() == Form::Kernels || unconfined || can_confine();
    if is_safe { Ok(()) } else { Err(Error::CannotConfine(lesson.name().into())) }
}

pub(super) fn compile_options(time: Duration) -> Options {
    Options { confined: true, time, memory_bytes: MEMORY_BYTES, ..Options::default() }
}

/// Does a worker's whole job.
pub(crate) fn serve() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    let most = Some(getrlimit(Resource::Data).current.map_or(MEMORY_BYTES, |given| given.min(MEMORY_BYTES)));
    setrlimit(Resource::Data, Rlimit { current: most, maximum: most })?;
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    // If the machine runs out of memory first, Linux should end this process and not the grader.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");

    let request: Request = serde_json::from_reader(io::stdin().lock())?;
    let reply: Reply = request.mark().map_err(|error| match error {
        Error::Compiler(CompileError::TimedOut(time)) => {
            format!("the compiler did not finish in {} s; --compile-time allows more", time.as_secs_f64())
        }
        other => other.to_string().replace('\n', "; "),
    });
    Ok(serde_json::to_writer(io::stdout().lock(), &reply)?)
}
