//! Runs a course's own host function on a real GPU. `lesson/kernel/repeat.cu` is the other end.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use signal_hook::consts::SIGALRM;

use crate::device::cuda::{Ending, Mode};
use crate::lesson::{Caller, Problem, Unrolled};
use crate::program::died_of;

/// After this long, a sample has enough runs.
const SAMPLING: Duration = Duration::from_secs(1);

/// A built program, and the case to run it on.
pub(super) struct Native<'a> {
    pub executable: &'a [u8],
    pub caller: &'a Caller<'a>,
    pub problem: &'a Problem,
    pub unrolled: &'a Unrolled,
}

impl Native<'_> {
    /// Passes each run's results to `on_results`. One run may take `time`.
    pub fn run(&self, mode: Mode, time: Duration, on_results: &mut dyn FnMut(&[Vec<u8>])) -> io::Result<Ending> {
        let scratch = tempfile::Builder::new().prefix("warplings-").tempdir()?;
        let path = |name: &str| scratch.path().join(name);
        File::options().write(true).create_new(true).mode(0o700).open(path("program"))?.write_all(self.executable)?;
        self.caller.write_inputs(self.problem, scratch.path())?;
        let mut command = Command::new(path("program"));
        command.args(self.caller.arguments()).current_dir(scratch.path()).stderr(File::create(path("log"))?);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut orders, answers) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let mut answers = BufReader::new(answers);
        let mut ask = |calls_to_time: u32| {
            let mut line = String::new();
            writeln!(orders, "{} {calls_to_time}", time.as_secs()).and_then(|()| answers.read_line(&mut line)).ok()?;
            Some(line.strip_suffix('\n')?.split_whitespace().flat_map(str::parse).collect::<Vec<f32>>())
        };
        let mut obey = || {
            let (runs, timed) = match mode {
                Mode::Repeat(runs) | Mode::Sample(runs) => (runs, None),
                Mode::Time(calls) => (1, Some(calls)),
            };
            let mut first_done = None;
            for _ in 0..runs {
                ask(0)?;
                let outputs = self.unrolled.outputs.iter().map(|name| Caller::read_back(name, scratch.path()));
                on_results(&outputs.collect::<Option<Vec<_>>>()?);
                if matches!(mode, Mode::Sample(_)) && first_done.get_or_insert_with(Instant::now).elapsed() > SAMPLING {
                    break;
                }
            }
            timed.map_or(Some(Vec::new()), &mut ask)
        };
        let times = obey();
        drop(orders);
        let (status, log) = (child.wait()?, fs::read(path("log"))?);
        Ok(times.map_or_else(|| Ending::Faulted(why(status, &String::from_utf8_lossy(&log), time)), Ending::Finished))
    }
}

fn why(status: ExitStatus, log: &str, time: Duration) -> String {
    match status.signal() {
        Some(SIGALRM) => format!("it did not finish in {} s", time.as_secs()),
        Some(signal) => format!("the host code {}", died_of(signal)),
        None => log.lines().last().unwrap_or("the function did not return").into(),
    }
}
